/* The search for nearest neighbours.
 *
 * The base is cut into blocks of consecutive rows. The k nearest rows lie in the k blocks whose own
 * nearest rows are best, so a search has three steps, none of whose time depends on the data:
 *
 * 1. minima:  visit every pair of query and row, and keep only the least of each block;
 * 2. measure: for the k blocks that a selection picks, compute the distances again;
 * 3. select the k least of those.
 *
 * The rows after the last whole block skip the first step, which therefore has no edges. Selection
 * works on keys, a distance above an id in one word, so that ties need no rule of their own.
 *
 * The kernels here take unsigned bytes. A search whose distances are floats uses them as a filter:
 * see floats/floats.h. */
#ifndef CLEAT_OPS_NEAREST_SEARCH_H
#define CLEAT_OPS_NEAREST_SEARCH_H

#include "ops/operation.h"

enum {
    CHUNK = 16,            /* rows are padded to a multiple of this many bytes */
    WIDEST_SCORED = 16384, /* beyond it, a score could overflow 32 bits */
    METRIC_COUNT = CLEAT_HAMMING + 1,
};

/* An input that the kernel reads as another type. */
#define AS_ANY(array) cleat_any_type(cleat_in(array))

/* A metric for some element types: a row of the table in metrics.c. */
typedef struct {
    cleat_metric metric;
    unsigned types;        /* a bit for each cleat_type */
    cleat_metric of_bytes; /* what the kernels for bytes compute on the way */
    uint32_t largest_term; /* that one element can add to a distance; 0 if that is a float */
    bool largest_first;
} search_metric;

static inline bool has_float_distances(const search_metric *metric) {
    return !metric->largest_term;
}

typedef struct {
    operation op;
    const search_metric *metric;
    cleat_nearest_desc desc; /* with the default of `scratch_bytes` filled in */
    cleat_type type;
    size_t k, width;
    unsigned id_bits;         /* of a key */
    cleat_arg ids, distances; /* out until a launch has written part of them */

    size_t chunks; /* in a coded row */
} search;

/* Rows as the kernels for bytes take them. Only `bytes` is always there. */
typedef struct {
    cleat_array *bytes;
    cleat_array *norms; /* each row's SSD from 128, 128, ..., or the bits that it has set */
    cleat_array *residuals, *grid; /* see floats/floats.h */
} coded_rows;

/* Rows of the base that are searched together, for one batch of queries. */
typedef struct {
    const cleat_array *rows, *queries; /* as they came, but `rows` may be padded */
    coded_rows coded, coded_queries;
    size_t row_count, query_count;
    size_t block_rows, blocks; /* no blocks if all would be chosen */
    uint64_t first_id;
    size_t first_query;
    bool merge;
} piece;

/* How to launch one program for scores: see scores.c. */
typedef struct {
    const embedded_program *program;
    char options[200];
    size_t packed_words;
    size_t query_step, block_step; /* what one task takes */
    size_t task_items, group;
} scores_plan;

/* A row of the table in schemes.c. */
typedef struct {
    scheme common;
    unsigned metrics;             /* a bit for each cleat_metric of bytes */
    size_t least_queries, widest; /* the shapes that it takes; the width is in coded bytes */
    size_t pays_from_queries;     /* with fewer, it runs only if it is forced */
    scores_plan (*plan_scores)(const search *s, const piece *p); /* NULL if the minima are keys */
} search_scheme;

static inline const search_scheme *search_scheme_of(const search *s) {
    return (const search_scheme *)s->op.scheme;
}

static inline bool is_scored(const search *s) {
    return search_scheme_of(s)->plan_scores != NULL;
}

static inline bool is_by_bits(const search *s) {
    return s->metric->of_bytes == CLEAT_HAMMING;
}

/* Whether the kernels for scores that have these capabilities work by products and norms. */
static inline bool scores_take_norms(const search *s, capabilities used) {
    return s->metric->of_bytes == CLEAT_SSD || (is_by_bits(s) && has_all(used, CAP_MMA));
}

