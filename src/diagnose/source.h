/* Causes of a failed build that lie outside the kernel's code. Each function appends a sentence and
 * a line end for each one that it finds. */
#ifndef CLEAT_DIAGNOSE_SOURCE_H
#define CLEAT_DIAGNOSE_SOURCE_H

#include "base/text.h"

/* One string of clCreateProgramWithSource. `after` holds the bytes that follow it in memory, if its
 * length was given; else it is NULL. */
void clt_string_faults(const char *bytes, size_t length, const text *after, text *why);

void clt_option_faults(const char *options, text *why);

#endif
