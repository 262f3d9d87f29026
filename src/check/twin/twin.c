#include "check/twin/twin.h"

#include "base/build_options.h"
#include "base/file.h"
#include "check/rules/hang/hang.h"
#include "check/twin/macros.h"
#include "check/twin/recipe.h"
#include "check/twin/rewriter.h"
#include "check/twin/settings.h"
#include "driver/compiler.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_UNITS = 64 };

static bool has_extension(cl_device_id device, const char *name) {
    text all = {0};
    append_device_answer(device, CL_DEVICE_EXTENSIONS, &all);
    bool has = strstr(clt_string(&all), name);
    clt_text_free(&all);
    return has;
}

static void make_plan(twin *t) {
    struct build *b = begin_twin_build(t);
    if (t->recipe.length)
        ask_rewriter(t->context, t->device, &t->recipe, clt_string(&t->name), t->rules,
                     &t->plan.reply);
    else
        add_part(&t->plan.reply, REPLY_REFUSAL, t->lacks_recipe);
    read_plan(&t->plan);
    end_twin_build(b);
}

static twin *add_twin(program *p, const kernel *k, const queue *q, unsigned rules) {
    twin *t = calloc(1, sizeof *t);
    if (!t) return NULL;
    *t = (twin){p->twins, 1, p->object.context->object.handle, q->device, rules, .name = {0}};
    clt_print(&t->name, "%s", clt_string(&k->full_name));
    const text *fields = recipe_for(p, q->device);
    if (fields) clt_append(&t->recipe, fields->data, fields->length);
    t->contents = p->contents;
    t->lacks_recipe = p->is_from_binary
                          ? "its program is a binary that was not built under the checker. If the "
                            "program keeps a cache of binaries, clear that and run it again"
                          : "its program is SPIR-V, is built in, or is linked from a binary";
    pthread_mutex_init(&t->lock, NULL);
    return p->twins = t;
}

twin *twin_of(call *c, const kernel *k, const queue *q, unsigned rules) {
    program *p = (program *)k->object.parent;
    if (!p || !p->object.context) return NULL;
    twin *t = p->twins;
    while (t && (t->device != q->device || t->rules != rules ||
                 strcmp(clt_string(&t->name), clt_string(&k->full_name)) != 0))
        t = t->next;
    if (!t) t = add_twin(p, k, q, rules);
    if (!t || t->is_planned) return t;
    unlock_call(c);
    pthread_mutex_lock(&t->lock);
    if (!t->plan.reply.length) make_plan(t);
    pthread_mutex_unlock(&t->lock);
    relock_call(c, CL_SUCCESS);
    t->is_planned = true;
    return t;
}

/* Whether the last groups of a launch may be smaller. */
static bool may_be_uneven(const twin *t) {
    cl_bool is_supported = CL_TRUE; /* as on OpenCL 2 devices, which do not know the query */
    const char *options = find_part(&t->plan.reply, RECIPE_OPTIONS);
    REAL(clGetDeviceInfo, t->device, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, sizeof is_supported,
         &is_supported, NULL);
    return is_supported && (clt_has_build_option(options, "-cl-std=CL2") ||
                            clt_has_build_option(options, "-cl-std=CL3"));
}

