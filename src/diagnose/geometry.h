/* Whether a launch's sizes are legal, and the nearest sizes that are. */
#ifndef CLEAT_DIAGNOSE_GEOMETRY_H
#define CLEAT_DIAGNOSE_GEOMETRY_H

#include "base/text.h"

typedef struct {
    size_t device_group;   /* work-items in a group */
    size_t kernel_group;   /* the same for this kernel, which may be fewer */
    size_t extent[3];      /* work-items of a group along each dimension */
    size_t required[3];    /* reqd_work_group_size; all 0 if the kernel has none */
    size_t group_multiple; /* the warp or SIMD width */
} group_limits;

/* Sizes past `dimensions` are 1. */
typedef struct {
    size_t dimensions, global[3], local[3];
} geometry;

label clt_size_label(const size_t size[3], size_t dimensions); /* "1000x10000" */

/* Each returns true and appends the reason, with the nearest legal size, if there is a fault. */
bool clt_group_fault(const geometry *launch, const group_limits *limits, text *why);
bool clt_remainder_fault(const geometry *launch, text *why);

/* Sets `local` to a good size that divides `global`, or to one that need not if `may_round_up`. */
void clt_choose_group(geometry *launch, const group_limits *limits, bool may_round_up);

#endif
