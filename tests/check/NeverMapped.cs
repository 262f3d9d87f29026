// Through P/Invoke: a CL_MEM_USE_HOST_PTR result, read back only if there is an argument.
using System;
using System.Runtime.InteropServices;

static class NeverMapped
{
    const string CL = "libOpenCL.so.1";
    const ulong AllDevices = 0xffffffff, WriteOnly = 2, UseHostPtr = 8;

    [DllImport(CL)] static extern int clGetPlatformIDs(uint n, out IntPtr platform, IntPtr count);
    [DllImport(CL)] static extern int clGetDeviceIDs(IntPtr platform, ulong type, uint n, out IntPtr device, IntPtr count);
    [DllImport(CL)] static extern IntPtr clCreateContext(IntPtr properties, uint n, ref IntPtr device, IntPtr notify, IntPtr user, IntPtr code);
    [DllImport(CL)] static extern IntPtr clCreateCommandQueue(IntPtr context, IntPtr device, ulong properties, IntPtr code);
    [DllImport(CL)] static extern IntPtr clCreateBuffer(IntPtr context, ulong flags, long size, IntPtr host, IntPtr code);
    [DllImport(CL)] static extern IntPtr clCreateProgramWithSource(IntPtr context, uint n, string[] strings, IntPtr lengths, IntPtr code);
    [DllImport(CL)] static extern int clBuildProgram(IntPtr program, uint n, IntPtr devices, string options, IntPtr notify, IntPtr user);
    [DllImport(CL)] static extern IntPtr clCreateKernel(IntPtr program, string name, IntPtr code);
    [DllImport(CL)] static extern int clSetKernelArg(IntPtr kernel, uint index, long size, ref IntPtr value);
    [DllImport(CL)] static extern int clEnqueueTask(IntPtr queue, IntPtr kernel, uint n, IntPtr waits, IntPtr done);
    [DllImport(CL)] static extern int clEnqueueReadBuffer(IntPtr queue, IntPtr buffer, uint blocks, long offset, long size, IntPtr host, uint n, IntPtr waits, IntPtr done);
    [DllImport(CL)] static extern int clFinish(IntPtr queue);

    static void Main(string[] args)
    {
        IntPtr none = IntPtr.Zero, platform, device;
        clGetPlatformIDs(1, out platform, none);
        clGetDeviceIDs(platform, AllDevices, 1, out device, none);
        IntPtr context = clCreateContext(none, 1, ref device, none, none, none);
        IntPtr queue = clCreateCommandQueue(context, device, 0, none);
        var values = new int[64];
        IntPtr pinned = GCHandle.Alloc(values, GCHandleType.Pinned).AddrOfPinnedObject();
        IntPtr buffer = clCreateBuffer(context, WriteOnly | UseHostPtr, 256, pinned, none);
        string[] source = { "kernel void k(global int *out) { out[0] = 1; }" };
        IntPtr program = clCreateProgramWithSource(context, 1, source, none, none);
        clBuildProgram(program, 0, none, "", none, none);
        IntPtr kernel = clCreateKernel(program, "k", none);
        clSetKernelArg(kernel, 0, IntPtr.Size, ref buffer);
        clEnqueueTask(queue, kernel, 0, none, none);
        clFinish(queue);
        if (args.Length > 0) clEnqueueReadBuffer(queue, buffer, 1, 0, 256, pinned, 0, none, none);
        Console.WriteLine(values[0]);
    }
}
