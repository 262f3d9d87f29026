/* What the steps of a search among floats share. */
#include "base/number.h"
#include "base/sizes.h"
#include "ops/nearest/floats/floats.h"

#include <math.h>
#include <string.h>

extern const embedded_program clt_floats_program;

float clt_float_radius(const search *s) {
    return s->desc.has_radius ? (float)s->desc.radius : NAN;
}

/* As keys.cl makes it, of a number. */
uint64_t clt_float_key(const search *s, float distance) {
    const uint32_t sign = UINT32_C(1) << 31;
    uint32_t bits;
    memcpy(&bits, &distance, sizeof bits);
    uint32_t magnitude = bits & ~sign;
    bool is_below_zero = (bits >= sign) != s->metric->largest_first;
    return (uint64_t)(is_below_zero ? sign - magnitude : sign + magnitude) << 32;
}

cleat_array *clt_filled(const search *s, cleat_type type, size_t rows, size_t columns,
                        size_t value) {
    cleat_array *array = clt_op_scratch(&s->op, type, rows, columns);
    cleat_fill_at(array, cleat_uint(value), NULL, s->op.where);
    return array;
}

query_lists clt_empty_lists(const search *s, const piece *p, size_t capacity) {
    return (query_lists){clt_filled(s, CLEAT_U32, p->query_count, capacity, 0),
                         clt_filled(s, CLEAT_U32, p->query_count, 1, 0)};
}

void clt_free_lists(query_lists lists) {
    cleat_array_free(lists.items);
    cleat_array_free(lists.counts);
}

/* Enough to fill the device, but few, since most lists are short. */
size_t clt_groups_per_query(const search *s, const piece *p, size_t most) {
    size_t wanted = s->op.info->compute_units * (size_t)(op_uses(&s->op, CAP_CPU) ? 4 : 64);
    return max_size(min_size(divide_up(wanted, p->query_count), most), 1);
}

static const char *metric_name(cleat_metric metric) {
    if (metric == CLEAT_SSD) return "SSD";
    return metric == CLEAT_IP ? "IP" : "COSINE";
}

float_kernel clt_float_kernel(const search *s, const char *name) {
    enum { GPU_GROUP = 128, GPU_STEP = 4, GPU_TEAM_ROWS = 4, CPU_SUMS = 8 };
    const operation *op = &s->op;
    bool is_cpu = op_uses(op, CAP_CPU), has_float64 = op->info->has_float64;
    float_kernel made = {.group = is_cpu ? 1 : clt_group_size(op, GPU_GROUP),
                         .team = clt_team_size(s, divide_up(s->width, GPU_STEP)),
                         .team_rows = is_cpu || !has_float64 ? 1 : GPU_TEAM_ROWS,
                         .sums = is_cpu && has_float64 ? CPU_SUMS : 1};
    made.kernel = clt_op_kernel(
        op, &clt_floats_program, name,
        "-DMETRIC=%s -DLARGEST_FIRST=%d -DELEMENT=%s -DHALF=%d -DALIGNED=%d -DCPU=%d -DFLOAT64=%d "
        "-DNVIDIA=%d -DSUMS=%zu -DTEAM=%zu -DTEAM_ROWS=%zu -DGROUP=%zu",
        metric_name(s->desc.metric), s->metric->largest_first, clt_opencl_type_name(s->type),
        s->type == CLEAT_F16, !is_cpu && s->width % GPU_STEP == 0, is_cpu, has_float64,
        op_uses(op, CAP_DP4A), made.sums, made.team, made.team_rows, made.group);
    return made;
}
