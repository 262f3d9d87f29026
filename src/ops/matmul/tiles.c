/* The schemes that take their operands as they lie, a tile of C to a work-group. */
#include "base/sizes.h"
#include "ops/matmul/product.h"

#include <stdio.h>

extern const embedded_program clt_matmul_portable_program, clt_matmul_mma_program,
    clt_matmul_wgmma_program;

int clt_form_of(operand x, size_t depth) {
    bool along_depth = x.depth_stride == 1 && (x.line_stride != 1 || x.lines == 1);
    size_t stride = along_depth ? x.line_stride : x.depth_stride;
    bool whole = (x.offset | stride | (along_depth ? depth : x.lines)) % 4 == 0;
    return (along_depth ? FORM_ALONG_DEPTH : 0) | (whole ? FORM_WHOLE_QUADS : 0);
}

cleat_kernel *clt_tile_kernel(const product *p, const embedded_program *program, const char *more) {
    const tiling *t = &p->tiling;
    operand c = {NULL, p->a.lines, p->c_offset, p->c_stride, 1};
    return clt_op_kernel(p->op, program, NULL,
                         "-DTILE_ROWS=%zu -DTILE_COLUMNS=%zu -DSTEP=%zu -DITEM_ROWS=%zu "
                         "-DITEM_COLUMNS=%zu -DA_FORM=%d -DB_FORM=%d -DC_FORM=%d%s",
                         t->rows, t->columns, t->step, t->item_rows, t->item_columns,
                         clt_form_of(p->a, p->depth), clt_form_of(p->b, p->depth),
                         p->b.lines % 4 ? 0 : clt_form_of(c, p->b.lines) & FORM_WHOLE_QUADS, more);
}

static cleat_status launch(const product *p, cleat_kernel *kernel) {
    size_t group = tiling_group(p->tiling);
    return LAUNCH_ITEMS(p->op, kernel, tile_count(p, p->tiling) * split_count(p) * group, group,
                        OPERAND_ARGS(p->a), OPERAND_ARGS(p->b), RESULT_ARGS(p), SPLIT_ARGS(p));
}

static cleat_status launch_portable(const product *p) {
    return launch(p, clt_tile_kernel(p, &clt_matmul_portable_program, ""));
}

static cleat_status launch_on_tensor_cores(const product *p, const embedded_program *program,
                                           size_t warp_columns) {
    char more[48];
    snprintf(more, sizeof more, " -DWARP_COLUMNS=%zu", warp_columns);
    return launch(p, clt_tile_kernel(p, program, more));
}

static cleat_status launch_mma(const product *p) {
    return launch_on_tensor_cores(p, &clt_matmul_mma_program, 4 * p->tiling.item_columns);
}

static cleat_status launch_wgmma(const product *p) {
    return launch_on_tensor_cores(p, &clt_matmul_wgmma_program, p->tiling.columns);
}

static cleat_status by_tiles(const product *whole, cleat_status (*launch_parts)(const product *)) {
    product p = *whole;
    p.split_depth =
        clt_split_depth(&p, tile_count(&p, p.tiling), clt_groups_wanted(p.op, p.tiling));
    return clt_by_splits(&p, launch_parts);
}

cleat_status clt_matmul_portable(const product *whole) {
    return by_tiles(whole, launch_portable);
}

cleat_status clt_matmul_mma(const product *whole) {
    return by_tiles(whole, launch_mma);
}

cleat_status clt_matmul_wgmma(const product *whole) {
    return by_tiles(whole, launch_wgmma);
}
