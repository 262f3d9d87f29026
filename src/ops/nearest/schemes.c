/* The ways to search. They differ in the first step: a row with `plan_scores` takes many queries
 * through the base together, and a row without makes a pass over the base for each query. Each
 * metric of bytes needs a portable row here that has no limits. */
#include "base/sizes.h"
#include "ops/nearest/search.h"

#include <string.h>

enum {
    BY_SSD = 1 << CLEAT_SSD,
    BY_HAMMING = 1 << CLEAT_HAMMING,
    BY_ANY = BY_SSD | 1 << CLEAT_SAD | BY_HAMMING,
};

/* Below these, a pass over the base for each query is faster. */
enum { FEW_QUERIES = 4, FEW_QUERIES_ON_A_CPU = 8 };

/* A work-group of the wgmma variant holds its queries in registers, and wants them filled. */
enum { WIDEST_FOR_WGMMA = 1536, MANY_QUERIES = 384 };

static const search_scheme schemes[] = {
    {{"wgmma", CAP_DP4A | CAP_MMA | CAP_WGMMA},
     BY_SSD | BY_HAMMING,
     .least_queries = FEW_QUERIES,
     .pays_from_queries = MANY_QUERIES,
     .widest = WIDEST_FOR_WGMMA,
     .plan_scores = clt_plan_wgmma_scores},
    {{"mma", CAP_DP4A | CAP_MMA},
     BY_SSD | BY_HAMMING,
     .least_queries = FEW_QUERIES,
     .widest = WIDEST_SCORED,
     .plan_scores = clt_plan_mma_scores},
    {{"nvidia", CAP_DP4A},
     BY_ANY,
     .least_queries = FEW_QUERIES,
     .widest = WIDEST_SCORED,
     .plan_scores = clt_plan_tiled_scores},
    {{"nvidia", CAP_DP4A}, BY_ANY, .widest = SIZE_MAX},
    /* A CPU has an instruction for the SAD of a whole vector, which the plain loop gets. */
    {{"cpu", CAP_CPU},
     BY_SSD,
     .least_queries = FEW_QUERIES_ON_A_CPU,
     .widest = WIDEST_SCORED,
     .plan_scores = clt_plan_cpu_scores},
    {{"cpu", CAP_CPU},
     BY_HAMMING,
     .least_queries = FEW_QUERIES,
     .widest = WIDEST_SCORED,
     .plan_scores = clt_plan_cpu_bit_scores},
    {{"cpu", CAP_CPU}, BY_ANY, .widest = SIZE_MAX},
    {{"portable", 0},
     BY_ANY,
     .least_queries = FEW_QUERIES,
     .widest = WIDEST_SCORED,
     .plan_scores = clt_plan_tiled_scores},
    {{"portable", 0}, BY_ANY, .widest = SIZE_MAX},
};

const scheme_table clt_nearest_schemes = SCHEME_TABLE(schemes);

static bool fits(const search_scheme *row, const search *s, size_t queries) {
    bool has_kernels = row->metrics & 1u << s->metric->of_bytes;
    bool takes_shape = queries >= row->least_queries && clt_padded_width(s->width) <= row->widest;
    bool pays = s->op.forced || queries >= row->pays_from_queries;
    return has_kernels && takes_shape && pays;
}

/* `variant` is NULL for any. */
static const search_scheme *first_fit(const search *s, size_t queries, capabilities can,
                                      const char *variant) {
    for (const search_scheme *row = schemes; row < schemes + COUNT_OF(schemes); row++) {
        if (variant && strcmp(row->common.variant, variant) != 0) continue;
        if (has_all(can, row->common.needs) && fits(row, s, queries)) return row;
    }
    return NULL;
}

const search_scheme *clt_choose_search(const search *s, size_t queries, capabilities can) {
    if (!s->op.forced) return first_fit(s, queries, can, NULL);
    const scheme *forced = s->op.scheme;
    const search_scheme *own = first_fit(s, queries, can, forced->variant);
    /* If the variant has no kernel for this search, take one that needs no more than it does. */
    return own ? own : first_fit(s, queries, forced->needs, NULL);
}
