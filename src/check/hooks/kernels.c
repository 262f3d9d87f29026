/* Making kernels, and setting their arguments. */
#include "check/hooks/svm.h"
#include "diagnose/build.h"
#include "driver/compiler.h"

#include <string.h>

static build_job job_for(const program *p, const char *options) {
    const context *x = p->object.context;
    return (build_job){x->object.handle,
                       p->device ? p->device : x->device,
                       NULL,
                       x->info.has_float64,
                       p->source.data,
                       options};
}

/* Drivers describe parameters only if the build asked for that, so a hidden second build does. */
static void learn_signatures(call *c, program *p) {
    if (p->was_asked || !p->object.context) return;
    p->was_asked = true;
    text encoded = {0}, options = {0}, log = {0};
    clt_print(&options, "%s -w", clt_string(&p->options));
    build_job job = job_for(p, options.data);
    cl_program twin = NULL;
    unlock_call(c);
    cl_int code = clt_query_signatures(p->object.handle, &encoded);
    if (code && p->source.length && !options.failed) {
        clt_truncate(&encoded, 0);
        code = clt_build_source(&job, &twin, &encoded, &log);
    }
    if (twin) REAL(clReleaseProgram, twin);
    relock_call(c, code);
    if (!code)
        p->kernels = clt_decode_signatures(&encoded);
    else
        send_message(RECORD_SKIPPED, "the types of some kernels' arguments: their programs have no "
                                     "source that can be built again");
    clt_text_free(&encoded);
    clt_text_free(&options);
    clt_text_free(&log);
}

/* A third build, made only when a value is passed whose type is a typedef or a struct. */
static void learn_types(call *c, const kernel *k) {
    program *p = (program *)k->object.parent;
    if (!p || p->was_probed || !p->source.length || p->kernels != k->owner) return;
    p->was_probed = true;
    text encoded = {0}, options = {0};
    clt_encode_signatures(p->kernels, &encoded);
    signatures *copy = clt_decode_signatures(&encoded); /* other threads read the original */
    clt_print(&options, "%s -w", clt_string(&p->options));
    build_job job = job_for(p, options.data);
    unlock_call(c);
    job.queue = copy && !options.failed
                    ? REAL(clCreateCommandQueue, job.context, job.device, 0, NULL)
                    : NULL;
    cl_int code = job.queue ? clt_probe_types(&job, copy) : CL_OUT_OF_HOST_MEMORY;
    if (job.queue) REAL(clReleaseCommandQueue, job.queue);
    relock_call(c, code);
    for (size_t i = 0; !code && copy && i < copy->parameter_count; i++) {
        cleat_parameter *own = &k->owner->parameters[i], found = copy->parameters[i];
        found.name = own->name, found.type_name = own->type_name;
        *own = found;
    }
    clt_release_signatures(copy);
    clt_text_free(&options);
}

static void on_death(object *o) {
    kernel *k = (kernel *)o;
    for (size_t i = 0; i < k->argument_count; i++) {
        unpin_object((object *)k->arguments[i].memory);
        clt_text_free(&k->arguments[i].bytes);
    }
    clt_text_free(&k->full_name);
    clt_text_free(&k->exec_info[0]);
    clt_text_free(&k->exec_info[1]);
    clt_release_signatures(k->owner);
    k->argument_count = 0;
    k->signature = NULL;
}

