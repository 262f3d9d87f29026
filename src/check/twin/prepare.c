/* Works out a twin's further arguments from the program's own. */
#include "check/twin/run.h"

#include "base/sizes.h"
#include "check/layer/launch_facts.h"
#include "check/probes/uninit_read/survey.h"
#include "check/probes/uninit_read/written.h"
#include "check/twin/registers.h"
#include "check/twin/settings.h"

#include <stdlib.h>

void stand_down_in(const twin *t, unsigned rules, const char *reason) {
    stand_down(rules & t->rules, "kernel `%s`: %s", clt_string(&t->name), reason);
}

static void note_scalars(run *r, const kernel *k) {
    for (size_t i = 0; i < min_size(k->argument_count, MOST_SCALARS); i++) {
        const text *given = &k->arguments[i].bytes;
        if (given->length && given->length <= sizeof *r->scalars)
            memcpy(&r->scalars[i], given->data, given->length);
    }
}

/* Memory that was made in a way that is not hooked. */
static void describe_foreign(const twin *t, const argument *a, ck_argument *to) {
    size_t size = 0;
    cl_mem handle = handle_given(a);
    if (!handle) return;
    if (!a->set_pointer &&
        !REAL(clGetMemObjectInfo, handle, CL_MEM_SIZE, sizeof size, &size, NULL)) {
        to->size = size;
        stand_down_in(t, SHADOW_RULES | RULE_BIT(ACCESS_FLAGS),
                      "memory objects that were created unseen");
        return;
    }
    to->before = (ck_u64)(uintptr_t)handle;
    to->size = UINT64_MAX;
    stand_down_in(t, MEMORY_RULES & ~RULE_BIT(MISALIGNED),
                  "pointers that are in no known allocation");
}

static void describe_memory(const twin *t, const argument *a, run_object *to) {
    memory *m = a->memory;
    if (!m) describe_foreign(t, a, &to->argument);
    if (!m || !is_alive(&m->object)) return;
    to->argument.size = m->size;
    to->argument.before = a->set_pointer ? a->value : 0;
    to->argument.flags = (m->flags & CL_MEM_WRITE_ONLY ? CK_NO_READ : 0) |
                         (m->flags & CL_MEM_READ_ONLY ? CK_NO_WRITE : 0);
    to->argument.written = to->position = m->offset;
    to->root = m->root;
    to->created = m->object.created;
}

static void describe_objects(run *r, const kernel *k) {
    const plan *p = &r->twin->plan;
    for (size_t i = 0; i < p->argument_count; i++) {
        const planned_object *o = &p->objects[i];
        const argument *a = o->parameter < k->argument_count ? &k->arguments[o->parameter] : NULL;
        if (o->kind == OBJECT_LOCAL)
            r->objects[i].argument.size = a ? a->size : o->size;
        else if (a && o->kind != OBJECT_SAMPLER)
            describe_memory(r->twin, a, &r->objects[i]);
    }
}

/* Behind an open user event, a write that is enqueued later may yet come first. */
static void track_objects(run *r, const command *c) {
    const plan *p = &r->twin->plan;
    if (!(r->twin->rules >> RULE_UNINIT_READ & 1)) return;
    for (size_t i = 0; i < p->argument_count; i++) {
        memory *root = r->objects[i].root;
        if (root && (p->objects[i].uses & USE_ESCAPES || is_gated(&c->clock)))
            mark_all_written(root);
    }
    for (size_t i = 0; i < p->argument_count; i++) {
        run_object *o = &r->objects[i];
        if (!is_buffer(p->objects[i].kind) || !o->root ||
            !(p->objects[i].uses & (USE_LOADS | USE_STORES)) ||
            !(o->shadow = shadow_of(r->store, o->root)))
            continue;
        REAL(clRetainMemObject, o->shadow);
        o->argument.flags |= CK_TRACKED;
        r->key.tracks_all |= !(p->objects[i].uses & USE_TRACKED);
        plan_survey(r, i);
    }
}

size_t group_count(const run *r) {
    size_t groups = 1;
    for (size_t d = 0; d < 3; d++)
        groups = times(groups, divide_up(r->global[d], max_size(r->local[d], 1)));
    return groups;
}

run *prepare_run(command *c, const kernel *k, twin *t, launch_sizes sizes, bool is_far) {
    store *s = store_of(c->queue->object.context, c->queue);
    run *r = s ? calloc(1, sizeof *r + t->plan.argument_count * sizeof *r->objects) : NULL;
    if (!r) return NULL;
    r->twin = t, t->references++;
    r->store = s, s->references++;
    r->site = c->call.site;
    r->ordinal = c->call.ordinal;
    r->facts = hold_launch(c->call.launch);
    r->has_unseen_writes = has_unseen_writes;
    r->dimensions = sizes.dimensions;
    for (size_t d = 0; d < 3; d++) {
        r->offset[d] = d < sizes.dimensions && sizes.offset ? sizes.offset[d] : 0;
        r->launch.traced[d] = settings.traced[d];
        r->global[d] = d < sizes.dimensions ? sizes.global[d] : 1;
        r->local[d] = !sizes.local ? 0 : d < sizes.dimensions ? sizes.local[d] : 1;
    }
    r->report = calloc(1, report_bytes(&t->plan));
    block *b = r->report_block = borrow_block(s, FOR_REPORT, report_bytes(&t->plan), c->queue);
    if (!r->report || !b || (b->stained && !fill_block(b, 0, b->size, 0))) {
        free_run(r);
        return NULL;
    }
    b->stained = 0;
    r->number = c->call.launch_number;
    r->clock = clock_for(t, s);
    r->launch.timeout = (ck_u32)min_size(settings.timeout, INT32_MAX);
    note_scalars(r, k);
    describe_objects(r, k);
    describe_images(r, k);
    track_objects(r, c);
    plan_races(r, c->queue);
    plan_local_shadow(r, c, k, is_far);
    r->allowed_registers = registers_allowed(&c->queue->info, volume(r->local));
    r->key.registers = registers_for(t, &c->queue->info, r->allowed_registers);
    if ((r->ready = unfinished_fill(s))) REAL(clRetainEvent, r->ready);
    return r;
}

void unreserve_run(run *r) {
    block *blocks[] = {r->report_block, r->arena, r->far};
    for (size_t i = 0; !r->is_unreserved && i < COUNT_OF(blocks); i++)
        if (blocks[i]) blocks[i]->is_reserved = false;
    r->is_unreserved = true;
    for (run_object *o = r->objects; o < r->objects + r->twin->plan.argument_count; o++) {
        if (o->shadow) REAL(clReleaseMemObject, o->shadow);
        o->shadow = NULL;
    }
}

void free_run(run *r) {
    unreserve_run(r);
    cl_event events[] = {r->ready, r->ran, r->fetched};
    for (size_t i = 0; i < COUNT_OF(events); i++)
        if (events[i]) REAL(clReleaseEvent, events[i]);
    return_block(r->report_block);
    return_block(r->arena);
    return_block(r->far);
    for (size_t i = 0; i < r->twin->plan.argument_count; i++)
        if (r->objects[i].surveyed) unpin_object(&r->objects[i].surveyed->object);
    free(r->report);
    release_launch(r->facts);
    release_store(r->store);
    release_twin(r->twin);
    free(r);
}
