/* C = A B in square tiles of the work-group's size. Dimension 0 is the column in both the global
 * and the local id. Work-items past the edge load zeros, and still reach each barrier. */
kernel void product(global const float *a, global const float *b, global float *c, uint m, uint k,
                    uint n, local float *a_tile, local float *b_tile) {
    size_t column = get_global_id(0), row = get_global_id(1);
    size_t x = get_local_id(0), y = get_local_id(1), tile = get_local_size(0);
    float total = 0;
    for (size_t first = 0; first < k; first += tile) {
        a_tile[y * tile + x] = row < m && first + x < k ? a[row * k + first + x] : 0;
        b_tile[y * tile + x] = first + y < k && column < n ? b[(first + y) * n + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (size_t i = 0; i < tile; i++)
            total += a_tile[y * tile + i] * b_tile[i * tile + x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < m && column < n) c[row * n + column] = total;
}
