/* The products whose operands are packed first. `hopper` packs three bfloat16 parts. `hopper16`
 * surveys the operands, and the kernels then take two float16 parts if those suffice (halves.cl).
 * The host does not wait for the answer. */
#include "base/sizes.h"
#include "ops/matmul/product.h"

#include <stdio.h>

extern const embedded_program clt_survey_program, clt_hopper_pack_program, clt_hopper_program;

/* As in the kernels. */
enum { TILE = 128, STEP = 32, HALVES_STEP = 64, BYTES_PER_VALUE = 6 };
enum { GROUP = 256, SPAN = 512, SPAN_LINES = 32, SPAN_WORDS = 2, RANGE_WORDS = 2, WORST_WORDS = 4 };
enum { PANEL_DEPTH = 1 << 16 };

typedef struct {
    const product *p;
    bool is_surveyed;
    size_t tile_rows, tile_columns, steps;
    cleat_array *ranges; /* followed by the survey */
    cleat_array *a, *b;
} packing;

#define OPERANDS_ARGS(p)                                                                           \
    OPERAND_ARGS((p)->a), (p)->a.lines, OPERAND_ARGS((p)->b), (p)->b.lines, (p)->depth

static cleat_kernel *pass_kernel(const packing *k, const embedded_program *program,
                                 const char *name) {
    const product *p = k->p;
    return clt_op_kernel(p->op, program, name, "-DA_FORM=%d -DB_FORM=%d -DSURVEYED=%d",
                         clt_form_of(p->a, p->depth), clt_form_of(p->b, p->depth), k->is_surveyed);
}

static void take_survey(const packing *k) {
    const product *p = k->p;
    size_t lines = (k->tile_rows + k->tile_columns) * TILE, spans = divide_up(p->depth, SPAN);
    cleat_array *found = clt_op_scratch(p->op, CLEAT_U32, spans, lines * SPAN_WORDS);
    LAUNCH_ITEMS(p->op, pass_kernel(k, &clt_survey_program, "survey_spans"),
                 lines / SPAN_LINES * spans * GROUP, GROUP, OPERANDS_ARGS(p),
                 cleat_any_type(cleat_out(found)), cleat_any_type(cleat_out(k->ranges)));
    LAUNCH_ITEMS(p->op, pass_kernel(k, &clt_survey_program, "survey_lines"), lines, TILE, found,
                 k->ranges, k->tile_rows, p->depth);
    cleat_array_free(found);
}

static void pack(packing *k) {
    const operation *op = k->p->op;
    size_t tiles = k->tile_rows + k->tile_columns, block = (size_t)TILE * STEP * BYTES_PER_VALUE;
    size_t survey_words = k->is_surveyed ? WORST_WORDS + tiles * TILE : 0;
    k->ranges = clt_op_scratch(op, CLEAT_U32, 1, tiles * RANGE_WORDS + survey_words);
    if (k->is_surveyed)
        take_survey(k);
    else
        cleat_fill_at(k->ranges, cleat_uint(0), NULL, op->where);
    k->a = clt_op_scratch(op, CLEAT_U8, k->tile_rows * k->steps, block);
    k->b = clt_op_scratch(op, CLEAT_U8, k->tile_columns * k->steps, block);
    LAUNCH_ITEMS(op, pass_kernel(k, &clt_hopper_pack_program, NULL), tiles * k->steps * GROUP,
                 GROUP, OPERANDS_ARGS(k->p), cleat_any_type(cleat_out(k->a)),
                 cleat_any_type(cleat_out(k->b)), k->ranges, k->steps);
}

static size_t groups_of(const packing *k, size_t width) {
    return k->tile_rows * divide_up(k->tile_columns, width);
}

/* The tiles of one work-group. Pairs are faster, unless they leave more of the device idle. */
static size_t best_width(const packing *k) {
    enum { TIME_OF_ONE = 10, TIME_OF_TWO = 18 };
    size_t units = k->p->op->info->compute_units;
    size_t singly = divide_up(groups_of(k, 1), units) * TIME_OF_ONE;
    size_t in_pairs = divide_up(groups_of(k, 2), units) * TIME_OF_TWO;
    return in_pairs < singly ? 2 : 1;
}

static cleat_status multiply_parts(const packing *k) {
    product p = *k->p;
    p.tiling = (tiling){TILE, TILE, 8, 8, 8}; /* of the tiles in plain float32 */
    p.split_depth = p.depth;
    size_t width = best_width(k);
    char options[32];
    snprintf(options, sizeof options, " -DSURVEYED=%d -DWIDTH=%zu", k->is_surveyed, width);
    return LAUNCH_ITEMS(p.op, clt_tile_kernel(&p, &clt_hopper_program, options),
                        groups_of(k, width) * GROUP, GROUP, OPERAND_ARGS(p.a), OPERAND_ARGS(p.b),
                        RESULT_ARGS(&p), SPLIT_ARGS(&p), k->a, k->b, k->ranges, k->steps);
}

static cleat_status pack_and_multiply(const product *p, bool tries_halves) {
    packing k = {p, tries_halves, divide_up(p->a.lines, TILE), divide_up(p->b.lines, TILE),
                 .steps = round_up(p->depth, tries_halves ? HALVES_STEP : STEP) / STEP};
    pack(&k);
    cleat_status status = multiply_parts(&k);
    cleat_array_free(k.a);
    cleat_array_free(k.b);
    cleat_array_free(k.ranges);
    return status;
}

static cleat_status multiply_panel(const product *p) {
    return pack_and_multiply(p, false);
}

static cleat_status survey_and_multiply_panel(const product *p) {
    return pack_and_multiply(p, p->depth >= LEAST_DEPTH_FOR_HALVES);
}

cleat_status clt_matmul_hopper(const product *p) {
    static const panel_plan plan = {TILE, STEP, PANEL_DEPTH, BYTES_PER_VALUE, multiply_panel};
    return clt_by_panels(p, &plan);
}

cleat_status clt_matmul_hopper16(const product *p) {
    static const panel_plan plan = {TILE, HALVES_STEP, PANEL_DEPTH, BYTES_PER_VALUE,
                                    survey_and_multiply_panel};
    return clt_by_panels(p, &plan);
}
