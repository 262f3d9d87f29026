/* A layer that stands for a driver which starts no command before a flush. It holds back one
 * marker, behind a user event that clFlush sets. */
#include <CL/cl_layer.h>
#include <stdatomic.h>
#include <string.h>

static cl_icd_dispatch own;
static const cl_icd_dispatch *below;
static _Atomic(cl_event) gate;

static cl_int enqueue_marker(cl_command_queue queue, cl_uint count, const cl_event *events,
                             cl_event *marked) {
    if (count || gate) return below->clEnqueueMarkerWithWaitList(queue, count, events, marked);
    cl_context context;
    below->clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    cl_event closed = below->clCreateUserEvent(context, NULL);
    gate = closed;
    return below->clEnqueueMarkerWithWaitList(queue, 1, &closed, marked);
}

static cl_int flush(cl_command_queue queue) {
    cl_event closed = atomic_exchange(&gate, NULL);
    if (closed) below->clSetUserEventStatus(closed, CL_COMPLETE);
    return below->clFlush(queue);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret) {
    cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value) memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret) *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret) {
    (void)num_entries;
    below = target_dispatch;
    own.clEnqueueMarkerWithWaitList = enqueue_marker;
    own.clFlush = flush;
    *num_entries_ret = sizeof own / sizeof(void *);
    *layer_dispatch_ret = &own;
    return CL_SUCCESS;
}
