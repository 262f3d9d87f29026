/* SAD and SSD, on every variant that the device runs. */
#include "support.h"

typedef struct {
    size_t rows, width;
    bool squared;
    enum { PAIRS, ONE_B, ONE_A } form;
    size_t offset; /* of the inputs in their buffers */
    bool extreme, wide_out;
} example;

static cleat_array *input(const example *e, size_t rows, int extreme_value, uint8_t **values) {
    size_t count = e->offset + rows * e->width;
    uint8_t *all = e->extreme ? memset(allocate(count), extreme_value, count) : random_bytes(count);
    *values = all + e->offset;
    return cleat_view(cleat_upload_u8(device, all, count), e->offset, cleat_matrix(rows, e->width));
}

static void check(example e) {
    uint8_t *xs, *ys;
    cleat_array *x = input(&e, e.form == ONE_A ? 1 : e.rows, 0, &xs),
                *y = input(&e, e.form == ONE_B ? 1 : e.rows, 255, &ys);
    cleat_type type = e.wide_out  ? CLEAT_U64
                      : e.squared ? cleat_ssd_type(e.width)
                                  : cleat_sad_type(e.width);
    cleat_op_desc desc = {.size = sizeof desc};
    EACH_VARIANT("ssd", desc.variant) {
        cleat_array *out = cleat_empty(device, type, cleat_vector(e.rows));
        assert_ok((e.squared ? cleat_ssd_at : cleat_sad_at)(x, y, out, &desc, CLEAT_HERE));
        const void *totals = downloaded(out);
        for (size_t row = 0; row < e.rows; row++) {
            uint64_t expected = 0, got = element_of(type, totals, row).u;
            for (size_t i = 0; i < e.width; i++) {
                int difference = xs[(e.form == ONE_A ? 0 : row * e.width) + i] -
                                 ys[(e.form == ONE_B ? 0 : row * e.width) + i];
                expected += (uint64_t)(e.squared ? difference * difference : abs(difference));
            }
            if (got != expected)
                fail_msg("%s, %zux%zu, row %zu: %zu, not %zu", desc.variant, e.rows, e.width, row,
                         (size_t)got, (size_t)expected);
        }
    }
}

static void widths_of_every_kind(void **state) {
    (void)state;
    static const size_t widths[] = {1, 3, 5, 15, 16, 17, 100, 128, 784, 1009};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        check((example){1031, widths[i], .squared = i % 2, .form = PAIRS});
        check((example){37, widths[i], .squared = i % 2 == 0, .form = i % 3 ? ONE_B : ONE_A});
    }
}

static void few_rows_and_none(void **state) {
    (void)state;
    for (size_t rows = 0; rows < 6; rows++) {
        check((example){rows, 5, .squared = false});
        check((example){rows, 17, .squared = true});
        check((example){rows, 1009, .squared = false, .form = ONE_B});
        check((example){rows, 0, .squared = true});
    }
}

static void inputs_that_start_unaligned(void **state) {
    (void)state;
    check((example){33, 5, .offset = 3});
    check((example){33, 128, .squared = true, .offset = 1});
}

static void long_rows(void **state) {
    (void)state;
    check((example){3, 16385, .squared = true});
    check((example){19, 50001, .form = ONE_B});
    check((example){2, 1 << 21, .squared = true, .form = ONE_A});
}

static void totals_at_the_limit_of_their_type(void **state) {
    (void)state;
    assert_int_equal(cleat_ssd_type(66051), CLEAT_U32);
    assert_int_equal(cleat_ssd_type(66052), CLEAT_U64);
    assert_int_equal(cleat_sad_type(16843009), CLEAT_U32);
    assert_int_equal(cleat_sad_type(16843010), CLEAT_U64);
    check((example){2, 66051, .squared = true, .extreme = true});
    check((example){2, 66052, .squared = true, .extreme = true});
    check((example){1, 16843010, .extreme = true});
    check((example){9, 5, .extreme = true, .wide_out = true});
    check((example){9, 128, .squared = true, .extreme = true, .wide_out = true});
}

static void a_card_with_small_groups(void **state) {
    (void)state;
    reopen_with((cleat_device_desc){.max_group_size = 64});
    check((example){301, 5, .squared = false});
    check((example){301, 784, .squared = true});
    check((example){3, 40000, .squared = true});
}

static cleat_array *bytes(size_t rows, size_t width) {
    return cleat_upload(device, CLEAT_U8, cleat_matrix(rows, width), allocate(rows * width));
}

static void mismatches_give_both_numbers(void **state) {
    (void)state;
    cleat_array *out = cleat_empty(device, CLEAT_U32, cleat_vector(3));
    assert_refused(cleat_sad(bytes(3, 5), bytes(3, 6), out), CLEAT_INVALID, "5 and 6 bytes");
    assert_refused(cleat_sad(bytes(3, 5), bytes(2, 5), out), CLEAT_INVALID, "3 and 2 rows");
    assert_refused(cleat_sad(bytes(4, 5), bytes(1, 5), out), CLEAT_INVALID, "3 elements", "4 rows");
    assert_refused(cleat_sad(counting(3, 0), bytes(1, 3), out), CLEAT_INVALID, "must be uint8");
    assert_refused(cleat_sad(bytes(3, 5), bytes(3, 5), bytes(3, 1)), CLEAT_INVALID,
                   "output is uint8");
    assert_refused(cleat_ssd(bytes(3, 70000), bytes(1, 70000), out), CLEAT_INVALID,
                   "must be uint64");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(widths_of_every_kind),
        DEVICE_TEST(few_rows_and_none),
        DEVICE_TEST(inputs_that_start_unaligned),
        DEVICE_TEST(long_rows),
        DEVICE_TEST(totals_at_the_limit_of_their_type),
        DEVICE_TEST(a_card_with_small_groups),
        DEVICE_TEST(mismatches_give_both_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
