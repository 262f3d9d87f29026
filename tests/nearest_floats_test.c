/* What only the library offers in a search among floats and bits. cli/test_search_properties.py
 * has the metrics themselves. */
#include "support.h"

#include "ops/nearest/floats/floats.h"

#include <float.h>
#include <math.h>

enum { ROWS = 1500, QUERIES = 12, WIDTH = 21, K = 6 };

static const cleat_metric metrics[] = {CLEAT_SSD, CLEAT_IP, CLEAT_COSINE};

static float random_value(void) {
    return (float)(random_bits() >> 40) * 0x1p-23f - 1;
}

static float *random_rows(size_t count) {
    float *values = allocate(count * WIDTH * sizeof *values);
    for (size_t i = 0; i < count * WIDTH; i++)
        values[i] = random_value();
    return values;
}

static cleat_array *upload(const float *values, size_t rows) {
    return cleat_upload(device, CLEAT_F32, cleat_matrix(rows, WIDTH), values);
}

static cleat_array *output(cleat_type type, size_t queries) {
    return cleat_empty(device, type, cleat_matrix(queries, K));
}

static float plain_distance(const float *a, const float *b, cleat_metric metric) {
    double sum = 0, of_a = 0, of_b = 0;
    for (size_t i = 0; i < WIDTH; i++) {
        double x = a[i], y = b[i];
        sum += metric == CLEAT_SSD ? (x - y) * (x - y) : x * y;
        of_a += x * x, of_b += y * y;
    }
    return (float)(metric != CLEAT_COSINE || of_a * of_b == 0 ? sum : sum / sqrt(of_a * of_b));
}

/* No row that was left out is better than the last, and each distance is right to its last bit. */
static void assert_best(const float *base, const float *queries, cleat_metric metric,
                        const cleat_array *ids, const cleat_array *distances) {
    const uint32_t *id = downloaded(ids);
    const float *got = downloaded(distances);
    for (size_t q = 0; q < cleat_array_shape(ids).rows; q++, id += K, got += K) {
        for (size_t i = 0; i < K; i++) {
            float right = plain_distance(queries + q * WIDTH, base + (size_t)id[i] * WIDTH, metric);
            bool is_same = got[i] == right || (isnan(got[i]) && isnan(right));
            if (!is_same && !(fabsf(got[i] - right) < FLT_MIN))
                fail_msg("metric %d, query %zu: row %u is at %a, not %a", metric, q, id[i],
                         (double)right, (double)got[i]);
        }
        size_t better = 0;
        for (size_t row = 0; row < ROWS; row++) {
            float x = plain_distance(queries + q * WIDTH, base + row * WIDTH, metric);
            bool is_tie = x == got[K - 1] || (isnan(x) && isnan(got[K - 1]));
            bool is_worse = isnan(x) || (metric == CLEAT_SSD ? x > got[K - 1] : x < got[K - 1]);
            better += is_tie ? row < id[K - 1] : !is_worse;
        }
        assert_int_equal(better, K - 1);
    }
}

static void a_prepared_base_serves_each_metric_in_parts(void **state) {
    (void)state;
    float *base = random_rows(ROWS), *queries = random_rows(QUERIES);
    cleat_array *rows = upload(base, ROWS);
    cleat_base *ready = cleat_prepare(rows);
    cleat_fill(rows, 0);
    for (size_t i = 0; i < 2 * COUNT_OF(metrics); i++) {
        cleat_nearest_desc desc = {sizeof desc, .metric = metrics[i % COUNT_OF(metrics)],
                                   .scratch_bytes = i < COUNT_OF(metrics) ? 0 : 20000};
        cleat_array *ids = output(CLEAT_U32, QUERIES), *distances = output(CLEAT_F32, QUERIES);
        assert_ok(cleat_search(ready, upload(queries, QUERIES), ids, distances, &desc));
        assert_best(base, queries, desc.metric, ids, distances);
    }
    cleat_base_free(ready);
}

/* Products overflow and underflow a float, and each fourth row is nearly the same. */
static float *hostile_rows(size_t count) {
    float *values = random_rows(count);
    for (size_t i = 0; i < count * WIDTH; i++) {
        static const float scales[] = {1e-3f, 1, 1e-24f, 1e24f};
        size_t kind = i / WIDTH % COUNT_OF(scales);
        values[i] = values[i] * scales[kind] + (kind ? 0.0f : 1000.0f);
    }
    memset(values + (size_t)5 * WIDTH, 0, WIDTH * sizeof *values);
    values[(size_t)6 * WIDTH] = INFINITY;
    values[(size_t)7 * WIDTH] = NAN;
    return values;
}

