/* The machine's devices, and the choice among them. */
#ifndef CLEAT_CORE_DISCOVERY_H
#define CLEAT_CORE_DISCOVERY_H

#include "core/failure.h"

#include <cleat/opencl.h>

failure *clt_select_device(const char *selector, cl_platform_id *platform, cl_device_id *id,
                           cleat_device_info *info, const char *where);

#endif
