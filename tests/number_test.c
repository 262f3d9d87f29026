/* Exact conversion between element types. */
#include "support.h"

#include <math.h>

static bool fits(cleat_type type, number value) {
    uint64_t slot;
    return clt_store_exact(type, &slot, value);
}

static number whole(int64_t value) {
    return (number){NUMBER_INT, .i = value};
}
static number real(double value) {
    return (number){NUMBER_FLOAT, .f = value};
}

static void edges_of_each_type(void **state) {
    (void)state;
    assert_true(fits(CLEAT_I8, whole(-128)) && fits(CLEAT_I8, real(127)));
    assert_false(fits(CLEAT_I8, whole(-129)) || fits(CLEAT_I8, real(128)) ||
                 fits(CLEAT_U8, whole(-1)));
    assert_true(fits(CLEAT_I64, real(-0x1p63)) && fits(CLEAT_U64, real(0x1p63)));
    assert_false(fits(CLEAT_I64, real(0x1p63)) || fits(CLEAT_U64, real(0x1p64)) ||
                 fits(CLEAT_I32, real(NAN)));
    assert_false(fits(CLEAT_F64, whole(INT64_MAX)) ||
                 fits(CLEAT_F64, (number){NUMBER_UINT, .u = UINT64_MAX}));
    assert_true(fits(CLEAT_F32, whole(-(1 << 24))) && fits(CLEAT_F32, real(INFINITY)) &&
                fits(CLEAT_F16, real(NAN)));
    assert_false(fits(CLEAT_F32, whole((1 << 24) + 1)) || fits(CLEAT_F32, real(1e39)) ||
                 fits(CLEAT_F16, real(2049)));
}

static void every_half_survives_numbers_and_text(void **state) {
    (void)state;
    for (uint32_t i = 0; i <= UINT16_MAX; i++) {
        uint16_t bits = (uint16_t)i, back = 0;
        number value = clt_load(CLEAT_F16, &bits);
        if (isnan(value.f)) continue;
        assert_true(clt_store_nearest(CLEAT_F16, &back,
                                      real(strtod(clt_number_label(value, CLEAT_F16).s, NULL))));
        assert_int_equal(back, bits);
    }
    assert_true(clt_load(CLEAT_F16, &(uint16_t){0x7bff}).f == 65504 &&
                clt_load(CLEAT_F16, &(uint16_t){1}).f == 0x1p-24);
}

static void labels_are_short(void **state) {
    (void)state;
    assert_string_equal(clt_number_label(real(0.1F), CLEAT_F32).s, "0.1");
    assert_string_equal(clt_number_label(real(0.1F), CLEAT_F64).s, "0.10000000149011612");
    assert_string_equal(clt_number_label(whole(INT64_MIN), CLEAT_I64).s, "-9223372036854775808");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edges_of_each_type),
        cmocka_unit_test(every_half_survives_numbers_and_text),
        cmocka_unit_test(labels_are_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
