/* The least score of each block, for many queries. Each variant has a program of two kernels:
 * pack_queries, which lays the queries out for it, and least_scores.
 *
 * By SAD the score is the distance. By SSD it is norm - 2 (query - 128) . row, which differs from
 * the distance by a term that depends on the query alone, and needs only products of bytes. */
#include "base/sizes.h"
#include "ops/nearest/search.h"

#include <stdio.h>

extern const embedded_program clt_scores_tiled_program, clt_scores_mma_program,
    clt_scores_wgmma_program, clt_scores_cpu_program;

/* Below these, a pass over the base for each query is faster. */
enum { FEW_QUERIES = 4, FEW_QUERIES_ON_A_CPU = 8 };

/* A work-group of the wgmma variant holds its queries in registers, and wants them filled. */
enum { WIDEST_FOR_WGMMA = 256, MANY_QUERIES = 384 };

typedef struct {
    const embedded_program *program;
    char options[96];
    size_t packed_words;
    size_t query_step, block_step; /* what one task takes */
    size_t task_items, group;
} method;

static method tiled_method(const search *s, const piece *p) {
    bool nvidia = s->op.variant == VARIANT_NVIDIA;
    method m = {&clt_scores_tiled_program, .query_step = nvidia && p->query_count > 64 ? 8 : 4,
                .block_step = 1, .task_items = 1, .group = clt_group_size(&s->op, 128)};
    m.packed_words = round_up(p->query_count, m.query_step) * s->chunks * 4;
    snprintf(m.options, sizeof m.options, "-DSQUARED=%d -DNVIDIA=%d -DQUERIES=%zu -DROWS=%d",
             s->squared, nvidia, m.query_step, nvidia ? 8 : 4);
    return m;
}

static method mma_method(const search *s, const piece *p) {
    enum { TILE = 16, SLAB_CHUNKS = 4, MOST_HELD = 8, WARP = 32, WARP_ROWS = 1024 };
    size_t slabs = divide_up(s->chunks, SLAB_CHUNKS);
    size_t tiles = p->query_count <= TILE ? 1 : p->query_count <= (size_t)2 * TILE ? 2 : 4;
    method m = {&clt_scores_mma_program, .query_step = tiles * TILE, .task_items = WARP,
                .group = 128};
    /* A warp goes on long enough to pay for fetching its queries, unless there are few warps. */
    size_t warps = divide_up(p->query_count, m.query_step) * p->blocks;
    m.block_step = max_size(
        min_size(WARP_ROWS / p->block_rows, warps / (256 * (size_t)s->op.info->compute_units)), 1);
    m.packed_words = round_up(p->query_count, m.query_step) * slabs * SLAB_CHUNKS * 4;
    snprintf(m.options, sizeof m.options, "-DNVIDIA -DTILES=%zu -DHELD_SLABS=%zu -DGROUP=%zu",
             tiles, tiles * slabs <= MOST_HELD ? slabs : 0, m.group);
    return m;
}

static method wgmma_method(const search *s, const piece *p) {
    enum { GROUP = 512, STAGE_ROWS = 128, GROUP_ROWS = 8192, STEP_CHUNKS = 2 };
    size_t steps = divide_up(s->chunks, STEP_CHUNKS), tiles = steps <= 4 ? 2 : 1;
    method m = {&clt_scores_wgmma_program, .query_step = GROUP / 2 * tiles, .task_items = GROUP,
                .group = GROUP};
    /* A work-group goes on long enough to pay for filling its ring, unless there are few of them.
     */
    size_t work = divide_up(p->query_count, m.query_step) * p->blocks * p->block_rows;
    size_t rows = min_size(GROUP_ROWS, work / (8 * (size_t)s->op.info->compute_units) + 1);
    m.block_step = divide_up(round_up(rows, STAGE_ROWS), p->block_rows);
    m.packed_words = round_up(p->query_count, m.query_step) * steps * STEP_CHUNKS * 4;
    snprintf(m.options, sizeof m.options,
             "-DNVIDIA -DTILES=%zu -DSTEPS=%zu -DRUN_ROWS=%zu -DGROUP=%zu", tiles, steps,
             min_size(p->block_rows, STAGE_ROWS), m.group);
    return m;
}

static method cpu_method(const search *s, const piece *p) {
    enum { STRIP = 32, MOST_STRIPS = 16, CACHED_BYTES = 1 << 18, TASK_ROWS = 256 };
    size_t pairs = s->chunks * CHUNK / 2, most_pairs = 512;
    while (most_pairs < pairs)
        most_pairs *= 4;
    size_t strips = min_size(max_size(CACHED_BYTES / (pairs * STRIP * 4), 1), MOST_STRIPS);
    method m = {&clt_scores_cpu_program,
                .packed_words = round_up(p->query_count, STRIP) * pairs,
                .query_step = strips * STRIP,
                .block_step = divide_up(TASK_ROWS, p->block_rows),
                .task_items = 1,
                .group = 1};
    snprintf(m.options, sizeof m.options, "-DMOST_PAIRS=%zu -DMOST_STRIPS=%d", most_pairs,
             MOST_STRIPS);
    return m;
}

bool clt_choose_scores(search *s, size_t query_count) {
    operation *op = &s->op;
    size_t width = s->chunks * CHUNK;
    /* A CPU has an instruction for the SAD of a whole vector, which the plain loop gets. */
    bool scored = width <= WIDEST_SCORED &&
                  (op->variant == VARIANT_CPU ? s->squared && query_count >= FEW_QUERIES_ON_A_CPU
                                              : query_count >= FEW_QUERIES);
    if (op->variant >= VARIANT_MMA && !(scored && s->squared)) clt_set_variant(op, VARIANT_NVIDIA);
    if (op->variant == VARIANT_WGMMA &&
        (width > WIDEST_FOR_WGMMA ||
         (!op->forced && (query_count < MANY_QUERIES || !clt_runs_wgmma(op)))))
        clt_set_variant(op, VARIANT_MMA);
    return scored;
}

cleat_array *clt_least_scores(const search *s, const piece *p) {
    const operation *op = &s->op;
    method m = op->variant == VARIANT_CPU     ? cpu_method(s, p)
               : op->variant == VARIANT_WGMMA ? wgmma_method(s, p)
               : op->variant == VARIANT_MMA   ? mma_method(s, p)
                                              : tiled_method(s, p);
    cleat_array *packed = clt_op_scratch(op, CLEAT_U32, 1, m.packed_words);
    LAUNCH_ITEMS(op, clt_op_kernel(op, m.program, "pack_queries", "%s", m.options), m.packed_words,
                 0, cleat_any_type(cleat_in(p->queries)), cleat_out(packed), p->query_count,
                 s->chunks, m.packed_words);

    cleat_array *minima = clt_op_scratch(op, CLEAT_I32, p->query_count, p->blocks);
    size_t tasks = divide_up(p->query_count, m.query_step) * divide_up(p->blocks, m.block_step);
    LAUNCH_ITEMS(op, clt_op_kernel(op, m.program, "least_scores", "%s", m.options),
                 tasks * m.task_items, m.group, cleat_any_type(cleat_in(p->rows)),
                 cleat_any_type(cleat_in(s->squared ? p->norms : p->rows)),
                 cleat_any_type(cleat_in(packed)), cleat_out(minima), s->chunks, p->query_count,
                 m.query_step, p->blocks, m.block_step, p->block_rows);
    cleat_array_free(packed);
    return minima;
}
