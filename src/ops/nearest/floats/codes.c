/* Rounds rows to bytes: see codes.cl. */
#include "base/sizes.h"
#include "ops/nearest/floats/floats.h"

enum { SAMPLE_ROWS = 9 * 32 };

#define ROWS_ARGS(s, rows)                                                                         \
    rows, cleat_array_shape(rows).columns, (s)->width, cleat_array_shape(rows).rows

static cleat_array *choose_grid(const search *s, const cleat_array *rows, array_maker *make) {
    const operation *op = &s->op;
    size_t padded = s->chunks * CHUNK;
    cleat_array *sample = clt_op_scratch(op, CLEAT_F32, SAMPLE_ROWS, padded);
    float_kernel take = clt_float_kernel(s, "take_sample");
    LAUNCH_ITEMS(op, take.kernel, SAMPLE_ROWS * take.team, take.group, ROWS_ARGS(s, rows),
                 cleat_any_type(cleat_out(sample)), padded);
    cleat_array *grid = make(op->device, CLEAT_F32, cleat_vector(padded + 1), op->where);
    float_kernel choose = clt_float_kernel(s, "choose_grid");
    LAUNCH_ITEMS(op, choose.kernel, choose.group, choose.group, sample, padded, cleat_out(grid));
    cleat_array_free(sample);
    return grid;
}

static coded_rows encode(const search *s, const cleat_array *rows, const cleat_array *grid,
                         bool are_queries, array_maker *make) {
    const operation *op = &s->op;
    size_t count = cleat_array_shape(rows).rows, padded = s->chunks * CHUNK;
    coded_rows made = {make(op->device, CLEAT_U8, cleat_matrix(count, padded), op->where),
                       make(op->device, CLEAT_U32, cleat_matrix(count, 1), op->where),
                       .residuals = make(op->device, CLEAT_F32, cleat_matrix(count, 1), op->where)};
    float_kernel coder = clt_float_kernel(s, "encode");
    LAUNCH_ITEMS(op, coder.kernel, count * coder.team, coder.group, ROWS_ARGS(s, rows), grid,
                 padded, are_queries, cleat_any_type(cleat_out(made.bytes)), cleat_out(made.norms),
                 cleat_out(made.residuals));
    return made;
}

coded_rows clt_round_base(const search *s, const cleat_array *rows, array_maker *make) {
    cleat_array *grid = choose_grid(s, rows, make);
    coded_rows made = encode(s, rows, grid, false, make);
    made.grid = grid;
    return made;
}

coded_rows clt_round_queries(const search *s, const piece *p) {
    return encode(s, p->queries, p->coded.grid, true, cleat_scratch_at);
}
