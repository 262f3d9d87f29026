/* What lasts long, and what never ends. Hooks record each build, launch and wait while it is in
 * progress. A thread, the monitor, looks at those records a few times a second: it tells the
 * launcher what has lasted long, and with --timeout it reports a hang and ends the program.
 *
 * All of it needs the layer's lock, unless a comment says otherwise. */
#ifndef CLEAT_CHECK_RULES_HANG_HANG_H
#define CLEAT_CHECK_RULES_HANG_HANG_H

#include "check/layer/command.h"

#include <pthread.h>
#include <sys/types.h>

/* builds.c. Both take the lock themselves. The steps of one twin's build count as one. */
struct twin;
struct build *begin_twin_build(const struct twin *t);
void end_twin_build(struct build *b);

/* in_flight.c */

/* Whether a launch that the program wants no event for needs one of the checker's. */
bool launches_need_events(void);

/* For a launch that has its place in the order. `ran` may be NULL; else it is retained. */
void add_launch(const command *k, cl_event ran);
void forget_launch(cl_event ran);
void forget_complete_launches(void);

/* user_events.c */
void add_user_event(event *e);
void settle_user_event(event *e);
void note_user_events(const command *k); /* in its wait list, once it has its place */

/* waits.c. A wait is for all of `awaited` and `events`. The queue may be NULL. */
void begin_wait(call *c, queue *q, const vector_clock *awaited, cl_uint count,
                const cl_event *events);
void end_wait(call *c); /* accepts a call that has no wait */
bool has_blocked_calls(void);
void note_poll(call *c, event *e, cl_int status);

/* flushes.c */

queue *unflushed_queue_of(const event *e); /* NULL if its command has been flushed */

/* `q` may be NULL. An explicit flush is one by clFlush, clFinish or clWaitForEvents. */
void note_flush(const call *c, queue *q, bool is_explicit);
void note_other_queues(const command *k); /* in its wait list, once it has its place */
void note_callback_signal(const event *called_for, site *set_at, const event *signal);
void check_flushes(call *c, const vector_clock *awaited, cl_uint count,
                   const cl_event *events); /* after a wait for these */
void check_polled_flush(call *c, event *e, cl_int status);

/* Whether it is worth looking for a sleeper before this callback, which is so only a few times. */
bool may_have_sleeper(const event *called_for, site *set_at);

/* The callback has woken the thread that set it. `c` is that of the callback. */
void report_woken(call *c, const event *called_for, site *set_at);

/* unflushed.c. The event must be held or pinned from the first call to the second. The record is
 * NULL if the event's queue is flushed. */
struct unflushed_command *expect_command(const event *e, site *expected_at, bool has_callback);
void forget_command(struct unflushed_command *p);

/* The event of a callback that has not run, and whose queue is not flushed; else NULL. */
const event *unflushed_callback(void);

/* sleepers.c. None needs the lock. A thread is named by its folder under /proc. */
typedef struct {
    label thread, system_call, sleeps;
} sleeper;
label own_thread_folder(void);
bool watch_sleeper(label thread, sleeper *s); /* false if it does not sleep without a limit */
bool has_woken(const sleeper *s);
void unwatch_sleeper(void);

/* monitor.c */

/* The program has done something that may lead to the end of a wait. */
void note_progress(void);

/* Sends the findings of this call and of the finished launches, and exits with a failure. */
_Noreturn void end_program(call *c, const char *why);

#endif
