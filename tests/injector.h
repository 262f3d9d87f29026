/* Faults beneath the library. The linker sends its calls of OpenCL and of the allocator here. */
#ifndef CLEAT_TESTS_INJECTOR_H
#define CLEAT_TESTS_INJECTOR_H

#include <stdbool.h>

typedef enum {
    FAULT_CALL,  /* an OpenCL call returns an error */
    FAULT_EVENT, /* a command is accepted, does nothing, and fails in its event */
    FAULT_HEAP,  /* malloc, calloc or realloc returns NULL */
} fault;

/* While set, devices open as an old NVIDIA card, on which kernels go without events of their own.
 */
extern bool poses_as_nvidia;

/* Makes call number `index` of this kind fail, counting from 0. */
void arm_fault(fault kind, long index);

/* The name of the call that failed; NULL if there were too few calls. */
const char *disarm_fault(void);

#endif
