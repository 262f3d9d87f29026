/* The search for nearest neighbours, on every variant that the device runs, against a plain one. */
#include "support.h"

typedef enum { RANDOM, FEW_VALUES, EXTREMES, CONSTANT, RISING, FALLING, PERIODIC, KINDS } data;

typedef struct {
    size_t queries, rows, width, k;
    data kind;
    cleat_nearest_desc desc;
} example;

typedef struct {
    uint64_t distance, id;
} neighbour;

static uint8_t value_of(data kind, size_t row, size_t rows) {
    uint64_t bits = random_bits();
    switch (kind) {
    case FEW_VALUES: return (uint8_t)(127 + bits % 2);
    case EXTREMES: return (row % 3 ? row % 3 : bits) % 2 ? 255 : 0;
    case CONSTANT: return 201;
    case RISING: return (uint8_t)(row * 256 / rows);
    case FALLING: return (uint8_t)(255 - row * 256 / rows);
    case PERIODIC: return (uint8_t)(row % 16 * 15 + (rows - row) * 15 / rows);
    default: return (uint8_t)bits;
    }
}

static uint8_t *make_rows(data kind, size_t rows, size_t width) {
    uint8_t *values = allocate(rows * width);
    for (size_t i = 0; i < rows * width; i++)
        values[i] = value_of(kind, i / width, rows);
    return values;
}

static int by_distance(const void *a, const void *b) {
    const neighbour *x = a, *y = b;
    if (x->distance != y->distance) return x->distance < y->distance ? -1 : 1;
    return x->id < y->id ? -1 : 1;
}

static uint64_t term_of(cleat_metric metric, uint8_t a, uint8_t b) {
    if (metric == CLEAT_HAMMING) return (uint64_t)__builtin_popcount(a ^ b);
    uint64_t gap = (uint64_t)abs(a - b);
    return metric == CLEAT_SSD ? gap * gap : gap;
}

static neighbour *plain_search(const example *e, const uint8_t *base, const uint8_t *queries) {
    neighbour *best = allocate(e->queries * e->k * sizeof *best);
    neighbour *all = allocate(e->rows * sizeof *all);
    for (size_t q = 0; q < e->queries; q++) {
        for (size_t row = 0; row < e->rows; row++) {
            all[row] = (neighbour){0, e->desc.first_id + row};
            for (size_t i = 0; i < e->width; i++)
                all[row].distance +=
                    term_of(e->desc.metric, base[row * e->width + i], queries[q * e->width + i]);
        }
        qsort(all, e->rows, sizeof *all, by_distance);
        memcpy(best + q * e->k, all, e->k * sizeof *all);
    }
    return best;
}

static void compare(const example *e, const neighbour *best, const cleat_array *ids,
                    const cleat_array *distances) {
    const void *got_ids = downloaded(ids), *got = distances ? downloaded(distances) : NULL;
    for (size_t i = 0; i < e->queries * e->k; i++)
        if (element_of(cleat_array_type(ids), got_ids, i).u != best[i].id ||
            (got && element_of(cleat_array_type(distances), got, i).u != best[i].distance))
            fail_msg(
                "%s, metric %d, data %d, %zux%zux%zu, k %zu: neighbour %zu of query %zu is row "
                "%zu, not %zu at %zu",
                e->desc.variant, e->desc.metric, e->kind, e->queries, e->rows, e->width, e->k,
                i % e->k, i / e->k, (size_t)element_of(cleat_array_type(ids), got_ids, i).u,
                (size_t)best[i].id, (size_t)best[i].distance);
}

static cleat_array *upload(const uint8_t *values, size_t rows, size_t width) {
    return cleat_upload(device, CLEAT_U8, cleat_matrix(rows, width), values);
}

static cleat_array *output(const example *e, cleat_type type) {
    return cleat_empty(device, type, cleat_matrix(e->queries, e->k));
}

typedef void way(const example *e, cleat_array *base, cleat_array *queries, cleat_array *ids,
                 cleat_array **distances);

static void at_once(const example *e, cleat_array *base, cleat_array *queries, cleat_array *ids,
                    cleat_array **distances) {
    assert_ok(cleat_nearest(base, queries, ids, *distances, &e->desc));
}

/* By SSD and by SAD, unless the example asks for Hamming. */
static void check_by(way *search, example e) {
    cleat_metric last = e.desc.metric == CLEAT_HAMMING ? CLEAT_HAMMING : CLEAT_SAD;
    e.desc.size = sizeof e.desc;
    uint8_t *base = make_rows(e.kind, e.rows, e.width);
    uint8_t *queries = make_rows(e.kind, e.queries, e.width);
    for (; e.desc.metric <= last; e.desc.metric++) {
        neighbour *best = plain_search(&e, base, queries);
        cleat_type type = e.desc.metric == CLEAT_SSD ? cleat_ssd_type(e.width) : CLEAT_U32;
        EACH_VARIANT("nearest", e.desc.variant) {
            cleat_array *ids = output(&e, e.desc.first_id ? CLEAT_U64 : CLEAT_U32);
            cleat_array *distances = output(&e, type);
            search(&e, upload(base, e.rows, e.width), upload(queries, e.queries, e.width), ids,
                   &distances);
            compare(&e, best, ids, distances);
        }
    }
}

