/* The calls that are waiting, and the loops that poll an event. A wait is stalled while no kernel
 * runs, nothing is built, and no thread enqueues a command or sets a user event. Only that time
 * counts towards the timeout, since any of those may be what the wait needs. */
#include "check/rules/hang/monitor.h"
#include "diagnose/codes.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

/* A loop polls in at least this many ticks of a stall, and pauses for at most these seconds. */
enum { LEAST_POLLED_TICKS = 5, LONGEST_PAUSE = 10 };

#define UNFLUSHED "; a callback is pending on a queue that is not flushed"

typedef struct wait {
    TAILQ_ENTRY(wait) link;
    const char *name;
    site *site;
    queue *queue; /* pinned; may be NULL */
    vector_clock awaited;
    duration age;
    double stalled;
    struct {
        event *event; /* pinned; NULL for a call that blocks */
        struct unflushed_command *unflushed;
        cl_int status;
        double pause; /* since the latest query */
        unsigned ticks;
    } poll;
    size_t gate_count;
    uint64_t gates[]; /* of the user events that it names */
} wait;

static TAILQ_HEAD(, wait) waits = TAILQ_HEAD_INITIALIZER(waits);

/* The threads that were waiting are not in the child of a fork. */
static void forget_waits(void) {
    for (wait *w = TAILQ_FIRST(&waits); w; w = TAILQ_NEXT(w, link))
        if (w->poll.event) w->poll.event->poll = NULL;
    TAILQ_INIT(&waits);
}

__attribute__((constructor)) static void guard_forks(void) {
    pthread_atfork(NULL, NULL, forget_waits);
}

static wait *add_wait(const call *c, const vector_clock *awaited, cl_uint count,
                      const cl_event *events) {
    wait *w = malloc(sizeof *w + count * sizeof *w->gates);
    if (!w) return NULL;
    *w = (wait){.name = c->name, .site = c->site, .awaited = *awaited};
    for (cl_uint i = 0; awaited->gate && events && i < count; i++) {
        const event *e = find_event(events[i]);
        if (e && e->gate) w->gates[w->gate_count++] = e->gate;
    }
    TAILQ_INSERT_TAIL(&waits, w, link);
    wake_monitor();
    return w;
}

static void remove_wait(wait *w) {
    TAILQ_REMOVE(&waits, w, link);
    if (w->poll.event) w->poll.event->poll = NULL;
    forget_command(w->poll.unflushed);
    unpin_object((object *)w->poll.event);
    unpin_object((object *)w->queue);
    free(w);
}

void begin_wait(call *c, queue *q, const vector_clock *awaited, cl_uint count,
                const cl_event *events) {
    if (c->refusal) return;
    c->only_waits = true;
    c->wait = add_wait(c, awaited, count, events);
    if (!c->wait || !q) return;
    pin_object(&q->object);
    c->wait->queue = q;
}

void end_wait(call *c) {
    if (c->wait) remove_wait(c->wait);
    c->wait = NULL;
    c->only_waits = false;
}

void note_poll(call *c, event *e, cl_int status) {
    if (status == CL_COMPLETE && e->poll) remove_wait(e->poll);
    bool is_repeat = e->was_polled;
    e->was_polled = true;
    if (status == CL_COMPLETE || !is_repeat) return;
    if (!e->poll) need_site(c);
    if (!e->poll && (e->poll = add_wait(c, &e->clock, 1, &(cl_event){e->object.handle}))) {
        pin_object(&e->object);
        e->poll->poll.event = e;
        e->poll->poll.unflushed = expect_command(e, c->site, false);
    }
    if (!e->poll) return;
    e->poll->poll.status = status;
    e->poll->poll.pause = 0;
}

bool has_blocked_calls(void) {
    return is_awaited((stamp){.position = 0}); /* which every clock covers */
}

bool is_awaited(stamp s) {
    const wait *w;
    TAILQ_FOREACH(w, &waits, link) {
        if (!w->poll.event && covers(&w->awaited, s)) return true;
    }
    return false;
}

static bool polls_failure(const wait *w) {
    return w->poll.event && w->poll.status < 0;
}

