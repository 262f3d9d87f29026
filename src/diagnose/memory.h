/* Faults in making buffers and in naming parts of them. Each function returns true and appends the
 * reason if there is one. */
#ifndef CLEAT_DIAGNOSE_MEMORY_H
#define CLEAT_DIAGNOSE_MEMORY_H

#include "base/text.h"

/* `flags` are cl_mem_flags. */
bool clt_flags_fault(uint64_t flags, bool has_host_pointer, text *why);
bool clt_sub_buffer_flags_fault(uint64_t flags, uint64_t parent_flags, text *why);
bool clt_allocation_fault(size_t bytes, uint64_t limit, text *why);
bool clt_alignment_fault(size_t origin, size_t alignment, text *why);

/* `what` is "the buffer", "the source buffer". */
bool clt_range_fault(const char *what, size_t offset, size_t bytes, size_t size, text *why);

/* Bytes from `begin` to `end`, of which a rectangle uses only the first `run` of each row. */
typedef struct {
    size_t begin, end, run;
} extent;

/* A rectangle as clEnqueueReadBufferRect takes it, where a pitch of 0 means tightly packed.
 * `side` is "buffer" or "host". Sets `bytes` if there is no fault. */
bool clt_rectangle_fault(const char *side, const size_t *origin, const size_t *region,
                         size_t row_pitch, size_t slice_pitch, extent *bytes, text *why);

/* `sizes` are the image's, in pixels, with 1 for each dimension that it lacks. */
bool clt_image_region_fault(const size_t *origin, const size_t *region, const size_t sizes[3],
                            text *why);

#endif
