#include "cli/timing.h"

#include "base/median.h"
#include "base/os.h"
#include "base/random.h"
#include "base/sizes.h"

#include <string.h>

enum { MOST_SAMPLES = 1000, LEAST_SAMPLES = 5, MOST_IN_A_SAMPLE = 256 };
#define SAMPLE_SECONDS 0.005 /* long enough that waiting for the device is a small part of it */

/* Any bits for integers, and -1 to 1 for floats. Speed can depend on the data, through power. */
static bool randomise(table *t, uint64_t seed) {
    if (!allocate_table(t, "the input")) return false;
    cleat_type type = t->layout.type;
    size_t bytes = layout_bytes(&t->layout),
           step = clt_is_float(type) ? cleat_type_size(type) : sizeof seed;
    for (size_t at = 0; at < bytes; at += step) {
        uint64_t bits = next_random(&seed);
        if (clt_is_float(type))
            clt_store_nearest(type, &bits,
                              (number){NUMBER_FLOAT, .f = (double)(bits >> 11) * 0x1p-52 - 1});
        memcpy((char *)t->values + at, &bits, min_size(step, bytes - at));
    }
    return true;
}

bool make_random_job(job *j, const computation *what, const options *o, cleat_device *device,
                     const layout *sizes) {
    *j = (job){what,
               o,
               {"A", "B"},
               .inputs = {{.layout = *sizes}, {.layout = *sizes}},
               .output.layout = *sizes,
               .device = device};
    const size_t *n = sizes->sizes;
    for (size_t i = 0; i < 2 && sizes->rank == 3; i++)
        j->inputs[i].layout = what == &matmul_computation
                                  ? matrix_layout(sizes->type, n[i], n[i + 1])
                                  : matrix_layout(sizes->type, n[1 - i], n[2]);
    bool good = what->plan(j);
    for (size_t i = 0; good && i < what->input_count; i++)
        good = randomise(&j->inputs[i], i + 1);
    return good && place_job(j);
}

static bool time_runs(job *j, size_t runs, double *seconds) {
    double start = clt_now();
    for (size_t i = 0; i < runs; i++)
        if (!compute_job(j)) return false;
    bool done = cleat_finish(j->device) == CLEAT_OK;
    *seconds = (clt_now() - start) / (double)runs;
    return done;
}

bool time_job(job *j, double budget, double *median) {
    if (!compute_job(j) || !fetch_job(j) || !j->what->verify(j)) return false;
    double samples[MOST_SAMPLES], once;
    if (!time_runs(j, 1, &once)) return false;
    size_t runs = once * MOST_IN_A_SAMPLE < SAMPLE_SECONDS ? MOST_IN_A_SAMPLE
                                                           : (size_t)(SAMPLE_SECONDS / once) + 1;
    size_t count = max_size((size_t)(budget / ((double)runs * once + 1e-9)), LEAST_SAMPLES);
    if (j->options->repeat) {
        count = min_size(divide_up(j->options->repeat, runs), MOST_SAMPLES);
        runs = divide_up(j->options->repeat, count);
    }
    count = min_size(count, MOST_SAMPLES);
    for (size_t i = 0; i < count; i++)
        if (!time_runs(j, runs, &samples[i])) return false;
    *median = median_of(samples, count);
    return true;
}
