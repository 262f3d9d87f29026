/* Direct measurement: see direct.cl and tiles.cl. */
#include "base/sizes.h"
#include "ops/nearest/floats/floats.h"

extern const embedded_program clt_direct_program, clt_tiles_program;

#define BASE_ARGS(p) (p)->rows, cleat_array_shape((p)->rows).columns

/* Only a CPU's float64 comes in vectors. */
static size_t lanes_of(const search *s, size_t wanted) {
    return op_uses(&s->op, CAP_CPU) && s->op.info->has_float64 ? wanted : 1;
}

static float_kernel direct_kernel(const search *s, const char *name) {
    enum { CPU_STEP = 16 };
    return clt_float_kernel(s, &clt_direct_program, name, lanes_of(s, CPU_STEP));
}

cleat_array *clt_least_in_passes(const search *s, const piece *p) {
    cleat_array *minima = clt_op_scratch(&s->op, CLEAT_I32, p->query_count, p->blocks);
    float_kernel pass = direct_kernel(s, "least_in_passes");
    LAUNCH_ITEMS(&s->op, pass.kernel, p->query_count * p->blocks * pass.group, pass.group,
                 BASE_ARGS(p), p->queries, s->width, p->query_count, cleat_out(minima), p->blocks,
                 p->block_rows);
    return minima;
}

void clt_least_in_tiles(const search *s, const piece *p, query_lists hard, cleat_array *minima) {
    enum { VECTORS = 4, CPU_LANES = 8, TASK_ROWS = 256 };
    const operation *op = &s->op;
    size_t lanes = lanes_of(s, CPU_LANES), strip = VECTORS * lanes;
    size_t strips = divide_up(p->query_count, strip);
    size_t block_step = divide_up(TASK_ROWS, p->block_rows);
    cleat_array *packed =
        clt_filled(s, op->info->has_float64 ? CLEAT_U64 : CLEAT_U32, strips * strip, s->width, 0);
    float_kernel pack = clt_float_kernel(s, &clt_tiles_program, "pack_hard", lanes);
    LAUNCH_ITEMS(op, pack.kernel, strips * strip, pack.group, p->queries, s->width, hard.items,
                 hard.counts, p->query_count, cleat_any_type(cleat_inout(packed)), strips);
    float_kernel tiles = clt_float_kernel(s, &clt_tiles_program, "least_in_tiles", lanes);
    LAUNCH_ITEMS(op, tiles.kernel, strips * divide_up(p->blocks, block_step), tiles.group,
                 BASE_ARGS(p), s->width, hard.items, hard.counts, p->query_count, AS_ANY(packed),
                 strips, cleat_inout(minima), p->blocks, block_step, p->block_rows);
    cleat_array_free(packed);
}

cleat_status clt_select_listed(search *s, const piece *p, query_lists rows) {
    size_t capacity = capacity_of(rows);
    cleat_array *keys = clt_filled(s, CLEAT_U64, p->query_count, capacity, 0);
    float_kernel measure = direct_kernel(s, "measure_listed");
    size_t turn_rows = measure.group / measure.team * measure.team_rows;
    size_t groups = clt_groups_per_query(s, p, divide_up(capacity, turn_rows));
    LAUNCH_ITEMS(&s->op, measure.kernel, p->query_count * groups * measure.group, measure.group,
                 BASE_ARGS(p), p->queries, s->width, p->query_count, p->row_count, rows.items,
                 rows.counts, capacity, cleat_inout(keys), p->first_id, first_self(s, p));
    cleat_status status = clt_select_rows(s, p, keys, rows.counts);
    cleat_array_free(keys);
    return status;
}
