/* The commands that the program expects, by a callback or by polling, and had not flushed by then.
 *
 * On a driver that starts nothing before a flush, a program that waits for one waits for ever, and
 * flushes.c reports only a wait that has ended. So after a long time the checker says so, and
 * flushes the queue. Any driver may do that at any time, so no correct program can depend on it. */
#include "check/rules/hang/monitor.h"

#include <stdlib.h>
#include <sys/queue.h>

typedef struct unflushed_command {
    TAILQ_ENTRY(unflushed_command) link;
    const event *event;
    site *expected_at;
    bool has_callback; /* or else it is polled */
    duration age;
} unflushed_command;

static TAILQ_HEAD(, unflushed_command) pending = TAILQ_HEAD_INITIALIZER(pending);

/* The child of a fork cannot use its parent's queues. */
static void forget_commands(void) {
    TAILQ_INIT(&pending);
}

__attribute__((constructor)) static void guard_forks(void) {
    pthread_atfork(NULL, NULL, forget_commands);
}

unflushed_command *expect_command(const event *e, site *expected_at, bool has_callback) {
    unflushed_command *p = unflushed_queue_of(e) ? malloc(sizeof *p) : NULL;
    if (!p) return NULL;
    *p = (unflushed_command){.event = e, .expected_at = expected_at, .has_callback = has_callback};
    TAILQ_INSERT_TAIL(&pending, p, link);
    wake_monitor();
    return p;
}

void forget_command(unflushed_command *p) {
    if (p) TAILQ_REMOVE(&pending, p, link);
    free(p);
}

const event *unflushed_callback(void) {
    const unflushed_command *p;
    TAILQ_FOREACH(p, &pending, link) {
        if (p->has_callback && unflushed_queue_of(p->event)) return p->event;
    }
    return NULL;
}

/* The program's count of flushed commands stays, so that its wait is reported when it ends. The
 * lock is given up, since the driver may run the callbacks at once. */
static void flush_for_program(const queue *q) {
    unflushed_command *p;
    TAILQ_FOREACH(p, &pending, link) p->age.was_told |= queue_of(p->event) == q;
    cl_command_queue handle = q->object.handle;
    REAL(clRetainCommandQueue, handle);
    unlock_layer();
    REAL(clFlush, handle);
    REAL(clReleaseCommandQueue, handle);
    lock_layer();
}

void review_unflushed(tick *t) {
    unflushed_command *p;
    TAILQ_FOREACH(p, &pending, link) {
        const queue *q = unflushed_queue_of(p->event);
        if (!q || !q->object.references || p->age.was_told) continue;
        t->has_records = true;
        p->age.seconds += t->seconds;
        if (p->age.seconds < LONG_RUN || t->is_busy) continue;
        show_activity(t, &p->age, LONG_RUN, p->expected_at,
                      "%s, and the command's queue is not flushed. The checker flushes it",
                      p->has_callback ? "a callback has not run" : "an event is still polled");
        flush_for_program(q);
        return;
    }
}
