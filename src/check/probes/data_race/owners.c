/* Decides at a launch whether the work-items' windows in an owned object lie apart: see
 * probe_owners.c. They do if each dimension's stride is at least what the window and the dimensions
 * of lesser stride span. Offsets are known only modulo 2^32, so all must span no more than that. */
#include "check/twin/run.h"

#include "base/sizes.h"

/* A negative parameter gives a stride that is too large. */
static size_t stride_in(const run *r, owner_stride s) {
    if (!s.times) return s.bytes;
    if (s.parameter >= MOST_SCALARS) return SIZE_MAX;
    return plus(s.bytes, times(s.times, (uint32_t)r->scalars[s.parameter]));
}

/* How many values the id of a dimension has; 0 if the proof does not cover the launch. */
static size_t count_in(const run *r, const planned_object *o, size_t dimension) {
    if (o->kind == OBJECT_LOCAL) return r->local[dimension];
    if (!o->owners.is_by_group) return r->global[dimension];
    bool is_a_row = r->local[0] && r->local[0] == volume(r->local);
    return is_a_row ? divide_up(r->global[dimension], r->local[dimension]) : 0;
}

bool has_disjoint_owners(const run *r, const planned_object *o) {
    const size_t counts[] = {count_in(r, o, 0), count_in(r, o, 1), count_in(r, o, 2)};
    if (!(o->uses & USE_OWNED) || !volume(counts)) return false;
    size_t spanned = o->owners.window;
    unsigned left = (1U << 3) - 1; /* a bit for each dimension */
    while (left) {
        size_t least = (size_t)__builtin_ctz(left);
        for (size_t d = least; d < 3; d++) {
            bool is_less =
                stride_in(r, o->owners.strides[d]) < stride_in(r, o->owners.strides[least]);
            if (left >> d & 1 && is_less) least = d;
        }
        left &= ~(1U << least);
        size_t stride = stride_in(r, o->owners.strides[least]);
        if (counts[least] > 1 && stride < spanned) return false;
        spanned = plus(spanned, times(stride, counts[least] - 1));
    }
    return spanned - 1 <= UINT32_MAX;
}
