/* Which kernel computes a product: the one asked for, else the one that tuning found for a similar
 * shape, else one by the rules here. */
#include "base/sizes.h"
#include "ops/matmul/product.h"
#include "ops/matmul/tuning.h"

enum { ITEMS_TO_FILL_A_UNIT = 256, LEAST_PACKED_LINES = 2048, LEAST_PACKED_DEPTH = 256 };

static const tiling large_mma = {64, 128, 16, 8, 8}, small_mma = {64, 64, 16, 4, 8};

size_t clt_groups_wanted(const operation *op, tiling t) {
    return op->info->compute_units * divide_up(ITEMS_TO_FILL_A_UNIT, tiling_group(t));
}

static tiling cpu_tiling(const cleat_device_info *info) {
    /* AVX-512 has 32 vector registers, and AVX2 and SSE have 16. */
    return info->float_lanes >= 16  ? (tiling){192, 512, 512, 12, 32}
           : info->float_lanes >= 8 ? (tiling){96, 256, 512, 6, 16}
                                    : (tiling){96, 128, 512, 6, 8};
}

/* Large tiles load less, but only pay if they are mostly inside C and fill the device. */
static bool fills_device(const product *p, tiling t) {
    size_t tiles = tile_count(p, t), wanted = clt_groups_wanted(p->op, t);
    size_t splits = divide_up(p->depth, clt_split_depth(p, tiles, wanted));
    return 4 * tiles * splits >= 3 * (size_t)p->op->info->compute_units &&
           2 * p->a.lines > t.rows && 2 * p->b.lines > t.columns;
}

static tiling gpu_tiling(const product *p) {
    static const tiling portable[] = {
        {128, 64, 16, 8, 8}, {64, 64, 16, 4, 4}, {32, 32, 32, 4, 4}, {16, 32, 32, 4, 4}};
    const operation *op = p->op;
    if (op->variant >= VARIANT_WGMMA) return HOPPER_TILING;
    if (op->variant == VARIANT_MMA) return fills_device(p, large_mma) ? large_mma : small_mma;
    /* A CPU's compiler takes seconds over a large tile, and gains nothing by it. */
    tiling small = {32, 32, 8, 4, 4};
    if (op->info->kind == CLEAT_CPU && clt_tiling_suits(op->info, op->variant, small)) return small;
    tiling chosen = {4, 4, 4, 4, 4}; /* for a device that allows only tiny groups */
    for (size_t i = 0; i < COUNT_OF(portable); i++) {
        if (!clt_tiling_suits(op->info, op->variant, portable[i])) continue;
        chosen = portable[i];
        if (fills_device(p, chosen)) break;
    }
    return chosen;
}

/* Packing both operands first is repaid only by many uses of each value. */
static bool repays_packing(const product *p) {
    return min_size(p->a.lines, p->b.lines) >= LEAST_PACKED_LINES && p->depth >= LEAST_PACKED_DEPTH;
}

static variant variant_by_rule(const product *p) {
    const operation *op = p->op;
    if (op->variant == VARIANT_HOPPER && fills_device(p, HOPPER_TILING))
        return repays_packing(p) ? VARIANT_HOPPER : VARIANT_WGMMA;
    if (op->variant < VARIANT_MMA) return op->variant;
    /* Only the cards for data centres are rated at over six bfloat16 products for one in float32.
     */
    uint32_t capability = op->info->compute_capability;
    return capability % 10 == 0 && capability < 120 && fills_device(p, small_mma)
               ? VARIANT_MMA
               : VARIANT_PORTABLE;
}

static cleat_status run(const product *p) {
    switch (p->op->variant) {
    case VARIANT_CPU: return clt_matmul_cpu(p);
    case VARIANT_HOPPER: return clt_matmul_hopper(p);
    default: return clt_matmul_tiles(p);
    }
}

static cleat_status run_as_asked(const operation *op, product *p, const char *name) {
    if (!clt_parse_tiling(name, &p->tiling) || !clt_tiling_suits(op->info, op->variant, p->tiling))
        return clt_refuse_op(op, CLEAT_UNSUPPORTED,
                             "the %s variant has no tiling \"%s\" for %s: cleat_tiling_name lists "
                             "some that it has",
                             clt_variant_label(op->variant), name, op->info->name);
    return run(p);
}

cleat_status clt_run_product(operation *op, product *p, const char *tiling_name) {
    size_t lines = min_size(p->a.lines, p->b.lines);
    if (!p->depth || !lines) {
        clt_set_variant(op, VARIANT_PORTABLE);
        p->tiling = gpu_tiling(p);
        return run(p);
    }
    if (tiling_name) return run_as_asked(op, p, tiling_name);
    if (lines <= MOST_THIN_LINES && !(op->forced && op->variant >= VARIANT_MMA)) {
        if (op->variant != VARIANT_CPU) clt_set_variant(op, VARIANT_PORTABLE);
        return clt_matmul_thin(p);
    }
    const tuned *found = clt_find_tuned(op, (size_t[]){p->a.lines, p->depth, p->b.lines});
    if (!op->forced) clt_set_variant(op, found ? found->variant : variant_by_rule(p));
    if (op->variant >= VARIANT_WGMMA && !op->forced && !clt_runs_wgmma(op)) {
        clt_set_variant(op, VARIANT_MMA);
        found = NULL;
    }
    p->tiling = found                        ? found->tiling
                : op->variant == VARIANT_CPU ? cpu_tiling(op->info)
                                             : gpu_tiling(p);
    return run(p);
}
