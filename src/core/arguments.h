/* A launch's arguments against the kernel's signature. */
#ifndef CLEAT_CORE_ARGUMENTS_H
#define CLEAT_CORE_ARGUMENTS_H

#include "core/program.h"

/* Copies one argument for each parameter into kernel->bound, with each array's access made
 * explicit. */
void clt_bind_arguments(cleat_kernel *kernel, const cleat_arg *args);

failure *clt_wrong_count(const cleat_kernel *kernel, size_t count, const char *where);

/* These two work on kernel->bound. */
failure *clt_check_arguments(const cleat_kernel *kernel, const char *where);
cl_int clt_set_arguments(const cleat_kernel *kernel);

#endif
