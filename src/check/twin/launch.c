/* Launches a twin in a kernel's place, with fewer checks if it must. The event that the program
 * gets is the twin's own, so its times are the kernel's. Nothing here waits for the device. */
#include "check/twin/run.h"

#include "base/sizes.h"
#include "check/probes/uninit_read/survey.h"
#include "check/twin/registers.h"
#include "check/twin/stand_ins.h"
#include "diagnose/codes.h"

#include <stdlib.h>

static cl_int pass_argument(cl_kernel to, cl_uint index, const argument *a) {
    if (a->set_pointer) return a->set_pointer(to, index, handle_given(a));
    /* A buffer may be released while it is still set for a parameter that the kernel ignores. */
    bool is_gone = a->memory && !is_alive(&a->memory->object);
    return REAL(clSetKernelArg, to, index, a->size, is_gone ? NULL : a->bytes.data);
}

static cl_int pass_buffer(cl_kernel to, cl_uint index, cl_mem buffer) {
    return REAL(clSetKernelArg, to, index, sizeof(cl_mem), &buffer);
}

cl_int pass_own_arguments(const kernel *k, cl_kernel to) {
    cl_int code = CL_SUCCESS;
    for (cl_uint i = 0; !code && i < k->argument_count; i++)
        code = pass_argument(to, i, &k->arguments[i]);
    for (const exec_info *info = k->exec_infos; !code && info; info = info->next)
        code = info->set(to, info->what, info->value.length,
                         info->value.length ? info->value.data : NULL);
    return code;
}

/* A `local` argument cannot be empty. */
static size_t near_bytes(const run *r) {
    return max_size(r->key.local_shadow == SHADOW_FAR ? 0 : r->launch.local_bytes, sizeof(ck_u64));
}

static cl_int pass_parameter(const run *r, const run_object *o, twin_parameter which, cl_kernel to,
                             cl_uint index) {
    switch (which) {
    case PARAMETER_REPORT: return pass_buffer(to, index, r->report_block->buffer);
    case PARAMETER_ARENA: return pass_buffer(to, index, r->arena ? r->arena->buffer : NULL);
    case PARAMETER_NEAR: return REAL(clSetKernelArg, to, index, near_bytes(r), NULL);
    case PARAMETER_FAR: return pass_buffer(to, index, r->far ? r->far->buffer : NULL);
    case PARAMETER_LAUNCH: return REAL(clSetKernelArg, to, index, sizeof r->launch, &r->launch);
    case PARAMETER_CLOCK: return pass_buffer(to, index, r->clock);
    case PARAMETER_ARGUMENT:
        return REAL(clSetKernelArg, to, index, sizeof o->argument, &o->argument);
    case PARAMETER_WRITTEN: return pass_buffer(to, index, o->shadow);
    case PARAMETER_COUNT: break;
    }
    return CL_INVALID_ARG_INDEX;
}

/* Those of the object with that kind, or with NULL those of the launch. */
static cl_int pass_parameters(const run *r, const run_object *o, const object_class *kind,
                              cl_kernel to, cl_uint *next) {
    cl_int code = CL_SUCCESS;
    for (twin_parameter which = 0; !code && which < PARAMETER_COUNT; which++)
        if (has_parameter(kind, which)) code = pass_parameter(r, o, which, to, (*next)++);
    return code;
}

static cl_int pass_arguments(const run *r, const kernel *k, cl_kernel to) {
    cl_int code = pass_own_arguments(k, to);
    cl_uint next = (cl_uint)k->argument_count;
    if (!code) code = pass_parameters(r, r->objects, NULL, to, &next);
    for (size_t i = 0; !code && i < r->twin->plan.argument_count; i++) {
        const planned_object *planned = &r->twin->plan.objects[i];
        const ck_argument *a = &r->objects[i].argument;
        code = pass_parameters(r, &r->objects[i], &planned->kind, to, &next);
        if (!code && a->flags & CK_PADDED)
            code =
                REAL(clSetKernelArg, to, (cl_uint)planned->parameter, a->size + CK_PADDING, NULL);
    }
    return code;
}

static void fetch_report(run *r, cl_command_queue q) {
    cl_event surveyed = enqueue_surveys(r, q);
    if (REAL(clEnqueueReadBuffer, q, r->report_block->buffer, CL_FALSE, 0,
             report_bytes(&r->twin->plan), r->report, 1, surveyed ? &surveyed : &r->ran,
             &r->fetched))
        r->fetched = NULL;
    if (surveyed) REAL(clReleaseEvent, surveyed);
}

