#include "base/sizes.h"
#include "ops/matmul/product.h"

extern const embedded_program clt_matmul_cpu_program;

enum { PACK_DEPTH = 64 };

static cleat_kernel *kernel_named(const product *p, const char *name) {
    const tiling *t = &p->tiling;
    return clt_op_kernel(
        p->op, &clt_matmul_cpu_program, name,
        "-DLANES=%zu -DTILE_ROWS=%zu -DBLOCK_ROWS=%zu -DBLOCK_COLUMNS=%zu -DPACK_DEPTH=%d",
        t->item_columns / 2, t->item_rows, t->rows, t->columns, PACK_DEPTH);
}

static cleat_array *pack(const product *p, operand x, size_t strip_lines) {
    size_t strips = divide_up(x.lines, strip_lines);
    cleat_array *packed = clt_op_scratch(p->op, CLEAT_F32, strips, strip_lines * p->depth);
    LAUNCH_ITEMS(p->op, kernel_named(p, "pack_strips"), strips * divide_up(p->depth, PACK_DEPTH), 1,
                 OPERAND_ARGS(x), cleat_out(packed), x.lines, p->depth, strip_lines);
    return packed;
}

static cleat_status multiply_panel(const product *p) {
    cleat_array *a = pack(p, p->a, p->tiling.item_rows), *b = pack(p, p->b, p->tiling.item_columns);
    size_t blocks = tile_count(p, p->tiling);
    cleat_status status = LAUNCH_ITEMS(p->op, kernel_named(p, "multiply_blocks"), blocks, 1, a, b,
                                       RESULT_ARGS(p), p->depth);
    cleat_array_free(a);
    cleat_array_free(b);
    return status;
}

cleat_status clt_matmul_cpu(const product *p) {
    size_t whole_strips = p->tiling.item_rows * p->tiling.item_columns / 2;
    panel_plan plan = {whole_strips, 1, p->tiling.step, sizeof(float), multiply_panel};
    return clt_by_panels(p, &plan);
}
