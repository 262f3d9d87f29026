/* Looking at the program's memory, which may be gone, without harming it. */
#ifndef CLEAT_CHECK_PEEK_H
#define CLEAT_CHECK_PEEK_H

#include "check/heap/heap.h"

/* Returns how many bytes could be read. */
size_t peek(uintptr_t address, void *to, size_t count);

/* 0 if the memory cannot be read. Past 16 MiB it covers evenly spread samples. */
uint64_t fingerprint(uintptr_t address, size_t count);

/* NULL if the shim is not in this process. */
heap_service *heap(void);

/* A guard on the heap block that holds the address; NULL if none is to be had. */
heap_guard *guard_block(uintptr_t address);
void drop_guard(heap_guard **guard);

#endif
