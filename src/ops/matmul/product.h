/* A matrix product as its schemes see it. */
#ifndef CLEAT_OPS_MATMUL_PRODUCT_H
#define CLEAT_OPS_MATMUL_PRODUCT_H

#include "base/sizes.h"
#include "ops/matmul/tiling.h"

/* A and B alike are `lines` of `depth` values: A's rows and B's columns. Value k of line i is at
 * offset + i * line_stride + k * depth_stride, so a transpose only swaps two numbers. */
typedef struct {
    const cleat_array *array;
    size_t lines, offset, line_stride, depth_stride;
} operand;

typedef struct {
    const operation *op;
    operand a, b;
    size_t depth;
    float alpha, beta;
    cleat_arg c; /* out if this is the first launch of a product that replaces all of C */
    size_t c_offset, c_stride;
    tiling tiling;
    size_t split_depth; /* see splits.c */
} product;

enum { MOST_MATMUL_SCHEMES = 16, MOST_TILINGS = 16 };

/* In a shorter sum, what float16 parts lose would exceed what float32's additions do. */
enum { LEAST_DEPTH_FOR_HALVES = 256 };

/* A row of the table in schemes.c. Each variant has one, since tuning files name rows by that. */
typedef struct {
    scheme common;
    bool (*pays)(const product *p); /* whether it is the default for this shape; NULL for always */
    tiling (*default_tiling)(const product *p);
    bool (*suits)(const cleat_device_info *info, tiling t);
    cleat_status (*multiply)(const product *p);
    cleat_status (*multiply_thin)(const product *p); /* NULL if it has only tiles */
    const char *tilings[MOST_TILINGS]; /* those that `cleat tune` tries; others may suit too */
} matmul_scheme;

/* As clt_first_scheme. */
const matmul_scheme *clt_matmul_scheme(capabilities can, const char *variant);

static inline const matmul_scheme *scheme_of(const product *p) {
    return (const matmul_scheme *)p->op->scheme;
}

/* The kernels' parameter lists OPERAND and RESULT, in common.cl. */
#define OPERAND_ARGS(x) (x).array, (x).offset, (x).line_stride, (x).depth_stride
#define RESULT_ARGS(p)                                                                             \
    (p)->c, (p)->c_offset, (p)->c_stride, (p)->a.lines, (p)->b.lines, (p)->alpha, (p)->beta

#define SPLIT_ARGS(p) (p)->depth, (p)->split_depth /* SPLIT, in quads.cl */

/* How an operand lies in memory, as quads.cl takes it. */
enum { FORM_ALONG_DEPTH = 1, FORM_WHOLE_QUADS = 2 };
int clt_form_of(operand x, size_t depth);

static inline size_t tile_count(const product *p, tiling t) {
    return divide_up(p->a.lines, t.rows) * divide_up(p->b.lines, t.columns);
}

static inline size_t split_count(const product *p) {
    return max_size(divide_up(p->depth, p->split_depth), 1);
}

/* The depth of each part, for a product that has `groups` work-groups and should have `wanted`. */
size_t clt_split_depth(const product *p, size_t groups, size_t wanted);
size_t clt_groups_wanted(const operation *op, tiling t);
cleat_status clt_by_splits(const product *whole, cleat_status (*multiply)(const product *));

/* Schemes that first copy their operands into a layout of their own do it one panel at a time,
 * which bounds the memory that it takes. */
typedef struct {
    size_t line_step, depth_step; /* the layout pads to multiples of these */
    size_t most_depth, bytes_per_value;
    cleat_status (*multiply)(const product *panel);
} panel_plan;

cleat_status clt_by_panels(const product *whole, const panel_plan *plan);

cleat_status clt_matmul_portable(const product *whole);
cleat_status clt_matmul_mma(const product *whole);
cleat_status clt_matmul_wgmma(const product *whole);
cleat_status clt_matmul_thin(const product *whole);
cleat_status clt_matmul_cpu(const product *p);
cleat_status clt_matmul_hopper(const product *p);
cleat_status clt_matmul_hopper16(const product *p);

/* The kernel of a program that has tile.cl, for the product's tiling and with further options. */
cleat_kernel *clt_tile_kernel(const product *p, const embedded_program *program, const char *more);

#endif
