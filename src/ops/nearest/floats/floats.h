/* The search whose distances are floats.
 *
 * Only *direct* measurement decides a result. It has the precision of float64 (totals.cl), and is
 * slow. With few queries it serves for all three steps of search.h. With many, a filter first rules
 * out nearly every row, at the speed of the kernels for bytes:
 *
 * 1. Rows and queries are rounded to bytes, their *codes*, on a grid that a sample of the base
 *    gives. The length of what a row loses is its *residual* (codes.cl).
 * 2. The kernels for bytes give each block's least score. From the best blocks, at least k rows are
 *    measured. The k-th of those is no better than the true k-th.
 * 3. A row that is as good cannot have a score past a *limit*, which follows from that distance and
 *    the residuals (limits.cl). The blocks that meet it are listed, then their rows that do
 *    (sift.cl), and those are measured.
 *
 * The limit needs no model of the hardware, since the scores are exact integers. A poor grid only
 * lets more rows pass. If more pass than a list holds, as among duplicates or in a tight cluster,
 * the query is *hard*: its blocks' minima are measured directly (tiles.cl), and the rows of the
 * best blocks make its list. The device decides that, so the host never waits.
 *
 * A kernel still runs after an earlier one has failed on the device. So it limits each index and
 * count that it reads from memory. */
#ifndef CLEAT_OPS_NEAREST_FLOATS_H
#define CLEAT_OPS_NEAREST_FLOATS_H

#include "ops/nearest/search.h"

/* Rows or blocks of each query. A count that is larger than a list is an overflow. */
typedef struct {
    cleat_array *items, *counts;
} query_lists;

static inline size_t capacity_of(query_lists lists) {
    return cleat_array_shape(lists.items).columns;
}

static inline bool is_filtered(const search *s, const piece *p) {
    return is_scored(s) && p->blocks;
}

/* floats.c */
cleat_status clt_search_floats(search *s, const piece *p);
size_t clt_float_bytes_per_query(const search *s, const piece *p);

/* common.c */
float clt_float_radius(const search *s);                 /* NaN, the worst, if there is none */
uint64_t clt_float_key(const search *s, float distance); /* with an id of 0 */
cleat_array *clt_filled(const search *s, cleat_type type, size_t rows, size_t columns,
                        size_t value);
query_lists clt_empty_lists(const search *s, const piece *p, size_t capacity);
void clt_free_lists(query_lists lists);
size_t clt_groups_per_query(const search *s, const piece *p, size_t most);

/* Any kernel but `sift`. A team shares `team_rows` rows, and a total has `sums` lanes. */
typedef struct {
    cleat_kernel *kernel;
    size_t group, team, team_rows, sums;
} float_kernel;
float_kernel clt_float_kernel(const search *s, const char *name);

/* codes.c */
coded_rows clt_round_base(const search *s, const cleat_array *rows, array_maker *make);
coded_rows clt_round_queries(const search *s, const piece *p);

/* filter.c. The second function fills both lists, from what the first gives. */
cleat_array *clt_least_coded_scores(const search *s, const piece *p);
void clt_filter(const search *s, const piece *p, const cleat_array *minima, query_lists blocks,
                query_lists rows);

/* direct.c. The minima are scores: see keys.cl. */
cleat_array *clt_least_in_passes(const search *s, const piece *p);
void clt_least_in_tiles(const search *s, const piece *p, query_lists hard, cleat_array *minima);
cleat_status clt_select_listed(search *s, const piece *p, query_lists rows);

#endif
