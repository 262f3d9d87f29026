#include "ops/matmul/tiling.h"

#include "base/sizes.h"

#include <string.h>

/* What `cleat tune` tries. Any other that suits may be asked for, or stored. */
static const struct {
    variant variant;
    const char *name;
} tilings[] = {
    {VARIANT_PORTABLE, "128x64x16/8x8"}, {VARIANT_PORTABLE, "64x128x16/8x8"},
    {VARIANT_PORTABLE, "128x128x8/8x8"}, {VARIANT_PORTABLE, "128x128x8/16x8"},
    {VARIANT_PORTABLE, "64x64x8/8x8"},   {VARIANT_PORTABLE, "64x64x16/8x4"},
    {VARIANT_PORTABLE, "64x64x16/4x4"},  {VARIANT_PORTABLE, "32x32x32/4x4"},
    {VARIANT_PORTABLE, "16x32x32/4x4"},  {VARIANT_MMA, "64x128x16/8x8"},
    {VARIANT_MMA, "128x128x16/8x8"},     {VARIANT_MMA, "128x64x16/8x8"},
    {VARIANT_MMA, "64x64x16/4x8"},       {VARIANT_MMA, "32x32x16/4x4"},
    {VARIANT_WGMMA, "128x128x32/8x8"},   {VARIANT_CPU, "192x512x512/12x32"},
    {VARIANT_CPU, "384x512x256/12x32"},  {VARIANT_CPU, "96x128x512/12x32"},
    {VARIANT_CPU, "128x512x384/8x32"},   {VARIANT_CPU, "96x256x512/6x16"},
    {VARIANT_CPU, "192x256x256/6x16"},   {VARIANT_CPU, "96x128x512/6x8"},
    {VARIANT_CPU, "192x128x256/12x8"},   {VARIANT_HOPPER, "128x128x32/8x8"},
};

bool clt_parse_tiling(const char *name, tiling *t) {
    size_t *sizes[] = {&t->rows, &t->columns, &t->step, &t->item_rows, &t->item_columns};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (!clt_parse_count(&name, sizes[i]) || !*sizes[i] || *sizes[i] > 4096 ||
            *name++ != "xx/x"[i])
            return false;
    return true;
}

static bool is_among(size_t size, size_t least, size_t most) {
    return least <= size && size <= most && (size & (size - 1)) == 0;
}

static bool suits_a_gpu(const cleat_device_info *info, tiling t, size_t local_bytes) {
    return is_among(t.item_rows, 4, 16) && is_among(t.item_columns, 4, 16) &&
           is_among(t.rows, t.item_rows, 256) && is_among(t.columns, t.item_columns, 256) &&
           is_among(t.step, 4, 32) && tiling_group(t) <= info->max_group_size &&
           local_bytes <= info->local_memory;
}

bool clt_tiling_suits(const cleat_device_info *info, variant v, tiling t) {
    size_t lines = t.rows + t.columns;
    switch (v) {
    case VARIANT_CPU:
        return t.item_rows <= 16 && is_among(t.item_columns, 8, 32) && t.rows % t.item_rows == 0 &&
               t.columns % t.item_columns == 0;
    case VARIANT_MMA: /* two stages of three parts of two bytes */
        return suits_a_gpu(info, t, 12 * t.step * lines) && t.step == 16 &&
               t.rows >= 8 * t.item_rows && t.columns >= 4 * t.item_columns;
    case VARIANT_WGMMA:
    case VARIANT_HOPPER: return memcmp(&t, &HOPPER_TILING, sizeof t) == 0;
    default: return suits_a_gpu(info, t, 2 * sizeof(float) * t.step * (lines + 8));
    }
}

const char *cleat_tiling_name(const cleat_device *device, const char *variant_name, size_t index) {
    variant v = clt_variant_named(variant_name);
    for (size_t i = 0; i < COUNT_OF(tilings); i++) {
        tiling t;
        if (tilings[i].variant == v && clt_variant_suits(cleat_info(device), v) &&
            clt_parse_tiling(tilings[i].name, &t) && clt_tiling_suits(cleat_info(device), v, t) &&
            index-- == 0)
            return tilings[i].name;
    }
    return NULL;
}
