#include "driver/queries.h"

#include "base/sizes.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_STRING = 1024 };

/* Remembers the first error, so that a run of queries needs one check. */
typedef struct {
    cl_device_id id;
    cl_int code;
} inquiry;

static void ask(inquiry *q, cl_device_info what, void *answer, size_t size) {
    if (!q->code) q->code = clGetDeviceInfo(q->id, what, size, answer, NULL);
}

static void keep_trimmed(char *to, size_t size, const char *from) {
    snprintf(to, size, "%s", from + strspn(from, " "));
    for (size_t length = strlen(to); length && to[length - 1] == ' ';)
        to[--length] = '\0';
}

static void ask_string(inquiry *q, cl_device_info what, char *to, size_t size) {
    char answer[LONGEST_STRING] = "";
    ask(q, what, answer, sizeof answer - 1);
    keep_trimmed(to, size, answer);
}

static void ask_limits(inquiry *q, cleat_device_info *info) {
    size_t extents[16] = {0};
    ask(q, CL_DEVICE_MAX_WORK_GROUP_SIZE, &info->max_group_size, sizeof(size_t));
    ask(q, CL_DEVICE_MAX_WORK_ITEM_SIZES, extents, sizeof extents);
    memcpy(info->max_group_extent, extents, sizeof info->max_group_extent);
    ask(q, CL_DEVICE_GLOBAL_MEM_SIZE, &info->global_memory, sizeof(cl_ulong));
    ask(q, CL_DEVICE_MAX_MEM_ALLOC_SIZE, &info->max_allocation, sizeof(cl_ulong));
    ask(q, CL_DEVICE_LOCAL_MEM_SIZE, &info->local_memory, sizeof(cl_ulong));
    ask(q, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, &info->constant_memory, sizeof(cl_ulong));
    ask(q, CL_DEVICE_MEM_BASE_ADDR_ALIGN, &info->base_alignment, sizeof(cl_uint));
    info->base_alignment = (uint32_t)max_size(info->base_alignment / 8, 16);
}

static void ask_features(inquiry *q, cleat_device_info *info) {
    cl_device_type type = 0;
    cl_bool unified = CL_FALSE;
    cl_uint double_lanes = 0, major = 0, minor = 0;
    ask(q, CL_DEVICE_TYPE, &type, sizeof type);
    ask(q, CL_DEVICE_MAX_COMPUTE_UNITS, &info->compute_units, sizeof(cl_uint));
    ask(q, CL_DEVICE_MAX_CLOCK_FREQUENCY, &info->clock_mhz, sizeof(cl_uint));
    ask(q, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, &info->float_lanes, sizeof(cl_uint));
    ask(q, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, &double_lanes, sizeof double_lanes);
    ask(q, CL_DEVICE_HOST_UNIFIED_MEMORY, &unified, sizeof unified);
    if (strstr(info->platform, "NVIDIA")) {
        ask(q, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, &major, sizeof major);
        ask(q, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, &minor, sizeof minor);
    }
    info->kind = type & CL_DEVICE_TYPE_CPU   ? CLEAT_CPU
                 : type & CL_DEVICE_TYPE_GPU ? CLEAT_GPU
                                             : CLEAT_OTHER;
    info->compute_capability = 10 * major + minor;
    info->shares_host_memory = unified != CL_FALSE;
    info->has_float64 = double_lanes > 0;
}

cl_int clt_describe_device(cl_device_id id, cleat_device_info *info) {
    inquiry q = {id, CL_SUCCESS};
    cl_platform_id platform = NULL;
    char name[LONGEST_STRING] = "";
    ask(&q, CL_DEVICE_PLATFORM, &platform, sizeof(cl_platform_id));
    if (!q.code)
        q.code = clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    keep_trimmed(info->platform, sizeof info->platform, name);
    ask_string(&q, CL_DEVICE_NAME, info->name, sizeof info->name);
    ask_string(&q, CL_DEVICE_VENDOR, info->vendor, sizeof info->vendor);
    ask_string(&q, CL_DEVICE_VERSION, info->version, sizeof info->version);
    ask_string(&q, CL_DRIVER_VERSION, info->driver, sizeof info->driver);
    ask_limits(&q, info);
    ask_features(&q, info);
    return q.code;
}

cl_int clt_outcome_of(cl_event event) {
    cl_int code = clWaitForEvents(1, &event), state = CL_COMPLETE;
    /* If it was the wait that failed, the command may still be using the caller's memory. */
    if (code) clWaitForEvents(1, &event);
    cl_int query =
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return !query && state < 0 ? state : code ? code : query;
}

cl_int clt_complete(cl_int code, cl_event event) {
    if (code) return code;
    code = clt_outcome_of(event);
    clReleaseEvent(event);
    return code;
}
