/* Which scheme each operation chooses, on made-up devices. No device is opened. */
#include "core/device.h"

#include "support.h"

#include "ops/matmul/choice.h"
#include "ops/nearest/search.h"

#include <stdio.h>

static cleat_device_info made_up_gpu(uint32_t compute_capability, uint32_t units) {
    return (cleat_device_info){.kind = CLEAT_GPU,
                               .compute_units = units,
                               .float_lanes = 1,
                               .compute_capability = compute_capability,
                               .max_group_size = 1024,
                               .global_memory = UINT64_C(32) << 30,
                               .max_allocation = UINT64_C(8) << 30,
                               .local_memory = 49152};
}

static cleat_device_info hopper, ampere, consumer_ampere, blackwell, volta, pascal, amd, cpu;

static int describe_devices(void **state) {
    (void)state;
    hopper = made_up_gpu(90, 132);
    ampere = made_up_gpu(80, 108);
    consumer_ampere = made_up_gpu(86, 82);
    blackwell = made_up_gpu(100, 148);
    volta = made_up_gpu(70, 80);
    pascal = made_up_gpu(61, 28);
    amd = made_up_gpu(0, 104);
    amd.max_group_size = 256;
    cpu = made_up_gpu(0, 8);
    cpu.kind = CLEAT_CPU;
    cpu.float_lanes = 8;
    return 0;
}

static operation begun(const char *name, const cleat_device_info *info, const char *forced) {
    operation op = {name, .info = info};
    clt_start_scheme(&op, forced);
    assert_int_equal(op.forced, forced != NULL);
    return op;
}

static void capabilities_follow_the_description(void **state) {
    (void)state;
    assert_int_equal(clt_capabilities_of(&hopper),
                     CAP_DP4A | CAP_MMA | CAP_WGMMA | CAP_FAST_BFLOAT);
    assert_int_equal(clt_capabilities_of(&ampere), CAP_DP4A | CAP_MMA | CAP_FAST_BFLOAT);
    assert_int_equal(clt_capabilities_of(&blackwell), CAP_DP4A | CAP_MMA | CAP_FAST_BFLOAT);
    assert_int_equal(clt_capabilities_of(&consumer_ampere), CAP_DP4A | CAP_MMA);
    assert_int_equal(clt_capabilities_of(&volta), CAP_DP4A);
    assert_int_equal(clt_capabilities_of(&pascal), 0);
    assert_int_equal(clt_capabilities_of(&amd), 0);
    assert_int_equal(clt_capabilities_of(&cpu), CAP_CPU);
    cleat_device_info other = made_up_gpu(120, 170);
    assert_int_equal(clt_capabilities_of(&other), CAP_DP4A | CAP_MMA);
    other = hopper;
    other.max_group_size = 256;
    assert_int_equal(clt_capabilities_of(&other), CAP_DP4A | CAP_MMA | CAP_FAST_BFLOAT);
    other.max_group_size = 128;
    assert_int_equal(clt_capabilities_of(&other), CAP_DP4A | CAP_FAST_BFLOAT);
}

static void assert_variants(const scheme_table *table, capabilities can, const char *expected) {
    text names = {0};
    const char *name;
    for (size_t i = 0; (name = clt_variant_at(table, can, i)); i++)
        clt_print(&names, "%s%s", i ? " " : "", name);
    assert_string_equal(clt_string(&names), expected);
    clt_text_free(&names);
}