/* One more than k if the best block's nearest row may be the query itself. */
static inline size_t chosen_count(const search *s) {
    return s->k + s->desc.skip_self;
}

/* The rows in a query's chosen blocks, and after the last block. */
static inline size_t candidate_count(const search *s, const piece *p) {
    return p->row_count - (p->blocks ? p->blocks - chosen_count(s) : 0) * p->block_rows;
}

/* The id that the piece's first query must not get. Ids have fewer than 63 bits. */
static inline uint64_t first_self(const search *s, const piece *p) {
    const uint64_t no_id = (uint64_t)1 << 63;
    bool may_match = s->desc.skip_self && s->desc.first_query_id < no_id;
    return may_match ? s->desc.first_query_id + p->first_query : no_id;
}

/* metrics.c */
const search_metric *clt_search_metric(cleat_type type, cleat_metric metric); /* or NULL */
cleat_status clt_require_search_type(const operation *op, const char *what,
                                     const cleat_array *rows);
cleat_status clt_refuse_metric(const search *s);
const char *clt_byte_options(const search *s); /* for the programs that serve several metrics */

/* schemes.c. The choice uses only the search's metric, width and forced variant, and never the
 * device. */
const search_scheme *clt_choose_search(const search *s, size_t queries, capabilities can);

/* pieces.c: sizes and launches the steps, for `rows`, which are those of `prepared` if it is not
 * NULL. */
cleat_status clt_search_rows(search *s, const cleat_array *rows, const cleat_base *prepared,
                             const cleat_array *queries);

/* prepared.c */
const cleat_array *clt_base_rows(const cleat_base *base, size_t *width);
/* Views of the codes of all rows, which the first search that needs them makes. */
coded_rows clt_base_codes(const search *s, const cleat_base *base);

/* rows.c. A failure travels on in the output. */
typedef cleat_array *array_maker(cleat_device *device, cleat_type type, cleat_shape shape,
                                 const char *where);
size_t clt_padded_width(size_t width);
void clt_pad_rows(const operation *op, const cleat_array *rows, size_t width, cleat_array *padded);
coded_rows clt_code_base(const search *s, const cleat_array *rows, bool with_norms,
                         array_maker *make);
coded_rows clt_code_queries(const search *s, const piece *p);
coded_rows clt_coded_part(const search *s, coded_rows all, size_t first, size_t count);
void clt_free_coded(coded_rows rows);

/* scores.c: the first step for many queries. A score is an int32 that orders one query's rows as
 * their distances do. The result has a row of p->blocks for each query. */
cleat_array *clt_least_scores(const search *s, const piece *p, const cleat_array *norms);
scores_plan clt_plan_tiled_scores(const search *s, const piece *p);
scores_plan clt_plan_mma_scores(const search *s, const piece *p);
scores_plan clt_plan_wgmma_scores(const search *s, const piece *p);
scores_plan clt_plan_cpu_scores(const search *s, const piece *p);
scores_plan clt_plan_cpu_bit_scores(const search *s, const piece *p);

/* measure.c: the first step for few queries or very wide rows, which gives keys, and the second. */
cleat_array *clt_least_keys(const search *s, const piece *p);
cleat_array *clt_candidate_keys(const search *s, const piece *p, const cleat_array *chosen);
size_t clt_team_size(const search *s, size_t loads); /* for a row that takes this many */
/* A kernel that has teams.cl, and its work-group's size. */
cleat_kernel *clt_team_kernel(const search *s, const piece *p, const embedded_program *program,
                              const char *option, size_t *group);

/* select.c. `counts` has each query's number of values, or is NULL if all take part. */
size_t clt_selection_bytes(const search *s); /* of scratch memory, for each query */
cleat_array *clt_select_blocks(const search *s, const piece *p, const cleat_array *minima,
                               const cleat_array *counts);
cleat_status clt_select_rows(search *s, const piece *p, const cleat_array *keys,
                             const cleat_array *counts);

#endif