static kernel *add_kernel(call *c, program *p, cl_kernel made) {
    char name[1024] = "";
    cl_uint count = 0;
    if (!made) return NULL;
    if (p) learn_signatures(c, p);
    REAL(clGetKernelInfo, made, CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name, NULL);
    REAL(clGetKernelInfo, made, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    kernel *k =
        add_object(KIND_KERNEL, made, sizeof *k + count * sizeof(argument), (object *)p, c->site);
    if (!k) return NULL;
    k->object.on_death = on_death;
    k->argument_count = count;
    memcpy(k->name, name, sizeof k->name - 1);
    clt_print(&k->full_name, "%s", name);
    signatures *all = p ? p->kernels : NULL;
    for (size_t i = 0; all && !k->signature && i < all->kernel_count; i++) {
        if (strcmp(all->kernels[i].name, name) != 0 || all->kernels[i].parameter_count != count)
            continue;
        k->signature = &all->kernels[i];
        k->owner = all;
        all->references++;
    }
    return k;
}

static void explain_name(call *c, const program *p, const char *wanted) {
    enum { MOST_NAMES = 256 };
    char list[16384] = "", *rest;
    const char *names[MOST_NAMES];
    size_t count = 0;
    REAL(clGetProgramInfo, p->object.handle, CL_PROGRAM_KERNEL_NAMES, sizeof list - 1, list, NULL);
    for (char *name = strtok_r(list, ";", &rest); name && count < MOST_NAMES;
         name = strtok_r(NULL, ";", &rest))
        names[count++] = name;
    breach(c, "the program has no kernel named `%s`. ", wanted);
    clt_suggest_name(wanted, names, count, &c->why);
    if (p->causes.length) clt_print(&c->why, "; %.*s", (int)p->causes.length - 1, p->causes.data);
}

static void explain_creation(call *c, program *p, const char *name, cl_int code) {
    if (!p || !code) return;
    c->is_explained |= p->failure_was_reported;
    /* PyOpenCL tries any attribute that a program lacks as a kernel, its own private ones too. */
    c->is_probe = name && *name == '_' && c->site->trace.script.length;
    if (code == CL_INVALID_KERNEL_NAME && name) explain_name(c, p, name);
    if (code != CL_INVALID_PROGRAM_EXECUTABLE || c->is_explained || !p->object.context) return;
    cl_build_status status = CL_BUILD_NONE;
    REAL(clGetProgramBuildInfo, p->object.handle, job_for(p, NULL).device, CL_PROGRAM_BUILD_STATUS,
         sizeof status, &status, NULL);
    if (status == CL_BUILD_ERROR)
        report_build(c, p, p->object.handle, p->options.data, CL_BUILD_PROGRAM_FAILURE);
    else
        breach(c, status == CL_BUILD_IN_PROGRESS
                      ? "the program is still being built: wait for its callback"
                      : "the program was not built: call clBuildProgram first");
}

static cl_kernel hook_clCreateKernel(cl_program handle, const char *name, cl_int *code_out) {
    call c;
    enter_with_site(&c, "clCreateKernel");
    program *p = use(&c, handle, KIND_PROGRAM);
    cl_kernel made = NULL;
    cl_int code = CL_SUCCESS;
    FORWARD_CREATE(&c, made, code, REAL(clCreateKernel, handle, name, &code));
    add_kernel(&c, p, made);
    explain_creation(&c, p, name, code);
    return leave_created(&c, KIND_KERNEL, made, code, code_out);
}

static cl_int hook_clCreateKernelsInProgram(cl_program handle, cl_uint room, cl_kernel *made,
                                            cl_uint *count_out) {
    call c;
    enter_with_site(&c, "clCreateKernelsInProgram");
    program *p = use(&c, handle, KIND_PROGRAM);
    cl_uint count = 0, *place = count_out ? count_out : &count;
    cl_int code = FORWARD(&c, REAL(clCreateKernelsInProgram, handle, room, made, place));
    for (cl_uint i = 0; !code && made && i < *place; i++)
        add_kernel(&c, p, made[i]);
    explain_creation(&c, p, NULL, code);
    if (code) note_missing(KIND_KERNEL);
    return leave(&c, code);
}

static void store_argument(kernel *k, size_t index, argument given, const void *bytes,
                           cl_int code) {
    if (!k || index >= k->argument_count) return;
    argument *a = &k->arguments[index];
    if (code) {
        if (a->state == ARG_UNSET) a->state = ARG_REFUSED;
        if (given.memory) mark_all_written(given.memory->root);
        return;
    }
    if (given.memory) pin_object(&given.memory->object);
    unpin_object((object *)a->memory);
    given.bytes = a->bytes;
    clt_truncate(&given.bytes, 0);
    if (bytes)
        clt_append(&given.bytes, bytes, given.size);
    else
        clt_text_free(&given.bytes);
    given.state = given.bytes.failed ? ARG_REFUSED : ARG_SET;
    *a = given;
}

static cl_kernel hook_clCloneKernel(cl_kernel handle, cl_int *code_out) {
    call c;
    enter_with_site(&c, "clCloneKernel");
    const kernel *model = use(&c, handle, KIND_KERNEL);
    cl_kernel made = NULL;
    cl_int code = CL_SUCCESS;
    FORWARD_CREATE(&c, made, code, REAL(clCloneKernel, handle, &code));
    kernel *k = model ? add_kernel(&c, (program *)model->object.parent, made) : NULL;
    for (size_t i = 0; k && i < model->argument_count; i++)
        if (model->arguments[i].state == ARG_SET)
            store_argument(k, i, model->arguments[i], model->arguments[i].bytes.data, CL_SUCCESS);
    for (size_t i = 0; k && i < 2; i++)
        clt_append(&k->exec_info[i], model->exec_info[i].data, model->exec_info[i].length);
    return leave_created(&c, KIND_KERNEL, made, code, code_out);
}

static cl_int hook_clSetKernelArg(cl_kernel handle, cl_uint index, size_t size, const void *value) {
    call c;
    enter(&c, "clSetKernelArg");
    kernel *k = use(&c, handle, KIND_KERNEL);
    argument given = {.size = size};
    if (k) {
        c.kernel = k->name;
        const cleat_parameter *p =
            k->signature && index < k->argument_count ? &k->signature->parameters[index] : NULL;
        if (p && p->kind == CLEAT_BY_VALUE && !p->size) learn_types(&c, k);
        check_argument(&c, k, index, size, value, &given);
    }
    cl_int code = FORWARD(&c, REAL(clSetKernelArg, handle, index, size, value));
    if (given.memory && !is_alive(&given.memory->object)) given.memory = NULL;
    store_argument(k, index, given, value, code);
    return leave(&c, code);
}

static cl_int hook_clSetKernelArgSVMPointer(cl_kernel handle, cl_uint index, const void *address) {
    call c;
    enter(&c, "clSetKernelArgSVMPointer");
    kernel *k = use(&c, handle, KIND_KERNEL);
    size_t offset = 0;
    argument given = {
        .memory = use_svm(&c, address, &offset), .size = sizeof address, .is_svm = true};
    given.value = given.memory ? offset : 0; /* like an integer, it may keep the kernel to a part */
    const object *other = address && !given.memory ? find_object(address) : NULL;
    if (k) c.kernel = k->name;
    if (other && other->kind == KIND_MEMORY && is_alive(other))
        in_kernel(
            report(&c, RULE_ARG_MISMATCH, ERROR,
                   "argument %u got a cl_mem through clSetKernelArgSVMPointer: use clSetKernelArg",
                   index),
            c.kernel);
    cl_int code = FORWARD(&c, REAL(clSetKernelArgSVMPointer, handle, index, address));
    store_argument(k, index, given, &address, code);
    return leave(&c, code);
}

void hook_kernels(cl_icd_dispatch *table) {
    HOOK(clCreateKernel), HOOK(clCreateKernelsInProgram), HOOK(clCloneKernel), HOOK(clSetKernelArg),
        HOOK(clSetKernelArgSVMPointer);
}
