/* Asking the driver about devices and events. */
#ifndef CLEAT_DRIVER_QUERIES_H
#define CLEAT_DRIVER_QUERIES_H

#include <cleat/opencl.h>

cl_int clt_describe_device(cl_device_id id, cleat_device_info *info);

/* Waits, and gives CL_SUCCESS or the command's error. */
cl_int clt_outcome_of(cl_event event);

/* Given what an enqueue call returned, waits for its event, releases it, and gives the outcome. */
cl_int clt_complete(cl_int code, cl_event event);

#endif
