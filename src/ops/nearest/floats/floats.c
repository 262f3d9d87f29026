/* The course of one piece. */
#include "ops/nearest/floats/floats.h"

#include "base/sizes.h"

/* Past an eighth of the blocks, to follow the lists costs about as much as to measure everything.
 */
static size_t list_capacity(const search *s, const piece *p) {
    return max_size(candidate_count(s, p), is_filtered(s, p) ? p->blocks / 8 : 0);
}

size_t clt_float_bytes_per_query(const search *s, const piece *p) {
    size_t listed = list_capacity(s, p) * (4 + 4 + 8); /* a block, a row and a key */
    return p->blocks * 4 + listed + (is_filtered(s, p) ? (s->width + s->k) * 8 : 0);
}

/* `blocks_of` has, for each query, the number of its true minima: all, or 0 to keep its list. */
static void list_best_blocks(const search *s, const piece *p, const cleat_array *minima,
                             const cleat_array *blocks_of, query_lists rows) {
    cleat_array *chosen = p->blocks ? clt_select_blocks(s, p, minima, blocks_of) : NULL;
    size_t count = candidate_count(s, p), run = 16;
    LAUNCH_ITEMS(&s->op, clt_float_kernel(s, "list_chosen").kernel,
                 p->query_count * divide_up(count, run), clt_group_size(&s->op, 64),
                 p->blocks ? chosen : blocks_of, p->blocks ? chosen_count(s) : 0, blocks_of,
                 p->query_count, p->blocks, p->block_rows, rows.items, rows.counts,
                 capacity_of(rows), count, run);
    cleat_array_free(chosen);
}

static void list_directly(const search *s, const piece *p, query_lists rows) {
    cleat_array *minima = p->blocks ? clt_least_in_passes(s, p) : NULL;
    cleat_array *blocks_of = clt_filled(s, CLEAT_U32, p->query_count, 1, max_size(p->blocks, 1));
    list_best_blocks(s, p, minima, blocks_of, rows);
    cleat_array_free(blocks_of);
    cleat_array_free(minima);
}

static void relist_hard(const search *s, const piece *p, cleat_array *minima, query_lists blocks,
                        query_lists rows) {
    query_lists hard = {clt_filled(s, CLEAT_U32, 1, p->query_count, 0),
                        clt_filled(s, CLEAT_U32, 1, 1, 0)};
    cleat_array *blocks_of = clt_op_scratch(&s->op, CLEAT_U32, p->query_count, 1);
    LAUNCH_ITEMS(&s->op, clt_float_kernel(s, "list_hard").kernel, p->query_count,
                 clt_group_size(&s->op, 64), blocks.counts, rows.counts, capacity_of(rows),
                 p->query_count, hard.items, hard.counts, p->blocks, cleat_out(blocks_of));
    clt_least_in_tiles(s, p, hard, minima);
    list_best_blocks(s, p, minima, blocks_of, rows);
    cleat_array_free(blocks_of);
    clt_free_lists(hard);
}

static void list_by_filter(const search *s, const piece *p, query_lists rows) {
    cleat_array *minima = clt_least_coded_scores(s, p);
    query_lists blocks = clt_empty_lists(s, p, capacity_of(rows));
    clt_filter(s, p, minima, blocks, rows);
    relist_hard(s, p, minima, blocks, rows);
    clt_free_lists(blocks);
    cleat_array_free(minima);
}

cleat_status clt_search_floats(search *s, const piece *p) {
    query_lists rows = clt_empty_lists(s, p, list_capacity(s, p));
    if (is_filtered(s, p))
        list_by_filter(s, p, rows);
    else
        list_directly(s, p, rows);
    cleat_status status = clt_select_listed(s, p, rows);
    clt_free_lists(rows);
    return status;
}
