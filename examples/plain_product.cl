/* C = A B with one work-item for each element: slow, and easy to trust. */
kernel void product(global const float *a, global const float *b, global float *c, uint m, uint k,
                    uint n) {
    size_t column = get_global_id(0), row = get_global_id(1);
    if (row >= m || column >= n) return;
    float total = 0;
    for (size_t i = 0; i < k; i++)
        total += a[row * k + i] * b[i * n + column];
    c[row * n + column] = total;
}
