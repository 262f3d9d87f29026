/* Steps 2 and 3 of floats.h. */
#include "base/sizes.h"
#include "ops/nearest/floats/floats.h"

extern const embedded_program clt_sift_program;

enum { LIMIT_WORDS = 5 }; /* see limit.cl */

#define LAUNCH_LIMITS(s, name, items, ...)                                                         \
    do {                                                                                           \
        float_kernel made = clt_float_kernel(s, name);                                             \
        LAUNCH_ITEMS(&(s)->op, made.kernel, items, made.group, __VA_ARGS__);                       \
    } while (0)

#define CODED_QUERIES(s, p)                                                                        \
    (p)->coded_queries.bytes, (p)->coded_queries.norms, (s)->chunks *CHUNK, (p)->query_count

/* With norms of 0, the scores of SSD are those of the inner product. */
cleat_array *clt_least_coded_scores(const search *s, const piece *p) {
    if (s->desc.metric != CLEAT_IP) return clt_least_scores(s, p, p->coded.norms);
    cleat_array *zeros = clt_filled(s, CLEAT_U32, p->row_count, 1, 0);
    cleat_array *minima = clt_least_scores(s, p, zeros);
    cleat_array_free(zeros);
    return minima;
}

static void sift(const search *s, const piece *p, const cleat_array *limits, query_lists blocks,
                 query_lists rows) {
    size_t group;
    const char *option = s->desc.metric == CLEAT_IP ? "-DPRODUCT=1" : "-DPRODUCT=0";
    cleat_kernel *kernel = clt_team_kernel(s, p, &clt_sift_program, option, &group);
    size_t groups = clt_groups_per_query(s, p, chosen_count(s));
    LAUNCH_ITEMS(&s->op, kernel, p->query_count * groups * group, group, AS_ANY(p->coded.bytes),
                 p->coded.norms, p->coded.residuals, AS_ANY(p->coded_queries.bytes),
                 p->coded_queries.norms, AS_ANY(limits), s->chunks, p->query_count, p->row_count,
                 p->blocks, p->block_rows, blocks.items, blocks.counts, capacity_of(blocks),
                 rows.items, rows.counts, capacity_of(rows));
}

/* The distances of k good rows for each query. It writes the limits that found those, and borrows
 * the lists of rows. */
static cleat_array *first_distances(const search *s, const piece *p, const cleat_array *minima,
                                    cleat_array *limits, query_lists rows) {
    query_lists chosen = {clt_select_blocks(s, p, minima, NULL),
                          clt_filled(s, CLEAT_U32, p->query_count, 1, chosen_count(s))};
    LAUNCH_LIMITS(s, "first_limits", p->query_count, CODED_QUERIES(s, p),
                  cleat_any_type(cleat_out(limits)), minima, p->blocks, chosen.items,
                  chosen_count(s));
    sift(s, p, limits, chosen, rows);
    clt_free_lists(chosen);

    cleat_array *ids = clt_op_scratch(&s->op, CLEAT_U32, p->query_count, s->k);
    cleat_array *distances = clt_op_scratch(&s->op, CLEAT_F32, p->query_count, s->k);
    search trial = *s;
    trial.ids = cleat_out(ids);
    trial.distances = cleat_out(distances);
    trial.desc.first_query_id = first_self(s, p);
    piece alone = *p;
    alone.first_query = 0;
    alone.merge = false;
    clt_select_listed(&trial, &alone, rows);
    cleat_array_free(ids);
    cleat_fill_at(rows.counts, cleat_uint(0), NULL, s->op.where);
    return distances;
}

static void list_blocks(const search *s, const piece *p, const cleat_array *minima,
                        const cleat_array *limits, query_lists blocks) {
    enum { GPU_SHARERS = 128 };
    cleat_array *spreads = clt_op_scratch(&s->op, CLEAT_F32, p->blocks, 2);
    LAUNCH_LIMITS(s, "widest_spreads", p->blocks, p->coded.residuals, p->coded.norms,
                  cleat_any_type(cleat_out(spreads)), p->blocks, p->block_rows);
    size_t sharers = op_uses(&s->op, CAP_CPU)
                         ? 1
                         : GPU_SHARERS * clt_groups_per_query(s, p, p->blocks / GPU_SHARERS);
    LAUNCH_LIMITS(s, "list_blocks", p->query_count * sharers, minima, AS_ANY(spreads), p->blocks,
                  AS_ANY(limits), p->query_count, sharers, blocks.items, blocks.counts,
                  capacity_of(blocks));
    cleat_array_free(spreads);
}

void clt_filter(const search *s, const piece *p, const cleat_array *minima, query_lists blocks,
                query_lists rows) {
    cleat_array *limits = clt_op_scratch(&s->op, CLEAT_U32, p->query_count, LIMIT_WORDS);
    cleat_array *found = first_distances(s, p, minima, limits, rows);
    LAUNCH_LIMITS(s, "final_limits", p->query_count, CODED_QUERIES(s, p),
                  cleat_any_type(cleat_inout(limits)), p->coded_queries.residuals, p->queries,
                  s->width, p->coded.grid, found, s->k, clt_float_radius(s));
    cleat_array_free(found);
    list_blocks(s, p, minima, limits, blocks);
    sift(s, p, limits, blocks, rows);
    cleat_array_free(limits);
}
