/* Four kernels as people write them, for timing under the checker. */

#define TILE 16

kernel void vector_add(global const float *a, global const float *b, global float *c, int n) {
    int i = get_global_id(0);
    if (i < n) c[i] = a[i] + b[i];
}

kernel void tiled_matmul(global const float *a, global const float *b, global float *c, int n) {
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int column = get_global_id(0), row = get_global_id(1);
    int x = get_local_id(0), y = get_local_id(1);
    float total = 0;
    for (int first = 0; first < n; first += TILE) {
        a_tile[y][x] = a[row * n + first + x];
        b_tile[y][x] = b[(first + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            total += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = total;
}

kernel void byte_distances(global const uchar *a, global const uchar *b, global int *c, int width) {
    int row = get_global_id(0), total = 0;
    for (int j = 0; j < width; j++) {
        int difference = a[row * width + j] - b[row * width + j];
        total += difference * difference;
    }
    c[row] = total;
}

kernel void reduction(global const float *values, global float *totals, local float *sums, int n) {
    int i = get_global_id(0), lane = get_local_id(0);
    sums[lane] = i < n ? values[i] : 0;
    for (int span = get_local_size(0) / 2; span > 0; span /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < span) sums[lane] += sums[lane + span];
    }
    if (lane == 0) totals[get_group_id(0)] = sums[0];
}
