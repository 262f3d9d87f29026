#include "core/work.h"

#include "core/array.h"
#include "core/event.h"

#include <stdlib.h>
#include <string.h>

/* After this many submissions, finished commands are retired without waiting for any. */
enum { POLL_INTERVAL = 64 };

typedef struct {
    storage *storage;
    span bytes;
    bool reads, writes;
} use;

typedef struct command {
    struct command *next;
    uint64_t serial;
    lane lane;
    cl_event event;   /* NULL if it was refused, or was complete at once */
    failure *failure; /* why it is already known to fail */
    bool discards;
    cleat_event *watcher;
    const char *action, *where; /* stored after the uses */
    size_t use_count;
    use uses[];
} command;

static cl_int outcome_of(cl_event event) {
    cl_int code = clWaitForEvents(1, &event), state = CL_COMPLETE;
    /* If it was the wait that failed, the command may still be using the caller's memory. */
    if (code) clWaitForEvents(1, &event);
    cl_int query =
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return !query && state < 0 ? state : code ? code : query;
}

cl_int clt_complete(cl_int code, cl_event event) {
    if (code) return code;
    code = outcome_of(event);
    clReleaseEvent(event);
    return code;
}

static void apply(const command *c, failure *cause, bool settled) {
    for (const use *u = c->uses; u < c->uses + c->use_count; u++) {
        marks *set = settled ? &u->storage->settled : &u->storage->expected;
        if (u->writes && (cause || c->discards))
            clt_mark(set, u->bytes, cause);
        else if (u->writes)
            clt_unmark(set, u->bytes);
    }
}

/* The failure of a command that was started, and has now ended with `code`. */
static failure *late_failure(const command *c, cl_int code) {
    mark found;
    for (const use *u = c->uses; u < c->uses + c->use_count; u++)
        if (u->reads && clt_find_mark(&u->storage->settled, u->bytes, &found) && found.cause)
            return clt_hold(found.cause);
    return code ? clt_driver_failure(code, c->where, "%s was queued, but then", c->action) : NULL;
}

static void leave_storage(const command *c, const use *u, bool failed_late) {
    storage *s = u->storage;
    if (s->last_access[c->lane] == c) s->last_access[c->lane] = NULL;
    if (s->last_write[c->lane] == c) s->last_write[c->lane] = NULL;
    s->expected_too_much |= failed_late && u->writes;
    if (s->expected_too_much && s->last_use == c->serial) {
        clt_copy_marks(&s->expected, &s->settled);
        s->expected_too_much = false;
    }
    clt_release_storage(s);
}

static void retire_oldest(cleat_device *device, cl_int code) {
    command *c = device->oldest;
    device->oldest = c->next;
    failure *late = c->failure ? NULL : late_failure(c, code);
    clt_report(device, late);
    apply(c, late ? late : c->failure, true);
    if (c->watcher) {
        c->watcher->watched_at = NULL;
        clt_fail_handle(&c->watcher->handle, clt_hold(late));
    }
    for (size_t i = 0; i < c->use_count; i++)
        leave_storage(c, &c->uses[i], late != NULL);
    if (c->event) clReleaseEvent(c->event);
    clt_drop(late);
    clt_drop(c->failure);
    free(c);
}

void clt_settle(cleat_device *device, uint64_t serial) {
    while (device->oldest && device->oldest->serial <= serial)
        retire_oldest(device,
                      device->oldest->event ? outcome_of(device->oldest->event) : CL_SUCCESS);
}

void clt_settle_unlocked(cleat_device *device, uint64_t serial) {
    cl_event latest[LANE_COUNT] = {NULL};
    for (const command *c = device->oldest; c && c->serial <= serial; c = c->next)
        if (c->event) latest[c->lane] = c->event;
    for (size_t i = 0; i < LANE_COUNT; i++)
        if (latest[i]) clRetainEvent(latest[i]);
    clt_unlock(&device->lock);
    for (size_t i = 0; i < LANE_COUNT; i++) {
        if (!latest[i]) continue;
        clWaitForEvents(1, &latest[i]); /* the outcome is read as each command retires */
        clReleaseEvent(latest[i]);
    }
    clt_lock(&device->lock);
    clt_settle(device, serial);
}

