/* For any GPU. A group of SIDE x SIDE work-items computes a square tile of C, 8 x 8 values each,
 * from slices of A and B that are STEP deep and pass through local memory. A work-item's values are
 * two runs of four each way, half a tile apart, so that neighbours read neighbouring float4s.
 * The next slice is fetched into registers while this one is multiplied.
 *
 * A_ALONG_DEPTH and B_ALONG_DEPTH say which way each operand is contiguous. With LEFTOVERS, only
 * the tiles that the tensor cores did not take are computed. */
#define TILE (8 * SIDE)
#define GROUP (SIDE * SIDE)
#define STEP 8
#define PITCH (TILE + 4) /* keeps transposing stores out of each other's banks */
#define SHARE (TILE * STEP / GROUP)

/* The (line, depth) of value `i` of this work-item's share of a slice. */
int2 place_of(int i, bool along_depth) {
    int index = i * GROUP + (int)get_local_id(0);
    return along_depth ? (int2)(index / STEP, index % STEP) : (int2)(index % TILE, index / TILE);
}

void fetch_slice(float *share, global const float *x, ulong line_stride, ulong depth_stride,
                 int lines, int depth, bool along_depth) {
#pragma unroll
    for (int i = 0; i < SHARE; i++) {
        int2 at = place_of(i, along_depth);
        share[i] = at.x < lines && at.y < depth
                       ? x[along_depth ? at.x * line_stride + at.y : at.x + at.y * depth_stride]
                       : 0;
    }
}

void put_slice(local float4 *slice, const float *share, bool along_depth) {
#pragma unroll
    for (int i = 0; i < SHARE; i++) {
        int2 at = place_of(i, along_depth);
        ((local float *)slice)[at.y * PITCH + at.x] = share[i];
    }
}

float8 values_at(local const float4 *slice, int k, int id) {
    return (float8)(slice[k * (PITCH / 4) + id], slice[k * (PITCH / 4) + SIDE + id]);
}

void multiply_slices(float8 *totals, local const float4 *a_slice, local const float4 *b_slice,
                     int x, int y) {
#pragma unroll
    for (int k = 0; k < STEP; k++) {
        float8 a = values_at(a_slice, k, y), b = values_at(b_slice, k, x);
        totals[0] += a.s0 * b, totals[1] += a.s1 * b, totals[2] += a.s2 * b, totals[3] += a.s3 * b;
        totals[4] += a.s4 * b, totals[5] += a.s5 * b, totals[6] += a.s6 * b, totals[7] += a.s7 * b;
    }
}

int line_of(int id, int value) {
    return value / 4 * (TILE / 2) + 4 * id + value % 4;
}

void store_tile(const float8 *totals, global float *c, ulong stride, int rows, int columns, int x,
                int y, float alpha, float beta) {
#pragma unroll
    for (int i = 0; i < 8; i++) {
        float row[8];
        vstore8(totals[i], 0, row);
#pragma unroll
        for (int j = 0; j < 8; j++)
            if (line_of(y, i) < rows && line_of(x, j) < columns)
                store_result(c + line_of(y, i) * stride + line_of(x, j), row[j], alpha, beta);
    }
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
matmul_portable(OPERAND(a), OPERAND(b), RESULT, ulong depth
#if LEFTOVERS
                ,
                global const uint *ranges
#endif
) {
    local float4 a_slice[STEP * PITCH / 4], b_slice[STEP * PITCH / 4];
    ulong tile_rows = (rows + TILE - 1) / TILE;
    ulong2 tile = tile_at(get_group_id(0), tile_rows, (columns + TILE - 1) / TILE),
           first = tile * TILE;
#if LEFTOVERS
    if (suits_tensor_cores(ranges, tile, tile_rows, depth)) return;
#endif
    int x = (int)get_local_id(0) % SIDE, y = (int)get_local_id(0) / SIDE;
    int height = (int)min(rows - first.y, (ulong)TILE),
        width = (int)min(columns - first.x, (ulong)TILE);
    a += a_offset + first.y * a_line_stride;
    b += b_offset + first.x * b_line_stride;

    float8 totals[8] = {0};
    float a_share[SHARE], b_share[SHARE];
    int next = (int)min(depth, (ulong)STEP);
    fetch_slice(a_share, a, a_line_stride, a_depth_stride, height, next, A_ALONG_DEPTH);
    fetch_slice(b_share, b, b_line_stride, b_depth_stride, width, next, B_ALONG_DEPTH);
    for (ulong done = 0; done < depth; done += STEP) {
        put_slice(a_slice, a_share, A_ALONG_DEPTH);
        put_slice(b_slice, b_share, B_ALONG_DEPTH);
        barrier(CLK_LOCAL_MEM_FENCE);
        ulong k = done + STEP;
        next = k < depth ? (int)min(depth - k, (ulong)STEP) : 0;
        fetch_slice(a_share, a + k * a_depth_stride, a_line_stride, a_depth_stride, height, next,
                    A_ALONG_DEPTH);
        fetch_slice(b_share, b + k * b_depth_stride, b_line_stride, b_depth_stride, width, next,
                    B_ALONG_DEPTH);
        multiply_slices(totals, a_slice, b_slice, x, y);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    store_tile(totals, c + c_offset + first.y * c_stride + first.x, c_stride, height, width, x, y,
               alpha, beta);
}
