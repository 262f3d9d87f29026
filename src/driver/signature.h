/* The names and parameters of a program's kernels. */
#ifndef CLEAT_DRIVER_SIGNATURE_H
#define CLEAT_DRIVER_SIGNATURE_H

#include "base/text.h"

#include <cleat/opencl.h>

typedef struct {
    const char *name;
    cleat_parameter *parameters;
    size_t parameter_count;
} signature;

/* Shared by a program and its kernels. The strings point into `encoded`. */
typedef struct {
    size_t references;
    text encoded; /* the form in which the cache stores it */
    signature *kernels;
    size_t kernel_count;
    cleat_parameter *parameters;
    size_t parameter_count;
} signatures;

/* A parameter of this name is left out of signatures. */
#define PADDING_PARAMETER "cleat_padding"

/* Appends the encoded form for a program built with -cl-kernel-arg-info. Types that OpenCL does not
 * define are left unknown. */
cl_int clt_query_signatures(cl_program program, text *encoded);
void clt_encode_signatures(const signatures *s, text *encoded);

/* Takes over `encoded`. NULL if it is damaged or the heap is exhausted. */
signatures *clt_decode_signatures(text *encoded);
void clt_release_signatures(signatures *s);

/* "global const float *a" */
void clt_print_parameter(const cleat_parameter *p, text *to);

/* "add(global const int *x, int n)" */
void clt_print_signature(const signature *kernel, text *to);

#endif
