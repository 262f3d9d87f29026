// Through the C++ bindings: a CL_MEM_USE_HOST_PTR result, mapped only if there is an argument.
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_CL_1_2_DEFAULT_BUILD
#include <CL/opencl.hpp>

int main(int argc, char ** /*argv*/) {
    cl::Context context(CL_DEVICE_TYPE_ALL);
    cl::CommandQueue queue(context);
    cl::Program program(context, "kernel void k(global int *out) { out[get_global_id(0)] = 1; }",
                        true);
    static int values[64];
    cl::Buffer out(context, CL_MEM_WRITE_ONLY | CL_MEM_USE_HOST_PTR, sizeof values, values);
    cl::Kernel kernel(program, "k");
    kernel.setArg(0, out);
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(64)); // HERE
    if (argc > 1)
        queue.enqueueUnmapMemObject(
            out, queue.enqueueMapBuffer(out, CL_TRUE, CL_MAP_READ, 0, sizeof values));
    return queue.finish();
}
