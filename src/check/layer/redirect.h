/* The build puts this before each file of src/driver that it compiles into the layer, so that their
 * OpenCL calls go to the driver and not back through the loader. */
#ifndef CLEAT_CHECK_REDIRECT_H
#define CLEAT_CHECK_REDIRECT_H

#include "check/layer/dispatch.h"

#define clWaitForEvents(count, events) (driver_of(*(events))->clWaitForEvents)(count, events)
#define clBuildProgram(...) REAL(clBuildProgram, __VA_ARGS__)
#define clCreateBuffer(...) REAL(clCreateBuffer, __VA_ARGS__)
#define clCreateKernel(...) REAL(clCreateKernel, __VA_ARGS__)
#define clCreateKernelsInProgram(...) REAL(clCreateKernelsInProgram, __VA_ARGS__)
#define clCreateProgramWithBinary(...) REAL(clCreateProgramWithBinary, __VA_ARGS__)
#define clCreateProgramWithSource(...) REAL(clCreateProgramWithSource, __VA_ARGS__)
#define clEnqueueNDRangeKernel(...) REAL(clEnqueueNDRangeKernel, __VA_ARGS__)
#define clEnqueueReadBuffer(...) REAL(clEnqueueReadBuffer, __VA_ARGS__)
#define clGetDeviceInfo(...) REAL(clGetDeviceInfo, __VA_ARGS__)
#define clGetEventInfo(...) REAL(clGetEventInfo, __VA_ARGS__)
#define clGetKernelArgInfo(...) REAL(clGetKernelArgInfo, __VA_ARGS__)
#define clGetKernelInfo(...) REAL(clGetKernelInfo, __VA_ARGS__)
#define clGetPlatformInfo(...) REAL(clGetPlatformInfo, __VA_ARGS__)
#define clGetProgramBuildInfo(...) REAL(clGetProgramBuildInfo, __VA_ARGS__)
#define clGetProgramInfo(...) REAL(clGetProgramInfo, __VA_ARGS__)
#define clReleaseEvent(...) REAL(clReleaseEvent, __VA_ARGS__)
#define clReleaseKernel(...) REAL(clReleaseKernel, __VA_ARGS__)
#define clReleaseMemObject(...) REAL(clReleaseMemObject, __VA_ARGS__)
#define clReleaseProgram(...) REAL(clReleaseProgram, __VA_ARGS__)
#define clSetKernelArg(...) REAL(clSetKernelArg, __VA_ARGS__)

#endif
