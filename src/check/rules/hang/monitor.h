/* What the monitor and the records that it looks at know of each other.
 *
 * Time is counted in ticks, so a record costs no look at a clock, and the time for which a process
 * is suspended does not count. */
#ifndef CLEAT_CHECK_RULES_HANG_MONITOR_H
#define CLEAT_CHECK_RULES_HANG_MONITOR_H

#include "check/rules/hang/hang.h"

/* The seconds after which the user is told. */
enum { LONG_BUILD = 4, LONG_RUN = 10 };

typedef struct {
    double seconds;
    bool was_told;
} duration;

typedef struct {
    double seconds;    /* since the last */
    bool has_records;  /* so another tick is needed */
    bool is_busy;      /* the program or a device is at work, so a wait may yet end */
    bool has_activity; /* show_activity has been given one */
} tick;

/* Starts it, unless it is running. It ends by itself when there are no records. */
void wake_monitor(void);

/* Tells the user, once, if `d` has reached `patience`. The first activity of a tick is also what
 * they are told on Ctrl-C. Either needs it to have lasted a second. */
void show_activity(tick *t, duration *d, double patience, site *s, const char *format, ...)
    PRINTF_LIKE(5);

/* In seconds, and infinite without --timeout. The second is for what may have a slow but harmless
 * cause that the checker cannot see. */
double timeout(void);
double generous_timeout(void);

/* The steps of a tick, in their order. The second and the last give up the lock meanwhile. */
void review_builds(tick *t);
void review_launches(tick *t);
void review_waits(tick *t);
void review_unflushed(tick *t);

/* user_events.c: an event that is not set, and that a command of `awaited` waits for, or whose gate
 * is one of these. NULL if there is none. */
const event *blocking_user_event(const vector_clock *awaited, const uint64_t *gates, size_t count);

/* waits.c: whether a thread is in a call that waits for this command. */
bool is_awaited(stamp s);

#endif
