#ifndef CLEAT_CORE_ARRAY_H
#define CLEAT_CORE_ARRAY_H

#include "core/storage.h"

struct cleat_array {
    handle handle;
    cleat_type type;
    cleat_shape shape;
    /* A view that could not be made keeps its parent's bytes, so that a write to it marks them.
     * Any other array that could not be made has no storage. */
    storage *storage;
    span bytes;
    cl_mem sub_buffer; /* made when a view is first given to a kernel */
    char origin[];     /* "the 3x4 float32 array made at main.c:12" */
};

static inline size_t array_bytes(const cleat_array *array) {
    return array->bytes.end - array->bytes.begin;
}

static inline bool clt_same_bytes(const cleat_array *a, const cleat_array *b) {
    return a->storage == b->storage && a->bytes.begin == b->bytes.begin &&
           a->bytes.end == b->bytes.end;
}

/* NULL unless `arg` is an array of this device. */
static inline cleat_array *array_on(const cleat_device *device, const cleat_arg *arg) {
    cleat_array *array = arg->kind == CLEAT_ARG_ARRAY ? arg->as.array : NULL;
    return array && array->handle.device == device ? array : NULL;
}

static inline bool arg_reads(const cleat_arg *arg) {
    return arg->flags & CLEAT_READS || !(arg->flags & CLEAT_WRITES);
}
static inline bool arg_writes(const cleat_arg *arg) {
    return arg->flags & CLEAT_WRITES || !(arg->flags & CLEAT_READS);
}

/* Whether OpenCL can name the array's bytes as a buffer, at an address aligned like this. */
bool clt_has_buffer(const cleat_array *array, size_t alignment);

/* That buffer; NULL for an empty array. */
cl_int clt_buffer_of(cleat_array *array, cl_mem *buffer);

#endif
