#ifndef CLEAT_CORE_EVENT_H
#define CLEAT_CORE_EVENT_H

#include "core/device.h"

/* The handle's failure is that of the work, once it is known. */
struct cleat_event {
    handle handle;
    uint64_t serial;
    cl_event event;           /* NULL if nothing ran on the device */
    cleat_event **watched_at; /* the running command's pointer to this, cleared if this is freed */
};

cleat_event *clt_new_event(cleat_device *device);

#endif