static void each_device_has_its_variants(void **state) {
    (void)state;
    static const struct {
        const cleat_device_info *info;
        const char *ssd_default, *ssd, *nearest, *matmul;
    } cases[] = {
        {&hopper, "nvidia", "portable nvidia", "portable nvidia mma wgmma",
         "portable mma wgmma hopper hopper16"},
        {&ampere, "nvidia", "portable nvidia", "portable nvidia mma", "portable mma"},
        {&volta, "nvidia", "portable nvidia", "portable nvidia", "portable"},
        {&pascal, "portable", "portable", "portable", "portable"},
        {&amd, "portable", "portable", "portable", "portable"},
        {&cpu, "cpu", "portable cpu", "portable cpu", "portable cpu"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        operation op = begun("ssd", cases[i].info, NULL);
        assert_string_equal(op.scheme->variant, cases[i].ssd_default);
        assert_variants(&clt_distance_schemes, op.can, cases[i].ssd);
        assert_variants(&clt_nearest_schemes, op.can, cases[i].nearest);
        assert_variants(&clt_matmul_schemes, op.can, cases[i].matmul);
    }
}

static void a_last_row_has_only_its_own_capabilities(void **state) {
    (void)state;
    enum { CAP_OF_ANOTHER_VENDOR = 1 << 20 };
    static const scheme rows[] = {
        {"hopper", CAP_WGMMA}, {"portable", 0}, {"other", CAP_OF_ANOTHER_VENDOR}};
    const scheme_table table = SCHEME_TABLE(rows);
    assert_variants(&table, clt_capabilities_of(&hopper), "portable hopper");
    assert_variants(&table, CAP_OF_ANOTHER_VENDOR, "other portable");
    operation op = {.scheme = clt_first_scheme(&table, CAP_OF_ANOTHER_VENDOR, "other")};
    assert_ptr_equal(op.scheme, &rows[2]);
    assert_false(op_uses(&op, CAP_WGMMA) || op_uses(&op, CAP_DP4A));
    assert_false(clt_driver_refuses(&op, op.scheme));
}

typedef struct {
    const cleat_device_info *info;
    const char *forced;
    size_t m, k, n;
    const char *expected;
} product_case;

static product product_of(const operation *op, const product_case *c) {
    return (product){op, .a.lines = c->m, .b.lines = c->n, .depth = c->k};
}

static void assert_choice(product_choice choice, const char *expected) {
    char got[128];
    const char *variant = choice.scheme->common.variant;
    tiling t = choice.tiling;
    if (choice.is_thin)
        snprintf(got, sizeof got, "%s thin", variant);
    else
        snprintf(got, sizeof got, "%s %zux%zux%zu/%zux%zu", variant, t.rows, t.columns, t.step,
                 t.item_rows, t.item_columns);
    assert_string_equal(got, expected);
}

static void check_product(const product_case *c, const tuning *stored) {
    operation op = begun("matmul", c->info, c->forced);
    product p = product_of(&op, c);
    assert_choice(clt_choose_product(&p, stored), c->expected);
}

static void products_go_by_device_and_shape(void **state) {
    (void)state;
    static const product_case cases[] = {
        {&hopper, NULL, 1536, 1536, 1536, "hopper16 128x128x32/8x8"},
        {&hopper, NULL, 1535, 4096, 4096, "wgmma 128x128x32/8x8"},
        {&hopper, NULL, 8192, 256, 8192, "hopper16 128x128x32/8x8"},
        {&hopper, NULL, 8192, 255, 8192, "wgmma 128x128x32/8x8"},
        {&hopper, NULL, 2048, 256, 2048, "hopper 128x128x32/8x8"},
        {&hopper, NULL, 2047, 256, 2048, "wgmma 128x128x32/8x8"},
        {&hopper, NULL, 2048, 255, 2048, "wgmma 128x128x32/8x8"},
        {&hopper, NULL, 256, 65536, 256, "wgmma 128x128x32/8x8"},
        {&hopper, NULL, 65536, 128, 64, "mma 64x64x16/4x8"},
        {&hopper, NULL, 256, 256, 256, "portable 16x32x32/4x4"},
        {&hopper, NULL, 4, 4096, 4096, "portable thin"},
        {&hopper, "portable", 4096, 4096, 4096, "portable 128x64x16/8x8"},
        {&hopper, "hopper", 1, 8, 8, "hopper 128x128x32/8x8"},
        {&hopper, "mma", 1, 8, 8, "mma 64x64x16/4x8"},
        {&hopper, "hopper", 8, 0, 8, "portable 16x32x32/4x4"},
        {&ampere, NULL, 4096, 4096, 4096, "mma 64x128x16/8x8"},
        {&ampere, NULL, 256, 256, 256, "portable 16x32x32/4x4"},
        {&blackwell, NULL, 4096, 4096, 4096, "mma 64x128x16/8x8"},
        {&consumer_ampere, NULL, 4096, 4096, 4096, "portable 128x64x16/8x8"},
        {&consumer_ampere, "mma", 4096, 4096, 4096, "mma 64x128x16/8x8"},
        {&volta, NULL, 4096, 4096, 4096, "portable 128x64x16/8x8"},
        {&amd, NULL, 4096, 4096, 4096, "portable 128x64x16/8x8"},
        {&amd, NULL, 4096, 4096, 1, "portable thin"},
        {&cpu, NULL, 4096, 4096, 4096, "cpu 96x256x512/6x16"},
        {&cpu, NULL, 1, 4096, 4096, "cpu thin"},
        {&cpu, NULL, 8, 0, 8, "portable 32x32x8/4x4"},
        {&cpu, "portable", 4096, 4096, 4096, "portable 32x32x8/4x4"},
        {&cpu, "portable", 1, 4096, 4096, "portable thin"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_product(&cases[i], NULL);
}

static void mma_replaces_a_refused_wgmma(void **state) {
    (void)state;
    operation op = begun("matmul", &hopper, NULL);
    product large = product_of(&op, &(product_case){.m = 4096, .k = 4096, .n = 4096});
    assert_choice(clt_choose_without_wgmma(&large), "mma 64x128x16/8x8");
    product small = product_of(&op, &(product_case){.m = 256, .k = 256, .n = 256});
    assert_choice(clt_choose_without_wgmma(&small), "mma 64x64x16/4x8");
}

/* Users have files like this one, so its name, its text and their meaning must not change. */
static const char stored_tuning[] = "# cleat tuning 1: operation, shape, variant, tiling\n"
                                    "matmul 256x256x256 wgmma 128x128x32/8x8\n"
                                    "matmul 256x256x256 mma 32x32x16/4x4\n"
                                    "matmul 256x256x256 portable 64x64x16/8x4\n"
                                    "matmul 4096x256x1024 hopper 128x128x32/8x8\n"
                                    "matmul 4096x256x1024 cpu 128x512x384/8x32\n";

static void stored_tuning_keeps_its_meaning(void **state) {
    (void)state;
    static const product_case cases[] = {
        {&hopper, NULL, 256, 256, 256, "wgmma 128x128x32/8x8"},
        {&hopper, "mma", 300, 200, 300, "mma 32x32x16/4x4"},
        {&hopper, "portable", 256, 256, 256, "portable 64x64x16/8x4"},
        {&hopper, NULL, 4096, 256, 1024, "hopper 128x128x32/8x8"},
        {&hopper, NULL, 1024, 256, 4096, "wgmma 128x128x32/8x8"}, /* no entry is near */
        {&consumer_ampere, NULL, 256, 256, 256, "mma 32x32x16/4x4"},
        {&amd, NULL, 256, 256, 256, "portable 64x64x16/8x4"},
        {&cpu, NULL, 4096, 256, 1024, "cpu 128x512x384/8x32"},
    };
    text contents = {0}, notes = {0};
    clt_print(&contents, "%s", stored_tuning);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tuning *stored = clt_parse_tuning(&contents, cases[i].info, &notes);
        check_product(&cases[i], stored);
        free(stored);
    }
    assert_non_null(strstr(clt_string(&notes), "line 6 does not suit this device"));
    assert_null(strstr(clt_string(&notes), "is not like"));
    clt_text_free(&contents);
    clt_text_free(&notes);
}

static void stored_tuning_keeps_its_name(void **state) {
    (void)state;
    cleat_device card = {.info.name = "NVIDIA H200"};
    text path = {0};
    clt_print(&card.cache_folder, "cache");
    assert_true(clt_tuning_path(&card, &path));
    assert_string_equal(clt_string(&path), "cache/tuning/NVIDIA-H200.txt");
    clt_text_free(&path);
    clt_text_free(&card.cache_folder);
}

typedef struct {
    const cleat_device_info *info;
    const char *forced;
    cleat_metric metric;
    size_t queries, width;
    const char *variant;
    scores_plan (*plan_scores)(const search *s, const piece *p);
} search_case;

static const search_case searches[] = {
    {&hopper, NULL, CLEAT_SSD, 384, 256, "wgmma", clt_plan_wgmma_scores},
    {&hopper, NULL, CLEAT_SSD, 383, 256, "mma", clt_plan_mma_scores},
    {&hopper, NULL, CLEAT_SSD, 384, 1537, "mma", clt_plan_mma_scores},
    {&hopper, NULL, CLEAT_SSD, 4, 16384, "mma", clt_plan_mma_scores},
    {&hopper, NULL, CLEAT_SSD, 4, 16385, "nvidia", NULL},
    {&hopper, NULL, CLEAT_SSD, 3, 128, "nvidia", NULL},
    {&hopper, NULL, CLEAT_SAD, 1000, 128, "nvidia", clt_plan_tiled_scores},
    {&hopper, "wgmma", CLEAT_SSD, 4, 128, "wgmma", clt_plan_wgmma_scores},
    {&hopper, "wgmma", CLEAT_SSD, 4, 1536, "wgmma", clt_plan_wgmma_scores},
    {&hopper, "wgmma", CLEAT_SSD, 4, 1537, "mma", clt_plan_mma_scores},
    {&hopper, "wgmma", CLEAT_SAD, 4, 128, "nvidia", clt_plan_tiled_scores},
    {&hopper, "mma", CLEAT_SSD, 1000, 128, "mma", clt_plan_mma_scores},
    {&hopper, "mma", CLEAT_SSD, 3, 128, "nvidia", NULL},
    {&hopper, "nvidia", CLEAT_SSD, 1000, 128, "nvidia", clt_plan_tiled_scores},
    {&hopper, "portable", CLEAT_SSD, 1000, 128, "portable", clt_plan_tiled_scores},
    {&ampere, NULL, CLEAT_SSD, 1000, 128, "mma", clt_plan_mma_scores},
    {&consumer_ampere, NULL, CLEAT_SSD, 1000, 128, "mma", clt_plan_mma_scores},
    {&volta, NULL, CLEAT_SSD, 1000, 128, "nvidia", clt_plan_tiled_scores},
    {&pascal, NULL, CLEAT_SSD, 1000, 128, "portable", clt_plan_tiled_scores},
    {&amd, NULL, CLEAT_SAD, 4, 128, "portable", clt_plan_tiled_scores},
    {&amd, NULL, CLEAT_SSD, 3, 128, "portable", NULL},
    {&hopper, NULL, CLEAT_COSINE, 384, 256, "wgmma", clt_plan_wgmma_scores},
    {&hopper, NULL, CLEAT_IP, 384, 768, "wgmma", clt_plan_wgmma_scores},
    {&hopper, NULL, CLEAT_IP, 1, 768, "nvidia", NULL},
    {&hopper, NULL, CLEAT_HAMMING, 384, 32, "wgmma", clt_plan_wgmma_scores},
    {&ampere, NULL, CLEAT_HAMMING, 4, 32, "mma", clt_plan_mma_scores},
    {&volta, NULL, CLEAT_HAMMING, 384, 32, "nvidia", clt_plan_tiled_scores},
    {&amd, NULL, CLEAT_HAMMING, 384, 32, "portable", clt_plan_tiled_scores},
    {&cpu, NULL, CLEAT_HAMMING, 4, 32, "cpu", clt_plan_cpu_bit_scores},
    {&cpu, NULL, CLEAT_SSD, 8, 128, "cpu", clt_plan_cpu_scores},
    {&cpu, NULL, CLEAT_SSD, 7, 128, "cpu", NULL},
    {&cpu, NULL, CLEAT_SAD, 1000, 128, "cpu", NULL},
    {&cpu, "portable", CLEAT_SAD, 4, 128, "portable", clt_plan_tiled_scores},
};

static void searches_go_by_device_metric_and_shape(void **state) {
    (void)state;
    for (const search_case *c = searches; c < searches + COUNT_OF(searches); c++) {
        search s = {begun("nearest", c->info, c->forced), clt_search_metric(CLEAT_U8, c->metric),
                    .width = c->width};
        const search_scheme *row = clt_choose_search(&s, c->queries, s.op.can);
        if (strcmp(row->common.variant, c->variant) != 0 || row->plan_scores != c->plan_scores)
            fail_msg("search %td takes the wrong row, of %s", c - searches, row->common.variant);
    }
}

static void every_metric_runs_on_any_device(void **state) {
    (void)state;
    enum { MOST_CODES = 32 }; /* of types, and of metrics */
    size_t rows = 0;
    for (int type = 0; type < MOST_CODES; type++) {
        for (int metric = 0; metric < MOST_CODES; metric++) {
            search s = {begun("nearest", &amd, NULL),
                        clt_search_metric((cleat_type)type, (cleat_metric)metric),
                        .width = SIZE_MAX};
            if (!s.metric) continue;
            assert_non_null(clt_choose_search(&s, 0, 0));
            rows++;
        }
    }
    assert_int_not_equal(rows, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(capabilities_follow_the_description),
        cmocka_unit_test(each_device_has_its_variants),
        cmocka_unit_test(a_last_row_has_only_its_own_capabilities),
        cmocka_unit_test(products_go_by_device_and_shape),
        cmocka_unit_test(mma_replaces_a_refused_wgmma),
        cmocka_unit_test(stored_tuning_keeps_its_meaning),
        cmocka_unit_test(stored_tuning_keeps_its_name),
        cmocka_unit_test(searches_go_by_device_metric_and_shape),
        cmocka_unit_test(every_metric_runs_on_any_device),
    };
    return cmocka_run_group_tests(tests, describe_devices, NULL);
}
