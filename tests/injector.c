#include "injector.h"

#include <CL/cl_ext.h>
#include <stdatomic.h>
#include <stdio.h>

static _Atomic fault armed_kind;
static atomic_long countdown = -1;
static const char *_Atomic victim;
static _Atomic cl_event failed_event;
static bool next_marker_fails;
bool poses_as_nvidia;

void arm_fault(fault kind, long index) {
    armed_kind = kind;
    victim = NULL;
    countdown = index;
}

const char *disarm_fault(void) {
    countdown = -1;
    cl_event event = atomic_exchange(&failed_event, NULL);
    if (event) clReleaseEvent(event);
    next_marker_fails = false;
    return victim;
}

static bool strikes(fault kind, const char *name) {
    if (kind != armed_kind || atomic_fetch_sub(&countdown, 1) != 0) return false;
    victim = name;
    return true;
}

static void doom(cl_event event) {
    clRetainEvent(event);
    failed_event = event;
}

static cl_int fail_later(cl_command_queue queue, cl_uint wait_count, const cl_event *waits,
                         cl_event *event) {
    cl_int code = clEnqueueBarrierWithWaitList(queue, wait_count, waits, event);
    if (event) doom(*event);
    next_marker_fails = !event;
    return code;
}

/* The linker chooses these names, and the build lists the functions from this file. */
/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses) */
#define WRAP(type, name, parameters)                                                               \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters

