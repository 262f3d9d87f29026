/* Two questions about the order of accesses, both answered on the flow graph.
 *
 * Can two accesses to local memory conflict between the same barriers? From each barrier, a search
 * collects the accesses that come before the next one that fences local memory. In
 *
 *     tile[x] = a[i];  barrier(CLK_LOCAL_MEM_FENCE);  sum += tile[k]; barrier(CLK_LOCAL_MEM_FENCE);
 *
 * the store meets itself, so it is watched. The loads meet no store, so they are not.
 *
 * Can an access be handed from one work-item to another through an atomic? In
 *
 *     data[i] = x;  mem_fence(...);  atomic_inc(done);        while (!atomic_or(done, 0));  y =
 * data[j];
 *
 * the store is released and the load is acquired. Facts about what can follow a vertex flow
 * backwards, and facts about what can precede it forwards, until none is new. The device does not
 * report a released access that meets an acquired one, and says that it has assumed their order. */
#include "check/probes/data_race/probe.h"

#include "check/rewrite/analysis/flow.h"

/* The first two are also OpenCL's fence flags. */
enum {
    RELEASES_LOCAL = 1, /* a fence and then an atomic write can follow */
    RELEASES_GLOBAL = 2,
    ATOMIC_FOLLOWS = 4,
    FENCED_LOCAL = 8, /* a fence can come before */
    FENCED_GLOBAL = 16,
    ACQUIRED = 32 /* an atomic whose result is looked at can come before */
};

/* The fence flags that a call has: all that it may have, or only those that it surely has. */
static unsigned fences_of(node *n, bool surely) {
    wide flags;
    if (is_builtin(n, BUILTIN_WAIT)) return 3;
    if (!is_builtin(n, BUILTIN_BARRIER) && !is_builtin(n, BUILTIN_FENCE)) return 0;
    return is_constant(n->first, &flags) ? (unsigned)flags & 3 : surely ? 0 : 3;
}

bool surely_fences_local(node *call) {
    return fences_of(call, true) & RELEASES_LOCAL;
}

/* A barrier orders its own group anyway, so it hands over only global memory. A mem_fence does so
 * on every device whichever flag it has. */
static unsigned hands_over(node *n) {
    if (is_builtin(n, BUILTIN_FENCE)) return 3;
    if (is_builtin(n, BUILTIN_BARRIER)) return fences_of(n, false) & RELEASES_GLOBAL;
    bool is_old =
        is_word(n, "atomic_add atomic_sub atomic_xchg atomic_inc atomic_dec atomic_cmpxchg "
                   "atomic_min atomic_max atomic_and atomic_or atomic_xor atomic_init") ||
        clt_starts_with(n->word, "atom_");
    if (!is_builtin(n, BUILTIN_ATOMIC) || is_old) return 0;
    EACH_CHILD(argument, n) {
        if (clt_starts_with(text_of(unwrapped(argument)), "memory_order"))
            return strcmp(text_of(unwrapped(argument)), "memory_order_relaxed") != 0 ? 3 : 0;
    }
    return 3;
}

static bool is_used(const node *n) {
    const node *user = user_of(n);
    return is_expression(user)
               ? user->type->kind != TYPE_VOID || user->kind == CALL
               : user->kind == VARIABLE || user->kind == RETURN || is_within(n, user->condition);
}

static bool add_facts(unsigned *to, unsigned facts) {
    bool grew = facts & ~*to;
    *to |= facts;
    return grew;
}

