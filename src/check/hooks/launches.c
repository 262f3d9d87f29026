/* Launching kernels. */
#include "check/hooks/memory.h"

#include <stdio.h>

static void touch_argument(command *c, const kernel *k, size_t index) {
    const argument *a = &k->arguments[index];
    const cleat_parameter *p = k->signature ? &k->signature->parameters[index] : NULL;
    memory *m = a->memory;
    if (!is_alive(&m->object)) {
        /* A program may leave a released buffer in an argument that this launch does not use. */
        char role[NAME_SIZE];
        snprintf(role, sizeof role, " in argument %zu (`%s`)", index, p ? p->name : "?");
        if (a->reads || a->writes) refuse_released(&c->call, &m->object, role);
        return;
    }
    require_same_context(&c->call, (object *)c->queue, &m->object);
    bool may_change = !(m->flags & CL_MEM_READ_ONLY) && !(p && p->is_const);
    likelihood writes = !may_change                                        ? NEVER
                        : m->flags & CL_MEM_WRITE_ONLY && !a->writes && !p ? PERHAPS
                                                                           : a->writes;
    touch *t = add_touch(c, m, extent_of(0, m->size),
                         m->flags & CL_MEM_WRITE_ONLY ? NEVER : a->reads, writes);
    if (!t) return;
    /* Flags and const are promises that drivers do not enforce. */
    t->may_change = may_change || a->writes == SURELY;
    t->parameter = p ? p->name : NULL;
}

static const kernel *begin_launch(command *c, cl_kernel handle, launch_sizes sizes) {
    const kernel *k = use(&c->call, handle, KIND_KERNEL);
    state()->launches++;
    if (!k) {
        excuse_unwritten();
        return NULL;
    }
    require_same_context(&c->call, (object *)c->queue, &k->object);
    past_access *self = &c->as_past;
    c->call.kernel = k->name;
    self->is_kernel = true;
    snprintf(self->name, sizeof self->name, "kernel `%s`", k->name);
    for (size_t d = 0; sizes.offset && d < sizes.dimensions && d < 3; d++)
        self->has_offset |= sizes.offset[d] != 0;
    for (size_t i = 0; i < k->argument_count; i++) {
        self->has_scalars |= k->arguments[i].value != 0;
        self->scalars = self->scalars * 31 + k->arguments[i].value;
        if (k->arguments[i].memory) touch_argument(c, k, i);
    }
    return k;
}

static cl_int end_launch(command *c, const kernel *k, launch_sizes sizes, cl_int code) {
    if (!code)
        check_launch_limits(c, k, sizes);
    else if (!c->call.refusal)
        explain_launch(c, k, sizes, code);

    return end_command(c, code);
}

static cl_int hook_clEnqueueNDRangeKernel(cl_command_queue q, cl_kernel handle, cl_uint dimensions,
                                          const size_t *offset, const size_t *global,
                                          const size_t *local, WAITS) {
    BEGIN_COMMAND(clEnqueueNDRangeKernel);
    launch_sizes sizes = {dimensions, offset, global, local};
    const kernel *launched = begin_launch(&k, handle, sizes);
    return end_launch(&k, launched, sizes,
                      ENQUEUE(&k, REAL(clEnqueueNDRangeKernel, q, handle, dimensions, offset,
                                       global, local, PASS_WAITS)));
}

static cl_int hook_clEnqueueTask(cl_command_queue q, cl_kernel handle, WAITS) {
    BEGIN_COMMAND(clEnqueueTask);
    static const size_t one = 1;
    launch_sizes sizes = {1, NULL, &one, &one};
    const kernel *launched = begin_launch(&k, handle, sizes);
    return end_launch(&k, launched, sizes, ENQUEUE(&k, REAL(clEnqueueTask, q, handle, PASS_WAITS)));
}

static cl_int hook_clEnqueueNativeKernel(cl_command_queue q, void (*function)(void *), void *data,
                                         size_t size, cl_uint count, const cl_mem *buffers,
                                         const void **places, WAITS) {
    BEGIN_COMMAND(clEnqueueNativeKernel);
    k.clock.gate = UINT64_MAX; /* it is host code, which may use what earlier commands left */
    for (cl_uint i = 0; buffers && i < count; i++) {
        memory *m = buffers[i] ? use_memory(&k, buffers[i], false) : NULL;
        add_touch(&k, m, extent_of(0, m ? m->size : 0), PERHAPS, PERHAPS);
    }
    return END_COMMAND(clEnqueueNativeKernel, function, data, size, count, buffers, places);
}

void hook_launches(cl_icd_dispatch *table) {
    HOOK(clEnqueueNDRangeKernel), HOOK(clEnqueueTask), HOOK(clEnqueueNativeKernel);
}
