#include "core/marks.h"

#include "base/sizes.h"

#include <stdlib.h>

static void add(marks *set, span bytes, failure *cause) {
    if (set->count == set->capacity) {
        size_t capacity = 2 * set->capacity + 2;
        mark *items = realloc(set->items, capacity * sizeof *items);
        if (!items) {
            set->lost = true;
            return;
        }
        set->items = items;
        set->capacity = capacity;
    }
    set->items[set->count++] = (mark){bytes, clt_hold(cause)};
}

void clt_unmark(marks *set, span bytes) {
    for (size_t i = set->count; i-- > 0;) {
        mark old = set->items[i];
        if (!spans_overlap(old.bytes, bytes)) continue;
        set->items[i] = set->items[--set->count];
        if (old.bytes.begin < bytes.begin)
            add(set, (span){old.bytes.begin, bytes.begin}, old.cause);
        if (old.bytes.end > bytes.end) add(set, (span){bytes.end, old.bytes.end}, old.cause);
        clt_drop(old.cause);
    }
}

void clt_mark(marks *set, span bytes, failure *cause) {
    clt_unmark(set, bytes);
    if (bytes.begin < bytes.end) add(set, bytes, cause);
}

bool clt_find_mark(const marks *set, span bytes, mark *found) {
    if (set->lost) {
        *found = (mark){bytes, clt_out_of_memory()};
        return true;
    }
    bool any = false;
    for (size_t i = 0; i < set->count && !(any && found->cause); i++) {
        const mark *m = &set->items[i];
        if (!spans_overlap(m->bytes, bytes)) continue;
        *found = (mark){{max_size(m->bytes.begin, bytes.begin), min_size(m->bytes.end, bytes.end)},
                        m->cause};
        any = true;
    }
    return any;
}

void clt_copy_marks(marks *to, const marks *from) {
    clt_free_marks(to);
    to->lost = from->lost;
    for (size_t i = 0; i < from->count; i++)
        add(to, from->items[i].bytes, from->items[i].cause);
}

void clt_free_marks(marks *set) {
    for (size_t i = 0; i < set->count; i++)
        clt_drop(set->items[i].cause);
    free(set->items);
    *set = (marks){0};
}
