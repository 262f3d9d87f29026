#include "base/sizes.h"
#include "ops/matmul/product.h"

extern const embedded_program clt_matmul_portable_program;

enum { VALUES_PER_SIDE = 8, LARGEST_SIDE = 16 };

static size_t tile_count(const product *p, size_t side) {
    return divide_up(p->a.lines, VALUES_PER_SIDE * side) *
           divide_up(p->b.lines, VALUES_PER_SIDE * side);
}

static cleat_kernel *kernel_for(const product *p, size_t side, bool leftovers) {
    return clt_op_kernel(p->op, &clt_matmul_portable_program, NULL,
                         "-DSIDE=%zu -DA_ALONG_DEPTH=%d -DB_ALONG_DEPTH=%d -DLEFTOVERS=%d", side,
                         p->a.depth_stride == 1, p->b.depth_stride == 1, leftovers);
}

cleat_status clt_matmul_portable(const product *p) {
    /* Large tiles load less, but only pay once there is one for every compute unit. */
    size_t side =
        tile_count(p, LARGEST_SIDE) >= p->op->info->compute_units ? LARGEST_SIDE : LARGEST_SIDE / 2;
    while (side > 1 && side * side > p->op->info->max_group_size)
        side /= 2;
    return LAUNCH_ITEMS(p->op, kernel_for(p, side, false), tile_count(p, side) * side * side,
                        side * side, OPERAND_ARGS(p->a), OPERAND_ARGS(p->b), RESULT_ARGS(p),
                        p->depth);
}

cleat_status clt_matmul_leftovers(const product *p, const cleat_array *ranges) {
    size_t group = (size_t)LARGEST_SIDE * LARGEST_SIDE;
    return LAUNCH_ITEMS(p->op, kernel_for(p, LARGEST_SIDE, true),
                        tile_count(p, LARGEST_SIDE) * group, group, OPERAND_ARGS(p->a),
                        OPERAND_ARGS(p->b), RESULT_ARGS(p), p->depth, ranges);
}
