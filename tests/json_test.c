/* The JSON that commands print. A driver may put any bytes in a device's name. */
#include "support.h"

#include "cli/json.h"

#include <math.h>

#undef fail /* cmocka's */
bool fail(const char *format, ...) {
    (void)format;
    return false;
}

static void strings_are_escaped(void **state) {
    (void)state;
    text object = {0};
    add_string_field(&object, "a", "\"q\" \\ \n\x1f é語 \xff\xc3");
    add_string_field(&object, "b", "");
    assert_string_equal(object.data,
                        "\"a\":\"\\\"q\\\" \\\\ \\u000a\\u001f é語 \\ufffd\\ufffd\",\"b\":\"\"");
    clt_text_free(&object);
}

static void numbers_are_always_json(void **state) {
    (void)state;
    text object = {0};
    add_count_field(&object, "a", UINT64_MAX);
    add_real_field(&object, "b", 1.25e-7);
    add_real_field(&object, "c", INFINITY);
    add_flag_field(&object, "d", false);
    assert_string_equal(object.data,
                        "\"a\":18446744073709551615,\"b\":1.25e-07,\"c\":null,\"d\":false");
    clt_text_free(&object);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(strings_are_escaped),
                                       cmocka_unit_test(numbers_are_always_json)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
