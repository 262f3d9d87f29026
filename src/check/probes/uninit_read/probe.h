#ifndef CLEAT_CHECK_PROBES_UNINIT_READ_PROBE_H
#define CLEAT_CHECK_PROBES_UNINIT_READ_PROBE_H

#include "check/rewrite/probe.h"

bool is_tracked(const memory_access *a);

/* probe_private.c: private variables that may be read before they are set. */
void choose_marks(builder *b);
bool has_marks(const source_program *p, const memory_access *a);
bool publishes(const builder *b, node *call);
const char *publish(builder *b, const call_event *e);
void open_marks(builder *b, entry_event *e);
void unset_marks(const symbol *s, text *steps);
const char *unset_value(builder *b, const symbol *s, const char *value);
const char *taint_of_marks(const access_event *e, const lane_run *run);
void store_marks(const access_event *e, const lane_run *run, const char *taint);

/* probe_taint.c: copies of unwritten memory, which are reported only where they are used. */
void find_carriers(builder *b);
uint32_t lanes_for_use(const node *value);
const char *taint_variable(const symbol *s); /* NULL unless it is a carrier */

/* The variable that takes the taint of a load or a carrier. NULL if its value is used there. */
const char *sink_of(builder *b, node *source);

/* The variable that has the taint of what a store writes; NULL if that has none. */
const char *taint_stored(builder *b, const memory_access *a);

const char *use_of(builder *b, const node *name); /* a step, for a carrier */
bool is_whole_use(const node *name);              /* its check covers all of the carrier */
bool wants_taint(const builder *b, node *n);
const char *with_taint(builder *b, node *n, const char *value);

/* probe_repeats.c: the uses of a carrier that an earlier check covers. */
void find_repeated_uses(const symbol *s);
bool is_repeated_use(const node *name);

#endif
