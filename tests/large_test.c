/* Arrays past 4 GiB, where a 32-bit index wraps. Skipped on devices with too little memory. */
#include "support.h"

static const size_t past_4_gib = ((size_t)1 << 32) + ((size_t)1 << 20);

static void need_room(void) {
    const cleat_device_info *info = cleat_info(device);
    if (info->shares_host_memory && !getenv("CLEAT_TEST_LARGE")) skip();
    if (info->max_allocation < past_4_gib || info->global_memory < 3 * past_4_gib) skip();
}

static cleat_array *tail_of(cleat_array *array, size_t count) {
    return cleat_view(array, cleat_array_count(array) - count, cleat_vector(count));
}

static void elementwise(void **state) {
    (void)state;
    need_room();
    size_t count = past_4_gib / 4;
    cleat_array *x = cleat_empty(device, CLEAT_U32, cleat_vector(count)), *y = cleat_empty_like(x);
    assert_ok(cleat_iota(x));
    assert_ok(cleat_copy(x, y));
    assert_ok(cleat_add(x, y, y));
    assert_int_equal(*(uint32_t *)downloaded(tail_of(y, 1)), 2 * (count - 1));
}

static void distances(void **state) {
    (void)state;
    need_room();
    static const size_t widths[] = {5, 128, 1000};
    cleat_array *bytes = cleat_empty(device, CLEAT_U8, cleat_vector(past_4_gib));
    assert_ok(cleat_fill(bytes, 1));
    assert_ok(cleat_fill(tail_of(bytes, 4096), 4));
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        size_t width = widths[i], rows = past_4_gib / width;
        cleat_array *a = cleat_view(bytes, 0, cleat_matrix(rows, width)),
                    *out = cleat_empty(device, CLEAT_U32, cleat_vector(rows));
        cleat_op_desc desc = {.size = sizeof desc};
        EACH_VARIANT("ssd", desc.variant) {
            assert_ok(cleat_fill(out, 0));
            assert_ok(cleat_ssd_at(a, cleat_rows(a, 0, 1), out, &desc, CLEAT_HERE));
            assert_int_equal(*(uint32_t *)downloaded(tail_of(out, 1)), 9 * width);
        }
        cleat_array_free(out);
    }
}

static void matmul(void **state) {
    (void)state;
    need_room();
    size_t side = 33000;
    cleat_array *column = cleat_empty(device, CLEAT_F32, cleat_matrix(side, 1)),
                *row = cleat_empty(device, CLEAT_F32, cleat_vector(side));
    cleat_array *c = cleat_empty(device, CLEAT_F32, cleat_matrix(side, side));
    assert_ok(cleat_iota(column));
    assert_ok(cleat_fill(row, 2));
    cleat_gemm_desc desc = {.size = sizeof desc};
    EACH_VARIANT("matmul", desc.variant) {
        assert_ok(cleat_fill(c, 0));
        assert_ok(cleat_gemm(1, column, row, 0, c, &desc));
        assert_true(*(float *)downloaded(tail_of(c, 1)) == 2 * (float)(side - 1));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(elementwise),
        DEVICE_TEST(distances),
        DEVICE_TEST(matmul),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
