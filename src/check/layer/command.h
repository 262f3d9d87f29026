/* The course of one enqueued command. A hook describes it between begin_command and ENQUEUE, and
 * the rules judge that description. */
#ifndef CLEAT_CHECK_COMMAND_H
#define CLEAT_CHECK_COMMAND_H

#include "check/layer/call.h"

enum { MOST_TOUCHES = 32 };

typedef struct {
    uintptr_t address;
    size_t bytes; /* from there to the last one */
    size_t run;   /* of those, the ones that surely follow `address` without a gap */
    bool is_written;
} host_span;

typedef struct {
    call call;
    queue *queue;
    vector_clock clock;
    stamp stamp;
    cl_event *event;
    bool blocks;
    bool follows_all, is_barrier; /* on an out-of-order queue */
    bool is_map, is_unmap;

    touch touches[MOST_TOUCHES]; /* pinned */
    size_t touch_count;
    host_span hosts[2];
    size_t host_count;
    struct run *run;     /* if a twin was launched */
    past_access as_past; /* how later commands will know it; the rules fill in the rest */
} command;

void begin_command(command *k, const char *name, cl_command_queue q, cl_uint wait_count,
                   const cl_event *waits, cl_event *event_out);

/* Joins the events' clocks into `into`, and checks them. `q` may be NULL. */
void follow_events(call *c, const queue *q, cl_uint count, const cl_event *events,
                   vector_clock *into);

/* `bytes` are of `m` itself, which may be NULL. Returns NULL if nothing is recorded. */
touch *add_touch(command *k, memory *m, extent bytes, likelihood reads, likelihood writes);
void add_host(command *k, const void *address, extent bytes, bool is_written);

static inline extent extent_of(size_t offset, size_t bytes) {
    return (extent){offset, offset + bytes, bytes};
}
static inline bool extents_meet(extent a, extent b) {
    return a.begin < b.end && b.begin < a.end;
}
static inline bool is_dense(extent e) {
    return e.run == e.end - e.begin;
}

/* Whether two extents surely have a byte in common. */
bool extents_collide(extent a, extent b);

/* A buffer or an image of the queue's context, as the call needs. */
memory *use_memory(command *k, cl_mem handle, bool image);

/* Checks that the flags let the host read or write it. */
void require_host_access(command *k, const memory *m, bool reads, bool writes);

void before_enqueue(command *k);
cl_int after_enqueue(command *k, cl_int code);
#define ENQUEUE(k, real_call) (before_enqueue(k), after_enqueue(k, FORWARD(&(k)->call, real_call)))
cl_int end_command(command *k, cl_int code);

/* The program now knows that all this is complete. */
void learn(call *c, const vector_clock *complete);

/* A command that has started shows that all before it is complete. */
void learn_from_state(call *c, const event *e, cl_int state);

#endif
