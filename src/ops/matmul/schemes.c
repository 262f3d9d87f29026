/* The ways to compute a matrix product, and the rules by which each one gets a shape and a tiling
 * where nothing was asked for or tuned. */
#include "base/sizes.h"
#include "ops/matmul/product.h"

enum { LEAST_PACKED_LINES = 2048, LEAST_PACKED_DEPTH = 256, LEAST_SURVEYED_LINES = 1536 };
#define LEAST_SURVEYED_TERMS ((size_t)3 << 30)

static const tiling large_mma = {64, 128, 16, 8, 8}, small_mma = {64, 64, 16, 4, 8};

/* Large tiles load less, but only pay if they are mostly inside C and fill the device. */
static bool fills_device(const product *p, tiling t) {
    size_t tiles = tile_count(p, t), wanted = clt_groups_wanted(p->op, t);
    size_t splits = divide_up(p->depth, clt_split_depth(p, tiles, wanted));
    bool is_busy = 4 * tiles * splits >= 3 * (size_t)p->op->info->compute_units;
    bool is_mostly_inside = 2 * p->a.lines > t.rows && 2 * p->b.lines > t.columns;
    return is_busy && is_mostly_inside;
}

static bool wgmma_pays(const product *p) {
    return fills_device(p, HOPPER_TILING);
}

/* Packing both operands first is repaid only by many uses of each value. */
static bool packing_pays(const product *p) {
    bool is_large =
        min_size(p->a.lines, p->b.lines) >= LEAST_PACKED_LINES && p->depth >= LEAST_PACKED_DEPTH;
    return is_large && wgmma_pays(p);
}

/* The survey takes one more launch and one more pass, which a small product does not repay. */
static bool survey_pays(const product *p) {
    bool is_large = min_size(p->a.lines, p->b.lines) >= LEAST_SURVEYED_LINES &&
                    times(times(p->a.lines, p->b.lines), p->depth) >= LEAST_SURVEYED_TERMS;
    return is_large && p->depth >= LEAST_DEPTH_FOR_HALVES && wgmma_pays(p);
}

static bool mma_pays(const product *p) {
    return has_all(p->op->can, CAP_FAST_BFLOAT) && fills_device(p, small_mma);
}

static tiling hopper_tiling(const product *p) {
    (void)p;
    return HOPPER_TILING;
}

static tiling mma_tiling(const product *p) {
    return fills_device(p, large_mma) ? large_mma : small_mma;
}

static tiling cpu_tiling(const product *p) {
    /* AVX-512 has 32 vector registers, and AVX2 and SSE have 16. */
    if (p->op->info->float_lanes >= 16) return (tiling){192, 512, 512, 12, 32};
    if (p->op->info->float_lanes >= 8) return (tiling){96, 256, 512, 6, 16};
    return (tiling){96, 128, 512, 6, 8};
}

static tiling portable_tiling(const product *p) {
    static const tiling largest_first[] = {
        {128, 64, 16, 8, 8}, {64, 64, 16, 4, 4}, {32, 32, 32, 4, 4}, {16, 32, 32, 4, 4}};
    const cleat_device_info *info = p->op->info;
    /* A CPU's compiler takes seconds over a large tile, and gains nothing by it. */
    tiling small = {32, 32, 8, 4, 4};
    if (has_all(p->op->can, CAP_CPU) && clt_suits_portable(info, small)) return small;
    tiling chosen = {4, 4, 4, 4, 4}; /* for a device that allows only tiny groups */
    for (size_t i = 0; i < COUNT_OF(largest_first); i++) {
        if (!clt_suits_portable(info, largest_first[i])) continue;
        chosen = largest_first[i];
        if (fills_device(p, chosen)) break;
    }
    return chosen;
}

static const matmul_scheme schemes[] = {
    {{"hopper16", CAP_WGMMA},
     .pays = survey_pays,
     .default_tiling = hopper_tiling,
     .suits = clt_suits_hopper,
     .multiply = clt_matmul_hopper16,
     .tilings = {"128x128x32/8x8"}},
    {{"hopper", CAP_WGMMA},
     .pays = packing_pays,
     .default_tiling = hopper_tiling,
     .suits = clt_suits_hopper,
     .multiply = clt_matmul_hopper,
     .tilings = {"128x128x32/8x8"}},
    {{"wgmma", CAP_WGMMA},
     .pays = wgmma_pays,
     .default_tiling = hopper_tiling,
     .suits = clt_suits_hopper,
     .multiply = clt_matmul_wgmma,
     .tilings = {"128x128x32/8x8"}},
    {{"mma", CAP_MMA},
     .pays = mma_pays,
     .default_tiling = mma_tiling,
     .suits = clt_suits_mma,
     .multiply = clt_matmul_mma,
     .tilings = {"64x128x16/8x8", "128x128x16/8x8", "128x64x16/8x8", "64x64x16/4x8",
                 "32x32x16/4x4"}},
    {{"cpu", CAP_CPU},
     .default_tiling = cpu_tiling,
     .suits = clt_suits_cpu,
     .multiply = clt_matmul_cpu,
     .multiply_thin = clt_matmul_thin,
     .tilings = {"192x512x512/12x32", "384x512x256/12x32", "96x128x512/12x32", "128x512x384/8x32",
                 "96x256x512/6x16", "192x256x256/6x16", "96x128x512/6x8", "192x128x256/12x8"}},
    {{"portable", 0},
     .default_tiling = portable_tiling,
     .suits = clt_suits_portable,
     .multiply = clt_matmul_portable,
     .multiply_thin = clt_matmul_thin,
     .tilings = {"128x64x16/8x8", "64x128x16/8x8", "128x128x8/8x8", "128x128x8/16x8", "64x64x8/8x8",
                 "64x64x16/8x4", "64x64x16/4x4", "32x32x32/4x4", "16x32x32/4x4"}},
};

_Static_assert(COUNT_OF(schemes) <= MOST_MATMUL_SCHEMES, "raise MOST_MATMUL_SCHEMES");

const scheme_table clt_matmul_schemes = SCHEME_TABLE(schemes);

const matmul_scheme *clt_matmul_scheme(capabilities can, const char *variant) {
    return (const matmul_scheme *)clt_first_scheme(&clt_matmul_schemes, can, variant);
}

const char *cleat_tiling_name(const cleat_device *device, const char *variant_name, size_t index) {
    const cleat_device_info *info = cleat_info(device);
    const matmul_scheme *row =
        variant_name ? clt_matmul_scheme(clt_capabilities_of(info), variant_name) : NULL;
    for (size_t i = 0; row && i < MOST_TILINGS && row->tilings[i]; i++) {
        tiling t;
        if (!clt_parse_tiling(row->tilings[i], &t) || !row->suits(info, t)) continue;
        if (index == 0) return row->tilings[i];
        index--;
    }
    return NULL;
}
