/* Parameter lists and the final store, shared by the matrix product's kernels: see product.h. */
#define OPERAND(x)                                                                                 \
    global const float *x, ulong x##_offset, ulong x##_line_stride, ulong x##_depth_stride
#define RESULT                                                                                     \
    global float *c, ulong c_offset, ulong c_stride, ulong rows, ulong columns, float alpha,       \
        float beta

/* For the kernels whose tiles are TILE x TILE. */
#define TILES_IN(lines) (((lines) + TILE - 1) / TILE)

/* With beta 0, what C held must not show, even if it is NaN. */
void store_result(global float *at, float total, float alpha, float beta) {
    *at = beta == 0 ? alpha * total : alpha * total + beta * *at;
}

/* `at_once` needs beta 0, both elements, and an address that is aligned for the two. */
INLINE void store_pair(global float *at, float2 totals, bool at_once, bool has_second, float alpha,
                       float beta) {
    if (at_once) {
        *(global float2 *)at = alpha * totals;
    } else {
        store_result(at, totals.x, alpha, beta);
        if (has_second) store_result(at + 1, totals.y, alpha, beta);
    }
}

/* Numbers the tiles down bands of `band` tile rows, so that work-groups which run together share
 * their operands in the cache. Returns the tile's (column, row). */
uint2 tile_in_band(uint index, uint tile_rows, uint tile_columns, uint band) {
    uint first_row = index / (band * tile_columns) * band, within = index % (band * tile_columns);
    uint height = min(tile_rows - first_row, band);
    return (uint2)(within / height, first_row + within % height);
}

#define BAND 8
uint2 tile_at(uint index, uint tile_rows, uint tile_columns) {
    return tile_in_band(index, tile_rows, tile_columns, BAND);
}
