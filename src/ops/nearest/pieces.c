/* Cuts a search into pieces whose temporary arrays fit its budget, whatever the size of the base.
 */
#include "base/number.h"
#include "base/sizes.h"
#include "ops/nearest/floats/floats.h"

#include <math.h>

#define MOST_ROWS ((size_t)1 << 26) /* so that the kernels can count rows in 32 bits */

enum {
    LARGEST_BLOCK = 4096,
    ROW_STEP = 1024, /* a view that starts on such a row is aligned for any device */
    QUERY_STEP = 512,
};

static size_t default_scratch(const cleat_device_info *info) {
    uint64_t most = info->kind == CLEAT_CPU ? 128 * MIB : 1024 * MIB;
    return (size_t)(info->global_memory / 16 < most ? info->global_memory / 16 : most);
}

/* Half of the budget is for the base, and half for the queries. */
static size_t share_of(const search *s, size_t total, size_t bytes_each, size_t step) {
    size_t room = s->desc.scratch_bytes / 2;
    if (room > s->op.info->max_allocation) room = (size_t)s->op.info->max_allocation;
    size_t most = min_size(room / max_size(bytes_each, 1), MOST_ROWS);
    if (most >= total) return max_size(total, 1);
    return clt_equal_part(total, most, most < step ? 1 : step);
}

/* In the time that it takes to measure a byte again. Tensor cores are done with narrow rows so soon
 * that they wait for the minima's scattered stores. */
static size_t cost_of_minimum(const search *s) {
    enum { ON_A_CPU = 128, ON_A_GPU = 16, OF_ONE_CHUNK = 800, MOST = 40 };
    if (op_uses(&s->op, CAP_CPU)) return ON_A_CPU;
    if (!op_uses(&s->op, CAP_WGMMA)) return ON_A_GPU;
    return min_size(max_size(OF_ONE_CHUNK / s->chunks, ON_A_GPU), MOST);
}

/* Larger blocks leave fewer minima to store and select from, but more rows to measure again. The
 * sum is least where the two cost the same. With few queries, one selection's latency is what
 * counts, since the rows are measured by many work-groups. */
static void choose_blocks(const search *s, piece *p, size_t queries) {
    enum { PASSING_ON_A_CPU = 6, PASSING_ON_A_GPU = 3 }; /* what the filter costs, in k blocks */
    bool is_cpu = op_uses(&s->op, CAP_CPU);
    size_t per_minimum = cost_of_minimum(s);
    size_t per_row = is_cpu || queries >= s->op.info->compute_units ? s->chunks * CHUNK + 16 : 16;
    if (has_float_distances(s->metric)) per_row *= is_cpu ? PASSING_ON_A_CPU : PASSING_ON_A_GPU;
    size_t rows = !is_scored(s) ? 4 : is_cpu ? 8 : 32;
    while (rows < LARGEST_BLOCK &&
           times(2 * rows * rows * s->k, per_row) < times(p->row_count, per_minimum))
        rows *= 2;
    p->block_rows = rows;
    p->blocks = p->row_count / rows > chosen_count(s) ? p->row_count / rows : 0;
}

static cleat_status search_bytes(search *s, const piece *p) {
    cleat_array *chosen = NULL;
    if (p->blocks) {
        cleat_array *minima =
            is_scored(s) ? clt_least_scores(s, p, p->coded.norms) : clt_least_keys(s, p);
        chosen = clt_select_blocks(s, p, minima, NULL);
        cleat_array_free(minima);
    }
    cleat_array *keys = clt_candidate_keys(s, p, chosen);
    cleat_status status = clt_select_rows(s, p, keys, NULL);
    cleat_array_free(chosen);
    cleat_array_free(keys);
    return status;
}

static bool needs_codes(const search *s, const piece *p) {
    return !has_float_distances(s->metric) || is_filtered(s, p);
}

static size_t bytes_per_query(const search *s, const piece *p) {
    size_t of_any = 3 * s->chunks * CHUNK + clt_selection_bytes(s) + chosen_count(s) * 4;
    if (has_float_distances(s->metric)) return of_any + clt_float_bytes_per_query(s, p);
    return of_any + p->blocks * (is_scored(s) ? 4 : 8) + candidate_count(s, p) * 8;
}

/* Arrays take their shapes from a view, and empty ones could not carry its failure. */
static cleat_status refuse_missing_view(const search *s) {
    return clt_refuse_op(&s->op, CLEAT_NO_MEMORY, "out of memory");
}