static cl_int enqueue(run *r, cl_command_queue q, cl_kernel twin_kernel,
                      const launch_request *request) {
    cl_event *waits = calloc((size_t)request->wait_count + 1, sizeof(cl_event));
    if (!waits) return CL_OUT_OF_HOST_MEMORY;
    cl_uint count = request->wait_count;
    if (count) memcpy(waits, request->waits, count * sizeof(cl_event));
    if (r->ready) waits[count++] = r->ready;
    launch_sizes s = request->sizes;
    cl_int code = REAL(clEnqueueNDRangeKernel, q, twin_kernel, s.dimensions, s.offset, s.global,
                       s.local, count, count ? waits : NULL, &r->ran);
    free(waits);
    if (code) r->ran = NULL;
    if (!code) fetch_report(r, q);
    return code;
}

static cl_int attempt(command *c, const kernel *k, twin *t, const launch_request *request,
                      bool is_far, twin_failure *failure) {
    text *why = &failure->why;
    run *r = prepare_run(c, k, t, request->sizes, is_far);
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    clt_truncate(why, 0);
    if (r) {
        unlock_call(&c->call);
        pthread_mutex_lock(&t->lock);
        failure->lacks_registers =
            r->allowed_registers &&
            registers_needed(t, (program *)k->object.parent) > r->allowed_registers;
        if (failure->lacks_registers)
            clt_print(
                why,
                "it needs %u registers, and a group of this size has only %u for each work-item",
                t->registers, r->allowed_registers);
        const variant *v = failure->lacks_registers ? NULL : variant_of(t, r->key);
        if (v) code = v->kernel ? pass_arguments(r, k, v->kernel) : CL_BUILD_PROGRAM_FAILURE;
        if (v && !v->kernel) clt_print(why, "%s", clt_string(&v->failure));
        if (v && !code && request->outputs) code = pass_stand_ins(request->outputs, k, v->kernel);
        if (v && !code) code = enqueue(r, c->queue->object.handle, v->kernel, request);
        pthread_mutex_unlock(&t->lock);
        relock_call(&c->call, code);
        unreserve_run(r);
    }
    if (code && !why->length)
        clt_print(why, "its instrumented form does not launch: %s", clt_code_label(code).s);
    if (r && code == CL_MEM_OBJECT_ALLOCATION_FAILURE) empty_store(r->store);
    if (r && code) free_run(r);
    if (!code) c->run = r;
    return code;
}

static bool lacks_resources(cl_int code) {
    return code == CL_OUT_OF_RESOURCES || code == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
           code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_WORK_GROUP_SIZE;
}

/* What the driver would refuse goes to it unchanged, so that it gives its own error. */
bool may_launch_twin(const command *c, const kernel *k, const twin *t,
                     const launch_request *request, text *why) {
    if (t->plan.refusal) return clt_refuse(why, "%s", t->plan.refusal);
    if (unseen_setter)
        return clt_refuse(why, "the program has %s, which sets arguments unseen", unseen_setter);
    for (size_t i = 0; i < k->argument_count; i++)
        if (k->arguments[i].state != ARG_SET)
            return clt_refuse(why, "its argument %zu was set unseen", i);
    launch_sizes s = request->sizes;
    bool has_sizes = s.global && s.dimensions >= 1 && s.dimensions <= 3;
    if (!has_sizes) return clt_refuse(why, "it is launched with no global size");
    return !c->call.refusal && !c->call.why.length && c->queue->object.context;
}

static void finish(command *c) {
    run *r = c->run;
    twin *t = r->twin;
    if (c->event) *c->event = r->ran, REAL(clRetainEvent, r->ran);
    for (touch *touched = c->touches; touched < c->touches + c->touch_count; touched++)
        touched->is_tracked = touched->memory->shadow && t->rules >> RULE_UNINIT_READ & 1;
    if (t->has_told_gaps) return;
    t->has_told_gaps = true;
    EACH_PART(at, &t->plan.reply) {
        const char *reason = at + 1;
        unsigned rules = *at == REPLY_GAP ? (unsigned)clt_take_count(&reason) : 0;
        stand_down_in(t, rules, reason);
    }
}

bool launch_twin(command *c, const kernel *k, twin *t, const launch_request *request,
                 twin_failure *failure) {
    const unsigned shadowed = SHADOW_RULES;
    cl_int code = attempt(c, k, t, request, false, failure);
    if (code == CL_OUT_OF_RESOURCES || code == CL_MEM_OBJECT_ALLOCATION_FAILURE)
        code = attempt(c, k, t, request, true, failure);
    if (lacks_resources(code) && t->rules & shadowed && t->rules & ~shadowed) {
        text first = {0};
        const twin *whole = t;
        clt_print(&first, "with those checks, %s", clt_string(&failure->why));
        t = twin_of(&c->call, k, c->queue, t->rules & ~shadowed);
        if (t && !t->plan.refusal && !(code = attempt(c, k, t, request, false, failure)))
            stand_down_in(whole, shadowed, clt_string(&first));
        clt_text_free(&first);
    }
    if (!code && !request->outputs) finish(c);
    return !code;
}
