/* Rows as the search's kernels take them. */
#include "base/sizes.h"
#include "ops/nearest/search.h"

extern const embedded_program clt_pad_program;

size_t clt_padded_width(size_t width) {
    return round_up(max_size(width, 1), CHUNK);
}

void clt_pad_rows(const operation *op, const cleat_array *rows, cleat_array *padded) {
    size_t words = cleat_array_count(padded) / 4;
    LAUNCH_ITEMS(op, clt_op_kernel(op, &clt_pad_program, NULL, "%s", ""), words, 0, rows,
                 cleat_any_type(cleat_out(padded)), cleat_array_shape(rows).columns,
                 cleat_array_shape(padded).columns / 4, words);
}

void clt_row_norms(const operation *op, const cleat_array *padded, cleat_array *norms) {
    cleat_array *middle = clt_op_scratch(op, CLEAT_U8, 1, cleat_array_shape(padded).columns);
    cleat_fill_at(middle, cleat_uint(128), NULL, op->where);
    cleat_ssd_at(padded, middle, norms, NULL, op->where);
    cleat_array_free(middle);
}
