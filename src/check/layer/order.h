/* Which commands are sure to come before which, by vector clocks.
 *
 * Commands are laid on chains, each of which is in order: an in-order queue stays on one, and an
 * out-of-order queue spreads over as many as it needs. A clock says how far along each chain
 * everything is done. With no chain left, a command joins one that it does not really follow. That
 * can hide a fault, and never invents one. */
#ifndef CLEAT_CHECK_ORDER_H
#define CLEAT_CHECK_ORDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CHAINS = 32 };

typedef struct {
    size_t chain;
    uint64_t position; /* 0 for no command */
} stamp;

typedef struct {
    uint64_t reached[CHAINS];
    uint64_t gate; /* the latest user event that it waits for; UINT64_MAX if that is not known */
} vector_clock;

void join(vector_clock *into, const vector_clock *other);
static inline bool covers(const vector_clock *c, stamp s) {
    return c->reached[s.chain] >= s.position;
}

/* Gives a command with this clock its place, and adds that to the clock. */
stamp take_place(vector_clock *c, size_t preferred_chain);

/* What the program knows to be complete, on any of its threads. */
vector_clock *known_complete(void);
const vector_clock *everything_enqueued(void);

/* A user event is open until its status is set. What waits for an open one is ordered by whatever
 * the program does before it sets that, which cannot be known yet. */
uint64_t open_gate(void);
void close_gate(uint64_t gate);
bool is_gated(const vector_clock *c);

#endif