static void check(example e) {
    check_by(at_once, e);
}

static size_t below(size_t limit) {
    return (size_t)random_bits() % limit;
}

/* A CPU takes a second or so to build each form of a kernel, so it gets fewer of them. */
static void random_shapes(void **state) {
    (void)state;
    for (size_t i = 0; i < (is_fast() ? 140 : 14); i++) {
        size_t k = 1 + below(is_cpu() || i % 3 ? 8 : 70), queries = 1 + below(i % 4 ? 150 : 5);
        size_t width = is_cpu() ? 65 + below(190) : 1 + below(i % 2 ? 140 : 600);
        check((example){queries, k + below(3000), width, k, .kind = (data)(i % KINDS)});
    }
}

static void every_k_and_width(void **state) {
    (void)state;
    check((example){9, 40000, 3, 1024, .kind = RANDOM});
    check((example){2, 1024, 1, 1024, .kind = FEW_VALUES});
    check((example){9, 70000, 2, 1000, .kind = PERIODIC});
    check((example){2, 40000, 2, 4097, .kind = PERIODIC});
    check((example){5, 300000, 4, 1, .kind = FALLING});
    check((example){1, 1, 1, 1, .kind = RANDOM});
    check((example){9, 500, 0, 3, .kind = RANDOM});
    check((example){0, 500, 7, 3, .kind = RANDOM});
}

static void more_queries_than_a_work_group_takes(void **state) {
    (void)state;
    check((example){1100, 900, 100, 3, .kind = FEW_VALUES});
}

static void rows_that_fill_local_memory(void **state) {
    (void)state;
    check((example){131, 700, 784, 3, .kind = RANDOM});
    check((example){20, 9000, 896, 1, .kind = RANDOM});
    check((example){20, 700, 500, 2, .kind = RANDOM});
    check((example){20, 700, 1530, 2, .kind = RANDOM});
    check((example){20, 700, 200, 2, RANDOM, .desc.metric = CLEAT_HAMMING});
}

static void the_largest_distances_are_exact(void **state) {
    (void)state;
    check((example){9, 100, 16384, 2, .kind = EXTREMES});
    check((example){3, 30, 70001, 4, .kind = EXTREMES});
}

static void without_distances(const example *e, cleat_array *base, cleat_array *queries,
                              cleat_array *ids, cleat_array **distances) {
    *distances = NULL;
    at_once(e, base, queries, ids, distances);
}

static void little_scratch_memory(void **state) {
    (void)state;
    example e = {40, 5000, 100, 5, FEW_VALUES, .desc.scratch_bytes = 100000};
    check(e);
    e.desc.first_id = (uint64_t)1 << 33;
    check_by(without_distances, e);
}

static void small_groups(void **state) {
    (void)state;
    reopen_with((cleat_device_desc){.max_group_size = 4});
    check((example){9, 700, 100, 3, .kind = FEW_VALUES});
}

/* Last part first, and the first ones have fewer than k rows. */
static void in_parts(const example *e, cleat_array *base, cleat_array *queries, cleat_array *ids,
                     cleat_array **distances) {
    cleat_nearest_desc desc = e->desc;
    desc.merge = true;
    cleat_fill(ids, UINT32_MAX);
    cleat_fill(*distances, 0);
    for (size_t end = e->rows, count = 0; end; end -= count, count = min_size(8 * count + 1, end)) {
        desc.first_id = end - count;
        assert_ok(
            cleat_nearest(cleat_rows(base, end - count, count), queries, ids, *distances, &desc));
    }
}

static void parts_merge(void **state) {
    (void)state;
    check_by(in_parts, (example){20, 2000, 100, 7, .kind = CONSTANT});
    check_by(in_parts, (example){20, 2000, 100, 7, .kind = RANDOM});
}

static void prepared(const example *e, cleat_array *base, cleat_array *queries, cleat_array *ids,
                     cleat_array **distances) {
    cleat_base *ready = cleat_prepare(base);
    cleat_fill(base, 0);
    assert_ok(cleat_base_status(ready));
    assert_ok(cleat_search(ready, queries, ids, NULL, &e->desc));
    assert_ok(cleat_search(ready, queries, ids, *distances, &e->desc));
    if (e->desc.metric == CLEAT_SSD) cleat_base_free(ready); /* the close frees the others */
}

static void a_prepared_base_is_its_own(void **state) {
    (void)state;
    check_by(prepared, (example){20, 3000, 100, 7, RANDOM, .desc.scratch_bytes = 10000});
    check_by(prepared, (example){20, 3000, 21, 7, RANDOM, .desc.metric = CLEAT_HAMMING});
}

static void mismatches_give_both_numbers(void **state) {
    (void)state;
    example e = {2, 5, 3, 4, .kind = RANDOM};
    cleat_array *base = upload(random_bytes(15), 5, 3), *queries = cleat_rows(base, 0, 2);
    cleat_array *ids = output(&e, CLEAT_U32), *floats = output(&e, CLEAT_F32);
    assert_refused(cleat_nearest(queries, queries, ids, NULL, NULL), CLEAT_INVALID, "k is 4",
                   "only 2 rows");
    assert_refused(cleat_nearest(base, base, ids, NULL, NULL), CLEAT_INVALID, "2x4 uint32",
                   "5 queries");
    assert_int_equal(cleat_array_status(ids), CLEAT_INVALID);
    assert_refused(cleat_nearest(base, cleat_view(base, 0, cleat_matrix(2, 4)), ids, NULL, NULL),
                   CLEAT_INVALID, "3 values and the queries have 4");
    assert_refused(cleat_nearest(base, queries, ids, floats, NULL), CLEAT_INVALID,
                   "distances are float32");
    assert_refused(cleat_nearest(base, queries, ids, ids, NULL), CLEAT_INVALID, "overlap");
    cleat_array *words = counting(3, 0);
    assert_refused(cleat_nearest(words, words, ids, NULL, NULL), CLEAT_INVALID, "1x3 int32",
                   "must be float32, float16, uint8 or int8");
    cleat_array *halves = cleat_empty(device, CLEAT_F16, cleat_matrix(5, 3));
    cleat_fill(halves, 0);
    assert_refused(cleat_nearest(halves, queries, ids, NULL, NULL), CLEAT_INVALID,
                   "the base is float16 and the queries are 2x3 uint8");
    cleat_array *two = cleat_rows(halves, 0, 2);
    assert_refused(cleat_nearest(halves, two, ids, output(&e, CLEAT_U64), NULL), CLEAT_INVALID,
                   "distances are uint64, but must be float32");
    cleat_nearest_desc bits = {sizeof bits, .metric = CLEAT_HAMMING};
    assert_refused(cleat_nearest(halves, two, ids, NULL, &bits), CLEAT_INVALID,
                   "CLEAT_HAMMING, but float16 rows take one of: CLEAT_SSD, CLEAT_IP");
    cleat_nearest_desc others = {sizeof others, .skip_self = true};
    assert_refused(cleat_nearest(cleat_rows(base, 0, 4), queries, ids, NULL, &others),
                   CLEAT_INVALID, "only 3 rows besides the query");
    cleat_nearest_desc within = {sizeof within, .has_radius = true, .radius = -1};
    assert_refused(cleat_nearest(base, queries, ids, NULL, &within), CLEAT_INVALID,
                   "the radius is -1");
    cleat_nearest_desc unknown = {sizeof unknown, .metric = (cleat_metric)99};
    assert_refused(cleat_nearest(base, queries, ids, NULL, &unknown), CLEAT_INVALID,
                   "the metric is 99, but uint8 rows take one of: CLEAT_SSD, CLEAT_SAD");
    cleat_nearest_desc far = {sizeof far, .first_id = UINT32_MAX - 2};
    assert_refused(cleat_nearest(base, queries, ids, NULL, &far), CLEAT_INVALID, "must be uint64");
    e.k = 0;
    assert_refused(cleat_nearest(base, queries, output(&e, CLEAT_U32), NULL, NULL), CLEAT_INVALID,
                   "from 1 to 16777216");
    cleat_base *spoilt = cleat_prepare(counting(3, 0));
    assert_heard(CLEAT_INVALID, "1x3 int32");
    assert_int_equal(cleat_base_status(spoilt), CLEAT_INVALID);
    assert_int_not_equal(cleat_base_status(NULL), CLEAT_OK);
    assert_int_equal(cleat_search(spoilt, queries, ids, NULL, NULL), CLEAT_INVALID);
}

static void an_unwritten_base_spoils_the_result(void **state) {
    (void)state;
    example e = {20, 3000, 100, 7, .kind = RANDOM};
    cleat_array *ids = output(&e, CLEAT_U32);
    assert_refused(cleat_nearest(cleat_empty(device, CLEAT_U8, cleat_matrix(e.rows, e.width)),
                                 upload(random_bytes(2000), 20, 100), ids, NULL, NULL),
                   CLEAT_UNWRITTEN, "3000x100 uint8");
    assert_int_equal(cleat_array_status(ids), CLEAT_UNWRITTEN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(random_shapes),
        DEVICE_TEST(every_k_and_width),
        DEVICE_TEST(more_queries_than_a_work_group_takes),
        DEVICE_TEST(rows_that_fill_local_memory),
        DEVICE_TEST(the_largest_distances_are_exact),
        DEVICE_TEST(little_scratch_memory),
        DEVICE_TEST(small_groups),
        DEVICE_TEST(parts_merge),
        DEVICE_TEST(a_prepared_base_is_its_own),
        DEVICE_TEST(mismatches_give_both_numbers),
        DEVICE_TEST(an_unwritten_base_spoils_the_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
