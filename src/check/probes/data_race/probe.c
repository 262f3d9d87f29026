/* Watches the accesses that may race, and counts barriers. words.cl has the method. */
#include "check/probes/data_race/probe.h"

static bool is_running(const builder *b) {
    return b->program->features & HAS_RACE_CHECKS;
}

/* These objects have the shadow in any launch. A launch may ask for more: see twin/twin.h. */
static void choose_shadow(const source_program *p, kernel_object *o) {
    bool is_local = o->kind == OBJECT_LOCAL;
    EACH(memory_access, a, p->accesses) {
        if (!has_origin(a->targets, o->number)) continue;
        if (is_local && !FACTS(access_order, a)->may_race_locally) continue;
        if (is_local || (!(o->uses & USE_OWN_ELEMENT) && may_conflict(o->uses)))
            o->uses |= USE_WATCHED;
        if (!a->writes || a->is_atomic) o->uses |= USE_SHARED;
    }
    if (o->uses & USE_WATCHED) find_owners(p, o);
}

static void prepare(builder *b) {
    source_program *p = b->program;
    if (p->syncs_unseen) {
        stand_down(p, RULE_BIT(DATA_RACE), "inline assembly orders its work-items");
        return;
    }
    p->features |= HAS_RACE_CHECKS;
    EACH(node, n, p->nodes) {
        if (is_builtin(n, BUILTIN_SUB_GROUP_BARRIER)) p->features |= HAS_SUB_GROUPS;
    }
    clt_print(&b->macros, "#define CK_SUB_GROUPS %d\n", (p->features & HAS_SUB_GROUPS) != 0);
    find_ordering(p);
    EACH(kernel_object, o, p->objects) choose_shadow(p, o);
    allow_journal(p);
}

static bool wants_access(const builder *b, const memory_access *a) {
    return is_running(b) &&
           (reaches(a->targets, OBJECT_GLOBAL) || FACTS(access_order, a)->may_race_locally);
}

static const char *hash_words(const char *hash, const char *value, size_t bytes) {
    if (bytes < 4)
        return format("ck_mix(%s, as_%s(%s))", hash, bytes == 1 ? "uchar" : "ushort", value);
    if (bytes == 4) return format("ck_mix(%s, as_uint(%s))", hash, value);
    if (bytes <= 64) value = format("as_uint%zu(%s)", bytes / 4, value);
    return hash_words(hash_words(hash, format("%s.lo", value), bytes / 2), format("%s.hi", value),
                      bytes / 2);
}

/* A number is taken apart by value. NVIDIA's compiler can lose a vector whose bytes are read
 * through a pointer, and store zeros in its place. */
static const char *hash_of(const access_event *e) {
    const type *t = e->stored_type;
    if (!e->stored) return "0";
    if (t->kind != TYPE_INTEGER && t->kind != TYPE_FLOAT)
        return format("ck_hash_bytes(&%s, sizeof %s) %% CK_HASHES", e->stored, e->stored);
    const char *hash = t->lanes == 3 ? "0" : hash_words("0", e->stored, t->size);
    for (size_t i = 0; t->lanes == 3 && i < 3; i++)
        hash = hash_words(hash, format("%s.s%zu", e->stored, i), element_size(t));
    return format("%s %% CK_HASHES", hash);
}

static void on_access(builder *b, const access_event *e) {
    const memory_access *a = e->access;
    const access_order *order = FACTS(access_order, a);
    const char *how = format(
        "%s%s%s%s%s", access_flags(a), reaches(a->targets, OBJECT_GLOBAL) ? "|CK_WATCH_GLOBAL" : "",
        order->may_race_locally ? "|CK_WATCH_LOCAL" : "", order->is_released ? "|CK_RELEASED" : "",
        order->is_acquired ? "|CK_ACQUIRED" : "");
    list runs = lane_runs(a);
    EACH(lane_run, run, runs) {
        clt_print(e->steps, "ck_touched(ck_w, %s, %s, %s + %zu, %zu, %s, %s%s); ",
                  site_of_access(b, a), e->object, e->address, run->offset, run->bytes, hash_of(e),
                  how, order->may_race_locally && a->granule >= run->bytes ? "|CK_ALIGNED" : "");
    }
}

static void guard_copy(builder *b, copy_event *e) {
    if (!is_running(b)) return;
    const node *copy = e->to.access->at;
    size_t partner = site_for(b, copy, (kernel_site){0});
    size_t site = site_for(b, copy, (kernel_site){.found = CK_UNAWAITED, .partner = partner});
    clt_print(e->to.steps, "ck_start_copy(ck_w, %zu, %zu); ", site, partner);
}

static void on_barrier(builder *b, barrier_event *e) {
    if (!is_running(b)) return;
    settle_journal(b, e);
    if (is_builtin(e->at, BUILTIN_WAIT)) clt_print(&e->after, "ck_end_copies(ck_w); ");
    if (e->fences)
        clt_print(&e->after, "ck_pass_barrier(ck_w, %s); ", e->fences);
    else
        clt_print(&e->after, "ck_pass_sub_group(ck_w); ");
}

const probe data_race_probe = {.rules = RULE_BIT(DATA_RACE),
                               .prepare = prepare,
                               .on_entry = open_journal,
                               .on_end = end_journal,
                               .on_statement = flush_at_return,
                               .wants_access = wants_access,
                               .guard_copy = guard_copy,
                               .on_access = on_access,
                               .on_barrier = on_barrier};