static cleat_status search_batches(search *s, piece p, const cleat_array *queries) {
    size_t total = cleat_array_shape(queries).rows;
    size_t batch = share_of(s, total, bytes_per_query(s, &p), QUERY_STEP);
    cleat_status status = CLEAT_OK;
    for (; p.first_query < total && status == CLEAT_OK; p.first_query += batch) {
        p.query_count = min_size(batch, total - p.first_query);
        cleat_array *part =
            cleat_rows_at((cleat_array *)queries, p.first_query, p.query_count, s->op.where);
        if (!part) return refuse_missing_view(s);
        p.queries = part;
        if (needs_codes(s, &p)) p.coded_queries = clt_code_queries(s, &p);
        status = has_float_distances(s->metric) ? clt_search_floats(s, &p) : search_bytes(s, &p);
        clt_free_coded(p.coded_queries);
        cleat_array_free(part);
    }
    return status;
}

static coded_rows code_part(const search *s, const piece *p, const cleat_base *prepared,
                            size_t first) {
    bool needs_norms = is_scored(s) && scores_take_norms(s, s->op.scheme->needs) && p->blocks;
    if (!prepared) return clt_code_base(s, p->rows, needs_norms, cleat_scratch_at);
    coded_rows all = clt_base_codes(s, prepared),
               part = clt_coded_part(s, all, first, p->row_count);
    clt_free_coded(all);
    return part;
}

static size_t bytes_per_row(const search *s, const cleat_array *rows, bool is_prepared) {
    enum { NORM_BYTES = 4, FILTER_BYTES = 12 };
    size_t coded = s->chunks * CHUNK;
    if (has_float_distances(s->metric))
        return FILTER_BYTES + (is_scored(s) && !is_prepared ? coded : 0);
    bool is_coded =
        is_prepared || (s->type == CLEAT_U8 && cleat_array_shape(rows).columns == coded);
    return NORM_BYTES + (is_coded ? 0 : coded);
}

static cleat_status search_parts(search *s, const cleat_array *rows, const cleat_base *prepared,
                                 const cleat_array *queries) {
    size_t total = cleat_array_shape(rows).rows;
    size_t part_rows = share_of(s, total, bytes_per_row(s, rows, prepared != NULL), ROW_STEP);
    cleat_status status = CLEAT_OK;
    for (size_t first = 0; first < total && status == CLEAT_OK; first += part_rows) {
        piece p = {.row_count = min_size(part_rows, total - first),
                   .first_id = s->desc.first_id + first,
                   .merge = s->desc.merge || first};
        choose_blocks(s, &p, cleat_array_shape(queries).rows);
        cleat_array *part = cleat_rows_at((cleat_array *)rows, first, p.row_count, s->op.where);
        if (!part) return refuse_missing_view(s);
        p.rows = part;
        if (needs_codes(s, &p)) p.coded = code_part(s, &p, prepared, first);
        status = search_batches(s, p, queries);
        clt_free_coded(p.coded);
        cleat_array_free(part);
    }
    return status;
}

/* The result of a search within a radius, in no rows. */
static cleat_status leave_empty(const search *s) {
    cleat_array *ids = s->ids.as.array, *distances = s->distances.as.array;
    cleat_arg worst = has_float_distances(s->metric)
                          ? cleat_float(s->metric->largest_first ? -INFINITY : INFINITY)
                          : cleat_uint(clt_largest_count(cleat_array_type(distances)));
    cleat_status status = cleat_fill_at(distances, worst, NULL, s->op.where);
    cleat_arg no_id = cleat_uint(clt_largest_count(cleat_array_type(ids)));
    cleat_status of_ids = cleat_fill_at(ids, no_id, NULL, s->op.where);
    return status == CLEAT_OK ? of_ids : status;
}

static void choose_scheme(search *s, size_t queries) {
    const search_scheme *row = clt_choose_search(s, queries, s->op.can);
    if (clt_driver_refuses(&s->op, &row->common))
        row = clt_choose_search(s, queries, s->op.can & ~(capabilities)CAP_WGMMA);
    clt_set_scheme(&s->op, &row->common);
}

cleat_status clt_search_rows(search *s, const cleat_array *rows, const cleat_base *prepared,
                             const cleat_array *queries) {
    if (!s->desc.scratch_bytes) s->desc.scratch_bytes = default_scratch(s->op.info);
    size_t query_count = cleat_array_shape(queries).rows;
    choose_scheme(s, query_count);

    cleat_array *own_distances = NULL;
    if (!s->distances.as.array) {
        cleat_type type = has_float_distances(s->metric) ? CLEAT_F32 : CLEAT_U64;
        own_distances = clt_op_scratch(&s->op, type, query_count, s->k);
        s->distances = cleat_out(own_distances);
    }
    bool finds_nothing = !cleat_array_shape(rows).rows && !s->desc.merge;
    cleat_status status = finds_nothing ? leave_empty(s) : search_parts(s, rows, prepared, queries);
    cleat_array_free(own_distances);
    return status;
}
