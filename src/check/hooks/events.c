/* Waiting, markers, barriers, user events and callbacks: how a program orders work and learns of
 * it. */
#include "check/hooks/enqueue.h"
#include "diagnose/codes.h"

#include <stdlib.h>
#include <unistd.h>

static cl_int hook_clFlush(cl_command_queue handle) {
    call c;
    enter(&c, "clFlush");
    note_flush(&c, use(&c, handle, KIND_QUEUE), true);
    c.only_waits = true;
    return leave(&c, FORWARD(&c, REAL(clFlush, handle)));
}

static cl_int hook_clFinish(cl_command_queue handle) {
    call c;
    enter_with_site(&c, "clFinish");
    queue *q = use(&c, handle, KIND_QUEUE);
    vector_clock waited = q ? q->all : (vector_clock){.gate = UINT64_MAX};
    note_flush(&c, q, true);
    begin_wait(&c, q, &waited, 0, NULL);
    cl_int code = FORWARD(&c, REAL(clFinish, handle));
    end_wait(&c);
    if (!code) check_flushes(&c, &waited, 0, NULL);
    if (!c.refusal) learn(&c, &waited);
    return leave(&c, code);
}

static void explain_wait(call *c, cl_uint count, const cl_event *events) {
    for (cl_uint i = 0; i < count && !c->why.length; i++) {
        cl_int state = CL_COMPLETE;
        const event *e = (const event *)find_object(events[i]);
        if (!e ||
            REAL(clGetEventInfo, events[i], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                 NULL) ||
            state >= 0)
            continue;
        breach(c, "the command of event %u ended with %s: %s", i, clt_code_label(state).s,
               clt_code_meaning(state));
        c->culprit = e->object.created;
        c->is_probe = e->is_user || e->clock.gate; /* the program may have cancelled it */
    }
}

static cl_int hook_clWaitForEvents(cl_uint count, const cl_event *events) {
    call c;
    enter_with_site(&c, "clWaitForEvents");
    vector_clock waited = {.gate = 0};
    follow_events(&c, NULL, count, events, &waited);
    queue *last = NULL;
    for (cl_uint i = 0; events && i < count; i++) {
        const event *e = find_event(events[i]);
        note_flush(&c, last = e ? queue_of(e) : NULL, true);
    }
    begin_wait(&c, last, &waited, count, events);
    cl_int code =
        FORWARD(&c, driver_of(count && events ? *events : NULL)->clWaitForEvents(count, events));
    end_wait(&c);
    if (!code) check_flushes(&c, &waited, count, events);
    if (code && !c.refusal && events) explain_wait(&c, count, events);
    if (!c.refusal) learn(&c, &waited);
    return leave(&c, code);
}

static cl_int hook_clEnqueueMarkerWithWaitList(cl_command_queue q, WAITS) {
    BEGIN_COMMAND(clEnqueueMarkerWithWaitList);
    k.follows_all = !wait_count;
    return end_command(&k, ENQUEUE(&k, REAL(clEnqueueMarkerWithWaitList, q, PASS_WAITS)));
}

static cl_int hook_clEnqueueBarrierWithWaitList(cl_command_queue q, WAITS) {
    BEGIN_COMMAND(clEnqueueBarrierWithWaitList);
    k.follows_all = !wait_count;
    k.is_barrier = true;
    return end_command(&k, ENQUEUE(&k, REAL(clEnqueueBarrierWithWaitList, q, PASS_WAITS)));
}

static cl_int hook_clEnqueueMarker(cl_command_queue q, cl_event *done) {
    command k;
    begin_command(&k, "clEnqueueMarker", q, 0, NULL, done);
    k.follows_all = true;
    return end_command(&k, ENQUEUE(&k, REAL(clEnqueueMarker, q, done)));
}

static cl_int hook_clEnqueueBarrier(cl_command_queue q) {
    command k;
    begin_command(&k, "clEnqueueBarrier", q, 0, NULL, NULL);
    k.follows_all = k.is_barrier = true;
    return end_command(&k, ENQUEUE(&k, REAL(clEnqueueBarrier, q)));
}

static cl_int hook_clEnqueueWaitForEvents(cl_command_queue q, cl_uint count,
                                          const cl_event *events) {
    command k;
    begin_command(&k, "clEnqueueWaitForEvents", q, count, events, NULL);
    k.is_barrier = true;
    return end_command(&k, ENQUEUE(&k, REAL(clEnqueueWaitForEvents, q, count, events)));
}

