#ifndef CLEAT_CHECK_PROBES_DATA_RACE_PROBE_H
#define CLEAT_CHECK_PROBES_DATA_RACE_PROBE_H

#include "check/rewrite/probe.h"

/* What the flow graph shows about an access. */
typedef struct {
    bool may_race_locally;
    bool is_released; /* a fence and an atomic write may follow it */
    bool is_acquired; /* it may follow an atomic whose result is used */
} access_order;

/* probe_ordering.c */
void find_ordering(const source_program *p);
bool surely_fences_local(node *call);

/* probe_owners.c */
void find_owners(const source_program *p, kernel_object *o);

/* Whether no work-item can write, between two barriers, what another reads of a local object. */
bool are_apart(const source_program *p, const memory_access *read, const memory_access *write,
               const kernel_object *o);

/* probe_journal.c */
void allow_journal(source_program *p);
void open_journal(builder *b, entry_event *e);
void settle_journal(const builder *b, barrier_event *e);
void flush_at_return(builder *b, node *statement, text *before);
void end_journal(builder *b, text *steps);

#endif
