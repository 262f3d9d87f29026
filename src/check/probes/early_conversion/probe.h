#ifndef CLEAT_CHECK_PROBES_EARLY_CONVERSION_H
#define CLEAT_CHECK_PROBES_EARLY_CONVERSION_H

#include "check/rewrite/probe.h"

/* `operand` is a float that becomes an integer. `record` is a value: that of a fault which counts
 * ONCE_USED, or 0. Adds the steps that make it count, now or when the integer is used. */
void use_converted(builder *b, const node *operand, const char *record, text *steps);

/* Whether such a fault counts now. */
bool is_used_at_once(const node *operand);

#endif
