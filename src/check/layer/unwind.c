/* Unwinding a stack takes several microseconds, and programs make the same few calls over and over.
 * So each thread remembers where on its stack the return addresses of recent traces lay. If those
 * places still hold the same addresses, and the trace starts at the same depth, it is the same
 * trace. */
#include "check/layer/site.h"

#include <string.h>
#include <unwind.h>

enum { REMEMBERED = 8 };

typedef struct {
    const void *depth; /* NULL if it cannot be recognised again */
    size_t count, most;
    void *frames[MOST_FRAMES];
    void *const *places[MOST_FRAMES];
} known_stack;

static _Thread_local known_stack recent[REMEMBERED];
static _Thread_local size_t next_recent;

/* NOLINTBEGIN(performance-no-int-to-ptr) */
static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *argument) {
    known_stack *s = argument;
    if (!_Unwind_GetIP(frame)) return _URC_END_OF_STACK;
    s->frames[s->count] = (void *)_Unwind_GetIP(frame);
    s->places[s->count] =
        (void *const *)_Unwind_GetCFA(frame) - 1; /* where a call instruction puts it */
    return ++s->count < s->most ? _URC_NO_REASON : _URC_END_OF_STACK;
}
/* NOLINTEND(performance-no-int-to-ptr) */

/* The first frame is the unwinder's caller's own, whose place is reused at once. */
__attribute__((no_sanitize("address"))) static bool still_holds(const known_stack *s) {
    size_t i = 1;
    while (i < s->count && *s->places[i] == s->frames[i])
        i++;
    return i >= s->count;
}

__attribute__((noinline)) size_t unwind_stack(void **frames, size_t most) {
    const void *depth = __builtin_frame_address(0);
    known_stack *s = recent;
    while (s < recent + REMEMBERED && !(s->depth == depth && s->most == most && still_holds(s)))
        s++;
    if (s == recent + REMEMBERED) {
        s = &recent[next_recent++ % REMEMBERED];
        *s = (known_stack){.most = most};
        _Unwind_Backtrace(add_frame, s);
        if (s->count > 1 && still_holds(s)) s->depth = depth;
    }
    memcpy(frames, s->frames, s->count * sizeof *frames);
    return s->count;
}