static cl_event hook_clCreateUserEvent(cl_context owner, cl_int *code_out) {
    call c;
    enter_with_site(&c, "clCreateUserEvent");
    object *x = use(&c, owner, KIND_CONTEXT);
    cl_event made = NULL;
    cl_int code = CL_SUCCESS;
    FORWARD_CREATE(&c, made, code, REAL(clCreateUserEvent, owner, &code));
    event *e = add_object(KIND_EVENT, made, sizeof *e, x, c.site);
    if (e) e->is_user = true, e->clock.gate = e->gate = open_gate();
    if (e) add_user_event(e);
    return leave_created(&c, KIND_EVENT, made, code, code_out);
}

typedef struct {
    void (*notify)(cl_event, cl_int, void *);
    void *user;
    event *event; /* held, since the callback may use it after the program's last release */
    cl_int awaited;
    site *site;
    label thread; /* that set it */
    struct unflushed_command *pending;
} callback;

static _Thread_local const callback *running_callback;

static cl_int hook_clSetUserEventStatus(cl_event handle, cl_int status) {
    call c;
    enter(&c, "clSetUserEventStatus");
    event *e = use(&c, handle, KIND_EVENT);
    if (e && !e->is_user)
        breach(&c, "the event belongs to a command, and was not created by clCreateUserEvent");
    if (e && e->is_user && !e->gate)
        breach(&c, "the event's status was set before, and may be set only once");
    if (status > CL_COMPLETE)
        breach(&c, "the status is %d, but must be CL_COMPLETE or negative", status);
    if (e && !c.why.length) {
        if (running_callback)
            note_callback_signal(running_callback->event, running_callback->site, e);
        close_gate(e->gate);
        e->gate = 0;
        settle_user_event(e);
    }
    return leave(&c, FORWARD(&c, REAL(clSetUserEventStatus, handle, status)));
}

static void run_callback(cl_event handle, cl_int status, void *closure) {
    callback *b = closure;
    call c;
    enter_callback(&c);
    learn_from_state(&c, b->event, b->awaited);
    forget_command(b->pending);
    bool may_sleep = may_have_sleeper(b->event, b->site);
    leave(&c, CL_SUCCESS);
    sleeper setter;
    bool is_asleep = may_sleep && watch_sleeper(b->thread, &setter);
    const callback *outer = running_callback;
    running_callback = b;
    callback_depth++;
    b->notify(handle, status, b->user);
    callback_depth--;
    running_callback = outer;
    if (is_asleep && has_woken(&setter)) {
        enter_callback(&c);
        report_woken(&c, b->event, b->site);
        leave(&c, CL_SUCCESS);
    }
    if (is_asleep) unwatch_sleeper();
    lock_layer();
    unhold_object(&b->event->object);
    unlock_layer();
    free(b);
}

static cl_int hook_clSetEventCallback(cl_event handle, cl_int awaited,
                                      void (*notify)(cl_event, cl_int, void *), void *user) {
    call c;
    enter_with_site(&c, "clSetEventCallback");
    event *e = use(&c, handle, KIND_EVENT);
    callback *b = e && notify && !c.refusal ? malloc(sizeof *b) : NULL;
    if (b) {
        *b = (callback){
            notify, user, e, awaited, c.site, own_thread_folder(), expect_command(e, c.site, true)};
        hold_object(&e->object);
    }
    cl_int code = b ? relock_call(&c, (unlock_call(&c),
                                       REAL(clSetEventCallback, handle, awaited, run_callback, b)))
                    : FORWARD(&c, REAL(clSetEventCallback, handle, awaited, notify, user));
    if (b && code) {
        forget_command(b->pending);
        unhold_object(&e->object);
        free(b);
    }
    return leave(&c, code); /* NOLINT(clang-analyzer-unix.Malloc): run_callback frees it */
}

void hook_events(cl_icd_dispatch *table) {
    HOOK(clFlush), HOOK(clFinish), HOOK(clWaitForEvents), HOOK(clEnqueueMarkerWithWaitList),
        HOOK(clEnqueueBarrierWithWaitList);
    HOOK(clEnqueueMarker), HOOK(clEnqueueBarrier), HOOK(clEnqueueWaitForEvents),
        HOOK(clCreateUserEvent), HOOK(clSetUserEventStatus), HOOK(clSetEventCallback);
}
