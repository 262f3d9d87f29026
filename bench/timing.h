/* What the benchmark programs share. Each prints lines of "name seconds" for compare.py. */
#ifndef CLEAT_BENCH_TIMING_H
#define CLEAT_BENCH_TIMING_H

#include "base/median.h"
#include "base/os.h"

#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 7 };

static inline void require(bool condition, const char *what) {
    if (condition) return;
    fprintf(stderr, "failed: %s\n", what);
    exit(1);
}

/* Prints the median time of `work`, which does `count` of the thing, after one run to warm up. */
static inline void measure(const char *name, void (*work)(void *), void *context, double count) {
    double samples[SAMPLES];
    work(context);
    for (int i = 0; i < SAMPLES; i++) {
        double start = clt_now();
        work(context);
        samples[i] = (clt_now() - start) / count;
    }
    printf("%s %.6g\n", name, median_of(samples, SAMPLES));
}

#endif
