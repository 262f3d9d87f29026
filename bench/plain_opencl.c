/* Launches, uploads and copies through cleat, beside the same in plain OpenCL. */
#include "timing.h"

#include <cleat/opencl.h>
#include <string.h>

enum { LAUNCHES = 20000, ITEMS = 64, COPIES = 10, BYTES = 1000000000 };

static const char source[] = "kernel void advance(global const int *x, global int *total, int k) {"
                             "    total[get_global_id(0)] += k + x[get_global_id(0)];"
                             "}";

typedef struct {
    cleat_device *device;
    cleat_kernel *kernel;
    cleat_array *x, *total, *large;
    cl_command_queue queue;
    cl_kernel plain_kernel;
    cl_mem plain_x, plain_total, plain_large[2];
    uint8_t *host;
} bench;

static void cleat_launches(void *context) {
    bench *b = context;
    for (int i = 0; i < LAUNCHES; i++)
        CLEAT_LAUNCH(b->kernel, cleat_range1(ITEMS), b->x, b->total, 1);
    require(cleat_finish(b->device) == CLEAT_OK, "cleat's launches");
}

static void plain_launches(void *context) {
    bench *b = context;
    size_t items = ITEMS;
    cl_int k = 1, code = CL_SUCCESS;
    for (int i = 0; i < LAUNCHES; i++) {
        code |= clSetKernelArg(b->plain_kernel, 0, sizeof(cl_mem), &b->plain_x);
        code |= clSetKernelArg(b->plain_kernel, 1, sizeof(cl_mem), &b->plain_total);
        code |= clSetKernelArg(b->plain_kernel, 2, sizeof k, &k);
        code |= clEnqueueNDRangeKernel(b->queue, b->plain_kernel, 1, NULL, &items, &items, 0, NULL,
                                       NULL);
    }
    require(!code && !clFinish(b->queue), "plain launches");
}

static void cleat_uploads(void *context) {
    bench *b = context;
    require(cleat_write(b->large, CLEAT_U8, b->host, BYTES) == CLEAT_OK, "cleat's upload");
}

static void plain_uploads(void *context) {
    bench *b = context;
    require(!clEnqueueWriteBuffer(b->queue, b->plain_large[0], CL_TRUE, 0, BYTES, b->host, 0, NULL,
                                  NULL) &&
                !clFinish(b->queue),
            "the plain upload");
}

static void plain_copies(void *context) {
    bench *b = context;
    cl_int code = CL_SUCCESS;
    for (int i = 0; i < COPIES; i++)
        code |= clEnqueueCopyBuffer(b->queue, b->plain_large[0], b->plain_large[1], 0, 0, BYTES, 0,
                                    NULL, NULL);
    require(!code && !clFinish(b->queue), "plain copies");
}

static void set_up_plain(bench *b, int32_t *zeros) {
    cl_context context = cleat_cl_context(b->device);
    cl_device_id id = cleat_cl_device(b->device);
    b->queue = clCreateCommandQueue(context, id, 0, NULL);
    cl_program program =
        clCreateProgramWithSource(context, 1, (const char *[]){source}, NULL, NULL);
    require(b->queue && program && !clBuildProgram(program, 1, &id, "", NULL, NULL),
            "the plain build");
    b->plain_kernel = clCreateKernel(program, "advance", NULL);
    b->plain_x = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, ITEMS * sizeof *zeros, zeros, NULL);
    b->plain_total =
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, ITEMS * sizeof *zeros, zeros, NULL);
    for (int i = 0; i < 2; i++)
        b->plain_large[i] = clCreateBuffer(context, 0, BYTES, NULL, NULL);
}

int main(void) {
    int32_t totals[ITEMS] = {0};
    bench b = {.device = cleat_open(NULL), .host = malloc(BYTES)};
    uint8_t *back = malloc(BYTES);
    require(cleat_device_status(b.device) == CLEAT_OK && b.host && back, "setting up");
    b.kernel = cleat_compile(b.device, source, "advance");
    b.x = cleat_upload_i32(b.device, totals, ITEMS);
    b.total = cleat_upload_i32(b.device, totals, ITEMS);
    set_up_plain(&b, totals);

    measure("plain_launch", plain_launches, &b, LAUNCHES);
    measure("cleat_launch", cleat_launches, &b, LAUNCHES);
    require(!cleat_download_i32(b.total, totals, ITEMS) && totals[0] == (SAMPLES + 1) * LAUNCHES,
            "the launches' total");

    for (size_t i = 0; i < BYTES; i++)
        b.host[i] = (uint8_t)(i % 251);
    b.large = cleat_upload_u8(b.device, b.host, BYTES);
    require(!cleat_download_u8(b.large, back, BYTES) && memcmp(back, b.host, BYTES) == 0,
            "the round trip");
    measure("plain_upload", plain_uploads, &b, 1);
    measure("cleat_upload", cleat_uploads, &b, 1);
    measure("plain_copy", plain_copies, &b, COPIES);
    free(back);
    free(b.host);
    return cleat_close(b.device) != CLEAT_OK;
}
