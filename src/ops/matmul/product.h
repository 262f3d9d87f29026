/* A matrix product as its variants see it. */
#ifndef CLEAT_OPS_MATMUL_PRODUCT_H
#define CLEAT_OPS_MATMUL_PRODUCT_H

#include "ops/operation.h"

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
} product;

/* The kernels' parameter lists OPERAND and RESULT, in common.cl. */
#define OPERAND_ARGS(x) (x).array, (x).offset, (x).line_stride, (x).depth_stride
#define RESULT_ARGS(p)                                                                             \
    (p)->c, (p)->c_offset, (p)->c_stride, (p)->a.lines, (p)->b.lines, (p)->alpha, (p)->beta

/* Variants that first copy their operands into a layout of their own do it one panel at a time,
 * which bounds the memory that it takes. */
typedef struct {
    size_t line_step, depth_step; /* the layout pads to multiples of these */
    size_t most_depth, bytes_per_value;
    cleat_status (*multiply)(const product *panel);
} panel_plan;

cleat_status clt_by_panels(const product *whole, const panel_plan *plan);

cleat_status clt_matmul_portable(const product *p);
cleat_status clt_matmul_cpu(const product *p);
cleat_status clt_matmul_hopper(const product *p);

/* Whether the driver lets the Hopper kernel be built. */
bool clt_hopper_builds(const operation *op);

/* The portable kernel, for just the tiles that the Hopper one leaves: see ranges.cl. */
cleat_status clt_matmul_leftovers(const product *p, const cleat_array *ranges);

#endif
