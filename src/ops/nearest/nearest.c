/* Checks a search's arguments. */
#include "base/descriptor.h"
#include "base/number.h"
#include "base/sizes.h"
#include "ops/nearest/search.h"

#include <inttypes.h>
#include <math.h>

enum { LARGEST_K = 1 << 24 }; /* so that the kernels can count candidates in 32 bits */

/* What is left of 64 bits beside a distance, less one so that no key is all ones. No float's score
 * is all ones anyway. */
static unsigned id_bits_for(size_t width, const search_metric *metric) {
    if (has_float_distances(metric)) return 32;
    unsigned bits = 62;
    for (size_t most = times(width, metric->largest_term); most > 1 && bits; most /= 2)
        bits--;
    return bits;
}

static cleat_status check_inputs(const search *s, const cleat_array *rows,
                                 const cleat_array *queries) {
    const operation *op = &s->op;
    cleat_status status = clt_require_search_type(op, "the base", rows);
    if (status != CLEAT_OK) return status;
    if (cleat_array_type(queries) != s->type)
        return clt_refuse_op(op, CLEAT_INVALID,
                             "the base is %s and the queries are %s, but they must be of one type",
                             cleat_type_name(s->type), clt_array_label(queries).s);
    if (cleat_array_shape(queries).columns != s->width)
        return clt_refuse_op(op, CLEAT_INVALID,
                             "the base's rows have %zu values and the queries have %zu, but they "
                             "must be of one width",
                             s->width, cleat_array_shape(queries).columns);
    return CLEAT_OK;
}

static const char *types_from(cleat_type least) {
    if (least == CLEAT_F32) return "float32";
    return least == CLEAT_U32 ? "uint32 or uint64" : "uint64 to hold them all";
}

static cleat_status check_output(const search *s, const char *name, const cleat_array *out,
                                 cleat_type least) {
    const operation *op = &s->op;
    size_t queries = cleat_array_shape(op->args[1].as.array).rows;
    cleat_shape shape = cleat_array_shape(out);
    if (shape.rows != queries || shape.columns != s->k)
        return clt_refuse_op(op, CLEAT_INVALID,
                             "the %s are %s, but need a row of k = %zu for each of %zu queries",
                             name, clt_array_label(out).s, s->k, queries);
    cleat_type type = cleat_array_type(out);
    if (type != least && !(type == CLEAT_U64 && least == CLEAT_U32))
        return clt_refuse_op(op, CLEAT_INVALID, "the %s are %s, but must be %s", name,
                             cleat_type_name(type), types_from(least));
    size_t overlaps = 0;
    for (size_t i = 0; i < op->count; i++)
        overlaps += cleat_overlap(out, op->args[i].as.array);
    return overlaps > 1 ? clt_refuse_op(op, CLEAT_INVALID, "the %s overlap another array", name)
                        : CLEAT_OK;
}

static bool skips_a_row(const search *s, size_t rows) {
    uint64_t first_row = s->desc.first_id, first_query = s->desc.first_query_id;
    size_t queries = cleat_array_shape(s->op.args[1].as.array).rows;
    if (!s->desc.skip_self || !rows) return false;
    return first_query < first_row ? first_row - first_query < queries
                                   : first_query - first_row < rows;
}

static cleat_status check_k(const search *s, size_t rows) {
    if (!s->k || s->k > LARGEST_K)
        return clt_refuse_op(&s->op, CLEAT_INVALID,
                             "the ids have %zu columns, but k must be from 1 to %d", s->k,
                             LARGEST_K);
    bool skips = skips_a_row(s, rows);
    size_t others = rows - skips;
    if (s->k <= others || s->desc.merge || s->desc.has_radius) return CLEAT_OK;
    return clt_refuse_op(&s->op, CLEAT_INVALID, "k is %zu, but the base has only %zu row%s%s", s->k,
                         others, clt_plural(others), skips ? " besides the query" : "");
}

static cleat_status check_request(const search *s, size_t rows) {
    const operation *op = &s->op;
    const cleat_nearest_desc *desc = &s->desc;
    if (desc->merge && !s->distances.as.array)
        return clt_refuse_op(op, CLEAT_INVALID, "merging needs the distances as well as the ids");
    bool is_too_small = desc->radius < 0 && !s->metric->largest_first;
    if (desc->has_radius && (isnan(desc->radius) || is_too_small))
        return clt_refuse_op(op, CLEAT_INVALID, "the radius is %g, but must be %s", desc->radius,
                             is_too_small ? "0 or more" : "a number");
    if (desc->first_id >> s->id_bits || (desc->first_id + rows) >> s->id_bits)
        return clt_refuse_op(op, CLEAT_INVALID,
                             "the ids of %zu rows start at %" PRIu64
                             ", but beside these distances they must stay below 2^%u",
                             rows, desc->first_id, s->id_bits);
    return CLEAT_OK;
}

static cleat_status check(const search *s, size_t rows) {
    cleat_status status = check_k(s, rows);
    if (status == CLEAT_OK) status = check_request(s, rows);
    if (status == CLEAT_OK)
        status = check_output(s, "ids", s->ids.as.array,
                              s->desc.first_id + rows <= UINT32_MAX ? CLEAT_U32 : CLEAT_U64);
    if (status == CLEAT_OK && s->distances.as.array)
        status = check_output(s, "distances", s->distances.as.array,
                              cleat_distance_type(s->type, s->desc.metric, s->width));
    return status;
}

static cleat_status find(const cleat_array *rows, const cleat_base *prepared,
                         const cleat_array *queries, cleat_array *ids, cleat_array *distances,
                         const cleat_nearest_desc *given, const char *where) {
    size_t width = cleat_array_shape(rows).columns;
    if (prepared) rows = clt_base_rows(prepared, &width);
    cleat_nearest_desc desc;
    text why = {0};
    clt_copy_desc(&desc, sizeof desc, given, "cleat_nearest_desc", &why);
    cleat_arg (*use)(cleat_array *) = desc.merge ? cleat_inout : cleat_out;
    search s = {{"nearest",
                 where,
                 {cleat_in(rows), cleat_in(queries), use(ids), use(distances)},
                 .count = distances ? 4 : 3},
                .metric = clt_search_metric(cleat_array_type(rows), desc.metric),
                .desc = desc,
                .type = cleat_array_type(rows),
                .k = cleat_array_shape(ids).columns,
                .width = width,
                .chunks = clt_padded_width(width) / CHUNK,
                .ids = use(ids),
                .distances = use(distances)};
    cleat_status status = clt_begin_op_with(&s.op, desc.variant, desc.chosen, &why);
    if (status == CLEAT_OK) status = check_inputs(&s, rows, queries);
    if (status != CLEAT_OK) return status;
    if (!s.metric) return clt_refuse_metric(&s);
    s.id_bits = id_bits_for(width, s.metric);
    status = check(&s, cleat_array_shape(rows).rows);
    return status == CLEAT_OK ? clt_search_rows(&s, rows, prepared, queries) : status;
}

cleat_status cleat_nearest_at(const cleat_array *base, const cleat_array *queries, cleat_array *ids,
                              cleat_array *distances, const cleat_nearest_desc *desc,
                              const char *where) {
    return find(base, NULL, queries, ids, distances, desc, where);
}

cleat_status cleat_search_at(const cleat_base *base, const cleat_array *queries, cleat_array *ids,
                             cleat_array *distances, const cleat_nearest_desc *desc,
                             const char *where) {
    return find(NULL, base, queries, ids, distances, desc, where);
}