#define RETURNS_CODE(name, parameters, arguments)                                                  \
    WRAP(cl_int, name, parameters) {                                                               \
        return strikes(FAULT_CALL, #name) ? CL_OUT_OF_HOST_MEMORY : __real_##name arguments;       \
    }

#define RETURNS_OBJECT(type, name, parameters, arguments, code)                                    \
    WRAP(type, name, parameters) {                                                                 \
        if (!strikes(FAULT_CALL, #name)) return __real_##name arguments;                           \
        *code = CL_OUT_OF_RESOURCES;                                                               \
        return NULL;                                                                               \
    }

/* All four have nine parameters, from the queue to the event. */
#define ENQUEUES(name, parameters, arguments)                                                      \
    WRAP(cl_int, name, parameters) {                                                               \
        if (strikes(FAULT_CALL, #name)) return CL_MEM_OBJECT_ALLOCATION_FAILURE;                   \
        return strikes(FAULT_EVENT, #name) ? fail_later(a, g, h, i) : __real_##name arguments;     \
    }

#define ALLOCATES(name, parameters, arguments)                                                     \
    WRAP(void *, name, parameters) {                                                               \
        return strikes(FAULT_HEAP, #name) ? NULL : __real_##name arguments;                        \
    }

RETURNS_CODE(clGetPlatformIDs, (cl_uint a, cl_platform_id *b, cl_uint *c), (a, b, c))
RETURNS_CODE(clGetDeviceIDs,
             (cl_platform_id a, cl_device_type b, cl_uint c, cl_device_id *d, cl_uint *e),
             (a, b, c, d, e))
RETURNS_CODE(clBuildProgram,
             (cl_program a, cl_uint b, const cl_device_id *c, const char *d, void *e, void *f),
             (a, b, c, d, e, f))
RETURNS_CODE(clGetProgramInfo, (cl_program a, cl_program_info b, size_t c, void *d, size_t *e),
             (a, b, c, d, e))
RETURNS_CODE(clGetProgramBuildInfo,
             (cl_program a, cl_device_id b, cl_program_build_info c, size_t d, void *e, size_t *f),
             (a, b, c, d, e, f))
RETURNS_CODE(clCreateKernelsInProgram, (cl_program a, cl_uint b, cl_kernel *c, cl_uint *d),
             (a, b, c, d))
RETURNS_CODE(clGetKernelInfo, (cl_kernel a, cl_kernel_info b, size_t c, void *d, size_t *e),
             (a, b, c, d, e))
RETURNS_CODE(clGetKernelArgInfo,
             (cl_kernel a, cl_uint b, cl_kernel_arg_info c, size_t d, void *e, size_t *f),
             (a, b, c, d, e, f))
RETURNS_CODE(clGetKernelWorkGroupInfo,
             (cl_kernel a, cl_device_id b, cl_kernel_work_group_info c, size_t d, void *e,
              size_t *f),
             (a, b, c, d, e, f))
RETURNS_CODE(clSetKernelArg, (cl_kernel a, cl_uint b, size_t c, const void *d), (a, b, c, d))
RETURNS_CODE(clEnqueueUnmapMemObject,
             (cl_command_queue a, cl_mem b, void *c, cl_uint d, const cl_event *e, cl_event *f),
             (a, b, c, d, e, f))
RETURNS_OBJECT(cl_context, clCreateContext,
               (const cl_context_properties *a, cl_uint b, const cl_device_id *c, void *d, void *e,
                cl_int *f),
               (a, b, c, d, e, f), f)
RETURNS_OBJECT(cl_command_queue, clCreateCommandQueue,
               (cl_context a, cl_device_id b, cl_command_queue_properties c, cl_int *d),
               (a, b, c, d), d)
RETURNS_OBJECT(cl_mem, clCreateBuffer, (cl_context a, cl_mem_flags b, size_t c, void *d, cl_int *e),
               (a, b, c, d, e), e)
RETURNS_OBJECT(cl_mem, clCreateSubBuffer,
               (cl_mem a, cl_mem_flags b, cl_buffer_create_type c, const void *d, cl_int *e),
               (a, b, c, d, e), e)
RETURNS_OBJECT(cl_program, clCreateProgramWithSource,
               (cl_context a, cl_uint b, const char **c, const size_t *d, cl_int *e),
               (a, b, c, d, e), e)
RETURNS_OBJECT(cl_program, clCreateProgramWithBinary,
               (cl_context a, cl_uint b, const cl_device_id *c, const size_t *d,
                const unsigned char **e, cl_int *f, cl_int *g),
               (a, b, c, d, e, f, g), g)
RETURNS_OBJECT(cl_kernel, clCreateKernel, (cl_program a, const char *b, cl_int *c), (a, b, c), c)
RETURNS_OBJECT(void *, clEnqueueMapBuffer,
               (cl_command_queue a, cl_mem b, cl_bool c, cl_map_flags d, size_t e, size_t f,
                cl_uint g, const cl_event *h, cl_event *i, cl_int *j),
               (a, b, c, d, e, f, g, h, i, j), j)
ENQUEUES(clEnqueueNDRangeKernel,
         (cl_command_queue a, cl_kernel b, cl_uint c, const size_t *d, const size_t *e,
          const size_t *f, cl_uint g, const cl_event *h, cl_event *i),
         (a, b, c, d, e, f, g, h, i))
ENQUEUES(clEnqueueReadBuffer,
         (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e, void *f, cl_uint g,
          const cl_event *h, cl_event *i),
         (a, b, c, d, e, f, g, h, i))
ENQUEUES(clEnqueueWriteBuffer,
         (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e, const void *f, cl_uint g,
          const cl_event *h, cl_event *i),
         (a, b, c, d, e, f, g, h, i))
ENQUEUES(clEnqueueCopyBuffer,
         (cl_command_queue a, cl_mem b, cl_mem c, size_t d, size_t e, size_t f, cl_uint g,
          const cl_event *h, cl_event *i),
         (a, b, c, d, e, f, g, h, i))
ALLOCATES(malloc, (size_t a), (a))
ALLOCATES(calloc, (size_t a, size_t b), (a, b))
ALLOCATES(realloc, (void *a, size_t b), (a, b))

WRAP(cl_int, clEnqueueMarkerWithWaitList,
     (cl_command_queue queue, cl_uint count, const cl_event *waits, cl_event *event)) {
    if (strikes(FAULT_CALL, "clEnqueueMarkerWithWaitList")) return CL_OUT_OF_RESOURCES;
    cl_int code = __real_clEnqueueMarkerWithWaitList(queue, count, waits, event);
    if (next_marker_fails) doom(*event);
    next_marker_fails = false;
    return code;
}

WRAP(cl_int, clGetPlatformInfo,
     (cl_platform_id platform, cl_platform_info what, size_t size, void *value, size_t *written)) {
    if (strikes(FAULT_CALL, "clGetPlatformInfo")) return CL_OUT_OF_HOST_MEMORY;
    cl_int code = __real_clGetPlatformInfo(platform, what, size, value, written);
    if (poses_as_nvidia && what == CL_PLATFORM_NAME) snprintf(value, size, "NVIDIA CUDA");
    return code;
}

WRAP(cl_int, clGetDeviceInfo,
     (cl_device_id id, cl_device_info what, size_t size, void *value, size_t *written)) {
    if (strikes(FAULT_CALL, "clGetDeviceInfo")) return CL_OUT_OF_HOST_MEMORY;
    bool asks_capability = what == CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV ||
                           what == CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV;
    if (!poses_as_nvidia || !asks_capability)
        return __real_clGetDeviceInfo(id, what, size, value, written);
    *(cl_uint *)value = 3; /* too old for any variant with PTX */
    return CL_SUCCESS;
}

WRAP(cl_int, clWaitForEvents, (cl_uint count, const cl_event *events)) {
    if (strikes(FAULT_CALL, "clWaitForEvents")) return CL_OUT_OF_RESOURCES;
    cl_int code = __real_clWaitForEvents(count, events);
    return *events == failed_event ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : code;
}

WRAP(cl_int, clGetEventInfo,
     (cl_event event, cl_event_info what, size_t size, void *value, size_t *written)) {
    if (strikes(FAULT_CALL, "clGetEventInfo")) return CL_OUT_OF_RESOURCES;
    cl_int code = __real_clGetEventInfo(event, what, size, value, written), *state = value;
    if (event == failed_event && what == CL_EVENT_COMMAND_EXECUTION_STATUS && *state == CL_COMPLETE)
        *state = CL_OUT_OF_RESOURCES;
    return code;
}
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */
