#include "ops/operation.h"

#include "base/descriptor.h"
#include "base/os.h"
#include "base/sizes.h"

#include <stdio.h>
#include <string.h>

extern const embedded_program clt_wgmma_trial_program;

static const char *const variant_names[VARIANT_COUNT] = {"portable", "cpu",   "nvidia",
                                                         "mma",      "wgmma", "hopper"};

enum {
    ANYWHERE = 1 << VARIANT_PORTABLE,
    TUNED = ANYWHERE | 1 << VARIANT_CPU,
    ON_TENSOR_CORES = 1 << VARIANT_MMA | 1 << VARIANT_WGMMA,
};

static const struct {
    const char *name;
    unsigned variants; /* a bit for each */
} operations[] = {
    {"sad", TUNED | 1 << VARIANT_NVIDIA},
    {"ssd", TUNED | 1 << VARIANT_NVIDIA},
    {"nearest", TUNED | 1 << VARIANT_NVIDIA | ON_TENSOR_CORES},
    {"matmul", TUNED | ON_TENSOR_CORES | 1 << VARIANT_HOPPER},
    {"add", ANYWHERE},
    {"iota", ANYWHERE},
    {"fill", ANYWHERE},
    {"copy", ANYWHERE},
};

const char *clt_variant_label(variant v) {
    return variant_names[v];
}

variant clt_variant_named(const char *name) {
    variant v = 0;
    while (v < VARIANT_COUNT && !(name && strcmp(name, variant_names[v]) == 0))
        v++;
    return v;
}

bool clt_has_variant(const char *operation_name, variant v) {
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (strcmp(operations[i].name, operation_name) == 0) return operations[i].variants >> v & 1;
    return false;
}

bool clt_variant_suits(const cleat_device_info *info, variant v) {
    switch (v) {
    case VARIANT_CPU: return info->kind == CLEAT_CPU;
    case VARIANT_NVIDIA: return info->compute_capability >= 70 && info->max_group_size >= 32;
    case VARIANT_MMA: return info->compute_capability >= 80 && info->max_group_size >= 256;
    case VARIANT_WGMMA:
    case VARIANT_HOPPER: return info->compute_capability == 90 && info->max_group_size >= 512;
    default: return true;
    }
}

const char *cleat_variant_name(const cleat_device *device, const char *name, size_t index) {
    for (variant v = 0; name && v < VARIANT_COUNT; v++)
        if (clt_has_variant(name, v) && clt_variant_suits(cleat_info(device), v) && index-- == 0)
            return variant_names[v];
    return NULL;
}

cleat_status clt_refuse_op(const operation *op, cleat_status status, const char *format, ...) {
    text why = {0};
    clt_print(&why, "%s: ", op->name);
    va_list args;
    va_start(args, format);
    clt_vprint(&why, format, args);
    va_end(args);
    status = cleat_refuse_at(status, clt_string(&why), op->args, op->count, op->where);
    clt_text_free(&why);
    return status;
}

void clt_set_variant(operation *op, variant v) {
    op->variant = v;
    if (op->chosen) *op->chosen = variant_names[v];
}

static cleat_status refuse_variant(const operation *op, const char *wanted, const char *origin) {
    text names = {0};
    const char *name;
    for (size_t i = 0; (name = cleat_variant_name(op->device, op->name, i)); i++)
        clt_print(&names, "%s%s", i ? ", " : "", name);
    cleat_status status =
        clt_refuse_op(op, CLEAT_UNSUPPORTED, "there is no variant %s\"%s\" for %s; it runs: %s",
                      origin, wanted, op->info->name, clt_string(&names));
    clt_text_free(&names);
    return status;
}

static cleat_status choose_variant(operation *op, const char *asked) {
    const char *wanted = asked ? asked : clt_env("CLEAT_VARIANT");
    variant named = clt_variant_named(wanted), best = VARIANT_PORTABLE;
    for (variant v = 0; v < VARIANT_COUNT; v++)
        if (clt_has_variant(op->name, v) && clt_variant_suits(op->info, v)) best = v;
    bool runs = named < VARIANT_COUNT && clt_variant_suits(op->info, named);
    op->forced = runs && clt_has_variant(op->name, named);
    /* The variable speaks for all operations at once, so one that lacks its variant goes on. */
    if (asked ? !op->forced : wanted && !runs)
        return refuse_variant(op, wanted, asked ? "" : "CLEAT_VARIANT=");
    clt_set_variant(op, op->forced ? named : best);
    return CLEAT_OK;
}

