#include "base/sizes.h"
#include "ops/matmul/product.h"

extern const embedded_program clt_matmul_cpu_program;

enum { BLOCK_STRIPS = 16, PACK_DEPTH = 64, PANEL_DEPTH = 512 };

typedef struct {
    size_t lanes, tile_rows;
} register_tile;

/* AVX-512 has 32 vector registers, and AVX2 and SSE have 16. */
static register_tile tile_for(const cleat_device_info *info) {
    return info->float_lanes >= 16 ? (register_tile){16, 12}
                                   : (register_tile){info->float_lanes >= 8 ? 8 : 4, 6};
}

static cleat_kernel *kernel_named(const operation *op, const char *name) {
    register_tile tile = tile_for(op->info);
    return clt_op_kernel(op, &clt_matmul_cpu_program, name,
                         "-DLANES=%zu -DTILE_ROWS=%zu -DBLOCK_STRIPS=%d -DPACK_DEPTH=%d",
                         tile.lanes, tile.tile_rows, BLOCK_STRIPS, PACK_DEPTH);
}

static cleat_array *pack(const product *p, operand x, size_t strip_lines) {
    size_t strips = divide_up(x.lines, strip_lines);
    cleat_array *packed = cleat_scratch_at(
        p->op->device, CLEAT_F32, cleat_matrix(strips, strip_lines * p->depth), p->op->where);
    LAUNCH_ITEMS(p->op, kernel_named(p->op, "pack_strips"),
                 strips * divide_up(p->depth, PACK_DEPTH), 1, OPERAND_ARGS(x), cleat_out(packed),
                 x.lines, p->depth, strip_lines);
    return packed;
}

static cleat_status multiply_panel(const product *p) {
    register_tile tile = tile_for(p->op->info);
    cleat_array *a = pack(p, p->a, tile.tile_rows), *b = pack(p, p->b, 2 * tile.lanes);
    size_t blocks = divide_up(p->a.lines, BLOCK_STRIPS * tile.tile_rows) *
                    divide_up(p->b.lines, 2 * tile.lanes * BLOCK_STRIPS);
    cleat_status status = LAUNCH_ITEMS(p->op, kernel_named(p->op, "multiply_blocks"), blocks, 1, a,
                                       b, RESULT_ARGS(p), p->depth);
    cleat_array_free(a);
    cleat_array_free(b);
    return status;
}

cleat_status clt_matmul_cpu(const product *p) {
    enum { WHOLE_STRIPS = 96 }; /* a multiple of every strip's lines */
    static const panel_plan plan = {WHOLE_STRIPS, 1, PANEL_DEPTH, sizeof(float), multiply_panel};
    return clt_by_panels(p, &plan);
}
