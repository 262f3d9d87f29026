/* A vector add with its own kernel. Every error is handled: each one is printed where it happens,
 * and the download fails if anything before it did. Run it in the folder that holds add.cl. */
#include <cleat/cleat.h>
#include <stdio.h>

int main(void) {
    enum { N = 16384 };
    static int32_t xs[N], ys[N], zs[N];
    for (int i = 0; i < N; i++)
        xs[i] = i, ys[i] = 2 * i;

    cleat_device *device = cleat_open(NULL);
    cleat_kernel *add = cleat_load(device, "add.cl", "add");
    cleat_array *x = cleat_upload_i32(device, xs, N), *y = cleat_upload_i32(device, ys, N);
    cleat_array *z = cleat_empty_like(x);
    CLEAT_LAUNCH(add, cleat_over(z), x, y, cleat_out(z));
    cleat_status status = cleat_download_i32(z, zs, N);
    cleat_close(device);

    if (status == CLEAT_OK) printf("%d + %d = %d\n", xs[N - 1], ys[N - 1], zs[N - 1]);
    return status != CLEAT_OK;
}
