/* The middle of a run of timings. */
#ifndef CLEAT_BASE_MEDIAN_H
#define CLEAT_BASE_MEDIAN_H

#include <stdlib.h>

static inline int by_value(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Sorts the values, of which there must be at least one. */
static inline double median_of(double *values, size_t count) {
    qsort(values, count, sizeof *values, by_value);
    return values[count / 2];
}

#endif
