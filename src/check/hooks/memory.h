/* What the hooks of buffers, images and SVM share. */
#ifndef CLEAT_CHECK_HOOKS_MEMORY_H
#define CLEAT_CHECK_HOOKS_MEMORY_H

#include "check/hooks/enqueue.h"

/* `parent` is the context, or the buffer that this is a part of. Also checks the allocation limit.
 */
memory *add_memory(call *c, object_kind kind, void *handle, object *parent, cl_mem_flags flags,
                   size_t size);

/* Checks that a range is in the buffer, and records its use. `m` may be NULL. */
void touch_range(command *k, memory *m, const char *what, size_t offset, size_t bytes, bool writes);

/* The same for a region of an image. Returns the bytes of one row, and of all. */
extent touch_pixels(command *k, memory *m, const size_t *origin, const size_t *region,
                    likelihood reads, likelihood writes);

/* Refuses nothing, but explains a copy whose two sides share bytes. */
void check_overlap(command *k);

#endif
