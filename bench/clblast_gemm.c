/* CLBlast's SGEMM on square matrices of the size in argv[1], with the parameters that it ships,
 * or with "nvidia" its best ones for NVIDIA, since it has no entry for recent cards. */
#include "timing.h"

#include "base/sizes.h"

#include <cleat/opencl.h>

#include <clblast_c.h>

typedef struct {
    size_t n;
    cl_command_queue queue;
    cl_mem a, b, c;
} bench;

static void multiply(void *context) {
    bench *g = context;
    size_t n = g->n;
    require(!CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, n, n, n, 1,
                          g->a, 0, n, g->b, 0, n, 0, g->c, 0, n, &g->queue, NULL) &&
                !clFinish(g->queue),
            "CLBlastSgemm");
}

static void use_nvidia_parameters(const cleat_device *device) {
    const char *names[] = {"GEMMK", "KREG", "KWG", "KWI", "MDIMA", "MDIMC", "MWG", "NDIMB",
                           "NDIMC", "NWG",  "SA",  "SB",  "STRM",  "STRN",  "VWM", "VWN"};
    const size_t values[] = {0, 1, 32, 2, 16, 16, 64, 8, 8, 64, 1, 1, 0, 0, 4, 4};
    require(!CLBlastOverrideParameters(cleat_cl_device(device), "Xgemm", CLBlastPrecisionSingle,
                                       COUNT_OF(values), names, values),
            "CLBlastOverrideParameters");
}

int main(int argc, char **argv) {
    require(argc == 2 || argc == 3, "usage: clblast_gemm SIZE [nvidia]");
    size_t n = strtoul(argv[1], NULL, 10);
    cleat_device *device = cleat_open(NULL);
    if (argc == 3) use_nvidia_parameters(device);
    cleat_array *a = cleat_empty(device, CLEAT_F32, cleat_matrix(n, n)), *b = cleat_empty_like(a),
                *c = cleat_empty_like(a);
    cleat_fill(a, 2), cleat_fill(b, 3), cleat_fill(c, 0);
    bench g = {n, cleat_cl_queue(device), cleat_cl_buffer(cleat_in(a)),
               cleat_cl_buffer(cleat_in(b)), cleat_cl_buffer(cleat_inout(c))};
    multiply(&g);
    float last = 0;
    require(!cleat_download_f32(cleat_view(c, n * n - 1, cleat_vector(1)), &last, 1) &&
                last == 6 * (float)n,
            "CLBlast's result");
    measure("clblast", multiply, &g, 1);
    return cleat_close(device) != CLEAT_OK;
}