static void write_source(const twin *t, variant_key key, const char *unit, text *to) {
    cl_device_type type = 0;
    REAL(clGetDeviceInfo, t->device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    describe_target(
        (twin_target){key.tracks_all, key.watches_all, key.watches_owned, key.local_shadow,
                      .is_cpu = type & CL_DEVICE_TYPE_CPU,
                      .has_long_atomics = has_extension(t->device, "cl_khr_int64_base_atomics"),
                      .may_be_uneven = may_be_uneven(t)},
        to);
    clt_print(to, "%s\n%s", find_part(&t->plan.reply, REPLY_RUNTIME), unit);
    if (!settings.keep) return;
    text path = {0};
    clt_print(&path, "%s/%.200s-%08" PRIx32 ".cl", settings.keep, clt_string(&t->name),
              (uint32_t)clt_hash(HASH_SEED, to->data, to->length));
    clt_write_file(clt_string(&path), to);
    clt_text_free(&path);
}

static void note_failure(const twin *t, cl_program failed, text *why) {
    text log = {0};
    if (failed) clt_fetch_log(failed, t->device, &log);
    const char *error = strstr(clt_string(&log), "rror");
    while (error && error > log.data && error[-1] != '\n')
        error--;
    if (!why->length)
        clt_print(why, "the driver does not build its instrumented form%s%.*s", error ? ": " : "",
                  error ? (int)strcspn(error, "\n") : 0, error ? error : "");
    clt_text_free(&log);
}

static cl_program build_unit(const twin *t, variant *v, const char *unit, const char *own_options,
                             bool is_alone) {
    text source = {0}, options = {0};
    write_source(t, v->key, unit, &source);
    clt_print(&options, "%s -w", own_options);
    if (v->key.registers) clt_print(&options, " -cl-nv-maxrregcount=%u", v->key.registers);
    cl_int code = CL_SUCCESS;
    cl_program made = REAL(clCreateProgramWithSource, t->context, 1,
                           &(const char *){clt_string(&source)}, NULL, &code);
    if (!code)
        code = is_alone
                   ? REAL(clBuildProgram, made, 1, &t->device, clt_string(&options), NULL, NULL)
                   : REAL(clCompileProgram, made, 1, &t->device, clt_string(&options), 0, NULL,
                          NULL, NULL, NULL);
    if (code) note_failure(t, made, &v->failure);
    clt_text_free(&source);
    clt_text_free(&options);
    return made;
}

static void build_variant(const twin *t, variant *v) {
    const text *reply = &t->plan.reply;
    cl_program units[MOST_UNITS + 1] = {NULL};
    cl_uint count = 0, built = 0;
    EACH_PART(at, reply) count += *at == REPLY_UNIT;
    if (count > MOST_UNITS)
        clt_print(&v->failure, "it is linked from over %d programs", MOST_UNITS);
    EACH_PART(at, reply) {
        if (*at == REPLY_UNIT && !v->failure.length)
            units[built++] = build_unit(t, v, at + 1, next_part(reply, at) + 1, count == 1);
    }
    cl_int code = CL_SUCCESS;
    if (count > 1 && !v->failure.length)
        units[built++] =
            REAL(clLinkProgram, t->context, 1, &t->device,
                 find_part(&t->recipe, RECIPE_LINK_OPTIONS), count, units, NULL, NULL, &code);
    cl_program whole = built ? units[built - 1] : NULL;
    if (whole && !code && !v->failure.length)
        v->kernel = REAL(clCreateKernel, whole, clt_string(&t->name), NULL);
    if (!v->kernel) note_failure(t, whole, &v->failure);
    while (built--)
        if (units[built]) REAL(clReleaseProgram, units[built]);
}

static bool are_alike(variant_key a, variant_key b) {
    return a.tracks_all == b.tracks_all && a.watches_all == b.watches_all &&
           a.watches_owned == b.watches_owned && a.local_shadow == b.local_shadow &&
           a.registers == b.registers;
}

const variant *variant_of(twin *t, variant_key key) {
    variant *v = t->variants;
    while (v && !are_alike(v->key, key))
        v = v->next;
    if (v || !(v = calloc(1, sizeof *v))) return v;
    *v = (variant){t->variants, key, .kernel = NULL};
    struct build *b = begin_twin_build(t);
    build_variant(t, v);
    end_twin_build(b);
    return t->variants = v;
}

void release_twin(twin *t) {
    if (--t->references) return;
    for (variant *v = t->variants, *next; v; v = next) {
        next = v->next;
        if (v->kernel) REAL(clReleaseKernel, v->kernel);
        clt_text_free(&v->failure);
        free(v);
    }
    free_plan(&t->plan);
    clt_text_free(&t->name);
    clt_text_free(&t->recipe);
    pthread_mutex_destroy(&t->lock);
    free(t);
}

void release_twins(program *p) {
    for (twin *t; (t = p->twins); release_twin(t))
        p->twins = t->next;
}
