/* Guards each access through a pointer against its object, and each subscript against its array.
 * The shadows need that as much as the rule does. */
#include "check/probes/out_of_bounds/probe.h"

/* The loops whose forecasts cover a node's access, and its index. */
typedef struct {
    const node *of_access, *of_index;
} bounds_proof;

static bool needs_subscript_check(const builder *b, node *n) {
    if (n->kind != SUBSCRIPT || !length_of(n)) return false;
    if (b->proven_loop && FACTS(bounds_proof, n)->of_index == b->proven_loop) return false;
    range index = range_of(index_of(n));
    return index.least < 0 || index.most >= (wide)length_of(n);
}

static bool needs_bounds_check(const builder *b, const memory_access *a) {
    bool is_proven = b->proven_loop && FACTS(bounds_proof, a->at)->of_access == b->proven_loop;
    return a->pointer && a->bytes && !is_proven;
}

static bool wants_access(const builder *b, const memory_access *a) {
    for (node *part = a->at; part; part = container_of(part))
        if (needs_subscript_check(b, part)) return true;
    return needs_bounds_check(b, a);
}

static const char *guard_subscript(builder *b, const memory_access *a, node *n, const char *index) {
    if (!needs_subscript_check(b, n)) return NULL;
    kernel_site facts = {.flags = (a->reads ? SITE_READS : 0) | (a->writes ? SITE_WRITES : 0),
                         .element_size = n->type->size,
                         .access_size = n->type->size,
                         .subject = text_of(bare(base_of(n))),
                         .type_name = n->type->kind == TYPE_ARRAY ? "row" : n->type->name};
    return format("ck_subscript(ck_w, %zu, %s, %zu)", site_for(b, n, facts), index, length_of(n));
}

static const char *guard_access(builder *b, access_event *e) {
    const memory_access *a = e->access;
    if (!needs_bounds_check(b, a)) return NULL;
    return format("ck_reach(ck_w, %s, %s, %s, %zu, %s, %zu, %s)", site_of_access(b, a), e->object,
                  e->address, a->bytes, e->pointer, a->alignment, access_flags(a));
}

static const char *copyable(builder *b, const access_event *side, const char *stride,
                            const char *count) {
    return format("ck_copyable(ck_w, %s, %s, %s, %zu, %s, %s, %s)", site_of_access(b, side->access),
                  side->object, side->pointer, side->access->bytes, stride, count,
                  access_flags(side->access));
}

/* A copy that overruns is cut short. */
static void guard_copy(builder *b, copy_event *e) {
    const char *to = copyable(b, &e->to, e->to_stride, e->count);
    clt_print(e->to.steps, "%s = min(%s, %s); ", e->count, to,
              copyable(b, &e->from, e->from_stride, e->count));
}

/* Splits a pointer into a variable that the loop leaves alone, and at most one offset. */
static const symbol *base_variable(const forecast *f, node *pointer, node **offset) {
    pointer = bare(pointer);
    if (pointer->kind == ADDRESS && bare(pointer->first)->kind == SUBSCRIPT)
        pointer = bare(pointer->first);
    else if (pointer->kind == SUBSCRIPT)
        return NULL;
    if (pointer->kind == SUBSCRIPT || (pointer->kind == BINARY && is_word(pointer, "+"))) {
        *offset = index_of(pointer);
        pointer = bare(base_of(pointer));
    }
    bool is_usable = pointer->kind == NAME && is_invariant(f, pointer->symbol) &&
                     (!*offset || has_span(f, *offset));
    return is_usable ? pointer->symbol : NULL;
}

static node *index_in(const memory_access *a) {
    if (a->stride) return child_at(a->at, a->writes);
    node *root = root_of(a->at);
    return root->kind == SUBSCRIPT ? index_of(root) : NULL;
}

/* It keeps within one element of its pointer, or a run of whole ones. */
static bool is_regular(const memory_access *a) {
    size_t size = a->element->size;
    if (a->targets.is_guessed || a->at->source || !size) return false;
    for (const node *part = a->at; container_of(part); part = container_of(part))
        if (part->kind == SUBSCRIPT && !length_of(part)) return false;
    return a->alignment <= size && a->stride % size == 0;
}

static bool foresee_access(forecast *f, const memory_access *a) {
    node *offset = NULL, *index = index_in(a);
    const symbol *base = a->pointer ? base_variable(f, a->pointer, &offset) : NULL;
    if (!base || !is_regular(a) || (index && !has_span(f, index))) return false;
    size_t size = a->element->size, reach = a->stride ? a->bytes : size;
    const char *elements = index ? span_of(f, index) : "ck_between(0, 0)";
    if (a->stride)
        elements = format("ck_times(&%s, %s, ck_between(%zu, %zu))", f->ok, elements,
                          a->stride / size, a->stride / size);
    if (offset) elements = format("ck_plus(%s, %s)", elements, span_of(f, offset));
    clt_print(&f->steps, "ck_cover(&%s, &%s, ck_address(%s), %s, %zu, %zu, %zu, %s); ", f->ok,
              object_variable(base), base->name, elements, size, reach, a->alignment,
              access_flags(a));
    FACTS(bounds_proof, a->at)->of_access = f->loop;
    return true;
}

static bool foresee(forecast *f, node *n) {
    if (!n->access) return false;
    bool gains = foresee_access(f, n->access);
    for (node *part = n; part; part = container_of(part)) {
        if (!needs_subscript_check(f->builder, part) || !has_span(f, index_of(part))) continue;
        span_between(f, span_of(f, index_of(part)), (range){0, (wide)length_of(part) - 1});
        FACTS(bounds_proof, part)->of_index = f->loop;
        gains = true;
    }
    return gains;
}

const probe out_of_bounds_probe = {.rules = MEMORY_RULES,
                                   .wants_access = wants_access,
                                   .guard_subscript = guard_subscript,
                                   .guard_access = guard_access,
                                   .guard_copy = guard_copy,
                                   .wants_call = wants_coordinates,
                                   .guard_call = guard_coordinates,
                                   .foresee = foresee};
