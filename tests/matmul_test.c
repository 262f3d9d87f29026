/* The matrix product, on every variant that the device runs. */
#include "support.h"

#include <float.h>
#include <math.h>

typedef struct {
    size_t m, k, n;
    bool transpose_a, transpose_b;
    size_t margin; /* elements before each matrix, and after each of its rows */
    float alpha, beta;
    const char *variant, *tiling; /* default: the library's choice, and then each variant */
} example;

typedef struct {
    cleat_block block;
    cleat_shape whole;
    float *values;
} matrix;

static matrix random_matrix(size_t rows, size_t columns, size_t margin) {
    matrix x = {
        {{rows, columns}, margin, columns + margin}, {rows + (margin > 0), columns + margin}, NULL};
    x.values = allocate(x.whole.rows * x.whole.columns * sizeof(float));
    for (size_t i = 0; i < x.whole.rows * x.whole.columns; i++)
        x.values[i] = (float)(random_bits() >> 40) * 0x1p-23F - 1;
    return x;
}

static size_t index_in(const matrix *x, size_t row, size_t column, bool transposed) {
    return x->block.offset +
           (transposed ? column * x->block.stride + row : row * x->block.stride + column);
}

static cleat_array *upload(const matrix *x) {
    return cleat_upload(device, CLEAT_F32, x->whole, x->values);
}

static void compare(const example *e, const matrix *a, const matrix *b, const matrix *c, float *got,
                    const char *variant) {
    for (size_t row = 0; row < e->m; row++) {
        for (size_t column = 0; column < e->n; column++) {
            size_t at = index_in(c, row, column, false);
            double exact = e->beta == 0 ? 0 : (double)e->beta * c->values[at], scale = fabs(exact);
            for (size_t i = 0; i < e->k && e->alpha != 0; i++) {
                double term = (double)e->alpha * a->values[index_in(a, row, i, e->transpose_a)] *
                              b->values[index_in(b, i, column, e->transpose_b)];
                exact += term, scale += fabs(term);
            }
            double allowed = (4 + sqrt((double)e->k)) * (FLT_EPSILON / 2 * scale + 0x1p-149);
            bool right = isnan(exact)          ? isnan(got[at])
                         : isinf((float)exact) ? got[at] == (float)exact
                                               : fabs(got[at] - exact) <= allowed;
            if (!right)
                fail_msg("%s, %zux%zux%zu at (%zu, %zu): %.9g, not %.9g", variant, e->m, e->k, e->n,
                         row, column, got[at], exact);
            got[at] = c->values[at];
        }
    }
    assert_memory_equal(got, c->values,
                        c->whole.rows * c->whole.columns * sizeof *got); /* the margins */
}

static void check_with(example e, void (*prepare)(matrix *a, matrix *b, matrix *c)) {
    matrix a = random_matrix(e.transpose_a ? e.k : e.m, e.transpose_a ? e.m : e.k, e.margin);
    matrix b = random_matrix(e.transpose_b ? e.n : e.k, e.transpose_b ? e.k : e.n, e.margin);
    matrix c = random_matrix(e.m, e.n, e.margin);
    if (prepare) prepare(&a, &b, &c);
    cleat_gemm_desc desc = {sizeof desc,
                            .a = a.block,
                            .b = b.block,
                            .c = c.block,
                            .transpose_a = e.transpose_a,
                            .transpose_b = e.transpose_b};
    const char *chosen = NULL;
    desc.chosen = &chosen, desc.variant = e.variant, desc.tiling = e.tiling;
    size_t v = 0;
    do {
        cleat_array *out = upload(&c);
        assert_ok(cleat_gemm(e.alpha, upload(&a), upload(&b), e.beta, out, &desc));
        compare(&e, &a, &b, &c, downloaded(out), chosen);
    } while (!e.variant && (desc.variant = variant_at("matmul", v++)));
}

static void check(example e) {
    check_with(e, NULL);
}

