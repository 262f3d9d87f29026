#include "base/sizes.h"
#include "ops/matmul/product.h"

extern const embedded_program clt_hopper_pack_program, clt_hopper_program;

/* As in the kernels. */
enum { TILE = 128, STEP = 32, BYTES_PER_VALUE = 6, PACK_GROUP = 256, MULTIPLY_GROUP = 288 };
enum { PANEL_DEPTH = 1 << 16 };

static cleat_kernel *multiply_kernel(const operation *op) {
    embedded_program program = clt_hopper_program;
    program.ptx_target = "sm_90a";
    return clt_op_kernel(op, &program, NULL, "%s", "");
}

bool clt_hopper_builds(const operation *op) {
    return cleat_kernel_status(multiply_kernel(op)) == CLEAT_OK;
}

static cleat_array *pack(const product *p, operand x, cleat_array *ranges, size_t first_range) {
    size_t blocks = divide_up(x.lines, TILE) * divide_up(p->depth, STEP);
    cleat_array *packed =
        clt_op_scratch(p->op, CLEAT_U8, blocks, (size_t)TILE * STEP * BYTES_PER_VALUE);
    cleat_kernel *kernel = clt_op_kernel(p->op, &clt_hopper_pack_program, NULL, "-DALONG_DEPTH=%d",
                                         x.depth_stride == 1);
    LAUNCH_ITEMS(p->op, kernel, blocks * PACK_GROUP, PACK_GROUP, OPERAND_ARGS(x),
                 cleat_any_type(cleat_out(packed)), ranges, first_range, x.lines, p->depth);
    return packed;
}

static cleat_status multiply_panel(const product *p) {
    const operation *op = p->op;
    size_t tile_rows = divide_up(p->a.lines, TILE), tile_columns = divide_up(p->b.lines, TILE);
    cleat_array *ranges = clt_op_scratch(op, CLEAT_U32, tile_rows + tile_columns, 2);
    cleat_fill_at(ranges, cleat_uint(0), NULL, op->where);
    cleat_array *a = pack(p, p->a, ranges, 0), *b = pack(p, p->b, ranges, tile_rows);
    cleat_status status =
        LAUNCH_ITEMS(op, multiply_kernel(op), tile_rows * tile_columns * MULTIPLY_GROUP,
                     MULTIPLY_GROUP, a, b, ranges, RESULT_ARGS(p), p->depth);
    product rest = *p;
    rest.c = cleat_inout(p->c.as.array);
    if (status == CLEAT_OK) status = clt_matmul_leftovers(&rest, ranges);
    cleat_array_free(a);
    cleat_array_free(b);
    cleat_array_free(ranges);
    return status;
}

cleat_status clt_matmul_hopper(const product *p) {
    static const panel_plan plan = {TILE, STEP, PANEL_DEPTH, BYTES_PER_VALUE, multiply_panel};
    return clt_by_panels(p, &plan);
}
