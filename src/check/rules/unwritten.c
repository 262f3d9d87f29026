/* Each buffer keeps a few ranges that cover all that may have been written. */
#include "base/sizes.h"
#include "check/rules/rules.h"

static size_t gap_between(extent a, extent b) {
    return a.begin > b.end ? a.begin - b.end : b.begin > a.end ? b.begin - a.end : 0;
}

static void add_range(extent *ranges, extent bytes) {
    extent *nearest = ranges, *end = ranges + WRITTEN_RANGES, *e = ranges;
    for (; e < end && e->end; e++)
        if (gap_between(*e, bytes) < gap_between(*nearest, bytes)) nearest = e;
    if (e < end && (e == ranges || gap_between(*nearest, bytes)))
        *e = bytes;
    else
        *nearest =
            (extent){min_size(nearest->begin, bytes.begin), max_size(nearest->end, bytes.end), 0};
}

bool is_filled(const memory *root) {
    size_t reached = 0;
    for (size_t pass = 0; pass < WRITTEN_RANGES && reached < root->size; pass++)
        for (const extent *e = root->filled; e < root->filled + WRITTEN_RANGES; e++)
            if (e->begin <= reached) reached = max_size(reached, e->end);
    return reached >= root->size;
}

void mark_written(memory *root, extent bytes) {
    add_range(root->written, bytes);
    add_range(root->filled, bytes);
    root->has_new_fill = true;
}

void mark_all_written(memory *root) {
    mark_written(root, extent_of(0, root->size));
}

static bool any_written(const memory *m, extent bytes) {
    for (size_t i = 0; i < WRITTEN_RANGES; i++)
        if (extents_meet(m->written[i], bytes)) return true;
    return bytes.begin == bytes.end;
}

void track_writes(command *k, bool judge) {
    const touch *end = k->touches + k->touch_count;
    for (const touch *t = k->touches; t < end && judge && !has_unseen_writes; t++) {
        /* Programs map a fresh CL_MEM_ALLOC_HOST_PTR buffer only to get pinned memory. */
        bool reads_back = k->is_map ? !(t->memory->flags & CL_MEM_ALLOC_HOST_PTR)
                                    : k->host_count && k->hosts[0].is_written;
        if (!reads_back || t->may_change || is_reached_unseen(t->memory) ||
            any_written(t->memory, t->bytes))
            continue;
        finding *f =
            report(&k->call, RULE_UNINIT_READ, WARNING,
                   "%s reads back %zu bytes at offset %zu of a buffer of %zu, and nothing has "
                   "written any of them",
                   k->call.name, t->bytes.end - t->bytes.begin, t->bytes.begin, t->memory->size);
        with_hint(with_related(f, t->memory->object.created, "the buffer was made"),
                  "is it the buffer that the kernel was given as its output?");
    }
    for (const touch *t = k->touches; t < end; t++)
        if (t->may_change && t->is_tracked)
            add_range(t->memory->written, t->bytes);
        else if (t->may_change)
            mark_written(t->memory, t->bytes);
}