static cleat_status find_device(operation *op) {
    op->device = cleat_array_device(op->args[0].as.array);
    op->info = cleat_info(op->device);
    for (size_t i = 0; i < op->count; i++) {
        if (!op->args[i].as.array) return clt_refuse_op(op, CLEAT_INVALID, "an array is NULL");
        if (cleat_array_device(op->args[i].as.array) != op->device)
            return clt_refuse_op(op, CLEAT_INVALID, "the arrays are on different devices");
    }
    return CLEAT_OK;
}

cleat_status clt_begin_op_with(operation *op, const char *asked, const char **chosen,
                               text *bad_desc) {
    op->chosen = chosen;
    cleat_status status = find_device(op);
    if (status == CLEAT_OK && (bad_desc->length || bad_desc->failed))
        status = clt_refuse_op(op, CLEAT_INVALID, "%s", clt_string(bad_desc));
    clt_text_free(bad_desc);
    return status == CLEAT_OK ? choose_variant(op, asked) : status;
}

cleat_status clt_begin_op(operation *op, const cleat_op_desc *given) {
    cleat_op_desc desc;
    text why = {0};
    clt_copy_desc(&desc, sizeof desc, given, "cleat_op_desc", &why);
    return clt_begin_op_with(op, desc.variant, desc.chosen, &why);
}

label clt_array_label(const cleat_array *array) {
    label result;
    cleat_shape shape = cleat_array_shape(array);
    snprintf(result.s, sizeof result.s, "%zux%zu %s", shape.rows, shape.columns,
             cleat_type_name(cleat_array_type(array)));
    return result;
}

cleat_status clt_require_alike(const operation *op) {
    const cleat_array *first = op->args[0].as.array;
    cleat_shape shape = cleat_array_shape(first);
    for (size_t i = 1; i < op->count; i++) {
        const cleat_array *other = op->args[i].as.array;
        cleat_shape its = cleat_array_shape(other);
        if (cleat_array_type(other) != cleat_array_type(first) || its.rows != shape.rows ||
            its.columns != shape.columns)
            return clt_refuse_op(
                op, CLEAT_INVALID,
                "the first array is %s, but the %s is %s: they must have one type and shape",
                clt_array_label(first).s, i + 1 == op->count ? "output" : "second",
                clt_array_label(other).s);
    }
    return CLEAT_OK;
}

cleat_kernel *clt_op_kernel(const operation *op, const embedded_program *program, const char *name,
                            const char *format, ...) {
    char options[256];
    va_list args;
    va_start(args, format);
    vsnprintf(options, sizeof options, format, args);
    va_end(args);
    cleat_program_desc desc = {
        sizeof desc,  program->name, program->source, options, .ptx_target = program->ptx_target,
        .quiet = true};
    return cleat_shared_kernel_at(op->device, &desc, name, op->where);
}

bool clt_runs_wgmma(const operation *op) {
    return cleat_kernel_status(clt_op_kernel(op, &clt_wgmma_trial_program, NULL, "%s", "")) ==
           CLEAT_OK;
}

cleat_range clt_group_range(size_t group) {
    return group ? cleat_range1(group) : (cleat_range){0, 0, 0, 0};
}

size_t clt_group_size(const operation *op, size_t wanted) {
    while (wanted > 1 && wanted > op->info->max_group_size)
        wanted /= 2;
    return wanted;
}

cleat_array *clt_op_scratch(const operation *op, cleat_type type, size_t rows, size_t columns) {
    return cleat_scratch_at(op->device, type, cleat_matrix(rows, columns), op->where);
}

size_t clt_equal_part(size_t total, size_t most, size_t step) {
    most = max_size(most / step, 1) * step;
    return round_up(divide_up(total, divide_up(total, most)), step);
}

size_t clt_bytes_of(const cleat_array *array) {
    return times(cleat_array_count(array), cleat_type_size(cleat_array_type(array)));
}

size_t clt_items_for(const cleat_array *array) {
    return divide_up(clt_bytes_of(array), BYTES_PER_ITEM);
}
