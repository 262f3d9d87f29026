/* A million small launches in plain OpenCL, each with its argument set and an event that is then
 * released. Prints the time for each, from the three calls to its completion, and the memory in use
 * along the way. */
#include "timing.h"

#include <CL/cl.h>
#include <sys/resource.h>

enum { LAUNCHES = 1000000, BATCH = 1000 };

static void print_memory(const char *name) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%s %ld\n", name, usage.ru_maxrss);
}

int main(void) {
    cl_platform_id platform;
    cl_device_id device = NULL;
    require(!clGetPlatformIDs(1, &platform, NULL) &&
                !clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL),
            "finding a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(
        context, 1, (const char *[]){"kernel void k(global int *n) { n[0]++; }"}, NULL, NULL);
    require(!clBuildProgram(program, 0, NULL, NULL, NULL, NULL), "the build");
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    cl_int total = 0, code = CL_SUCCESS;
    cl_mem counter = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof total, &total, NULL);

    static double batches[LAUNCHES / BATCH];
    for (size_t batch = 0, one = 1; batch < LAUNCHES / BATCH; batch++) {
        double start = clt_now();
        for (int i = 0; i < BATCH; i++) {
            cl_event done;
            code |= clSetKernelArg(kernel, 0, sizeof counter, &counter);
            code |= clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, &done);
            code |= clReleaseEvent(done);
        }
        code |= clFinish(queue);
        batches[batch] = (clt_now() - start) / BATCH;
        if (batch + 1 == LAUNCHES / BATCH / 10) print_memory("kib_at_a_tenth");
    }
    print_memory("kib_at_the_end");
    code |= clEnqueueReadBuffer(queue, counter, CL_TRUE, 0, sizeof total, &total, 0, NULL, NULL);
    require(!code && total == LAUNCHES, "the launches");
    printf("launch %.6g\n", median_of(batches, LAUNCHES / BATCH));
    clReleaseMemObject(counter);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    return clReleaseContext(context) != CL_SUCCESS;
}
