#ifndef CLEAT_CHECK_PROBES_NAN_PROBE_H
#define CLEAT_CHECK_PROBES_NAN_PROBE_H

#include "check/rewrite/probe.h"

/* probe_births.c: which values may hold a NaN that the kernel made. device.cl says what a birth is.
 */
void find_births(builder *b);
bool is_checked_float(const type *t);
bool is_judged(const node *n); /* a formula that can make a NaN or an infinity */
bool may_have_birth(const node *n);
bool may_take_birth(const symbol *s);

/* An expression that holds once the node has been evaluated. */
const char *birth_of(builder *b, const node *n);

const char *own_birth(builder *b,
                      const node *n); /* the variable of a formula, a call or a choice */
const char *variable_birth(builder *b, const symbol *s); /* NULL if it has none */

/* The variable, parameter or function that takes this value, or a part of which does; else NULL. */
symbol *taker_of(const node *value);

/* A product that only sums use, through a variable. A compiler may fuse the two unless something
 * else uses it, so the checks look at a second product, its stand-in. */
bool is_fused_later(const node *n);

/* probe_totals.c. Both are false outside a loop's speculative run. */
bool is_total(const builder *b, const symbol *s); /* the loop only adds to it */
bool is_new_total(const builder *b, const node *formula);

/* probe_repairs.c. A store is an assignment here. */
void find_repairs(const source_program *p);
const node *store_repaired_by(const node *store); /* NULL for none */
bool may_be_repaired(const node *store);
const char *doubt_of(builder *b, const node *store); /* a variable with its NaN's record */

#endif
