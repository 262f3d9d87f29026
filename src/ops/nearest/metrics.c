/* The element types and metrics that a search accepts. */
#include "base/number.h"
#include "base/sizes.h"
#include "ops/nearest/search.h"

enum {
    BYTES = 1 << CLEAT_U8 | 1 << CLEAT_I8,
    FLOATS = 1 << CLEAT_F16 | 1 << CLEAT_F32,
};

static const search_metric metrics[] = {
    {CLEAT_SSD, BYTES, .of_bytes = CLEAT_SSD, .largest_term = 255 * 255},
    {CLEAT_SSD, FLOATS, .of_bytes = CLEAT_SSD},
    {CLEAT_SAD, BYTES, .of_bytes = CLEAT_SAD, .largest_term = 255},
    {CLEAT_IP, BYTES | FLOATS, .of_bytes = CLEAT_SSD, .largest_first = true},
    {CLEAT_COSINE, BYTES | FLOATS, .of_bytes = CLEAT_SSD, .largest_first = true},
    {CLEAT_HAMMING, BYTES, .of_bytes = CLEAT_HAMMING, .largest_term = 8},
};

static const char *const names[METRIC_COUNT] = {"CLEAT_SSD", "CLEAT_SAD", "CLEAT_IP",
                                                "CLEAT_COSINE", "CLEAT_HAMMING"};

static bool has_type(unsigned types, cleat_type type) {
    return cleat_type_size(type) && types & 1u << type;
}

const search_metric *clt_search_metric(cleat_type type, cleat_metric metric) {
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        if (metrics[i].metric == metric && has_type(metrics[i].types, type)) return &metrics[i];
    return NULL;
}

cleat_type cleat_distance_type(cleat_type rows, cleat_metric metric, size_t width) {
    const search_metric *row = clt_search_metric(rows, metric);
    if (!row) return CLEAT_NO_TYPE;
    if (has_float_distances(row)) return CLEAT_F32;
    return times(width, row->largest_term) <= UINT32_MAX ? CLEAT_U32 : CLEAT_U64;
}

const char *clt_byte_options(const search *s) {
    if (is_by_bits(s)) return "-DBITS=1 -DSQUARED=0";
    return s->metric->of_bytes == CLEAT_SSD ? "-DBITS=0 -DSQUARED=1" : "-DBITS=0 -DSQUARED=0";
}

cleat_status clt_require_search_type(const operation *op, const char *what,
                                     const cleat_array *rows) {
    if (has_type(BYTES | FLOATS, cleat_array_type(rows))) return CLEAT_OK;
    return clt_refuse_op(op, CLEAT_INVALID, "%s is %s, but must be float32, float16, uint8 or int8",
                         what, clt_array_label(rows).s);
}

cleat_status clt_refuse_metric(const search *s) {
    text list = {0};
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        if (has_type(metrics[i].types, s->type))
            clt_print(&list, "%s%s", list.length ? ", " : "", names[metrics[i].metric]);
    int asked = (int)s->desc.metric;
    label name = clt_number_label((number){NUMBER_INT, .i = asked}, CLEAT_I32);
    cleat_status status =
        clt_refuse_op(&s->op, CLEAT_INVALID, "the metric is %s, but %s rows take one of: %s",
                      asked >= 0 && asked < METRIC_COUNT ? names[asked] : name.s,
                      cleat_type_name(s->type), clt_string(&list));
    clt_text_free(&list);
    return status;
}