static void retire_finished(cleat_device *device, bool ask_driver) {
    while (device->oldest) {
        cl_event event = device->oldest->event;
        cl_int state = CL_COMPLETE;
        if (event &&
            (!ask_driver ||
             clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL) ||
             state > CL_COMPLETE))
            return;
        retire_oldest(device, state);
    }
}

failure *clt_inherited(const cleat_device *device, const cleat_arg *args, size_t count) {
    if (device->failure) return device->failure;
    for (const cleat_arg *arg = args; arg < args + count; arg++) {
        const cleat_array *array = array_on(device, arg);
        mark found;
        if (!array) continue;
        if (array->handle.failure) return array->handle.failure;
        if (arg_reads(arg) && clt_find_mark(&array->storage->expected, array->bytes, &found) &&
            found.cause)
            return found.cause;
    }
    return NULL;
}

static failure *unwritten_input(const cleat_device *device, const work *w) {
    for (const cleat_arg *arg = w->args; arg < w->args + w->arg_count; arg++) {
        const cleat_array *array = array_on(device, arg);
        mark found;
        if (!array || !arg_reads(arg) ||
            !clt_find_mark(&array->storage->expected, array->bytes, &found))
            continue;
        text why = {0};
        clt_print(&why, "%s reads %s, but nothing has written ", w->action, array->origin);
        size_t size = cleat_type_size(array->type), start = array->bytes.begin;
        if (found.bytes.end - found.bytes.begin == array_bytes(array))
            clt_print(&why, "it");
        else
            clt_print(&why, "its elements %zu to %zu", (found.bytes.begin - start) / size,
                      (found.bytes.end - start) / size - 1);
        clt_print(&why, ": upload, fill or compute it first%s",
                  arg_writes(arg) ? ", or pass cleat_out(array) if the kernel only writes it" : "");
        return clt_failure_from(CLEAT_UNWRITTEN, w->where, &why);
    }
    return NULL;
}

/* An earlier failure comes before the work's own, which is most often its consequence. */
static failure *reason_not_to_run(cleat_device *device, const work *w) {
    failure *cause = clt_inherited(device, w->args, w->arg_count);
    if (!cause) return w->refusal ? w->refusal : unwritten_input(device, w);
    clt_drop(w->refusal);
    if (!w->delivers) return clt_hold(cause);
    const cleat_message *first = &cause->message;
    failure *f = clt_failure(
        first->status, w->where,
        "%s has no result to give: %s was not computed. The first cause%s%s: %s", w->action,
        w->args->as.array->origin, *first->where ? ", at " : "", first->where, first->text);
    if (f->references) f->message.opencl_code = first->opencl_code;
    return f;
}

static command *new_command(cleat_device *device, const work *w) {
    const char *where = w->where ? w->where : "";
    size_t action_size = strlen(w->action) + 1, where_size = strlen(where) + 1;
    command *c = malloc(sizeof *c + w->arg_count * sizeof(use) + action_size + where_size);
    if (!c) return NULL;
    *c = (command){
        .serial = ++device->submitted, .lane = clt_lane(device, w->lane), .discards = w->discards};
    char *strings = (char *)(c->uses + w->arg_count);
    c->action = memcpy(strings, w->action, action_size);
    c->where = memcpy(strings + action_size, where, where_size);
    for (const cleat_arg *arg = w->args; arg < w->args + w->arg_count; arg++) {
        const cleat_array *array = array_on(device, arg);
        if (!array || !array->storage) continue;
        c->uses[c->use_count++] =
            (use){array->storage, array->bytes, arg_reads(arg), arg_writes(arg)};
        array->storage->references++;
    }
    return c;
}

/* Finds, on each other lane, the latest running command that this one must follow. OpenCL leaves
 * even disjoint writes to one buffer from two queues undefined, so the ranges do not matter. */
