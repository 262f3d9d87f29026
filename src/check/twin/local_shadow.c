/* Lays out the shadows of a launch's local memory, and chooses where they lie. From the fastest:
 * all in local memory; only the race words in global memory, behind journals; all in global memory.
 */
#include "check/twin/run.h"

#include "base/sizes.h"
#include "check/layer/launch_facts.h"

enum { SLACK = 256 }; /* for votes and alignment */
enum { CELL_BYTES = 2 * sizeof(ck_u64) };

static size_t granules_in(const run *r, size_t i) {
    return ((r->objects[i].argument.size + CK_PADDING) >> r->twin->plan.objects[i].shift) + 1;
}

static bool is_watched(const run *r, const planned_object *o) {
    return o->uses & USE_WATCHED && (!(o->uses & USE_OWNED) || r->key.watches_owned);
}

static void lay_out(run *r, shadow_place place) {
    const plan *p = &r->twin->plan;
    size_t bytes = 0, journaled = 0;
    for (size_t i = 0; i < p->argument_count; i++) {
        const planned_object *o = &p->objects[i];
        ck_argument *to = &r->objects[i].argument;
        if (o->kind != OBJECT_LOCAL) continue;
        to->written = bytes;
        if (o->uses & USE_TRACKED) bytes += round_up(granules_in(r, i), sizeof(ck_u64));
        to->races = place == SHADOW_JOURNALED ? journaled * CELL_BYTES : bytes;
        if (!is_watched(r, o)) continue;
        if (place == SHADOW_JOURNALED)
            journaled += round_up(granules_in(r, i), 64);
        else
            bytes += granules_in(r, i) * (o->uses & USE_SHARED ? CELL_BYTES : sizeof(ck_u64));
    }
    r->launch.filter = (ck_u32)bytes;
    r->launch.granules = (ck_u32)min_size(journaled, UINT32_MAX);
    if (journaled) bytes += CK_ALARM_BYTES + journaled + journaled / 8;
    r->launch.local_bytes = (ck_u32)min_size(bytes, UINT32_MAX);
    r->key.local_shadow = place;
}

/* Each work-item's journal takes about a kilobyte, which on a CPU is on one thread's stack. */
static bool take_journals(run *r, const queue *q, uint64_t room) {
    enum { LARGEST_GROUP = 1024 };
    const plan *p = &r->twin->plan;
    size_t group = volume(r->local);
    if (!(p->features & MAY_JOURNAL) || !group || group > LARGEST_GROUP) return false;
    lay_out(r, SHADOW_JOURNALED);
    size_t granules = r->launch.granules, bytes = times(group_count(r), granules * CELL_BYTES);
    bool fits_entry = (uint64_t)granules << (p->site_bits + CK_RUN_BITS) <= UINT32_MAX;
    if (!granules || !fits_entry || r->launch.local_bytes > room ||
        bytes > room_in(r->store, FOR_LOCAL))
        return false;
    return (r->far = borrow_block(r->store, FOR_LOCAL, bytes, q));
}

static void place_far(run *r, const queue *q) {
    lay_out(r, SHADOW_FAR);
    size_t groups = min_size(min_size(group_count(r), UINT32_MAX),
                             room_in(r->store, FOR_LOCAL) / r->launch.local_bytes);
    r->far = groups ? borrow_block(r->store, FOR_LOCAL, groups * r->launch.local_bytes, q) : NULL;
    r->launch.groups = r->far ? (ck_u32)groups : 0;
}

/* Pads the `local` arguments, and returns the bytes of local memory that are then left. */
static uint64_t pad_arguments(run *r, const command *c, const kernel *k) {
    const plan *p = &r->twin->plan;
    uint64_t used = local_memory_used(c, k) + SLACK, all = c->queue->info.local_memory;
    for (size_t i = 0; i < p->argument_count; i++) {
        const planned_object *o = &p->objects[i];
        if (o->kind != OBJECT_LOCAL || o->parameter == SIZE_MAX || used + CK_PADDING > all)
            continue;
        r->objects[i].argument.flags |= CK_PADDED;
        used += CK_PADDING;
    }
    return all > used ? all - used : 0;
}

void plan_local_shadow(run *r, const command *c, const kernel *k, bool is_far) {
    bool has_local = false;
    for (size_t i = 0; i < r->twin->plan.argument_count; i++)
        has_local |= r->twin->plan.objects[i].kind == OBJECT_LOCAL;
    if (!has_local) return;
    uint64_t room = is_far ? 0 : pad_arguments(r, c, k);
    lay_out(r, SHADOW_NEAR);
    if (r->launch.local_bytes > room && !take_journals(r, c->queue, room)) place_far(r, c->queue);
}
