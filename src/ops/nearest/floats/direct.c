/* Direct measurement: see direct.cl and tiles.cl. */
#include "base/sizes.h"
#include "ops/nearest/floats/floats.h"

#define BASE_ARGS(p) (p)->rows, cleat_array_shape((p)->rows).columns

cleat_array *clt_least_in_passes(const search *s, const piece *p) {
    cleat_array *minima = clt_op_scratch(&s->op, CLEAT_I32, p->query_count, p->blocks);
    float_kernel pass = clt_float_kernel(s, "least_in_passes");
    LAUNCH_ITEMS(&s->op, pass.kernel, p->query_count * p->blocks * pass.group, pass.group,
                 BASE_ARGS(p), p->queries, s->width, p->query_count, cleat_out(minima), p->blocks,
                 p->block_rows);
    return minima;
}

void clt_least_in_tiles(const search *s, const piece *p, query_lists hard, cleat_array *minima) {
    enum { VECTORS = 4, TASK_ROWS = 256 };
    const operation *op = &s->op;
    float_kernel pack = clt_float_kernel(s, "pack_hard"),
                 tiles = clt_float_kernel(s, "least_in_tiles");
    size_t strip = VECTORS * tiles.sums;
    size_t strips = divide_up(p->query_count, strip);
    size_t block_step = divide_up(TASK_ROWS, p->block_rows);
    cleat_array *packed =
        clt_filled(s, op->info->has_float64 ? CLEAT_U64 : CLEAT_U32, strips * strip, s->width, 0);
    LAUNCH_ITEMS(op, pack.kernel, strips * strip, pack.group, p->queries, s->width, hard.items,
                 hard.counts, p->query_count, cleat_any_type(cleat_inout(packed)), strips);
    LAUNCH_ITEMS(op, tiles.kernel, strips * divide_up(p->blocks, block_step), tiles.group,
                 BASE_ARGS(p), s->width, hard.items, hard.counts, p->query_count, AS_ANY(packed),
                 strips, cleat_inout(minima), p->blocks, block_step, p->block_rows);
    cleat_array_free(packed);
}

cleat_status clt_select_listed(search *s, const piece *p, query_lists rows) {
    size_t capacity = capacity_of(rows);
    cleat_array *keys = clt_filled(s, CLEAT_U64, p->query_count, capacity, 0);
    float_kernel measure = clt_float_kernel(s, "measure_listed");
    size_t turn_rows = measure.group / measure.team * measure.team_rows;
    size_t groups = clt_groups_per_query(s, p, divide_up(capacity, turn_rows));
    LAUNCH_ITEMS(&s->op, measure.kernel, p->query_count * groups * measure.group, measure.group,
                 BASE_ARGS(p), p->queries, s->width, p->query_count, p->row_count, rows.items,
                 rows.counts, capacity, cleat_inout(keys), p->first_id, first_self(s, p));
    cleat_status status = clt_select_rows(s, p, keys, rows.counts);
    cleat_array_free(keys);
    return status;
}
