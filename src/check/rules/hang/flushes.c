/* A driver may keep a queue's commands to itself until the queue is flushed. A call that blocks
 * flushes its own queue, but nothing flushes one for a program that polls an event, waits for a
 * callback, or waits on another queue.
 *
 * Setting a callback or naming an event is no fault, since a flush may follow. So each only leaves
 * a reliance, which a flush removes. One that is still there when a wait for it has ended is
 * reported. It stays undecided until the flush, since another thread may be about to make that. */
#include "check/rules/hang/hang.h"

#include <stdlib.h>

typedef enum { BY_COMMAND, BY_CALLBACK, BY_POLLING, BY_SLEEPING } reliance_kind;

typedef struct reliance {
    struct reliance *next;
    reliance_kind kind;
    site *enqueued;   /* the command that is not flushed */
    site *relied;     /* the command that waits for it, or the setting of the callback */
    stamp dependent;  /* BY_COMMAND */
    uint64_t gate;    /* BY_CALLBACK: of the user event that the callback has set */
    tally *tally;     /* once it is reported, */
    pthread_t waiter; /* with the thread and the ordinal of that call */
    uint64_t ordinal;
} reliance;

enum { MOST_RELIANCES = 64 }; /* on one queue. Later ones are a loop's, and repeat the first */

/* The queues that have any. Each is pinned. */
static queue *relied_on;

queue *unflushed_queue_of(const event *e) {
    queue *q = queue_of(e);
    return q && e->place_in_queue > q->flushed ? q : NULL;
}

static reliance *rely_on(queue *q, const event *e, reliance_kind kind) {
    size_t count = 0;
    for (const reliance *r = q->reliances; r; r = r->next)
        count++;
    reliance *r = count < MOST_RELIANCES ? malloc(sizeof *r) : NULL;
    if (!r) return NULL;
    if (!q->reliances) {
        pin_object(&q->object);
        q->next_relied_on = relied_on;
        relied_on = q;
    }
    *r = (reliance){q->reliances, kind, .enqueued = e->object.created};
    return q->reliances = r;
}

/* A program may poll for a while, and then wait properly in any case. */
static bool is_excused(const reliance *r, const call *c, bool is_explicit) {
    bool has_fallen_back = r->kind == BY_POLLING && is_explicit && c->ordinal == r->ordinal + 1;
    return has_fallen_back || !pthread_equal(r->waiter, pthread_self());
}

void note_flush(const call *c, queue *q, bool is_explicit) {
    if (!q || c->refusal) return;
    q->flushed = q->enqueued;
    if (!q->reliances) return;
    for (reliance *r; (r = q->reliances); free(r)) {
        q->reliances = r->next;
        if (r->tally) decide(r->tally, 1, is_excused(r, c, is_explicit));
    }
    queue **link = &relied_on;
    while (*link != q)
        link = &(*link)->next_relied_on;
    *link = q->next_relied_on;
    unpin_object(&q->object);
}

void note_other_queues(const command *k) {
    for (cl_uint i = 0; i < k->wait_count; i++) {
        const event *e = find_event(k->waits[i]);
        queue *q = e && !covers(known_complete(), e->stamp) ? unflushed_queue_of(e) : NULL;
        reliance *r = q && q != k->queue ? rely_on(q, e, BY_COMMAND) : NULL;
        if (r) r->relied = k->call.site, r->dependent = k->stamp;
    }
}

void note_callback_signal(const event *called_for, site *set_at, const event *signal) {
    queue *q = unflushed_queue_of(called_for);
    reliance *r = q ? rely_on(q, called_for, BY_CALLBACK) : NULL;
    if (r) r->relied = set_at, r->gate = signal->gate;
}

static void report_reliance(call *c, reliance *r) {
    static const char *const deeds[] = {
        [BY_COMMAND] = "waits for a command that depends on a command of another queue",
        [BY_CALLBACK] = "waits for a user event that is set by the callback of a command",
        [BY_POLLING] = "polls a command until it is complete",
        [BY_SLEEPING] = "is followed by a sleep that only the callback of the command ends"};
    if (has_unseen_waits) {
        stand_down(RULE_BIT(HANG), "missing flushes, since an extension may flush a queue unseen");
        return;
    }
    finding *f =
        report(c, RULE_HANG, WARNING, "%s %s, but nothing has flushed that command's queue",
               c->name, deeds[r->kind]);
    with_related(about(f, r->kind), r->enqueued, "the command that is not flushed was enqueued");
    with_related(f, r->relied,
                 r->kind == BY_CALLBACK ? "the callback was set" : "its event was used");
    with_hint(f, "call clFlush on that queue first: some drivers start no command until then");
    if (!f) return;
    f->is_undecided = true;
    r->waiter = pthread_self();
    r->ordinal = c->ordinal;
    r->tally = send_findings(c);
}

/* A thread that is blocked in a call sleeps in the driver, where the other checks see it. */
bool may_have_sleeper(const event *called_for, site *set_at) {
    enum { MOST_SEARCHES = 8 };
    return unflushed_queue_of(called_for) && !has_blocked_calls() &&
           set_at->sleeper_searches++ < MOST_SEARCHES;
}

/* The thread that has woken may have flushed the queue by now, so that is not asked again. */
void report_woken(call *c, const event *called_for, site *set_at) {
    reliance r = {NULL, BY_SLEEPING, .enqueued = called_for->object.created};
    c->name = "clSetEventCallback";
    c->site = set_at;
    report_reliance(c, &r);
    if (r.tally) decide(r.tally, 1, false);
}

static bool names_gate(uint64_t gate, cl_uint count, const cl_event *events) {
    for (cl_uint i = 0; i < count; i++) {
        const event *e = find_event(events[i]);
        if (e && e->clock.gate == gate) return true;
    }
    return false;
}

static bool is_waited_for(const reliance *r, const vector_clock *awaited, cl_uint count,
                          const cl_event *events) {
    if (r->kind == BY_COMMAND) return covers(awaited, r->dependent);
    return r->kind == BY_CALLBACK &&
           (awaited->gate == r->gate || names_gate(r->gate, count, events));
}

/* The call has its site, so sending a finding keeps the lock. */
void check_flushes(call *c, const vector_clock *awaited, cl_uint count, const cl_event *events) {
    for (const queue *q = relied_on; q; q = q->next_relied_on) {
        for (reliance *r = q->reliances; r; r = r->next) {
            if (r->tally || !is_waited_for(r, awaited, count, events)) continue;
            report_reliance(c, r);
            return;
        }
    }
}

/* A loop asks again from the same place, and enqueues nothing in between. */
void check_polled_flush(call *c, event *e, cl_int status) {
    if (!unflushed_queue_of(e) && !relied_on) return;
    need_site(c);
    const queue *own = queue_of(e);
    uint64_t enqueued = own ? own->enqueued : 0;
    bool is_loop = e->unfinished_at.site == c->site && e->unfinished_at.enqueued == enqueued;
    e->unfinished_at.site = status > CL_COMPLETE ? c->site : NULL;
    e->unfinished_at.enqueued = enqueued;
    if (!is_loop || status != CL_COMPLETE) return;
    queue *q = unflushed_queue_of(e);
    reliance *r = q ? rely_on(q, e, BY_POLLING) : NULL;
    if (r)
        report_reliance(c, r);
    else
        check_flushes(c, &e->clock, 0, NULL);
}
