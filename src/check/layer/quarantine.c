#include "check/layer/quarantine.h"

#include "base/sizes.h"
#include "check/layer/call.h"

#define MOST_BYTES (64 * MIB)
enum { MOST_KEPT = 64 };

/* A ring for each kind, so that a flood of events does not push out the buffers. */
static struct {
    object *objects[MOST_KEPT];
    size_t first, count;
} rings[KIND_COUNT];
static size_t bytes_kept;
static bool has_ended;

cl_int release_now(late_release r) {
    if (!r.handle) return CL_SUCCESS;
    switch (r.kind) {
    case KIND_CONTEXT: return REAL(clReleaseContext, r.handle);
    case KIND_QUEUE: return REAL(clReleaseCommandQueue, r.handle);
    case KIND_MEMORY: return REAL(clReleaseMemObject, r.handle);
    case KIND_SAMPLER: return REAL(clReleaseSampler, r.handle);
    case KIND_PROGRAM: return REAL(clReleaseProgram, r.handle);
    case KIND_KERNEL: return REAL(clReleaseKernel, r.handle);
    default: return REAL(clReleaseEvent, r.handle);
    }
}

static size_t bytes_of(const object *o) {
    return o->kind == KIND_MEMORY ? ((const memory *)o)->size : 0;
}

static late_release take_oldest(object_kind kind) {
    if (!rings[kind].count) return (late_release){kind, NULL};
    object *o = rings[kind].objects[rings[kind].first];
    rings[kind].first = (rings[kind].first + 1) % MOST_KEPT;
    rings[kind].count--;
    late_release r = {kind, o->handle};
    bytes_kept -= bytes_of(o);
    o->is_kept = false;
    unpin_object(o);
    return r;
}

static bool may_keep(const object *o) {
    if (has_ended || o->holds || o->is_kept) return false;
    if (o->kind == KIND_EVENT) return !((const event *)o)->is_user;
    if (o->kind != KIND_MEMORY) return true;
    const memory *m = (const memory *)o;
    return m->root == m && !m->has_destructor && !(m->flags & CL_MEM_USE_HOST_PTR) &&
           m->size <= MOST_BYTES / 4;
}

late_release keep(object *o) {
    if (!may_keep(o)) return (late_release){o->kind, o->handle};
    size_t room = o->kind == KIND_CONTEXT ? 1
                  : o->kind == KIND_QUEUE ? 4
                                          : MOST_KEPT; /* those are heavy */
    late_release evicted = {o->kind, NULL};
    if (bytes_kept + bytes_of(o) > MOST_BYTES &&
        bytes_of(rings[o->kind].objects[rings[o->kind].first]) < bytes_of(o))
        return (late_release){o->kind, o->handle};
    if (rings[o->kind].count == room || bytes_kept + bytes_of(o) > MOST_BYTES)
        evicted = take_oldest(o->kind);
    pin_object(rings[o->kind].objects[(rings[o->kind].first + rings[o->kind].count++) % MOST_KEPT] =
                   o);
    bytes_kept += bytes_of(o);
    o->is_kept = true;
    return evicted;
}

void empty_quarantine(void) {
    for (object_kind kind = KIND_COUNT; kind-- > 0;) {
        for (late_release r = {kind, &r}; r.handle; release_now(r)) {
            lock_layer();
            r = take_oldest(kind);
            unlock_layer();
        }
    }
}

void end_quarantine(void) {
    lock_layer();
    has_ended = true;
    unlock_layer();
    empty_quarantine();
}
