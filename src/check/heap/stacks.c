/* PoCL keeps the private variables of a whole group on the stack of one of its threads. In a
 * compact twin those include each work-item's state, which takes kilobytes, and a group may have
 * 4,096 work-items. So those threads get larger stacks. Only the pages in use take memory. */
#include "check/heap/heap.h"
#include "check/heap/next.h"

#include <link.h>
#include <pthread.h>
#include <string.h>

enum { STACK_BYTES = 256 << 20 };

DEFINE_NEXT(pthread_create)

/* For dl_iterate_phdr. dladdr would wait for any library's constructor, which may wait for us. */
static int is_pocl_with(struct dl_phdr_info *library, size_t size, void *address) {
    (void)size;
    uintptr_t offset = *(uintptr_t *)address - library->dlpi_addr;
    for (size_t i = 0; strstr(library->dlpi_name, "libpocl") && i < library->dlpi_phnum; i++)
        if (offset - library->dlpi_phdr[i].p_vaddr < library->dlpi_phdr[i].p_memsz) return 1;
    return 0;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *given, void *(*start)(void *),
                            void *argument) {
    pthread_attr_t larger;
    uintptr_t code = (uintptr_t)start;
    if (given || !dl_iterate_phdr(is_pocl_with, &code) || pthread_getattr_default_np(&larger))
        return NEXT(pthread_create)(thread, given, start, argument);
    size_t bytes = 0;
    pthread_attr_getstacksize(&larger, &bytes);
    if (bytes < STACK_BYTES) pthread_attr_setstacksize(&larger, STACK_BYTES);
    int error = NEXT(pthread_create)(thread, &larger, start, argument);
    pthread_attr_destroy(&larger);
    /* A limit on address space may refuse it. */
    return error ? NEXT(pthread_create)(thread, NULL, start, argument) : 0;
}
