#include "check/layer/command.h"

#include "check/twin/run.h"

#include <stdio.h>

void follow_events(call *c, const queue *q, cl_uint count, const cl_event *events,
                   vector_clock *into) {
    if (!count != !events) {
        breach(c, "the count of events is %u, but their list is %s", count,
               events ? "not NULL" : "NULL");
        if (count)
            c->refusal = q ? CL_INVALID_EVENT_WAIT_LIST : CL_INVALID_VALUE;
        else
            c->is_lenient = true;
        return;
    }
    for (cl_uint i = 0; i < count && !c->refusal; i++) {
        size_t pinned = c->pin_count;
        const event *e = use(c, events[i], KIND_EVENT);
        if (c->refusal && q) c->refusal = CL_INVALID_EVENT_WAIT_LIST;
        if (!e) {
            into->gate = UINT64_MAX; /* what it stands for is not known */
            continue;
        }
        if (q) require_same_context(c, &q->object, &e->object);
        join(into, &e->clock);
        if (c->pin_count > pinned) unpin_object(c->pins[--c->pin_count]);
    }
}

void begin_command(command *k, const char *name, cl_command_queue q, cl_uint wait_count,
                   const cl_event *waits, cl_event *event_out) {
    enter_with_site(&k->call, name);
    k->queue = use(&k->call, q, KIND_QUEUE);
    k->clock = *known_complete();
    k->clock.gate = 0;
    k->event = event_out;
    k->run = NULL;
    k->blocks = k->follows_all = k->is_barrier = k->is_map = k->is_unmap = false;
    k->touch_count = k->host_count = 0;
    k->as_past = (past_access){.site = k->call.site, .queue = q};
    snprintf(k->as_past.name, sizeof k->as_past.name, "%s", name);
    follow_events(&k->call, k->queue, wait_count, waits, &k->clock);
}

touch *add_touch(command *k, memory *m, extent bytes, likelihood reads, likelihood writes) {
    if (!m || !is_alive(&m->object)) return NULL;
    if (bytes.end > m->size || bytes.end < bytes.begin)
        bytes = extent_of(0, m->size); /* so a failure has no consequences */
    bytes.begin += m->offset;
    bytes.end += m->offset;
    if (k->touch_count == MOST_TOUCHES) {
        mark_written(m->root, bytes);
        return NULL;
    }
    pin_object(&m->root->object);
    k->touches[k->touch_count] =
        (touch){m->root, bytes, reads, writes, .may_change = writes != NEVER};
    return &k->touches[k->touch_count++];
}

void add_host(command *k, const void *address, extent bytes, bool is_written) {
    if (!address)
        breach(&k->call, "the host pointer is NULL");
    else if (bytes.end > bytes.begin && !k->call.why.length)
        k->hosts[k->host_count++] = (host_span){(uintptr_t)address + bytes.begin,
                                                bytes.end - bytes.begin, bytes.run, is_written};
}

bool extents_collide(extent a, extent b) {
    return extents_meet(extent_of(a.begin, a.run), extent_of(b.begin, b.run)) ||
           (extents_meet(a, b) && a.end == b.end);
}

memory *use_memory(command *k, cl_mem handle, bool image) {
    memory *m = use(&k->call, handle, KIND_MEMORY);
    if (!m) return NULL;
    require_same_context(&k->call, (object *)k->queue, &m->object);
    if (!k->call.culprit) k->call.culprit = m->object.created;
    if (m->is_image == image) return m;
    breach(&k->call, "it needs %s",
           image ? "an image, but got a buffer" : "a buffer, but got an image");
    return NULL;
}

void require_host_access(command *k, const memory *m, bool reads, bool writes) {
    if (!m) return;
    if (m->flags & CL_MEM_HOST_NO_ACCESS)
        breach(&k->call, "the memory object was made with CL_MEM_HOST_NO_ACCESS");
    if (reads && m->flags & CL_MEM_HOST_WRITE_ONLY)
        breach(&k->call, "the memory object was made with CL_MEM_HOST_WRITE_ONLY");
    if (writes && m->flags & CL_MEM_HOST_READ_ONLY)
        breach(&k->call, "the memory object was made with CL_MEM_HOST_READ_ONLY");
}

static void follow_queue(command *k) {
    join(&k->clock, k->follows_all ? &k->queue->all : &k->queue->fence);
}

void before_enqueue(command *k) {
    if (k->queue)
        follow_queue(k);
    else
        k->clock.gate = UINT64_MAX;
    if (k->call.refusal) return;
    check_host_arrays(k);
    if (k->call.refusal) return;
    check_pending_before(k);
    check_host_sides_before(k);
    check_mappings_before(k);
}

static void take_turn(command *k) {
    queue *q = k->queue;
    if (q) follow_queue(k); /* again, for what other threads enqueued meanwhile */
    k->stamp = k->as_past.stamp = take_place(&k->clock, q ? q->chain : 0);
    if (q) {
        q->chain = k->stamp.chain;
        join(&q->all, &k->clock);
        if (k->is_barrier || !(q->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
            join(&q->fence, &k->clock);
    }
    event *e =
        k->event ? add_object(KIND_EVENT, *k->event, sizeof *e, (object *)q, k->call.site) : NULL;
    if (e) e->clock = k->clock, e->stamp = k->stamp;
}

cl_int after_enqueue(command *k, cl_int code) {
    size_t alive = 0; /* another thread may have released one while the driver worked */
    for (size_t i = 0; i < k->touch_count; i++) {
        if (is_alive(&k->touches[i].memory->object))
            k->touches[alive++] = k->touches[i];
        else
            unpin_object(&k->touches[i].memory->object);
    }
    k->touch_count = alive;
    if (code && k->event) note_missing(KIND_EVENT);
    if (!code) take_turn(k);
    /* On a queue that was made unseen, nothing is known of the order. */
    bool is_ordered = !code && k->queue && !is_gated(&k->clock);
    bool raced = is_ordered && check_races(k);
    track_writes(k, is_ordered && !raced);
    if (code) return code;
    track_host_sides(k, is_ordered);
    /* A destructor callback is a way to learn of completion that has no clock. */
    bool is_followed = !k->touch_count || !k->touches[0].memory->has_destructor;
    if (is_ordered && is_followed && !k->blocks) track_transfers(k);
    return code;
}

cl_int end_command(command *k, cl_int code) {
    if (k->run) add_run(k);
    if (!code && k->blocks) learn(&k->call, &k->clock);
    while (k->touch_count)
        unpin_object(&k->touches[--k->touch_count].memory->object);
    return leave(&k->call, code);
}

void learn(call *c, const vector_clock *complete) {
    /* Behind an event or a queue that was made unseen, anything may have been waited for. */
    join(known_complete(), complete->gate == UINT64_MAX ? everything_enqueued() : complete);
    complete_transfers(c);
    complete_host_sides();
    complete_mappings();
    collect_runs(c);
}

void learn_from_state(call *c, const event *e, cl_int state) {
    if (state > CL_RUNNING) return;
    vector_clock complete = e->clock;
    if (state == CL_RUNNING && e->stamp.position) complete.reached[e->stamp.chain]--;
    learn(c, &complete);
}
