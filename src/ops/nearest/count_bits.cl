/* The number of bits that are set in each row. */
kernel void count_bits(global const uint4 *restrict rows, global uint *restrict counts,
                       ulong chunks, ulong row_count) {
    ulong row = get_global_id(0);
    if (row >= row_count) return;
    uint4 total = 0;
    for (ulong chunk = 0; chunk < chunks; chunk++)
        total += popcount(rows[row * chunks + chunk]);
    counts[row] = total.x + total.y + total.z + total.w;
}
