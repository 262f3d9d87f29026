/* Driving the device's compiler. */
#ifndef CLEAT_CORE_COMPILER_H
#define CLEAT_CORE_COMPILER_H

#include "core/signature.h"
#include "core/source.h"

/* Also appends the kernels' encoded signatures. Release `program` if it is set, even on failure. */
cl_int clt_build_source(const cleat_device *device, const source *s, cl_program *program,
                        text *encoded, text *log);

/* On failure, leaves `program` NULL. `log` may be NULL. */
cl_int clt_build_binary(const cleat_device *device, const text *binary, const char *options,
                        cl_program *program, text *log);

cl_int clt_fetch_binary(cl_program program, text *binary);

/* Replaces `program` with one whose PTX is for `target`; see cleat_program_desc. */
cl_int clt_retarget(const cleat_device *device, const char *target, const char *options,
                    cl_program *program, text *log);

/* Drivers name a parameter's typedef or struct and say no more, so this asks the compiler for each
 * one's size and meaning. They stay unknown if it will not say. */
cl_int clt_probe_types(const cleat_device *device, const source *s, signatures *kernels);

#endif
