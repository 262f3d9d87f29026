#include "check/rules/hang/monitor.h"

#include "base/os.h"
#include "check/twin/collect.h"
#include "check/twin/settings.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define SHORTEST_TICK 0.01
#define LONGEST_TICK 0.25
enum { TICKS_IN_TIMEOUT = 8, MOST_IDLE_TICKS = 8, GRACE_SECONDS = 10 };

/* Held during a tick, and taken before the layer's lock. */
static pthread_mutex_t ticking = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_exiting;
static bool is_running, has_progress;
static unsigned idle_ticks;

double timeout(void) {
    return settings.timeout ? (double)settings.timeout / 1000 : HUGE_VAL;
}

double generous_timeout(void) {
    return 2 * timeout() + GRACE_SECONDS;
}

void note_progress(void) {
    has_progress = true;
}

void show_activity(tick *t, duration *d, double patience, site *s, const char *format, ...) {
    bool is_due = d->seconds >= patience && !d->was_told;
    if (d->seconds < 1 || (t->has_activity && !is_due)) return;
    activity a = {.seen_at = clt_now(), .site = site_number(s)};
    int length = snprintf(a.message, sizeof a.message, "after %d s, ", (int)d->seconds);
    va_list args;
    va_start(args, format);
    vsnprintf(a.message + length, sizeof a.message - (size_t)length, format, args);
    va_end(args);
    if (!t->has_activity) state()->activity = a;
    t->has_activity = true;
    if (!is_due) return;
    d->was_told = true;
    text record = {0};
    begin_record(&record, RECORD_PROGRESS, a.site);
    add_field(&record, FIELD_MESSAGE, "%s", a.message);
    send_record(&record);
}

/* Exit handlers would wait for the device. Another thread may hold the lock of a stream. */
void end_program(call *c, const char *why) {
    send_findings(c);
    collect_finished_runs(c);
    send_findings(c);
    send_message(RECORD_ENDING, why);
    if (ftrylockfile(stdout) == 0) fflush(stdout);
    _exit(EXIT_FAILURE);
}

/* Returns whether the monitor goes on. */
static bool run_tick(double seconds) {
    lock_layer();
    tick t = {seconds, .is_busy = has_progress || has_working_calls()};
    has_progress = false;
    review_builds(&t);
    review_launches(&t);
    review_waits(&t);
    review_unflushed(&t);
    if (!t.has_activity) state()->activity.seen_at = 0;
    idle_ticks = t.has_records ? 0 : idle_ticks + 1;
    bool goes_on = is_running = idle_ticks < MOST_IDLE_TICKS;
    unlock_layer();
    return goes_on;
}

static void *run_monitor(void *unused) {
    double pause = fmax(SHORTEST_TICK, fmin(timeout() / TICKS_IN_TIMEOUT, LONGEST_TICK));
    for (bool goes_on = true; goes_on;) {
        double start = clt_now();
        nanosleep(&(struct timespec){.tv_nsec = (long)(pause * 1e9)}, NULL);
        pthread_mutex_lock(&ticking);
        goes_on = !is_exiting && run_tick(fmin(clt_now() - start, 2 * pause));
        pthread_mutex_unlock(&ticking);
    }
    return unused;
}

/* No tick may be inside the driver while that is torn down. */
static void stop_monitor(void) {
    is_exiting = true;
    if (is_inside_layer()) return;
    pthread_mutex_lock(&ticking);
    pthread_mutex_unlock(&ticking);
}

static void forget_monitor(void) {
    ticking = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    is_running = false;
}

__attribute__((constructor)) static void guard_forks(void) {
    pthread_atfork(NULL, NULL, forget_monitor);
}

/* The thread blocks every signal, so that each goes to a thread of the program's. */
void wake_monitor(void) {
    static bool has_handler;
    idle_ticks = 0;
    if (is_running) return;
    if (!has_handler) has_handler = atexit(stop_monitor) == 0;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    is_running = pthread_create(&thread, NULL, run_monitor, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (is_running)
        pthread_detach(thread);
    else if (settings.timeout)
        stand_down(RULE_BIT(HANG), "waits on the host: the checker cannot start a thread");
}