static void shapes_of_every_kind(void **state) {
    (void)state;
    static const size_t shapes[][3] = {
        {1, 1, 1},    {3, 3, 3},        {1, 300, 1}, {130, 1, 7}, {128, 32, 128}, {131, 67, 257},
        {5, 2053, 9}, {1153, 161, 140}, {0, 4, 3},   {4, 3, 0},   {3, 0, 5}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        check((example){shapes[i][0], shapes[i][1], shapes[i][2], .alpha = 1});
}

static void transposes_strides_and_scales(void **state) {
    (void)state;
    for (int form = 0; form < 4; form++) {
        check((example){137, 45, 150, form % 2, form / 2, 3, .alpha = -0.5F, 2});
        check((example){20, 64, 36, form % 2, form / 2, 4, .alpha = 3, 0});
    }
    check((example){6, 0, 7, .alpha = 1, .beta = 3});
}

static void vectors_and_long_inner_dimensions(void **state) {
    (void)state;
    for (int form = 0; form < 4; form++) {
        size_t margin = form == 1 || form == 2;
        check((example){form % 2 ? 700 : 2, 1300, form % 2 ? 2 : 700, form % 2, form / 2, margin,
                        .alpha = 2, -1});
    }
    check((example){8, 40000, 4, .alpha = 1});
    check((example){21, 9001, 18, .margin = 1, .alpha = 2, .beta = 1});
}

/* A CPU takes a second or so to build each form of a kernel, so it gets fewer of them. */
static void random_shapes(void **state) {
    (void)state;
    for (int i = 0; i < (is_fast() ? 16 : 3); i++) {
        size_t sizes[3], step = i % 2 ? 4 : 1;
        for (size_t d = 0; d < 3; d++)
            sizes[d] = step * (1 + random_bits() % ((d == 1 ? 1500 : 300) / step));
        uint64_t bits = random_bits();
        check((example){sizes[0], sizes[1], sizes[2], bits & 1, bits & 2, bits & 4 ? step : 0,
                        .alpha = 2, bits & 8 ? 0 : -1});
    }
}

static void each_listed_tiling(void **state) {
    (void)state;
    example e = {141, 77, 270, .alpha = 1};
    EACH_VARIANT("matmul", e.variant) {
        size_t count = 0;
        for (; (e.tiling = cleat_tiling_name(device, e.variant, count)); count++)
            if (!is_cpu() || count % 4 == 0) check(e);
        assert_true(count > 0);
    }
    cleat_array *a = upload(&(matrix){.whole = {1, 1}, .values = (float[]){1}});
    cleat_gemm_desc odd = {sizeof odd, "portable", .tiling = "48x64x8/4x4"};
    assert_refused(cleat_gemm(1, a, a, 0, cleat_empty_like(a), &odd), CLEAT_UNSUPPORTED,
                   "no tiling \"48x64x8/4x4\"");
}

static void enough_tiles_to_fill_a_large_card(void **state) {
    (void)state;
    check((example){1500, 130, 2680, .alpha = 1});
}

static void spoil_c(matrix *a, matrix *b, matrix *c) {
    (void)a, (void)b, c->values[0] = NAN;
}
static void spoil_a(matrix *a, matrix *b, matrix *c) {
    (void)b, (void)c, a->values[0] = NAN;
}

static void a_zero_factor_hides_what_it_scales(void **state) {
    (void)state;
    check_with((example){9, 9, 9, .alpha = 1, .beta = 0}, spoil_c);
    check_with((example){9, 9, 9, .alpha = 0, .beta = 2}, spoil_a);
}

static void scale_line(matrix *x, size_t line, bool is_column, float factor) {
    for (size_t i = 0; i < (is_column ? x->block.shape.rows : x->block.shape.columns); i++)
        x->values[index_in(x, line, i, is_column)] *= factor;
}

static void plant_non_finite(matrix *a, matrix *b, matrix *c) {
    (void)c;
    a->values[index_in(a, 3, 5, false)] = INFINITY;
    a->values[index_in(a, 4, 39, false)] = NAN;
    b->values[index_in(b, 5, 7, false)] = 0;
    b->values[index_in(b, 9, 299, false)] = -INFINITY;
}

/* Each in a tile of its own, beside tiles of ordinary values. */
static void plant_extremes(matrix *a, matrix *b, matrix *c) {
    (void)c;
    scale_line(a, 0, false, 0);
    a->values[1] = FLT_MAX;
    scale_line(a, 130, false, 0x1p-125F);
    scale_line(b, 131, true, 0x1p100F);
    scale_line(a, 260, false, 0x1p-60F);
    scale_line(b, 270, true, 0x1p-75F);
}

static void special_values_come_out_as_in_float32(void **state) {
    (void)state;
    check_with((example){300, 40, 300, .alpha = 1}, plant_non_finite);
    check_with((example){300, 40, 300, .alpha = 2, .beta = 1}, plant_non_finite);
    check_with((example){1500, 40, 2680, .alpha = 2, .beta = 1}, plant_non_finite);
    check_with((example){400, 40, 400, .alpha = 1}, plant_extremes);
    check_with((example){200, 256, 300, .alpha = 2, .beta = 1}, plant_non_finite);
    check_with((example){400, 256, 400, .alpha = 1}, plant_extremes);
}

static void scale_each_line(matrix *a, matrix *b, matrix *c) {
    (void)c;
    for (size_t i = 0; i < a->block.shape.rows; i++)
        scale_line(a, i, false, i == 5 ? 0 : ldexpf(1.0F / 3, (int)(random_bits() % 50) - 10));
    for (size_t i = 0; i < b->block.shape.columns; i++)
        scale_line(b, i, true, ldexpf(1.0F / 3, (int)(random_bits() % 50) - 10));
}

/* Every term counts, though most values are far below the largest in their line. */
static void pair_large_with_small(matrix *a, matrix *b, matrix *c) {
    (void)c;
    for (size_t i = 0; i < a->block.shape.columns; i++) {
        scale_line(a, i, true, ldexpf(1.0F / 3, (int)(i % 40)));
        scale_line(b, i, false, ldexpf(1.0F / 3, -(int)(i % 40)));
    }
}

static void hide_one_outlier(matrix *a, matrix *b, matrix *c) {
    (void)c;
    a->values[index_in(a, 129, 7, false)] = 0x1p36F / 3;
    scale_line(b, 7, false, 0);
}

static void each_element_is_accurate_whatever_the_magnitudes(void **state) {
    (void)state;
    check_with((example){130, 300, 140, .alpha = 1}, scale_each_line);
    /* So many tiles that a Hopper card takes them in pairs, with one left over in each row. */
    check_with((example){130, 256, 8500, .alpha = 1}, scale_each_line);
    check_with((example){130, 300, 140, .alpha = 1}, pair_large_with_small);
    check_with((example){130, 300, 140, .alpha = 1}, hide_one_outlier);
}

static const float *product_by(const char *variant, const matrix *a, const matrix *b) {
    cleat_array *c = cleat_empty(device, CLEAT_F32, cleat_matrix(a->whole.rows, b->whole.columns));
    cleat_gemm_desc desc = {sizeof desc, .variant = variant};
    assert_ok(cleat_gemm(1, upload(a), upload(b), 0, c, &desc));
    return downloaded(c);
}

/* 2049 is the least whole number that is no float16. The signs keep the sums small. */
static void whole_numbers_stay_exact(void **state) {
    (void)state;
    enum { N = 8, K = 257 };
    matrix a = random_matrix(N, K, 0), b = random_matrix(K, N, 0);
    for (size_t i = 0; i < (size_t)N * K; i++) {
        a.values[i] = i % K % 2 ? -2049 : 2049;
        b.values[i] = 2049;
    }
    const char *variant;
    EACH_VARIANT("matmul", variant) {
        assert_true(product_by(variant, &a, &b)[N + 1] == 2049 * 2049);
    }
}

/* With six products, hopper16 would give the bits that hopper does. */
static void usual_data_takes_float16_parts(void **state) {
    (void)state;
    const char *variant;
    EACH_VARIANT("matmul", variant) {
        if (strcmp(variant, "hopper16") != 0) continue;
        matrix a = random_matrix(130, 320, 0), b = random_matrix(320, 140, 0);
        scale_each_line(&a, &b, NULL);
        assert_memory_not_equal(product_by(variant, &a, &b), product_by("hopper", &a, &b),
                                sizeof(float) * 130 * 140);
        hide_one_outlier(&a, &b, NULL);
        scale_line(&a, 7, true, 0x1p40F);
        assert_memory_equal(product_by(variant, &a, &b), product_by("hopper", &a, &b),
                            sizeof(float) * 130 * 140);
    }
}

static void the_identity_changes_no_bit(void **state) {
    (void)state;
    enum { N = 260 };
    matrix a = random_matrix(N, N, 0),
           identity = {a.block, a.whole, allocate(sizeof(float) * N * N)};
    for (size_t i = 0; i < N; i++) {
        identity.values[i * N + i] = 1;
        scale_line(&a, i, false, 1.0F / 3);
    }
    cleat_gemm_desc desc = {.size = sizeof desc};
    EACH_VARIANT("matmul", desc.variant) {
        cleat_array *x = upload(&a), *one = upload(&identity), *left = cleat_empty_like(x),
                    *both = cleat_empty_like(x);
        assert_ok(cleat_gemm(1, one, x, 0, left, &desc));
        assert_ok(cleat_gemm(1, left, one, 0, both, &desc));
        assert_memory_equal(downloaded(both), a.values, sizeof(float) * N * N);
    }
}

static void small_groups_and_small_memory(void **state) {
    (void)state;
    reopen_with((cleat_device_desc){.max_group_size = 64});
    check((example){131, 67, 257, .alpha = 1});
    reopen_with((cleat_device_desc){.max_group_size = 2});
    check((example){13, 67, 25, .alpha = 1});
    check((example){1, 67, 25, .alpha = 1});
    reopen_with((cleat_device_desc){.max_allocation = 370000}); /* several panels each way */
    check((example){300, 300, 290, .margin = 1, .alpha = 2, .beta = -1});
    check((example){70, 1300, 60, .alpha = 1});
}

static void blocks_of_one_array(void **state) {
    (void)state;
    matrix x = random_matrix(4, 4, 0);
    cleat_array *array = upload(&x);
    cleat_gemm_desc desc = {sizeof desc, .a = {{2, 2}, 8, 0}, .b = {{2, 2}, 2, 0},
                            .c = {{2, 2}, 10, 0}};
    assert_ok(cleat_gemm(-1, array, array, 1, array, &desc));
    const float *v = x.values, *got = downloaded(array);
    assert_float_equal(got[10], v[10] - v[8] * v[2] - v[9] * v[6], 1e-6);
    desc.c.offset = 9;
    assert_refused(cleat_gemm(-1, array, array, 1, array, &desc), CLEAT_INVALID, "C overlaps");
}

static void mismatches_give_both_numbers(void **state) {
    (void)state;
    matrix x = random_matrix(2, 3, 0), y = random_matrix(3, 4, 0);
    cleat_array *a = upload(&x), *b = upload(&y),
                *c = cleat_empty(device, CLEAT_F32, cleat_matrix(2, 4));
    assert_refused(cleat_gemm(1, a, b, 1, c, NULL), CLEAT_UNWRITTEN, "2x4 float32");
    assert_refused(cleat_matmul(b, a, c), CLEAT_INVALID, "4 and 2, must be equal");
    assert_refused(cleat_matmul(a, b, cleat_view(c, 0, cleat_matrix(4, 2))), CLEAT_INVALID,
                   "product is 2x4, but C is 4x2");
    assert_refused(cleat_matmul(counting(3, 0), b, c), CLEAT_INVALID, "A is 1x3 int32");
    assert_refused(
        cleat_gemm(1, a, b, 0, c, (&(cleat_gemm_desc){sizeof(cleat_gemm_desc), .a.offset = 1})),
        CLEAT_INVALID, "needs 7 elements", "has 6");
    assert_refused(
        cleat_gemm(1, a, b, 0, c, (&(cleat_gemm_desc){sizeof(cleat_gemm_desc), .b.stride = 3})),
        CLEAT_INVALID, "stride is only 3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(shapes_of_every_kind),
        DEVICE_TEST(transposes_strides_and_scales),
        DEVICE_TEST(vectors_and_long_inner_dimensions),
        DEVICE_TEST(random_shapes),
        DEVICE_TEST(each_listed_tiling),
        DEVICE_TEST(enough_tiles_to_fill_a_large_card),
        DEVICE_TEST(a_zero_factor_hides_what_it_scales),
        DEVICE_TEST(special_values_come_out_as_in_float32),
        DEVICE_TEST(each_element_is_accurate_whatever_the_magnitudes),
        DEVICE_TEST(whole_numbers_stay_exact),
        DEVICE_TEST(usual_data_takes_float16_parts),
        DEVICE_TEST(the_identity_changes_no_bit),
        DEVICE_TEST(small_groups_and_small_memory),
        DEVICE_TEST(blocks_of_one_array),
        DEVICE_TEST(mismatches_give_both_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
