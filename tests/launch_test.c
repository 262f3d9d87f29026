/* Arguments against the signature, and sizes against the device. */
#include "support.h"

static const char typed_source[] =
    "typedef float real;\n"
    "typedef struct { char tag; int value; } pair;\n"
    "kernel void scalars(global float *out, uchar a, int b, float c, ulong d, real e) {\n"
    "    out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e; }\n"
    "kernel void shapes(global int4 *out, pair p, local real *tile, constant int *table) {\n"
    "    tile[1] = p.value; out[0] = (int4)(p.tag, (int)tile[1], table[0], table[1]); }\n"
    "kernel void reals(global real *out) { out[0] = 1; }\n";

static const char sizes_source[] = "kernel void sizes(volatile global uint *out) {\n"
                                   "    atomic_inc(out); atomic_max(out + 1, get_global_id(0)); "
                                   "atomic_max(out + 2, get_local_size(0) * get_local_size(1)); }\n"
                                   "kernel __attribute__((reqd_work_group_size(4, 2, 1))) void "
                                   "fixed(global uint *out) { out[2] = get_local_size(0); }\n";

typedef struct {
    int8_t tag;
    int32_t value;
} pair;

static cleat_array *zeros(cleat_type type, size_t count) {
    cleat_array *array = cleat_empty(device, type, cleat_vector(count));
    assert_ok(cleat_fill(array, 0));
    return array;
}

static void count_and_kind_are_checked(void **state) {
    (void)state;
    cleat_kernel *add = add_kernel();
    cleat_array *x = counting(4, 0), *f = zeros(CLEAT_F32, 4);
    cleat_arg in = cleat_in(x), out = cleat_out(cleat_empty_like(x));
    cleat_range all = cleat_over(x);
    assert_refused(CLEAT_LAUNCH(add, all, in, out), CLEAT_BAD_ARGUMENT,
                   "takes 3 arguments, but got 2",
                   "add(global const int *x, global const int *y, global int *z)");
    assert_refused(CLEAT_LAUNCH(add, all, x, f, out), CLEAT_BAD_ARGUMENT, "argument 1", "int32",
                   "float32");
    assert_refused(CLEAT_LAUNCH(add, all, x, cleat_local(4), out), CLEAT_BAD_ARGUMENT,
                   "got local memory");
    assert_refused(CLEAT_LAUNCH(add, all, out, in, in), CLEAT_BAD_ARGUMENT, "cannot be written");
    assert_ok(CLEAT_LAUNCH(add, all, x, cleat_any_type(cleat_in(f)), out));
    assert_counts(out.as.array, 0, 1);
}

static void scalars_convert_exactly_or_not_at_all(void **state) {
    (void)state;
    cleat_kernel *k = cleat_compile(device, typed_source, "scalars");
    cleat_arg out = cleat_out(zeros(CLEAT_F32, 5));
    cleat_range one = cleat_range1(1);
    assert_refused(CLEAT_LAUNCH(k, one, out, 256, 0, 0, 0, 0), CLEAT_BAD_ARGUMENT, "`uchar a`",
                   "256", "uint8");
    assert_refused(CLEAT_LAUNCH(k, one, out, 0, 2.5, 0, 0, 0), CLEAT_BAD_ARGUMENT, "2.5", "int32");
    assert_refused(CLEAT_LAUNCH(k, one, out, 0, (size_t)1 << 31, 0, 0, 0), CLEAT_BAD_ARGUMENT,
                   "2147483648");
    assert_refused(CLEAT_LAUNCH(k, one, out, 0, 0, 0.1, 0, 0), CLEAT_BAD_ARGUMENT, "0.1",
                   "cast it to float");
    assert_refused(CLEAT_LAUNCH(k, one, out, 0, 0, 0, -1, 0), CLEAT_BAD_ARGUMENT, "-1", "uint64");
    assert_refused(CLEAT_LAUNCH(k, one, out, 0, 0, 0, 0, 16777217), CLEAT_BAD_ARGUMENT, "`real e`",
                   "float32");
    assert_ok(CLEAT_LAUNCH(k, one, out, 255.0, -3LL, 0.1F, 'A', 7));
    assert_memory_equal(downloaded(out.as.array), ((float[]){255, -3, 0.1F, 65, 7}),
                        5 * sizeof(float));
}

