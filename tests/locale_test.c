/* The library in a host program that has set a Turkish locale, where the decimal mark is a comma
 * and I is not the capital of i. */
#include "support.h"

#include <locale.h>
#include <stdio.h>

static void become_turkish(void) {
    /* Systems have few locales built, so this builds its own. */
    if (system("localedef -i tr_TR -f UTF-8 ./own") != 0) skip();
    assert_int_equal(setenv("LOCPATH", ".", 1), 0);
    assert_non_null(setlocale(LC_ALL, "own"));
    assert_string_equal(localeconv()->decimal_point, ",");
}

static void names_and_numbers_mean_the_same(void **state) {
    (void)state;
    become_turkish();
    assert_true(clt_contains_nocase("NVIDIA H200", "nvidia"));
    char selector[sizeof cleat_info(device)->platform];
    snprintf(selector, sizeof selector, "%s", cleat_info(device)->platform);
    for (char *c = selector; *c; c++)
        if (*c == 'i' || *c == 'I') *c ^= 'i' ^ 'I';
    reopen_with((cleat_device_desc){.selector = selector});

    cleat_array *half = cleat_empty(device, CLEAT_F32, cleat_vector(1)),
                *c = cleat_empty_like(half);
    assert_ok(cleat_fill(half, 0.5));
    assert_ok(cleat_gemm(1.5F, half, half, 0, c, NULL));
    assert_true(*(float *)downloaded(c) == 0.375F);
}

int main(void) {
    const struct CMUnitTest tests[] = {DEVICE_TEST(names_and_numbers_mean_the_same)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
