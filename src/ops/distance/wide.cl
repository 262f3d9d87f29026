/* Rows of 16 bytes or more. LANES neighbouring work-items share a piece (a row, or SEGMENT bytes of
 * a long one) and read it in aligned 16-byte chunks, so that their loads merge. Unless the width is
 * a multiple of 16 (ALIGNED), the first and last chunk hold bytes of other rows, which are masked.
 *
 * With ONE_ROW, `b` is the row repeated until it ends on a chunk's edge: once if ALIGNED, else 16
 * times. Its bytes then lie in their chunks just as those of `a` do. */
#define CHUNK 16
#define IN_FLIGHT 4 /* chunks that a work-item asks for before it uses the first */

/* Only the last chunk of an array can have fewer than 16 bytes `left`. */
uint4 load_chunk(global const uchar *at, ulong left) {
    if (ALIGNED || left >= CHUNK) return *(global const uint4 *)at;
    ulong2 halves = 0;
    for (uint i = 0; i < left; i++) {
        ulong byte = (ulong)at[i] << (i % 8 * 8);
        halves |= i < 8 ? (ulong2)(byte, 0) : (ulong2)(0, byte);
    }
    return as_uint4(halves);
}

uint add_word(uint total, uint a, uint b, int begin, int end) {
    return add_differences(total,
                           byte_differences(a, b) & (ALIGNED ? ~0u : bytes_between(begin, end)));
}

/* This lane's share of the bytes from `begin` to `end`. `a` and `b` are on a chunk's edge. */
uint lane_total(global const uchar *a, global const uchar *b, int begin, int end, ulong left,
                int lane) {
    uint total = 0;
    for (int start = lane * CHUNK; start < end; start += IN_FLIGHT * LANES * CHUNK) {
        uint4 x[IN_FLIGHT], y[IN_FLIGHT];
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++) {
            int at = start + i * LANES * CHUNK;
            x[i] = y[i] = 0;
            if (at < end)
                x[i] = load_chunk(a + at, left - at), y[i] = load_chunk(b + at, left - at);
        }
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++) {
            int at = start + i * LANES * CHUNK;
            total = add_word(total, x[i].x, y[i].x, begin - at, end - at);
            total = add_word(total, x[i].y, y[i].y, begin - at - 4, end - at - 4);
            total = add_word(total, x[i].z, y[i].z, begin - at - 8, end - at - 8);
            total = add_word(total, x[i].w, y[i].w, begin - at - 12, end - at - 12);
        }
    }
    return total;
}

/* The sum over a piece's lanes, for the first of them. Every work-item of the group must call it.
 */
uint sum_lanes(uint total, local uint *totals) {
#if NVIDIA
#pragma unroll
    for (int step = LANES / 2; step; step /= 2)
        total += from_lane(total, step);
#else
    size_t id = get_local_id(0);
    totals[id] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int lane = 1; id % LANES == 0 && lane < LANES; lane++)
        total += totals[id + lane];
#endif
    return total;
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
distance_wide(global const uchar *restrict a, global const uchar *restrict b,
              global OUT *restrict out, ulong rows, ulong width, ulong segments) {
    local uint totals[GROUP];
    size_t piece = get_global_id(0) / LANES;
    int lane = (int)(get_global_id(0) % LANES);
    ulong row = SEGMENTED ? piece / segments : piece,
          skip = SEGMENTED ? piece % segments * SEGMENT : 0;
    uint total = 0;
    if (row < rows) {
        ulong start = row * width + skip, edge = start / CHUNK * CHUNK;
        ulong b_edge = ONE_ROW ? edge - (ALIGNED ? row : row / CHUNK * CHUNK) * width : edge;
        int begin = (int)(start - edge), length = (int)min(width - skip, (ulong)SEGMENT);
        total = lane_total(a + edge, b + b_edge, begin, begin + length, rows * width - edge, lane);
    }
    total = sum_lanes(total, totals);
    if (lane == 0 && row < rows) out[piece] = total;
}