static void structs_vectors_local_and_constant(void **state) {
    (void)state;
    cleat_kernel *k = cleat_compile(device, typed_source, "shapes");
    cleat_array *table = counting(2, 8);
    cleat_arg out = cleat_out(zeros(CLEAT_I32, 4)), p = cleat_bytes(&(pair){6, 7}, sizeof(pair)),
              tile = cleat_local(2);
    cleat_range one = cleat_range1(1);
    assert_refused(CLEAT_LAUNCH(k, one, out, cleat_bytes("12345", 5), tile, table),
                   CLEAT_BAD_ARGUMENT, "8 bytes on the device, but got 5");
    assert_refused(CLEAT_LAUNCH(k, one, out, 3, tile, table), CLEAT_BAD_ARGUMENT, "cleat_bytes");
    assert_refused(CLEAT_LAUNCH(k, one, out, p, cleat_in(table), table), CLEAT_BAD_ARGUMENT,
                   "needs cleat_local");
    assert_refused(CLEAT_LAUNCH(k, one, out, p, cleat_local(0), table), CLEAT_BAD_ARGUMENT,
                   "count of 0");
    assert_refused(CLEAT_LAUNCH(k, one, zeros(CLEAT_I32, 5), p, tile, table), CLEAT_BAD_ARGUMENT,
                   "items of 16 bytes", "4 over");
    assert_refused(CLEAT_LAUNCH(k, one, out, p, cleat_local(1 << 28), table), CLEAT_BAD_GEOMETRY,
                   "1073741824 for its arguments");
    cleat_array *long_table = zeros(CLEAT_I32, cleat_info(device)->constant_memory / 4 + 1);
    assert_refused(CLEAT_LAUNCH(k, one, out, p, tile, long_table), CLEAT_BAD_ARGUMENT,
                   "constant memory");
    assert_ok(CLEAT_LAUNCH(k, one, out, p, tile, table));
    assert_counts(out.as.array, 6, 1);
}

static void typedefs_are_resolved(void **state) {
    (void)state;
    cleat_kernel *k = cleat_compile(device, typed_source, "reals");
    const cleat_parameter *p = cleat_kernel_parameter(k, 0);
    assert_string_equal(p->name, "out");
    assert_int_equal(p->kind, CLEAT_GLOBAL_POINTER);
    assert_int_equal(p->element, CLEAT_F32);
    assert_null(cleat_kernel_parameter(k, 1));
    assert_refused(CLEAT_LAUNCH(k, cleat_range1(1), counting(1, 0)), CLEAT_BAD_ARGUMENT,
                   "points to float32");
}

static void partial_overlap_with_a_write_is_refused(void **state) {
    (void)state;
    cleat_array *x = counting(9, 0), *low = cleat_view(x, 0, cleat_vector(8)),
                *high = cleat_view(x, 1, cleat_vector(8));
    cleat_array *z = cleat_empty_like(low);
    assert_ok(CLEAT_LAUNCH(add_kernel(), cleat_over(z), low, high, cleat_out(z)));
    assert_counts(z, 1, 2);
    assert_refused(CLEAT_LAUNCH(add_kernel(), cleat_over(z), low, low, high), CLEAT_BAD_ARGUMENT,
                   "overlaps `x`");
}

static cleat_status launch_sized(const char *name, cleat_launch_desc desc, uint32_t seen[3]) {
    cleat_array *out = zeros(CLEAT_U32, 3);
    desc.size = sizeof desc;
    cleat_status status = CLEAT_LAUNCH_WITH(cleat_compile(device, sizes_source, name), &desc, out);
    assert_int_equal(cleat_array_status(out), status);
    return status == CLEAT_OK ? cleat_download_u32(out, seen, 3) : status;
}