static cl_uint find_waits(const cleat_device *device, const command *c,
                          cl_event waits[LANE_COUNT]) {
    cl_uint count = 0;
    for (lane other = 0; other < LANE_COUNT; other++) {
        const command *latest = NULL;
        for (const use *u = c->uses; other != c->lane && u < c->uses + c->use_count; u++) {
            const command *earlier =
                (u->writes ? u->storage->last_access : u->storage->last_write)[other];
            if (earlier && (!latest || earlier->serial > latest->serial)) latest = earlier;
        }
        if (!latest) continue;
        clFlush(
            device->queues[other]); /* a queue's events may be waited for only once it is flushed */
        waits[count++] = latest->event;
    }
    return count;
}

static failure *start(cleat_device *device, command *c, const work *w) {
    cl_event waits[LANE_COUNT];
    cl_uint wait_count = find_waits(device, c, waits);
    queue_slot slot = {device->queues[c->lane], wait_count, wait_count ? waits : NULL};
    cl_int code = w->enqueue(w->context, &slot, &c->event);
    if (code) {
        c->event = NULL;
        /* A crashed kernel shows first as an error of the next call. Name the kernel, if so. */
        clt_settle(device, c->serial - 1);
        failure *earlier = late_failure(c, CL_SUCCESS);
        return earlier ? earlier : clt_driver_failure(code, w->where, "%s", w->action);
    }
    if (c->event && (w->watcher || c->lane != LANE_COMPUTE)) clFlush(slot.queue);
    return NULL;
}

/* Wrapped memory is the device's only for the length of one command. */
static failure *run_with_wrapped(cleat_device *device, command *c, const work *w) {
    const use *end = c->uses + c->use_count;
    failure *f = NULL;
    for (const use *u = c->uses; u < end && !f; u++)
        if (u->storage->host) f = clt_lend(u->storage, u->bytes, w->where);
    if (!f) f = start(device, c, w);
    clt_settle(device, c->serial - 1);
    if (!f) f = late_failure(c, c->event ? outcome_of(c->event) : CL_SUCCESS);
    for (const use *u = c->uses; u < end; u++) {
        failure *lost =
            u->storage->host ? clt_reclaim(u->storage, u->bytes, u->writes && !f, w->where) : NULL;
        if (f)
            clt_drop(lost);
        else
            f = lost;
    }
    return f;
}

static failure *run(cleat_device *device, command *c, const work *w) {
    if (!w->enqueue) return NULL;
    for (size_t i = 0; i < c->use_count && !w->on_host; i++)
        if (c->uses[i].storage->host) return run_with_wrapped(device, c, w);
    return start(device, c, w);
}

static void append(cleat_device *device, command *c, cleat_event *watcher) {
    apply(c, c->failure, false);
    for (const use *u = c->uses; u < c->uses + c->use_count; u++) {
        u->storage->last_use = c->serial;
        if (c->event) u->storage->last_access[c->lane] = c;
        if (c->event && u->writes) u->storage->last_write[c->lane] = c;
    }
    if (watcher) {
        c->watcher = watcher;
        watcher->watched_at = &c->watcher;
        watcher->serial = c->serial;
        if (c->event) clRetainEvent(watcher->event = c->event);
        clt_fail_handle(&watcher->handle, clt_hold(c->failure));
    }
    *(device->oldest ? &device->newest->next : &device->oldest) = c;
    device->newest = c;
}

static cleat_status fail_unrecorded(cleat_device *device, const work *w) {
    for (const cleat_arg *arg = w->args; arg < w->args + w->arg_count; arg++) {
        const cleat_array *array = array_on(device, arg);
        if (array && arg_writes(arg)) clt_spoil(array->storage);
    }
    if (w->watcher) clt_fail_handle(&w->watcher->handle, clt_out_of_memory());
    clt_drop(w->refusal);
    return clt_report(device, clt_out_of_memory());
}

cleat_status clt_submit(cleat_device *device, const work *w) {
    command *c = new_command(device, w);
    if (!c) return fail_unrecorded(device, w);
    c->failure = reason_not_to_run(device, w);
    if (!c->failure) c->failure = run(device, c, w);
    cleat_status status = clt_report(device, c->failure);
    append(device, c, w->watcher);
    retire_finished(device, device->submitted % POLL_INTERVAL == 0);
    return status;
}
