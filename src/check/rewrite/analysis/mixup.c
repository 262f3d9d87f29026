/* Each work-item of a two-dimensional group fills its own cell of a tile, so the global address
 * should depend on both dimensions too. If it has one dimension twice, as a global and as a local
 * id, and the other not at all, the ids were crossed. */
#include "check/rewrite/analysis/analysis.h"

enum { MOST_DEPTH = 4 };

typedef struct {
    unsigned tile; /* dimensions of the index */
    node *load;    /* the first that is crossed */
    unsigned twice;
    bool has_sound_load;
} search;

static void judge(search *s, node *load, unsigned ids) {
    unsigned twice = ids & ids / BY_GLOBAL & 7, used = (ids | ids / BY_GLOBAL) & 7;
    if (!used) return;
    if (used != twice || used & (used - 1) || !(s->tile & used))
        s->has_sound_load = true;
    else if (!s->load)
        s->load = load, s->twice = twice;
}

static bool is_global_load(const memory_access *a) {
    return a && a->reads && reaches(a->targets, OBJECT_GLOBAL);
}

static bool loads_globally(const program *p, const symbol *function) {
    EACH(memory_access, a, p->accesses)
    if (a->at->function == function && is_global_load(a)) return true;
    return false;
}

/* Finds the loads that a stored value is made of. */
static void follow_value(const program *p, search *s, node *n, size_t depth) {
    if (is_global_load(n->access)) {
        judge(s, n, ids_of_address(n->access));
    } else if (is_user_call(n) && loads_globally(p, n->symbol)) {
        unsigned ids = 0;
        EACH_CHILD(argument, n) ids |= ids_of(argument);
        judge(s, n, ids);
    } else if (n->kind == NAME && is_plain(n->symbol) && depth < MOST_DEPTH) {
        if (initial_value(n->symbol)) follow_value(p, s, initial_value(n->symbol), depth + 1);
        EACH(node, write, n->symbol->writes) follow_value(p, s, write->last, depth + 1);
    } else if (!n->access) {
        EACH_CHILD(child, n) if (child != n->condition) follow_value(p, s, child, depth);
    }
}

void find_mixups(program *p) {
    EACH(memory_access, a, p->accesses) {
        if (!a->value || !reaches(a->targets, OBJECT_LOCAL)) continue;
        search s = {.tile = ids_of_address(a) & 7};
        if (!(s.tile & (s.tile - 1))) continue;
        follow_value(p, &s, a->value, 0);
        if (!s.load || s.has_sound_load) continue;
        mixup *m = NEW(mixup);
        *m = (mixup){s.load, (unsigned)__builtin_ctz(s.twice),
                     (unsigned)__builtin_ctz(s.tile & ~s.twice), ""};
        EACH(object, o, p->objects)
        if (has_origin(a->targets, o->number)) m->tile = o->symbol->name;
        push(&p->mixups, m);
    }
}
