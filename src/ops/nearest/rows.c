/* Rows as the kernels for bytes take them. */
#include "base/sizes.h"
#include "ops/nearest/floats/floats.h"

extern const embedded_program clt_pad_program, clt_count_bits_program;

size_t clt_padded_width(size_t width) {
    return round_up(max_size(width, 1), CHUNK);
}

void clt_pad_rows(const operation *op, const cleat_array *rows, size_t width, cleat_array *padded) {
    size_t words = cleat_array_count(padded) / 4;
    cleat_kernel *kernel = clt_op_kernel(op, &clt_pad_program, NULL, "-DSIGNED=%d",
                                         cleat_array_type(rows) == CLEAT_I8);
    LAUNCH_ITEMS(op, kernel, words, 0, cleat_any_type(cleat_in(rows)),
                 cleat_any_type(cleat_out(padded)), cleat_array_shape(rows).columns, width,
                 cleat_array_shape(padded).columns / 4, words);
}

static cleat_array *norms_of(const search *s, const cleat_array *bytes, array_maker *make) {
    const operation *op = &s->op;
    cleat_shape shape = cleat_array_shape(bytes);
    cleat_array *norms = make(op->device, CLEAT_U32, cleat_matrix(shape.rows, 1), op->where);
    if (is_by_bits(s)) {
        LAUNCH_ITEMS(op, clt_op_kernel(op, &clt_count_bits_program, NULL, "%s", ""), shape.rows, 0,
                     AS_ANY(bytes), cleat_out(norms), s->chunks, shape.rows);
        return norms;
    }
    cleat_array *middle = clt_op_scratch(op, CLEAT_U8, 1, shape.columns);
    cleat_fill_at(middle, cleat_uint(128), NULL, op->where);
    cleat_ssd_at(bytes, middle, norms, NULL, op->where);
    cleat_array_free(middle);
    return norms;
}

static cleat_array *part_of(const search *s, const cleat_array *all, size_t first, size_t count) {
    return all ? cleat_rows_at((cleat_array *)all, first, count, s->op.where) : NULL;
}

/* A view, where the rows need nothing. */
static cleat_array *bytes_of(const search *s, const cleat_array *rows, array_maker *make) {
    cleat_shape shape = cleat_array_shape(rows);
    if (s->type == CLEAT_U8 && shape.columns == s->chunks * CHUNK)
        return part_of(s, rows, 0, shape.rows);
    cleat_array *bytes =
        make(s->op.device, CLEAT_U8, cleat_matrix(shape.rows, s->chunks * CHUNK), s->op.where);
    clt_pad_rows(&s->op, rows, s->width, bytes);
    return bytes;
}

coded_rows clt_code_base(const search *s, const cleat_array *rows, bool with_norms,
                         array_maker *make) {
    if (has_float_distances(s->metric)) return clt_round_base(s, rows, make);
    cleat_array *bytes = bytes_of(s, rows, make);
    return (coded_rows){bytes, .norms = with_norms ? norms_of(s, bytes, make) : NULL};
}

coded_rows clt_code_queries(const search *s, const piece *p) {
    if (has_float_distances(s->metric)) return clt_round_queries(s, p);
    return (coded_rows){.bytes = bytes_of(s, p->queries, cleat_scratch_at)};
}

coded_rows clt_coded_part(const search *s, coded_rows all, size_t first, size_t count) {
    return (coded_rows){part_of(s, all.bytes, first, count), part_of(s, all.norms, first, count),
                        part_of(s, all.residuals, first, count), part_of(s, all.grid, 0, 1)};
}

void clt_free_coded(coded_rows rows) {
    cleat_array_free(rows.bytes);
    cleat_array_free(rows.norms);
    cleat_array_free(rows.residuals);
    cleat_array_free(rows.grid);
}