static void illegal_sizes_name_the_nearest_legal_ones(void **state) {
    (void)state;
    reopen_with((cleat_device_desc){.max_group_size = 64});
    uint32_t seen[3];
    cleat_launch_desc desc = {.global = cleat_range2(1000, 10000), .local = cleat_range2(1000, 1)};
    assert_refused(launch_sized("sizes", desc, seen), CLEAT_BAD_GEOMETRY, "1000 work-items",
                   "at most 64", "local size is 50x1");
    desc = (cleat_launch_desc){.global = cleat_range2(32, 32), .local = cleat_range2(16, 16)};
    assert_refused(launch_sized("sizes", desc, seen), CLEAT_BAD_GEOMETRY, "local size is 8x8");
    desc = (cleat_launch_desc){.global = cleat_range1(500), .local = cleat_range1(64)};
    assert_refused(launch_sized("sizes", desc, seen), CLEAT_BAD_GEOMETRY,
                   "500 is not a multiple of local size 64", "use 512", "local size 50");
    desc = (cleat_launch_desc){.global = cleat_range2(8, 8), .local = cleat_range2(8, 1)};
    assert_refused(launch_sized("fixed", desc, seen), CLEAT_BAD_GEOMETRY,
                   "reqd_work_group_size 4x2x1");
    desc.local = cleat_range2(8, 0);
    assert_refused(launch_sized("sizes", desc, seen), CLEAT_BAD_GEOMETRY, "no work-items");
    assert_refused(
        launch_sized("sizes", (cleat_launch_desc){.global = cleat_range1((size_t)-4)}, seen),
        CLEAT_BAD_GEOMETRY, "negative");
    assert_refused(launch_sized("sizes", (cleat_launch_desc){0}, seen), CLEAT_BAD_GEOMETRY,
                   "1 to 3 dimensions");
}

static void exactly_the_work_items_asked_for_run(void **state) {
    (void)state;
    uint32_t seen[3] = {0};
    assert_ok(launch_sized("sizes", (cleat_launch_desc){.global = cleat_range1(1009)}, seen));
    assert_int_equal(seen[0], 1009);
    assert_ok(launch_sized("sizes", (cleat_launch_desc){.global = cleat_range3(6, 100, 7)}, seen));
    assert_int_equal(seen[0], 4200);
    assert_in_range(seen[2], 64, 256);
    assert_ok(launch_sized(
        "sizes", (cleat_launch_desc){.global = cleat_range1(10), .offset = cleat_range1(90)},
        seen));
    assert_int_equal(seen[1], 99);
    assert_ok(launch_sized("fixed", (cleat_launch_desc){.global = cleat_range2(8, 8)}, seen));
    assert_int_equal(seen[2], 4);
    assert_ok(launch_sized("sizes",
                           (cleat_launch_desc){.global = cleat_range1(500),
                                               .local = cleat_range1(64),
                                               .round_up = true},
                           seen));
    assert_int_equal(seen[0], 512);
}

static void a_shape_becomes_a_range_of_columns_by_rows(void **state) {
    (void)state;
    cleat_range range = cleat_over(cleat_empty(device, CLEAT_U8, cleat_matrix(10000, 1000)));
    assert_int_equal(range.x, 1000);
    assert_int_equal(range.y, 10000);
}

static void events_give_times(void **state) {
    (void)state;
    double seconds;
    cleat_event *untimed = cleat_record(device);
    assert_refused(cleat_seconds(untimed, untimed, &seconds), CLEAT_INVALID, "`timing`");
    reopen_with((cleat_device_desc){.timing = true});
    cleat_array *x = counting(1 << 20, 0);
    cleat_kernel *add = add_kernel();
    cleat_event *before = cleat_record(device), *launch;
    assert_ok(CLEAT_LAUNCH_WITH(
        add, (&(cleat_launch_desc){sizeof(cleat_launch_desc), cleat_over(x), .event = &launch}), x,
        x, x));
    cleat_event *after = cleat_record(device);
    double around;
    assert_ok(cleat_seconds(launch, launch, &seconds));
    assert_ok(cleat_seconds(before, after, &around));
    assert_true(seconds > 0 && around >= seconds);
    assert_refused(cleat_seconds(after, before, &seconds), CLEAT_INVALID, "swap them");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(count_and_kind_are_checked),
        DEVICE_TEST(scalars_convert_exactly_or_not_at_all),
        DEVICE_TEST(structs_vectors_local_and_constant),
        DEVICE_TEST(typedefs_are_resolved),
        DEVICE_TEST(partial_overlap_with_a_write_is_refused),
        DEVICE_TEST(illegal_sizes_name_the_nearest_legal_ones),
        DEVICE_TEST(exactly_the_work_items_asked_for_run),
        DEVICE_TEST(a_shape_becomes_a_range_of_columns_by_rows),
        DEVICE_TEST(events_give_times),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