static bool propagate(const vertex *v, void *all) {
    unsigned *facts = all;
    node *n = event_of(v);
    const memory_access *atomic = n && n->access && n->access->is_atomic ? n->access : NULL;
    unsigned fences = n ? hands_over(n) : 0;
    unsigned forward = facts[v->number] & (FENCED_LOCAL | FENCED_GLOBAL | ACQUIRED);
    forward |= fences * FENCED_LOCAL;
    if (atomic && atomic->reads && is_used(n)) forward |= ACQUIRED;
    unsigned back = atomic && atomic->writes ? ATOMIC_FOLLOWS : 0;
    bool grew = false;
    for (size_t i = 0; i < 2 && v->next[i]; i++) {
        unsigned *next = &facts[v->next[i]->number];
        back |= *next & (RELEASES_LOCAL | RELEASES_GLOBAL | ATOMIC_FOLLOWS);
        grew |= add_facts(next, forward);
    }
    if (back & ATOMIC_FOLLOWS) back |= fences;
    return add_facts(&facts[v->number], back) || grew;
}

static void note_hand_over(unsigned facts, const memory_access *a) {
    if (!a) return;
    unsigned spaces = (reaches(a->targets, OBJECT_LOCAL) ? RELEASES_LOCAL : 0) |
                      (reaches(a->targets, OBJECT_GLOBAL) ? RELEASES_GLOBAL : 0);
    access_order *order = FACTS(access_order, a);
    order->is_released |= facts & spaces || (a->is_atomic && facts & spaces * FENCED_LOCAL);
    order->is_acquired |= (facts & ACQUIRED) != 0;
}

/* The accesses to local memory from `first` on, up to the next barrier that fences it. */
static list interval_from(vertex *first, size_t *visits, size_t visit) {
    list vertices = {0}, accesses = {0};
    push(&vertices, first);
    EACH(vertex, v, vertices) {
        node *n = event_of(v);
        if (visits[v->number] == visit || (is_meeting_vertex(v) && surely_fences_local(n)))
            continue;
        visits[v->number] = visit;
        memory_access *own[2] = {n ? n->access : NULL, n ? n->source : NULL};
        for (size_t i = 0; i < 2; i++) {
            if (v->next[i]) push(&vertices, v->next[i]);
            if (own[i] && reaches(own[i]->targets, OBJECT_LOCAL)) push(&accesses, own[i]);
        }
    }
    return accesses;
}

static bool is_apart_from_writes(const source_program *p, const memory_access *read,
                                 list accesses) {
    if (read->writes || read->is_atomic) return false;
    EACH(kernel_object, o, p->objects) {
        if (!has_origin(read->targets, o->number)) continue;
        EACH(memory_access, a, accesses) {
            if (a->writes && has_origin(a->targets, o->number) && !are_apart(p, read, a, o))
                return false;
        }
    }
    return true;
}

static void mark_conflicts(const source_program *p, list accesses) {
    origins plain_reads = {0}, plain_writes = {0}, atomic_writes = {0};
    EACH(memory_access, a, accesses) {
        if (a->writes)
            add_origins(a->is_atomic ? &atomic_writes : &plain_writes, a->targets);
        else if (!a->is_atomic)
            add_origins(&plain_reads, a->targets);
    }
    EACH(memory_access, a, accesses) {
        bool meets_other_kind = a->is_atomic ? a->writes && share_origin(a->targets, plain_reads)
                                             : share_origin(a->targets, atomic_writes);
        access_order *order = FACTS(access_order, a);
        if (!order->may_race_locally &&
            (meets_other_kind || share_origin(a->targets, plain_writes)))
            order->may_race_locally = !is_apart_from_writes(p, a, accesses);
    }
}

void find_ordering(const source_program *p) {
    const flow_graph *graph = flow_of(p);
    unsigned *facts = allocate(graph->vertices.count * sizeof *facts);
    size_t *visits = allocate(graph->vertices.count * sizeof *visits);
    grow_until_stable(graph, propagate, facts);
    mark_conflicts(p, interval_from(graph->start, visits, 1));
    EACH(vertex, v, graph->vertices) {
        if (!event_of(v)) continue;
        note_hand_over(facts[v->number], v->node->access);
        note_hand_over(facts[v->number], v->node->source);
        if (is_meeting(v->node))
            mark_conflicts(p, interval_from(v->next[0], visits, v->number + 2));
    }
}
