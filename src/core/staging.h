/* Moving bytes between the host and a buffer, and the pinned memory that makes it fast. */
#ifndef CLEAT_CORE_STAGING_H
#define CLEAT_CORE_STAGING_H

#include "core/work.h"

typedef struct {
    cl_mem buffer;
    size_t offset;
    char *host;
    size_t bytes;
    bool to_device;
} transfer;

cl_int clt_transfer_later(const transfer *t, const queue_slot *slot, cl_event *event);

/* Complete on return. */
cl_int clt_transfer_now(cleat_device *device, const transfer *t, const queue_slot *slot);

void clt_free_pinned(cleat_device *device);

/* Unmaps and waits. `*mapping` becomes NULL once the driver has taken the command. */
cl_int clt_unmap_now(cleat_device *device, cl_mem buffer, void **mapping);

#endif
