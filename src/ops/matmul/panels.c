#include "base/sizes.h"
#include "ops/matmul/product.h"

#define MOST_PANEL_BYTES (1024 * MIB)

static operand part_of(operand x, size_t first_line, size_t lines, size_t first_value) {
    x.offset += first_line * x.line_stride + first_value * x.depth_stride;
    x.lines = min_size(lines, x.lines - first_line);
    return x;
}

cleat_status clt_by_panels(const product *whole, const panel_plan *plan) {
    const cleat_device_info *info = whole->op->info;
    uint64_t room = info->max_allocation < info->global_memory / 16 ? info->max_allocation
                                                                    : info->global_memory / 16;
    size_t values =
        (room < MOST_PANEL_BYTES ? (size_t)room : MOST_PANEL_BYTES) / plan->bytes_per_value;
    size_t depth = clt_equal_part(
        whole->depth, min_size(plan->most_depth, values / plan->line_step), plan->depth_step);
    size_t rows = clt_equal_part(whole->a.lines, values / depth, plan->line_step);
    size_t columns = clt_equal_part(whole->b.lines, values / depth, plan->line_step);

    product panel = *whole;
    cleat_status status = CLEAT_OK;
    for (size_t k = 0; k < whole->depth; k += depth) {
        for (size_t row = 0; row < whole->a.lines; row += rows) {
            for (size_t column = 0; column < whole->b.lines && status == CLEAT_OK;
                 column += columns) {
                panel.a = part_of(whole->a, row, rows, k);
                panel.b = part_of(whole->b, column, columns, k);
                panel.depth = min_size(depth, whole->depth - k);
                panel.beta = k ? 1 : whole->beta;
                panel.c_offset = whole->c_offset + row * whole->c_stride + column;
                status = plan->multiply(&panel);
                panel.c = cleat_inout(
                    panel.c.as.array); /* or it would clear an earlier panel's failure */
            }
        }
    }
    return status;
}
