/* The byte ranges of a buffer that hold no result, each with the reason. */
#ifndef CLEAT_CORE_MARKS_H
#define CLEAT_CORE_MARKS_H

#include "core/failure.h"

typedef struct {
    size_t begin, end;
} span;

static inline bool spans_overlap(span a, span b) {
    return a.begin < a.end && b.begin < b.end && a.begin < b.end && b.begin < a.end;
}

typedef struct {
    span bytes;
    failure *cause; /* NULL: nothing has written them */
} mark;

/* Disjoint marks in no order. All zero is the empty set. */
typedef struct {
    mark *items;
    size_t count, capacity;
    bool lost; /* the heap ran out during a change, so every byte counts as marked from then on */
} marks;

void clt_mark(marks *set, span bytes, failure *cause);
void clt_unmark(marks *set, span bytes);

/* Finds a mark within `bytes`: one with a cause, if there is such a one. */
bool clt_find_mark(const marks *set, span bytes, mark *found);

void clt_copy_marks(marks *to, const marks *from);
void clt_free_marks(marks *set);

#endif
