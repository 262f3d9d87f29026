#include "cli/verify.h"

#include "base/sizes.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Past this many multiplications, a matrix product's elements are sampled. */
#define FULL_PRODUCT_BUDGET 5e8

static bool report_difference(const job *j, size_t index, number expected) {
    const table *out = &j->output;
    size_t columns = max_size(layout_columns(&out->layout), 1);
    return fail(
        "the result is wrong at row %zu, column %zu: the device gave %s, but the CPU gives %s",
        j->first_row + index / columns + 1, index % columns + 1,
        clt_number_label(value_at(out, index), out->layout.type).s,
        clt_number_label(expected, out->layout.type).s);
}

static bool verify_each(const job *j, number (*expect)(const job *j, size_t index)) {
    for (size_t i = 0, count = layout_count(&j->output.layout); i < count; i++) {
        number got = value_at(&j->output, i), expected = expect(j, i);
        bool same = got.kind != NUMBER_FLOAT ? got.u == expected.u
                                             : got.f == clt_as_double(expected) ||
                                                   (isnan(got.f) && isnan(clt_as_double(expected)));
        if (!same) return report_difference(j, i, expected);
    }
    return true;
}

static uint32_t run_distance(const uint8_t *a, const uint8_t *b, size_t count, bool squared) {
    int sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        int difference = a[i] - b[i];
        sum += abs(difference), squares += difference * difference;
    }
    return (uint32_t)(squared ? squares : sum);
}

uint64_t plain_distance(const uint8_t *a, const uint8_t *b, size_t width, bool squared) {
    enum { RUN = 64 }; /* compilers vectorise a loop whose length they know */
    uint64_t total = 0;
    for (; width >= RUN; a += RUN, b += RUN, width -= RUN)
        total += squared ? run_distance(a, b, RUN, true) : run_distance(a, b, RUN, false);
    return total + run_distance(a, b, width, squared);
}

static number distance_at(const job *j, size_t row, bool squared) {
    size_t width = layout_columns(&j->inputs[0].layout);
    const uint8_t *rows[2];
    for (size_t i = 0; i < 2; i++)
        rows[i] = (const uint8_t *)j->inputs[i].values +
                  (layout_rows(&j->inputs[i].layout) == 1 ? 0 : row * width);
    return (number){NUMBER_UINT, .u = plain_distance(rows[0], rows[1], width, squared)};
}

static number sad_at(const job *j, size_t row) {
    return distance_at(j, row, false);
}
static number ssd_at(const job *j, size_t row) {
    return distance_at(j, row, true);
}

static number sum_at(const job *j, size_t index) {
    cleat_type type = j->output.layout.type;
    number a = value_at(&j->inputs[0], index), b = value_at(&j->inputs[1], index);
    uint64_t bits = a.u + b.u; /* loading its low bytes wraps it */
    if (clt_is_float(type)) clt_store_nearest(type, &bits, (number){NUMBER_FLOAT, .f = a.f + b.f});
    return clt_load(type, &bits);
}

static number index_at(const job *j, size_t index) {
    (void)j;
    return (number){NUMBER_UINT, .u = index};
}

static number constant_at(const job *j, size_t index) {
    (void)index;
    return index_at(j, FILL_VALUE);
}

static number input_at(const job *j, size_t index) {
    return value_at(&j->inputs[0], index);
}

bool verify_sad(const job *j) {
    return verify_each(j, sad_at);
}
bool verify_ssd(const job *j) {
    return verify_each(j, ssd_at);
}
bool verify_add(const job *j) {
    return verify_each(j, sum_at);
}
bool verify_iota(const job *j) {
    return verify_each(j, index_at);
}
bool verify_fill(const job *j) {
    return verify_each(j, constant_at);
}

bool verify_copy(const job *j) {
    return memcmp(j->output.values, j->inputs[0].values, layout_bytes(&j->output.layout)) == 0 ||
           verify_each(j, input_at);
}

typedef struct {
    const float *a, *b, *c;
    size_t m, k, n;
} factors;

/* `scale` is the sum of the terms' magnitudes. In any order of addition, each of the k terms can
 * lose half an ulp of that; where it overflows, the order decides what comes out. */
static bool is_close(double got, double exact, double scale, size_t k) {
    if (isnan(exact)) return isnan(got);
    if (isinf(exact)) return got == exact || isnan(got);
    if (scale > FLT_MAX && !isfinite(got)) return true;
    return fabs(got - exact) <= (double)(k + 8) * (FLT_EPSILON / 2 * scale + FLT_MIN);
}

static bool verify_element(const job *j, const factors *f, size_t index) {
    const float *a = f->a + index / f->n * f->k, *b = f->b + index % f->n;
    double exact = 0, scale = 0;
    for (size_t i = 0; i < f->k; i++) {
        double term = (double)a[i] * b[i * f->n];
        exact += term;
        scale += fabs(term);
    }
    return is_close(f->c[index], exact, scale, f->k) ||
           report_difference(j, index, (number){NUMBER_FLOAT, .f = exact});
}

static double weight_of(size_t column) {
    return clt_hash(HASH_SEED, &column, sizeof column) >> 40 & 1 ? 1 : -1;
}

/* Freivalds' test: C x against A (B x), which every element takes part in. A row that differs by
 * more than rounding is likely to is then checked in full, so there is no false alarm. */
static bool verify_rows(const job *j, const factors *f) {
    double *x = calloc(f->n + 2 * f->k, sizeof *x);
    if (!x) return fail("out of memory");
    double *bx = x + f->n, *b_squares = bx + f->k;
    for (size_t column = 0; column < f->n; column++)
        x[column] = weight_of(column);
    for (size_t i = 0; i < f->k; i++) {
        for (size_t column = 0; column < f->n; column++) {
            double value = f->b[i * f->n + column];
            bx[i] += value * x[column];
            b_squares[i] += value * value;
        }
    }
    bool good = true;
    for (size_t row = 0; good && row < f->m; row++) {
        double difference = 0, squares = 0;
        for (size_t i = 0; i < f->k; i++) {
            double value = f->a[row * f->k + i];
            difference += value * bx[i];
            squares += value * value * b_squares[i];
        }
        for (size_t column = 0; column < f->n; column++) {
            double value = f->c[row * f->n + column];
            difference -= value * x[column];
            squares += value * value;
        }
        bool suspect =
            !(fabs(difference) <= 4 * FLT_EPSILON * sqrt((double)f->k * squares)) || isinf(squares);
        for (size_t column = 0; good && suspect && column < f->n; column++)
            good = verify_element(j, f, row * f->n + column);
    }
    free(x);
    return good;
}

bool verify_matmul(const job *j) {
    const layout *a = &j->inputs[0].layout;
    factors f = {j->inputs[0].values, j->inputs[1].values, j->output.values,
                 layout_rows(a),      layout_columns(a),   layout_columns(&j->inputs[1].layout)};
    size_t count = f.m * f.n;
    bool in_full = (double)count * (double)f.k <= FULL_PRODUCT_BUDGET;
    size_t step = in_full ? 1 : count / 1024 | 1;
    for (size_t index = 0; index < count; index += step)
        if (!verify_element(j, &f, index)) return false;
    return in_full || verify_rows(j, &f);
}
