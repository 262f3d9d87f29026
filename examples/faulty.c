/* Plain OpenCL with a mistake, for `cleat check` to find. Every call succeeds, and on a CPU it
 * prints the right answer. On a card with its own memory it prints zeros. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

static const char *source =
    "kernel void square(global int *out) { int i = get_global_id(0); out[i] = i * i; }";

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return 1;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, "", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "square", NULL);

    static int squares[4];
    cl_mem out = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof squares, squares, NULL);
    clSetKernelArg(kernel, 0, sizeof out, &out);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){4}, NULL, 0, NULL, NULL);
    clFinish(queue);
    printf("%d %d %d %d\n", squares[0], squares[1], squares[2], squares[3]);

    clReleaseMemObject(out);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    return clReleaseContext(context);
}