static _Noreturn void report_failed_poll(const wait *w) {
    call c = {.name = w->name, .site = w->site};
    finding *f = report(&c, RULE_HANG, ERROR,
                        "%s has polled an event for %g s, but the event has failed with %s, and "
                        "will never be CL_COMPLETE",
                        w->name, timeout(), clt_code_label(w->poll.status).s);
    with_hint(with_related(f, w->poll.event->object.created, "the event was created"),
              "loop only while the status is above CL_COMPLETE: a negative one is an error code");
    end_program(&c, "it polled an event that had failed");
}

static _Noreturn void report_user_event(const wait *w, const event *unset) {
    call c = {.name = w->name, .site = w->site};
    bool is_direct =
        w->gate_count && blocking_user_event(&(vector_clock){0}, w->gates, w->gate_count);
    const event *unflushed = unflushed_callback();
    finding *f =
        report(&c, RULE_HANG, ERROR, "%s has %s for %g s for %sa user event that %s%s", w->name,
               w->poll.event ? "polled" : "waited", timeout(),
               is_direct ? "" : "a command that depends on ",
               unset->object.references ? "nothing has set" : "was released without being set",
               unflushed ? UNFLUSHED : "");
    with_related(f, unset->object.created, "the user event was created");
    if (unflushed)
        with_hint(with_related(f, unflushed->object.created, "the callback's command was enqueued"),
                  "if that callback sets the event, call clFlush on its queue first: some drivers "
                  "start no command until then");
    else
        with_hint(f, "call clSetUserEventStatus before this wait, or from another thread, on every "
                     "path; a negative status cancels the commands that depend on it");
    end_program(&c, "it waited for a user event that nothing set");
}

static _Noreturn void report_stall(const wait *w) {
    call c = {.name = w->name, .site = w->site};
    with_hint(report(&c, RULE_HANG, ERROR,
                     "%s has %s for %g s, during which no kernel was seen to run", w->name,
                     w->poll.event ? "polled" : "waited", generous_timeout()),
              "flush each queue that the wait depends on, and do not wait inside a callback; if "
              "the work is only slow, raise --timeout");
    end_program(&c, "a wait did not end");
}

static void show_wait(tick *t, wait *w, const event *unset) {
    const queue *q = w->queue;
    bool has_kernel = q && !covers(known_complete(), q->last_launch);
    const char *verb = w->poll.event ? "polling" : "waiting for";
    if (polls_failure(w))
        show_activity(t, &w->age, LONG_RUN, w->site, "%s is still polling an event that has failed",
                      w->name);
    else if (unset)
        show_activity(t, &w->age, LONG_RUN, w->site,
                      "%s is still %s an event, and a user event that it needs is not set%s",
                      w->name, verb, unflushed_callback() ? UNFLUSHED : "");
    else if (has_kernel)
        show_activity(t, &w->age, LONG_RUN, w->site,
                      "%s is still waiting for a queue whose last kernel is `%s`", w->name,
                      q->last_kernel);
    else
        show_activity(t, &w->age, LONG_RUN, w->site, "%s is still %s the device", w->name, verb);
}

static void judge(tick *t, wait *w, bool is_explained) {
    if (w->age.seconds < 1 && w->stalled < timeout()) return;
    const event *unset = blocking_user_event(&w->awaited, w->gates, w->gate_count);
    if (w->stalled >= timeout() && polls_failure(w)) report_failed_poll(w);
    if (w->stalled >= timeout() && unset) report_user_event(w, unset);
    if (w->stalled >= generous_timeout()) report_stall(w);
    if (!is_explained) show_wait(t, w, unset);
}

/* Returns whether it is a loop that has just polled again. */
static bool review_poll(const tick *t, wait *w) {
    bool has_polled = w->poll.pause == 0;
    w->poll.pause += t->seconds;
    w->poll.ticks += has_polled;
    if (t->is_busy) w->poll.ticks = 0;
    if (w->poll.pause <= LONGEST_PAUSE) return has_polled && w->poll.ticks >= LEAST_POLLED_TICKS;
    remove_wait(w);
    return false;
}

void review_waits(tick *t) {
    bool is_explained = t->has_activity; /* by a build or a kernel */
    for (wait *w = TAILQ_FIRST(&waits), *next; w; w = next) {
        next = TAILQ_NEXT(w, link);
        t->has_records = true;
        /* The first tick may have begun before the wait. */
        w->stalled = t->is_busy || w->age.seconds == 0 ? 0 : w->stalled + t->seconds;
        w->age.seconds += t->seconds;
        if (!w->poll.event || review_poll(t, w)) judge(t, w, is_explained);
    }
}
