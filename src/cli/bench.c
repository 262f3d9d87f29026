#include "base/os.h"
#include "base/sizes.h"
#include "cli/job.h"
#include "cli/json.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SAMPLES = 1000, LEAST_SAMPLES = 5, MOST_IN_A_SAMPLE = 256 };
#define TIME_BUDGET 0.5
#define SAMPLE_SECONDS 0.005 /* long enough that waiting for the device is a small part of it */

typedef struct {
    const computation *what;
    const char *shape;
    cleat_type type;
} benchmark;

static const benchmark benchmarks[] = {
    {&sad_computation, "2000000x128", CLEAT_U8},
    {&ssd_computation, "2000000x128", CLEAT_U8},
    {&add_computation, "32768x1024", CLEAT_I32},
    {&iota_computation, "65536x1024", CLEAT_U32},
    {&fill_computation, "65536x1024", CLEAT_U32},
    {&copy_computation, "65536x1024", CLEAT_U32},
    {&matmul_computation, "2048x2048x2048", CLEAT_F32},
};

/* SplitMix64. */
static uint64_t next_random(uint64_t *state) {
    uint64_t z = *state += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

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

static bool time_runs(job *j, size_t runs, double *seconds) {
    double start = clt_now();
    for (size_t i = 0; i < runs; i++)
        if (!compute_job(j)) return false;
    bool done = cleat_finish(j->device) == CLEAT_OK;
    *seconds = (clt_now() - start) / (double)runs;
    return done;
}

static int by_value(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static bool measure(job *j, double *median) {
    double samples[MOST_SAMPLES], once;
    if (!time_runs(j, 1, &once)) return false;
    size_t runs = once * MOST_IN_A_SAMPLE < SAMPLE_SECONDS ? MOST_IN_A_SAMPLE
                                                           : (size_t)(SAMPLE_SECONDS / once) + 1;
    size_t count = max_size((size_t)(TIME_BUDGET / ((double)runs * once + 1e-9)), LEAST_SAMPLES);
    if (j->options->repeat) {
        count = min_size(divide_up(j->options->repeat, runs), MOST_SAMPLES);
        runs = divide_up(j->options->repeat, count);
    }
    count = min_size(count, MOST_SAMPLES);
    for (size_t i = 0; i < count; i++)
        if (!time_runs(j, runs, &samples[i])) return false;
    qsort(samples, count, sizeof *samples, by_value);
    *median = samples[count / 2];
    return true;
}

static bool report(const job *j, const char *shape, const layout *sizes, double seconds) {
    double bytes = (double)layout_bytes(&j->output.layout);
    for (size_t i = 0; i < j->what->input_count; i++)
        bytes += (double)layout_bytes(&j->inputs[i].layout);
    const char *type =
        cleat_type_name((j->what->input_count ? j->inputs : &j->output)->layout.type);
    bool is_product = j->what == &matmul_computation;
    double rate = (is_product ? 2 * (double)layout_count(sizes) : bytes) / seconds * 1e-9;
    if (j->options->json)
        return print_json_line(json_pack("{ss ss ss ss ss sf sf}", "op", j->what->name, "shape",
                                         shape, "type", type, "device", cleat_info(j->device)->name,
                                         "variant", j->variant, "seconds", seconds,
                                         is_product ? "gflop_per_second" : "gb_per_second", rate));
    printf("%-7s %-16s %-8s %-9s %12.4f ms %10.1f %s\n", j->what->name, shape, type, j->variant,
           seconds * 1e3, rate, is_product ? "GFLOP/s" : "GB/s");
    return true;
}

static bool run_benchmark(const benchmark *b, const options *o, cleat_device *device) {
    const char *shape = o->shape ? o->shape : b->shape;
    layout sizes = {.type = o->type ? o->type : b->type};
    parse_sizes(shape, &sizes);
    job j = {b->what,
             o,
             {"A", "B"},
             .inputs = {{.layout = sizes}, {.layout = sizes}},
             .output.layout = sizes,
             .device = device};
    for (size_t i = 0; i < 2 && b->what == &matmul_computation; i++)
        j.inputs[i].layout = matrix_layout(sizes.type, sizes.sizes[i], sizes.sizes[i + 1]);
    bool good = b->what->plan(&j);
    for (size_t i = 0; good && i < b->what->input_count; i++)
        good = randomise(&j.inputs[i], i + 1);
    double seconds = 0;
    good = good && place_job(&j) && compute_job(&j) && fetch_job(&j) && b->what->verify(&j) &&
           measure(&j, &seconds) && report(&j, shape, &sizes, seconds);
    free_job(&j);
    cleat_trim(device);
    return good;
}

static int check_shape(const options *o, const benchmark *only) {
    layout sizes;
    if (!o->shape) return EXIT_DONE;
    if (!only) return misuse(o->command, "--shape needs an operation");
    bool is_product = only->what == &matmul_computation;
    if (parse_sizes(o->shape, &sizes) && (is_product ? sizes.rank == 3 : sizes.rank <= 2))
        return EXIT_DONE;
    return misuse(o->command, "the shape of %s is %s, not \"%s\"", only->what->name,
                  is_product ? "MxKxN" : "ROWSxWIDTH", o->shape);
}

static int run(const options *o) {
    const benchmark *only = NULL, *end = benchmarks + COUNT_OF(benchmarks);
    for (const benchmark *b = benchmarks; o->operand_count && b < end; b++)
        if (strcmp(b->what->name, o->operands[0]) == 0) only = b;
    if (o->operand_count && !only)
        return misuse(
            o->command,
            "there is no operation `%s`: there are sad, ssd, add, iota, fill, copy and matmul",
            o->operands[0]);
    if (check_shape(o, only) != EXIT_DONE) return EXIT_USAGE;
    cleat_device *device = open_chosen_device(o);
    if (!device) return EXIT_FAILED;
    if (!o->json) note("on %s, each result verified", cleat_info(device)->name);
    bool good = true;
    for (const benchmark *b = benchmarks; b < end; b++)
        if (!only || b == only) good &= run_benchmark(b, o, device);
    cleat_close(device);
    return good ? EXIT_DONE : EXIT_FAILED;
}

const command bench_command = {
    "bench",
    "[OPERATION] [--shape SIZES] [--json]",
    "Time the operations on random data",
    "Each result is verified first. The time is the median for one call, with all of its kernels,\n"
    "on data that is already on the device. CLEAT_VARIANT forces a variant.",
    "cleat bench matmul --shape 2048x2048x2048",
    0,
    1,
    OPTION_DEVICE | OPTION_TYPE | OPTION_SHAPE | OPTION_REPEAT | OPTION_JSON | OPTION_TIME |
        OPTION_VERIFY,
    .run = run};
