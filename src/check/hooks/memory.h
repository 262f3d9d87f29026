/* What the hooks of buffers, images and SVM share. */
#ifndef CLEAT_CHECK_HOOKS_MEMORY_H
#define CLEAT_CHECK_HOOKS_MEMORY_H

#include "check/rules/rules.h"

/* `parent` is the context, or the buffer that this is a part of. Also checks the allocation limit.
 */
memory *add_memory(call *c, object_kind kind, void *handle, object *parent, cl_mem_flags flags,
                   size_t size);

/* Records what `host` gives to a new root. */
void take_host_pointer(memory *m, void *host);

/* Checks that a range is in the buffer, and records its use. `m` may be NULL. */
void touch_range(command *k, memory *m, const char *what, size_t offset, size_t bytes, bool writes);

/* The same for a region of an image. Returns the bytes of one row, and of all. */
extent touch_pixels(command *k, memory *m, const size_t *origin, const size_t *region,
                    likelihood reads, likelihood writes);

/* Refuses nothing, but explains a copy whose two sides share bytes. */
void check_overlap(command *k);

#define WAITS cl_uint wait_count, const cl_event *waits, cl_event *done
#define PASS_WAITS wait_count, waits, done

/* The start of a hook whose parameters begin with `q` and end with WAITS. Declares k. */
#define BEGIN_COMMAND(function)                                                                    \
    command k;                                                                                     \
    begin_command(&k, #function, q, PASS_WAITS)

/* Its end. */
#define END_COMMAND(function, ...)                                                                 \
    end_command(&k, ENQUEUE(&k, REAL(function, q, __VA_ARGS__, PASS_WAITS)))

#endif
