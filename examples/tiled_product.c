/* A tiled matrix product with local memory, compared with the library's own. The matrices are not
 * square, which is what shows crossed dimensions. */
#include <cleat/cleat.h>
#include <stdio.h>

enum { M = 30, K = 17, N = 21, TILE = 8 };

int main(void) {
    cleat_device *device = cleat_open(NULL);
    cleat_array *a = cleat_empty(device, CLEAT_F32, cleat_matrix(M, K));
    cleat_array *b = cleat_empty(device, CLEAT_F32, cleat_matrix(K, N));
    cleat_array *mine = cleat_empty(device, CLEAT_F32, cleat_matrix(M, N));
    cleat_array *tuned = cleat_empty_like(mine);
    cleat_iota(a);
    cleat_iota(b);

    cleat_launch_desc launch = {.size = sizeof launch,
                                .global = cleat_over(mine),
                                .local = cleat_range2(TILE, TILE),
                                .round_up = true};
    cleat_arg tile = cleat_local((size_t)TILE * TILE);
    CLEAT_LAUNCH_WITH(cleat_load(device, "tiled_product.cl", "product"), &launch, a, b,
                      cleat_out(mine), M, K, N, tile, tile);
    cleat_matmul(a, b, tuned);

    float x[M * N], y[M * N];
    size_t count = cleat_array_count(mine), different = 0;
    bool failed = cleat_download_f32(mine, x, count) || cleat_download_f32(tuned, y, count);
    cleat_close(device);
    if (failed) return 1;
    for (size_t i = 0; i < count; i++)
        different += x[i] != y[i]; /* whole numbers this small are exact in any order */
    printf("%zu of %zu elements differ\n", different, count);
    return different != 0;
}
