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
    cl_event closed = gate = below->clCreateUserEvent(context, NULL);
    return below->clEnqueueMarkerWithWaitList(queue, 1, &closed, marked);
}

static cl_int flush(cl_command_queue queue) {
    cl_event closed = atomic_exchange(&gate, NULL);
    if (closed) below->clSetUserEventStatus(closed, CL_COMPLETE);
    return below->clFlush(queue);
}

cl_int clGetLayerInfo(cl_layer_info what, size_t room, void *out, size_t *size) {
    cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (what != CL_LAYER_API_VERSION || (out && room < sizeof version)) return CL_INVALID_VALUE;
    if (out) memcpy(out, &version, sizeof version);
    if (size) *size = sizeof version;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch *target, cl_uint *own_entries,
                   const cl_icd_dispatch **table) {
    (void)entries;
    below = target;
    own.clEnqueueMarkerWithWaitList = enqueue_marker;
    own.clFlush = flush;
    *own_entries = sizeof own / sizeof(void *);
    *table = &own;
    return CL_SUCCESS;
}
