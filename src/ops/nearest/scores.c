/* The least score of each block, for many queries. Each scheme has a program of two kernels:
 * pack_queries, which lays the queries out for it, and least_scores.
 *
 * By SAD the score is the distance. By SSD it is norm - 2 (query - 128) . row, which differs from
 * the distance by a term that depends on the query alone, and needs only products of bytes. By
 * Hamming it is the distance, but on tensor cores norm - 2 query . row, with products of bits. */
#include "base/sizes.h"
#include "ops/nearest/search.h"

#include <stdio.h>

extern const embedded_program clt_scores_tiled_program, clt_scores_mma_program,
    clt_scores_wgmma_program, clt_scores_cpu_program, clt_scores_bits_program;

scores_plan clt_plan_tiled_scores(const search *s, const piece *p) {
    bool nvidia = op_uses(&s->op, CAP_DP4A);
    scores_plan plan = {&clt_scores_tiled_program,
                        .query_step = nvidia && p->query_count > 64 ? 8 : 4, .block_step = 1,
                        .task_items = 1, .group = clt_group_size(&s->op, 128)};
    plan.packed_words = round_up(p->query_count, plan.query_step) * s->chunks * 4;
    snprintf(plan.options, sizeof plan.options, "%s -DNVIDIA=%d -DQUERIES=%zu -DROWS=%d",
             clt_byte_options(s), nvidia, plan.query_step, nvidia ? 8 : 4);
    return plan;
}

scores_plan clt_plan_mma_scores(const search *s, const piece *p) {
    enum { TILE = 16, SLAB_CHUNKS = 4, MOST_HELD = 8, WARP = 32, WARP_ROWS = 1024 };
    size_t slabs = divide_up(s->chunks, SLAB_CHUNKS);
    size_t tiles = p->query_count <= TILE ? 1 : p->query_count <= (size_t)2 * TILE ? 2 : 4;
    scores_plan plan = {&clt_scores_mma_program, .query_step = tiles * TILE, .task_items = WARP,
                        .group = 128};
    /* A warp goes on long enough to pay for fetching its queries, unless there are few warps. */
    size_t warps = divide_up(p->query_count, plan.query_step) * p->blocks;
    plan.block_step = max_size(
        min_size(WARP_ROWS / p->block_rows, warps / (256 * (size_t)s->op.info->compute_units)), 1);
    plan.packed_words = round_up(p->query_count, plan.query_step) * slabs * SLAB_CHUNKS * 4;
    snprintf(plan.options, sizeof plan.options,
             "-DNVIDIA -DBITS=%d -DTILES=%zu -DHELD_SLABS=%zu -DGROUP=%zu", is_by_bits(s), tiles,
             tiles * slabs <= MOST_HELD ? slabs : 0, plan.group);
    return plan;
}

/* A work-item has 4 registers for each tile and step of its queries, and one for every two rows of
 * a stage. The wider the rows, the fewer queries and rows fit. */
typedef struct {
    size_t most_steps, group, tiles, stage_rows, stages;
} wgmma_form;

static const wgmma_form wgmma_forms[] = {{4, 512, 2, 128, 3},  {8, 512, 1, 128, 3},
                                         {16, 384, 1, 128, 3}, {26, 384, 1, 64, 3},
                                         {36, 256, 1, 64, 3},  {SIZE_MAX, 256, 1, 64, 2}};

scores_plan clt_plan_wgmma_scores(const search *s, const piece *p) {
    enum { GROUP_ROWS = 8192, STEP_CHUNKS = 2 };
    size_t steps = divide_up(s->chunks, STEP_CHUNKS);
    const wgmma_form *form = wgmma_forms;
    while (form->most_steps < steps)
        form++;
    scores_plan plan = {&clt_scores_wgmma_program, .query_step = form->group / 2 * form->tiles,
                        .task_items = form->group, .group = form->group};
    /* A work-group goes on long enough to pay for filling its ring, unless there are few of them.
     */
    size_t work = divide_up(p->query_count, plan.query_step) * p->blocks * p->block_rows;
    size_t rows = min_size(GROUP_ROWS, work / (8 * (size_t)s->op.info->compute_units) + 1);
    plan.block_step = divide_up(round_up(rows, form->stage_rows), p->block_rows);
    plan.packed_words = round_up(p->query_count, plan.query_step) * steps * STEP_CHUNKS * 4;
    snprintf(plan.options, sizeof plan.options,
             "-DNVIDIA -DBITS=%d -DTILES=%zu -DSTEPS=%zu -DSTAGES=%zu -DLINES=%zu -DRUN_ROWS=%zu "
             "-DGROUP=%zu",
             is_by_bits(s), form->tiles, steps, form->stages, form->stage_rows,
             min_size(p->block_rows, form->stage_rows), plan.group);
    return plan;
}

scores_plan clt_plan_cpu_scores(const search *s, const piece *p) {
    enum { STRIP = 32, MOST_STRIPS = 16, CACHED_BYTES = 1 << 18, TASK_ROWS = 256 };
    size_t pairs = s->chunks * CHUNK / 2, most_pairs = 512;
    while (most_pairs < pairs)
        most_pairs *= 4;
    size_t strips = min_size(max_size(CACHED_BYTES / (pairs * STRIP * 4), 1), MOST_STRIPS);
    scores_plan plan = {&clt_scores_cpu_program,
                        .packed_words = round_up(p->query_count, STRIP) * pairs,
                        .query_step = strips * STRIP,
                        .block_step = divide_up(TASK_ROWS, p->block_rows),
                        .task_items = 1,
                        .group = 1};
    snprintf(plan.options, sizeof plan.options, "-DMOST_PAIRS=%zu -DMOST_STRIPS=%d", most_pairs,
             MOST_STRIPS);
    return plan;
}

scores_plan clt_plan_cpu_bit_scores(const search *s, const piece *p) {
    enum { STRIP = 16, TASK_CHUNKS = 1 << 13 };
    return (scores_plan){
        &clt_scores_bits_program, .packed_words = round_up(p->query_count, STRIP) * s->chunks * 4,
        .query_step = STRIP,      .block_step = divide_up(TASK_CHUNKS, p->block_rows * s->chunks),
        .task_items = 1,          .group = 1};
}

cleat_array *clt_least_scores(const search *s, const piece *p, const cleat_array *norms) {
    const operation *op = &s->op;
    scores_plan plan = search_scheme_of(s)->plan_scores(s, p);
    cleat_array *packed = clt_op_scratch(op, CLEAT_U32, 1, plan.packed_words);
    LAUNCH_ITEMS(op, clt_op_kernel(op, plan.program, "pack_queries", "%s", plan.options),
                 plan.packed_words, 0, AS_ANY(p->coded_queries.bytes), cleat_out(packed),
                 p->query_count, s->chunks, plan.packed_words);

    cleat_array *minima = clt_op_scratch(op, CLEAT_I32, p->query_count, p->blocks);
    size_t tasks =
        divide_up(p->query_count, plan.query_step) * divide_up(p->blocks, plan.block_step);
    LAUNCH_ITEMS(op, clt_op_kernel(op, plan.program, "least_scores", "%s", plan.options),
                 tasks * plan.task_items, plan.group, AS_ANY(p->coded.bytes),
                 AS_ANY(scores_take_norms(s, op->scheme->needs) ? norms : p->coded.bytes),
                 AS_ANY(packed), cleat_out(minima), s->chunks, p->query_count, plan.query_step,
                 p->blocks, plan.block_step, p->block_rows);
    cleat_array_free(packed);
    return minima;
}
