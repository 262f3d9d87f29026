/* Which tiles of C the tensor cores may compute.
 *
 * Splitting a float into bfloat16 parts turns an infinity into NaN, can overflow near FLT_MAX, and
 * loses bits near FLT_MIN. So packing records the range of magnitudes in each 128 lines of A and of
 * B, and a tile where any of that could happen is left to plain float32 arithmetic.
 *
 * A range is two maxima, so that zeros are the empty range: of the magnitudes' bits, and of the
 * complement of those that are not zero. Those of A come first, then those of B. */

/* `least` has the bits of the least magnitude but zero, in A and in B. */
bool parts_are_kept(uint2 least) {
    int2 bottom = convert_int2(least >> 23) - 150; /* every value is a multiple of 2^bottom */
    return min(bottom.x, bottom.y) >= -126 && bottom.x + bottom.y >= -126;
}

bool suits_tensor_cores(global const uint *ranges, uint2 tile, uint tile_rows, ulong depth) {
    uint2 a = vload2(tile.y, ranges), b = vload2(tile_rows + tile.x, ranges);
    int2 top = convert_int2((uint2)(a.x, b.x) >> 23) - 126; /* every magnitude is below 2^top */
    int terms = 64 - (int)clz(depth);
    return max(top.x, top.y) <= 127 && top.x + top.y + terms <= 126 &&
           parts_are_kept(~(uint2)(a.y, b.y));
}
