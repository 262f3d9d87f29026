/* Arguments that overlap in one buffer share one part of the arena, so that a race between two
 * names for the same bytes is seen. Words carry their launch's generation, so the arena is cleared
 * only when those run out. */
#include "check/twin/run.h"

#include "base/sizes.h"

enum { LEAST_EPOCH_BITS = 6 };

typedef struct {
    size_t begin, end; /* in the root */
    unsigned uses, shift;
    bool is_private; /* each work-item keeps to its own element */
    bool is_owned;   /* it is one object, in which the work-items' windows lie apart */
    size_t bytes, place;
} region;

static unsigned bits_for(size_t value) {
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* As ck_begin numbers them. */
static unsigned item_bits(const run *r) {
    if (!volume(r->local)) return bits_for(volume(r->global)) + 4;
    return bits_for(group_count(r) - 1) + bits_for(volume(r->local));
}

static bool is_used(const run *r, size_t i) {
    const planned_object *o = &r->twin->plan.objects[i];
    return o->kind == OBJECT_GLOBAL && r->objects[i].root && o->uses & (USE_LOADS | USE_STORES);
}

static bool overlap(const run_object *a, const run_object *b) {
    return a->root == b->root && extents_meet(extent_of(a->position, a->argument.size),
                                              extent_of(b->position, b->argument.size));
}

/* Each object's leader is the first of those that it is joined to by overlaps. */
static void find_leaders(const run *r, size_t count, size_t *leaders) {
    for (size_t i = 0; i < count; i++) {
        leaders[i] = i;
        for (size_t j = 0; j < i && is_used(r, i); j++) {
            if (!is_used(r, j) || !overlap(&r->objects[i], &r->objects[j])) continue;
            size_t kept = min_size(leaders[i], leaders[j]), gone = max_size(leaders[i], leaders[j]);
            for (size_t m = 0; m <= i; m++)
                if (leaders[m] == gone) leaders[m] = kept;
        }
    }
}

static void add_to_region(const run *r, size_t i, size_t leader, region *to) {
    const planned_object *planned = r->twin->plan.objects;
    const run_object *o = &r->objects[i], *first = &r->objects[leader];
    if (i == leader)
        *to = (region){SIZE_MAX, .shift = planned[i].shift,
                       .is_private = r->global[0] == volume(r->global)};
    to->is_owned = i == leader && has_disjoint_owners(r, &planned[i]);
    to->begin = min_size(to->begin, o->position);
    to->end = max_size(to->end, o->position + o->argument.size);
    to->uses |= planned[i].uses;
    to->shift = (unsigned)min_size(to->shift, planned[i].shift);
    while (o->position % ((size_t)1 << to->shift))
        to->shift--;
    to->is_private &= planned[i].uses & USE_OWN_ELEMENT &&
                      planned[i].size == planned[leader].size &&
                      o->position + o->argument.before == first->position + first->argument.before;
}

static size_t cell_bytes(const region *g) {
    return sizeof(ck_u64) * (g->uses & USE_SHARED ? 2 : 1);
}

/* Past the budget, each region is watched from its start for as far as its share goes. */
static size_t share_out(run *r, region *regions, size_t count) {
    size_t wanted = 0, room = room_in(r->store, FOR_RACES), total = 0;
    for (region *g = regions; g < regions + count; g++)
        if (may_conflict(g->uses) && !g->is_private && !g->is_owned)
            wanted += g->bytes = (((g->end - g->begin) >> g->shift) + 1) * cell_bytes(g);
    if (wanted > room)
        stand_down_in(r->twin, RULE_BIT(DATA_RACE),
                      "races towards the end of large buffers: their shadows do not fit in the "
                      "budget (--shadow-memory)");
    for (region *g = regions; g < regions + count; g++) {
        if (wanted > room)
            g->bytes = (size_t)((double)g->bytes * ((double)room / (double)wanted)) / 16 * 16;
        g->place = total;
        total += g->bytes;
    }
    return total;
}

/* On an in-order queue, earlier launches may still be using it. */
static bool renew(run *r, const queue *q, size_t bytes) {
    block *b = r->arena = borrow_block(r->store, FOR_RACES, bytes, q);
    if (!b) return false;
    if (!b->generation || b->generation == CK_LAST_GENERATION) {
        if (b->users == 1 ? !fill_block(b, 0, b->stained, 0)
                          : REAL(clEnqueueFillBuffer, q->object.handle, b->buffer, &(ck_u64){0},
                                 sizeof(ck_u64), 0, b->stained, 0, NULL, NULL) != CL_SUCCESS)
            return false;
        b->generation = 0, b->stained = 0;
    }
    b->stained = max_size(b->stained, bytes);
    r->launch.generation = ++b->generation;
    return true;
}

static void watch(run *r, size_t i, const region *g) {
    run_object *o = &r->objects[i];
    size_t skipped = (o->position - g->begin) >> g->shift, cells = g->bytes / cell_bytes(g);
    if (cells <= skipped + 1) return;
    o->argument.flags |= CK_WATCHED | (g->uses & USE_SHARED ? 0 : CK_NEVER_READ);
    o->argument.shift = g->shift;
    o->argument.races = g->place + skipped * cell_bytes(g);
    o->argument.watched = (cells - skipped) << g->shift;
    r->key.watches_all |= !(r->twin->plan.objects[i].uses & USE_WATCHED);
    r->key.watches_owned |= (r->twin->plan.objects[i].uses & USE_OWNED) != 0;
}

static bool has_shared_local(const run *r) {
    const plan *p = &r->twin->plan;
    for (const planned_object *o = p->objects; o < p->objects + p->argument_count; o++)
        if (o->kind == OBJECT_LOCAL && o->uses & USE_OWNED && !has_disjoint_owners(r, o))
            return true;
    return false;
}

void plan_races(run *r, const queue *q) {
    const plan *p = &r->twin->plan;
    size_t count = min_size(p->argument_count, MOST_OBJECTS), leaders[MOST_OBJECTS];
    if (!(p->features & HAS_RACE_CHECKS) || volume(r->global) < 2) return;
    r->key.watches_owned = has_shared_local(r);
    region regions[MOST_OBJECTS];
    memset(regions, 0, count * sizeof *regions);
    find_leaders(r, count, leaders);
    for (size_t i = 0; i < count; i++)
        if (is_used(r, i)) add_to_region(r, i, leaders[i], &regions[leaders[i]]);
    size_t bytes = share_out(r, regions, count);
    if (!bytes) return;
    unsigned taken = p->site_bits + (p->features & HAS_SUB_GROUPS ? CK_SUB_GROUP_BITS : 0) +
                     (p->features & HAS_BARRIERS ? LEAST_EPOCH_BITS : 1);
    if (item_bits(r) + taken > CK_HASH_AT) {
        stand_down_in(r->twin, RULE_BIT(DATA_RACE),
                      "races in global memory: a launch has too many work-items to tell apart");
    } else if (!renew(r, q, bytes)) {
        stand_down_in(r->twin, RULE_BIT(DATA_RACE),
                      "races in global memory: there is no memory for their shadow");
    } else {
        r->launch.item_bits = item_bits(r);
        for (size_t i = 0; i < count; i++)
            if (is_used(r, i)) watch(r, i, &regions[leaders[i]]);
    }
}
