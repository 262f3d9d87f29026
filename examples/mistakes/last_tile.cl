/* C = A B in tiles, with a mistake: the loop leaves out a last tile that is not whole. It is right
 * whenever k is a multiple of 8. */
#define TILE 8

kernel void product(global const float *a, global const float *b, global float *c, uint m, uint k,
                    uint n) {
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    size_t column = get_global_id(0), row = get_global_id(1);
    size_t x = get_local_id(0), y = get_local_id(1);
    float total = 0;
    for (size_t tile = 0; tile < k / TILE; tile++) {
        a_tile[y][x] = row < m ? a[row * k + tile * TILE + x] : 0;
        b_tile[y][x] = column < n ? b[(tile * TILE + y) * n + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (size_t i = 0; i < TILE; i++)
            total += a_tile[y][i] * b_tile[i][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < m && column < n) c[row * n + column] = total;
}
