/* Which tiles of C the tensor cores may compute.
 *
 * Splitting a float into bfloat16 parts turns an infinity into NaN, can overflow near FLT_MAX, and
 * loses bits near FLT_MIN. So packing records the range of magnitudes in each 128 lines of A and of
 * B, and a tile where any of that could happen is left to plain float32 arithmetic.
 *
 * A range is two maxima, so that zeros are the empty range: of the magnitudes' bits, and of the
 * complement of those that are not zero. Those of A come first, then those of B. */

bool suits_tensor_cores(global const uint *ranges, ulong2 tile, ulong tile_rows, ulong depth) {
    uint2 a = vload2(tile.y, ranges), b = vload2(tile_rows + tile.x, ranges);
    /* Every magnitude is below 2^top, and a multiple of 2^bottom. */
    int2 top = convert_int2((uint2)(a.x, b.x) >> 23) - 126;
    int2 bottom = convert_int2(~(uint2)(a.y, b.y) >> 23) - 150;
    int terms = 64 - (int)clz(depth);
    return max(top.x, top.y) <= 127 && top.x + top.y + terms <= 126 &&
           min(bottom.x, bottom.y) >= -126 && bottom.x + bottom.y >= -126;
}
