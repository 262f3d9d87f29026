/* How the shim reaches a function that it hides. */
#ifndef CLEAT_CHECK_HEAP_NEXT_H
#define CLEAT_CHECK_HEAP_NEXT_H

#include <dlfcn.h>

/* The next definition. Other libraries' constructors may need it before this one's has run. */
#define DEFINE_NEXT(name)                                                                          \
    static __typeof__(name) *next_##name;                                                          \
    __attribute__((constructor)) static void find_##name(void) {                                   \
        *(void **)&next_##name = dlsym(RTLD_NEXT, #name);                                          \
    }
#define NEXT(name) ((next_##name ? (void)0 : find_##name()), next_##name)

#endif
