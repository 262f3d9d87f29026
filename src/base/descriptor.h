/* Structs that start with their own size, so that they can grow between versions. */
#ifndef CLEAT_BASE_DESCRIPTOR_H
#define CLEAT_BASE_DESCRIPTOR_H

#include "base/text.h"

/* Copies `desc` into `to`, with zero for each field that it lacks, or for all if it is NULL.
 * Returns false and appends the reason if its size is unset, or it sets fields past `size`. */
bool clt_copy_desc(void *to, size_t size, const void *desc, const char *type_name, text *why);

#endif