static void a_device_without_float64(void **state) {
    (void)state;
    ((cleat_device_info *)cleat_info(device))->has_float64 = false;
    float *base = hostile_rows(ROWS), *queries = hostile_rows(QUERIES);
    cleat_array *rows = upload(base, ROWS);
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        /* A few at a time skip the filter, whose kernels take long to build. */
        size_t count = metrics[i] == CLEAT_IP || !is_cpu() ? QUERIES : 3;
        cleat_nearest_desc desc = {sizeof desc, .metric = metrics[i]};
        for (const float *at = queries; at < queries + (size_t)QUERIES * WIDTH;
             at += count * WIDTH) {
            cleat_array *ids = output(CLEAT_U32, count), *distances = output(CLEAT_F32, count);
            assert_ok(cleat_nearest(rows, upload(at, count), ids, distances, &desc));
            assert_best(base, at, desc.metric, ids, distances);
        }
    }
}

static void a_radius_in_too_few_rows_leaves_slots_empty(void **state) {
    (void)state;
    float *values = random_rows(2);
    for (size_t rows = 0; rows <= 2; rows += 2) {
        cleat_nearest_desc desc = {sizeof desc, .metric = CLEAT_IP, .has_radius = true,
                                   .radius = -INFINITY};
        cleat_array *ids = output(CLEAT_U32, 1), *distances = output(CLEAT_F32, 1);
        assert_ok(cleat_nearest(upload(values, rows), upload(values, 1), ids, distances, &desc));
        const uint32_t *id = downloaded(ids);
        const float *distance = downloaded(distances);
        for (size_t i = 0; i < K; i++) {
            assert_int_equal(id[i] == UINT32_MAX, i >= rows);
            assert_int_equal(distance[i] == -INFINITY, i >= rows);
        }
    }
}

static search begun(cleat_type type, cleat_metric metric, size_t queries, capabilities can) {
    search s = {{"nearest", "", .device = device, .info = cleat_info(device)},
                clt_search_metric(type, metric),
                .desc.metric = metric,
                .type = type,
                .k = K,
                .width = WIDTH,
                .chunks = clt_padded_width(WIDTH) / CHUNK,
                .id_bits = 32};
    clt_set_scheme(&s.op, &clt_choose_search(&s, queries, can)->common);
    return s;
}

/* A filter that lets every row pass would give right results too. */
static void few_rows_pass_the_filter(void **state) {
    (void)state;
    enum { BLOCK_ROWS = 32, CAPACITY = (K + 1) * BLOCK_ROWS };
    float *base = random_rows(ROWS), *queries = random_rows(QUERIES);
    base[0] = 1e9f; /* must not stretch the grid */
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        search s = begun(CLEAT_F32, metrics[i], QUERIES, clt_capabilities_of(cleat_info(device)));
        piece p = {upload(base, ROWS),     upload(queries, QUERIES), .row_count = ROWS,
                   .query_count = QUERIES, .block_rows = BLOCK_ROWS, .blocks = ROWS / BLOCK_ROWS};
        p.coded = clt_code_base(&s, p.rows, true, cleat_empty_at);
        p.coded_queries = clt_code_queries(&s, &p);
        query_lists rows = clt_empty_lists(&s, &p, CAPACITY);
        clt_filter(&s, &p, clt_least_coded_scores(&s, &p), clt_empty_lists(&s, &p, CAPACITY), rows);
        const uint32_t *counts = downloaded(rows.counts);
        for (size_t q = 0; q < QUERIES; q++)
            assert_in_range(counts[q], K, 4 * K);
    }
}

/* That is what a selection gets if the kernel that makes its keys fails on the device. */
static void a_selection_among_equal_keys_ends(void **state) {
    (void)state;
    search s = begun(CLEAT_F32, CLEAT_SSD, 1, clt_capabilities_of(cleat_info(device)));
    cleat_array *ids = cleat_empty(device, CLEAT_U32, cleat_matrix(1, s.k));
    s.ids = cleat_out(ids);
    s.distances = cleat_out(cleat_empty(device, CLEAT_F32, cleat_matrix(1, s.k)));
    assert_ok(clt_select_rows(&s, &(piece){0}, clt_filled(&s, CLEAT_U64, 1, 5000, 7), NULL));
    assert_int_equal(*(const uint32_t *)downloaded(ids), 7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_prepared_base_serves_each_metric_in_parts),
        DEVICE_TEST(a_device_without_float64),
        DEVICE_TEST(a_radius_in_too_few_rows_leaves_slots_empty),
        DEVICE_TEST(few_rows_pass_the_filter),
        DEVICE_TEST(a_selection_among_equal_keys_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
