/* Every kind of handle, used from several threads at once. threads.sh runs this under
 * ThreadSanitizer. cmocka's assertions belong to the main thread, so the others only count. */
#include "support.h"

#include "base/os.h"

#include <stdatomic.h>

enum { THREADS = 4, ROUNDS = 50, COUNT = 64 };

static const char *const source =
    "kernel void add(global const int *x, global const int *y, global int *z) {"
    "    size_t i = get_global_id(0); z[i] = x[i] + y[i]; }";

typedef struct {
    cleat_program *program;
    cleat_kernel *add;
    cleat_array *ones, *whole;
    atomic_int wrong;
} shared_work;

static void expect_all(shared_work *w, const int32_t *values, int32_t wanted) {
    for (size_t i = 0; i < COUNT; i++)
        w->wrong += values[i] != wanted;
}

static void expect_array(shared_work *w, const cleat_array *array, int32_t wanted) {
    int32_t values[COUNT] = {-1};
    w->wrong += cleat_download_i32(array, values, COUNT) != CLEAT_OK;
    expect_all(w, values, wanted);
}

static void run_threads(void (*work)(void *, size_t), shared_work *w) {
    w->program =
        cleat_build(device, &(cleat_program_desc){sizeof(cleat_program_desc), .source = source});
    w->add = cleat_kernel_of(w->program, NULL);
    w->ones = cleat_empty(device, CLEAT_I32, cleat_vector(COUNT));
    w->whole = cleat_upload(device, CLEAT_I32, cleat_matrix(THREADS, COUNT),
                            (int32_t[THREADS * COUNT]){0});
    int32_t ones[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        ones[i] = 1;
    assert_ok(cleat_write(w->ones, CLEAT_I32, ones, COUNT));
    clt_in_parallel(THREADS, work, w);
    assert_int_equal(w->wrong, 0);
}

static void count_up(void *context, size_t thread) {
    shared_work *w = context;
    cleat_kernel *own = cleat_kernel_of(w->program, NULL);
    for (int32_t round = 1; round <= ROUNDS; round++) {
        cleat_device *held = cleat_retain(device);
        cleat_array *row = cleat_rows(w->whole, thread, 1);
        CLEAT_LAUNCH(round % 2 ? w->add : own, cleat_range1(COUNT), w->ones, row, row);
        if (round % 3 == 0) w->wrong += cleat_finish(held) != CLEAT_OK;
        if (round % 5 == 0) expect_array(w, row, round);
        cleat_array_free(row);
        cleat_close(held);
    }
    cleat_kernel_free(own);
}

static void kernels_and_views_are_shared(void **state) {
    (void)state;
    run_threads(count_up, &(shared_work){.wrong = 0});
}

static void stream(void *context, size_t thread) {
    shared_work *w = context;
    int32_t *pinned = cleat_host_alloc(device, COUNT * sizeof *pinned), own[COUNT] = {0};
    cleat_array *wrapped = cleat_wrap(device, CLEAT_I32, cleat_vector(COUNT), own);
    for (int32_t round = 1; round <= ROUNDS; round++) {
        cleat_array *scratch = cleat_scratch(device, CLEAT_I32, cleat_vector(COUNT));
        for (size_t i = 0; i < COUNT; i++)
            pinned[i] = round * (int32_t)thread;
        cleat_event_free(cleat_write_async(scratch, CLEAT_I32, pinned, COUNT));
        CLEAT_LAUNCH(w->add, cleat_range1(COUNT), w->ones, scratch, scratch);
        cleat_event *back = cleat_download_async(scratch, CLEAT_I32, pinned, COUNT);
        cleat_array_free(scratch);
        w->wrong += cleat_wait(back) != CLEAT_OK;
        expect_all(w, pinned, round * (int32_t)thread + 1);
        cleat_event_free(back);
        CLEAT_LAUNCH(w->add, cleat_range1(COUNT), w->ones, wrapped, wrapped);
        expect_all(w, own, round);
        if (round % 10 == 0) cleat_trim(device);
    }
    cleat_array_free(wrapped);
    cleat_host_free(device, pinned);
}

static void transfers_overlap(void **state) {
    (void)state;
    run_threads(stream, &(shared_work){.wrong = 0});
    reopen_with((cleat_device_desc){.separate_memory = true});
    run_threads(stream, &(shared_work){.wrong = 0});
}

/* Each thread may be the first to need the operation's kernel, or the cache's entry. */
static void build_and_operate(void *context, size_t thread) {
    shared_work *w = context;
    cleat_device *own = thread % 2 ? cleat_open(NULL) : cleat_retain(device);
    cleat_array *x = cleat_upload_i32(own, (const int32_t[COUNT]){0}, COUNT);
    cleat_kernel *add = cleat_compile(own, source, NULL);
    CLEAT_LAUNCH(add, cleat_range1(COUNT), x, x, x);
    cleat_array *row = cleat_rows(w->whole, thread, 1);
    cleat_add(w->ones, w->ones, row);
    expect_array(w, x, 0);
    expect_array(w, row, 2);
    cleat_close(own);
}

static void devices_open_and_programs_build(void **state) {
    (void)state;
    run_threads(build_and_operate, &(shared_work){.wrong = 0});
}

/* One failure is held by arrays on all threads, and each has failures of its own. */
static void spread_failure(void *context, size_t thread) {
    shared_work *w = context;
    (void)thread;
    for (int round = 0; round < ROUNDS; round++) {
        cleat_array *out = cleat_empty_like(w->ones), *spoilt = cleat_rows(w->whole, 0, 1);
        w->wrong += CLEAT_LAUNCH(w->add, cleat_range1(COUNT), 1, 2, spoilt) != CLEAT_BAD_ARGUMENT;
        CLEAT_LAUNCH(w->add, cleat_range1(COUNT), w->ones, spoilt, cleat_out(out));
        w->wrong += cleat_array_status(out) != CLEAT_BAD_ARGUMENT;
        w->wrong += CLEAT_LAUNCH(w->add, cleat_range1(COUNT), 1, 2, 3) != CLEAT_BAD_ARGUMENT;
        char said[256];
        w->wrong += !cleat_last_error(device, said, sizeof said) || !strstr(said, "needs an array");
        cleat_array_free(out);
        cleat_array_free(spoilt);
    }
}

static void failures_are_shared(void **state) {
    (void)state;
    run_threads(spread_failure, &(shared_work){.wrong = 0});
    /* The handler's calls take turns too. The shared failure is told once. */
    assert_int_equal(heard.errors, THREADS * ROUNDS + 1);
    heard.errors = 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(kernels_and_views_are_shared),
        DEVICE_TEST(transfers_overlap),
        DEVICE_TEST(devices_open_and_programs_build),
        DEVICE_TEST(failures_are_shared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
