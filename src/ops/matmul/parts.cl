/* What the kernels share that split floats as they load them. The arithmetic is that of hopper.cl:
 * each float is three bfloat16 parts, the six largest products of parts go smallest first into a
 * sum that starts from zero at every step, and that joins the total by a rounding addition.
 *
 * A tile whose totals are not all finite, or whose operands are so small that parts of them may
 * have been lost, is computed again in plain float32. */
#define WARP 32
#define ALL_TOTALS (ITEM_ROWS * ITEM_COLUMNS)
#define ROW_TOTALS (WARP_COLUMNS / 2) /* a work-item's, in 16 rows */

/* `least` is twice the bits of the least magnitude but zero, less one. */
uint lower_least(uint least, float2 values) {
    uint2 bits = 2 * as_uint2(values) - 1;
    return min(min(least, bits.x), bits.y);
}

INLINE void store_parts(local uint2 *to, uint part_size, float4 quad, uint *least) {
    float2 low = quad.lo, high = quad.hi;
    *least = lower_least(lower_least(*least, low), high);
#pragma unroll
    for (int part = 0; part < PARTS; part++)
        to[part * part_size] = (uint2)(take_part(&low), take_part(&high));
}

/* The same answer for the whole work-group, which is then done with `memory`. */
INLINE bool totals_hold(const float *totals, const uint *least, local uint4 *memory) {
    float zeros[4] = {0}; /* or NaN */
#pragma unroll
    for (int i = 0; i < ALL_TOTALS; i++)
        zeros[i % 4] += 0 * totals[i];
    uint own[3] = {least[0], least[1], zeros[0] + zeros[1] + zeros[2] + zeros[3] == 0};
#pragma unroll
    for (int i = 0; i < 3; i++)
        __asm__ volatile("redux.sync.min.u32 %0, %0, -1;" : "+r"(own[i]));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) % WARP == 0)
        memory[get_local_id(0) / WARP] = (uint4)(own[0], own[1], own[2], 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    uint4 all = memory[0];
    for (int warp = 1; warp < GROUP / WARP; warp++)
        all = min(all, memory[warp]);
    barrier(CLK_LOCAL_MEM_FENCE);
    return all.z && parts_are_kept(all.xy >> 1);
}

/* A warp's 16 rows from (left, top). For each 8 columns, a work-item has two neighbouring values of
 * two rows that are 8 apart. */
INLINE void store_rows(const task *t, uint left, uint top, const float *totals) {
    uint lane = get_local_id(0) % WARP;
#pragma unroll
    for (int i = 0; i < ROW_TOTALS; i += 2) {
        int row = top + lane / 4 + i / 2 % 2 * 8, column = left + lane % 4 * 2 + i / 4 * 8;
        global float *at = t->c + row * t->c_stride + column;
        if (row >= t->a.lines || column >= t->b.lines) continue;
        store_pair(at, (float2)(totals[i], totals[i + 1]),
                   (C_FORM & WHOLE_QUADS) != 0 & t->beta == 0, column + 1 < t->b.lines, t->alpha,
                   t->beta);
    }
}
