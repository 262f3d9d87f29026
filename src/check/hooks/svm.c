/* Shared virtual memory. */
#include "check/hooks/svm.h"

#include "base/sizes.h"

static memory *allocations;

memory *use_svm(call *c, const void *address, size_t *offset) {
    memory *m = allocations;
    while (m && (*offset = (uintptr_t)address - (uintptr_t)m->object.handle) >= m->size)
        m = m->next_svm;
    if (m && c->pin_count < MOST_PINS) pin_object(c->pins[c->pin_count++] = &m->object);
    return m;
}

static void *hook_clSVMAlloc(cl_context owner, cl_svm_mem_flags flags, size_t size,
                             cl_uint alignment) {
    call c;
    enter_with_site(&c, "clSVMAlloc");
    context *x = use(&c, owner, KIND_CONTEXT);
    void *made = NULL;
    FORWARD(&c, (made = REAL(clSVMAlloc, owner, flags, size, alignment), CL_SUCCESS));
    memory *m = add_memory(&c, KIND_SVM, made, (object *)x, flags, size);
    if (m) {
        m->is_fine_grained = flags & CL_MEM_SVM_FINE_GRAIN_BUFFER;
        m->next_svm = allocations;
        allocations = m;
        if (m->is_fine_grained) mark_all_written(m);
        add_host_side(m, (uintptr_t)made);
    }
    if (made || c.refusal) return leave_created(&c, KIND_SVM, made, c.refusal, NULL);
    if (alignment & (alignment - 1))
        breach(&c, "the alignment, %u, is not a power of two", alignment);
    if (!c.why.length && size)
        clt_allocation_fault(size, x ? x->max_allocation : UINT64_MAX, &c.why);
    report(&c, RULE_API_ERROR, c.why.length ? ERROR : NOTE,
           "clSVMAlloc of %zu bytes returned NULL: %s", size,
           c.why.length ? clt_string(&c.why)
                        : "the size is 0, or the device lacks this kind of SVM or the memory");
    c.is_explained = true;
    return leave_created(&c, KIND_SVM, NULL, CL_SUCCESS, NULL);
}

static bool is_in_use(const memory *m) {
    for (size_t i = 0; i < m->history_count; i++)
        if (!covers(known_complete(), m->history[i].stamp) && !m->history[i].is_unmap) return true;
    return false;
}

/* `at_once`: the call does not wait for commands. */
static void free_allocation(call *c, void *address, bool at_once) {
    size_t offset = 0;
    memory *m = use_svm(c, address, &offset);
    const object *old = address && !m ? find_object(address) : NULL;
    if (old && old->kind == KIND_SVM) refuse_released(c, old, "");
    if (m && offset) {
        breach(c,
               "the pointer is %zu bytes into its allocation, and not the one that clSVMAlloc gave",
               offset);
        c->refusal = CL_INVALID_VALUE;
    }
    if (!m || offset) return;
    if (at_once && is_in_use(m))
        with_hint(with_related(report(c, RULE_PENDING_TRANSFER, ERROR,
                                      "clSVMFree frees %zu bytes that %s may still use", m->size,
                                      m->history[m->history_count - 1].name),
                               m->history[m->history_count - 1].site, "it was enqueued"),
                  "clSVMFree does not wait: finish the queue first, or use clEnqueueSVMFree");
    memory **link = &allocations;
    while (*link != m)
        link = &(*link)->next_svm;
    *link = m->next_svm;
    for (mapping *map = m->mappings; map; map = map->next)
        repay(&map->unmapped); /* the specification lets mapped SVM be freed */
    forget_transfers(c, (uintptr_t)address, m->size);
    release_object(&m->object, c->site);
}

static void hook_clSVMFree(cl_context owner, void *address) {
    call c;
    enter_with_site(&c, "clSVMFree");
    use(&c, owner, KIND_CONTEXT);
    free_allocation(&c, address, true);
    leave(&c, FORWARD(&c, (REAL(clSVMFree, owner, address), CL_SUCCESS)));
}

static cl_int hook_clEnqueueSVMFree(cl_command_queue q, cl_uint count, void **addresses,
                                    void (*own_free)(cl_command_queue, cl_uint, void **, void *),
                                    void *user, WAITS) {
    BEGIN_COMMAND(clEnqueueSVMFree);
    for (cl_uint i = 0; addresses && !own_free && i < count; i++)
        free_allocation(&k.call, addresses[i], false);
    return END_COMMAND(clEnqueueSVMFree, count, addresses, own_free, user);
}

static void touch_pointer(command *k, const char *what, const void *address, size_t bytes,
                          bool writes) {
    size_t offset = 0;
    memory *m = use_svm(&k->call, address, &offset);
    if (m)
        touch_range(k, m, what, offset, bytes, writes);
    else
        add_host(k, address, extent_of(0, bytes), writes);
}

static cl_int hook_clEnqueueSVMMemcpy(cl_command_queue q, cl_bool blocks, void *to,
                                      const void *from, size_t bytes, WAITS) {
    BEGIN_COMMAND(clEnqueueSVMMemcpy);
    k.blocks = blocks;
    touch_pointer(&k, "the source allocation", from, bytes, false);
    touch_pointer(&k, "the destination allocation", to, bytes, true);
    check_overlap(&k);
    return END_COMMAND(clEnqueueSVMMemcpy, blocks, to, from, bytes);
}

static cl_int hook_clEnqueueSVMMemFill(cl_command_queue q, void *address, const void *pattern,
                                       size_t pattern_size, size_t bytes, WAITS) {
    BEGIN_COMMAND(clEnqueueSVMMemFill);
    touch_pointer(&k, "the allocation", address, bytes, true);
    return END_COMMAND(clEnqueueSVMMemFill, address, pattern, pattern_size, bytes);
}

static cl_int hook_clEnqueueSVMMigrateMem(cl_command_queue q, cl_uint count, const void **addresses,
                                          const size_t *sizes, cl_mem_migration_flags flags,
                                          WAITS) {
    BEGIN_COMMAND(clEnqueueSVMMigrateMem);
    return END_COMMAND(clEnqueueSVMMigrateMem, count, addresses, sizes, flags);
}

static cl_int hook_clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info what, size_t size,
                                       const void *value) {
    call c;
    enter(&c, "clSetKernelExecInfo");
    kernel *k = use(&c, handle, KIND_KERNEL);
    distrust_svm();
    cl_int code = FORWARD(&c, REAL(clSetKernelExecInfo, handle, what, size, value));
    size_t which = what - CL_KERNEL_EXEC_INFO_SVM_PTRS;
    if (!code && k && value && which < COUNT_OF(k->exec_info)) {
        clt_truncate(&k->exec_info[which], 0);
        clt_append(&k->exec_info[which], value, size);
    }
    return leave(&c, code);
}

void hook_svm(cl_icd_dispatch *table) {
    HOOK(clSVMAlloc), HOOK(clSVMFree), HOOK(clEnqueueSVMFree), HOOK(clEnqueueSVMMemcpy),
        HOOK(clEnqueueSVMMemFill), HOOK(clEnqueueSVMMigrateMem), HOOK(clSetKernelExecInfo);
}
