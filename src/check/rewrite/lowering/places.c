/* An lvalue is taken apart into steps that evaluate its pointer and its indices, the probes' tests
 * of those, and an equal lvalue that may be written any number of times. That one keeps the
 * program's own path of members, so that a packed or volatile access stays so. */
#include "check/rewrite/lowering/lowering.h"

/* A check that is called takes the copy's address, and PoCL then keeps it on the stack for every
 * work-item of a group. So accesses take turns at one variable, unless one lies inside another. */
static const char *copy_object(builder *b, const memory_access *a, text *steps, const char *found) {
    if (!b->is_compact || b->outlining) return hold_as(b, steps, "ck_object", found);
    size_t depth = 0;
    for (const node *outer = a->at->parent; outer; outer = outer->parent)
        depth += outer->access != NULL;
    const char *name = format("ck_%s_%zu_%zu", a == a->at->source ? "source" : "reached", depth,
                              a->at->function->number);
    clt_print(steps, "%s = %s; ", declare(b, "ck_object", name, "ck_nowhere()"), found);
    return name;
}

/* A variable that may change before the access is over is copied. */
static const char *hold_object(builder *b, const memory_access *a, text *steps, const char *found) {
    const node *pointer = unconverted(a->pointer);
    bool is_stable = pointer->kind == NAME && pointer->type->kind == TYPE_POINTER &&
                     is_fixed(pointer->symbol) && !a->targets.is_guessed;
    return format("(&%s)", is_stable ? found : copy_object(b, a, steps, found));
}

const char *hold_pointer(builder *b, const memory_access *a, text *steps, place *to) {
    const char *found, *made = lower_pointer(b, a->pointer, &found);
    /* __auto_type would drop the typedef that lowers the alignment. */
    const char *type_name = a->element->is_underaligned
                                ? format("__typeof__(&*(%s))", lower_unevaluated(b, a->pointer))
                                : "__auto_type";
    const char *name = hold_as(b, steps, type_name, made);
    to->event.steps = steps;
    to->event.access = a;
    to->event.object = hold_object(b, a, steps, found);
    to->event.address = to->event.pointer = format("ck_address(%s)", name);
    return name;
}

static const char *walk_subscript(builder *b, node *n, const char *base, place *to) {
    const memory_access *a = to->event.access;
    const char *index = hoist(b, to->event.steps, index_of(n));
    EACH_PROBE(p, guard_subscript, b) {
        if (a && p->wants_access(b, a))
            to->tests = both(to->tests, p->guard_subscript(b, a, n, index));
    }
    const char *value = format("%s[%s]", base, index);
    to->event.address = is_pointer_like(base_of(n)->type)
                            ? format("ck_address(&%s)", value)
                            : format("%s + %s * %zu", to->event.address, index, n->type->size);
    return value;
}

static const char *walk(builder *b, node *n, place *to) {
    if (n->kind == NAME) {
        const kernel_object *own = n->symbol->object;
        if (own && own->kind == OBJECT_LOCAL)
            to->event.object = format("(&ck_w->objects[%zu])", own->number);
        to->event.address = format("ck_address(&%s)", n->symbol->name);
        return n->symbol->name;
    }
    const char *inner = container_of(n) ? walk(b, container_of(n), to)
                                        : hold_pointer(b, to->event.access, to->event.steps, to);
    if (n->kind == SUBSCRIPT) return walk_subscript(b, n, inner, to);
    if (!container_of(n)) inner = format("(*%s)", inner);
    if (n->kind != MEMBER && n->kind != SWIZZLE) return inner;
    const char *value = format("%s.%s", inner, n->word);
    if (n->kind == MEMBER) to->event.address = format("ck_address(&%s)", value);
    return value;
}

void guard_place(builder *b, place *at) {
    access_event *e = &at->event;
    const memory_access *a = e->access;
    if (!a) return;
    if (e->object) e->address = hold_as(b, e->steps, "ulong", e->address);
    if (a->targets.is_guessed && a->pointer)
        clt_print(e->steps, "ck_settle(ck_w, %s, %s, %s); ", e->object, e->address,
                  candidates_of(a->targets));
    const char *tests = at->tests;
    EACH_WANTING(p, guard_access, b, wants_access, a) tests = both(tests, p->guard_access(b, e));
    if (tests) at->ok = hold_as(b, e->steps, "bool", tests);
}

place open_place(builder *b, node *n, text *steps) {
    place at = {.event = {.steps = steps, .access = bare(n)->access}};
    bool is_wanted = wants_access(b, at.event.access);
    at.value = walk(b, n, &at);
    if (!is_wanted) at.event.access = NULL;
    return at;
}

void raise_access(builder *b, const place *at) {
    if (!at->event.access) return;
    text steps = {0};
    access_event e = at->event;
    e.steps = &steps;
    EACH_WANTING(p, on_access, b, wants_access, e.access) p->on_access(b, &e);
    if (!steps.length) return;
    clt_print(at->event.steps, "if (%s) { %s} ", at->ok ? at->ok : "true", keep_text(&steps));
}

static bool is_divisible(const memory_access *a) {
    if (a->at->kind == CALL) return a->stride && !strstr(a->at->word, "_half");
    if (a->at->kind == SWIZZLE) return false;
    return a->at->type->lanes > 1 || a->at->type->kind == TYPE_STRUCT;
}

bool is_salvageable(const place *at) {
    const memory_access *a = at->event.access;
    bool may_only_overrun = a && a->pointer && at->ok && !at->tests;
    return may_only_overrun && a->element->space == IN_GLOBAL && is_divisible(a);
}

/* It works on a copy, so that the variable itself can stay in registers. */
void salvage(builder *b, const place *at, const char *start, const char *variable, bool is_store) {
    const access_event *e = &at->event;
    const char *copy = new_name(b);
    const char *count =
        format("ck_bytes_inside(%s, %s, %zu)", e->object, e->address, e->access->bytes);
    clt_print(e->steps, "if (CK_RARELY(!%s)) { __auto_type %s = %s; ", at->ok, copy, variable);
    if (is_store)
        clt_print(e->steps, "ck_salvage(%s, &%s, %s); } ", start, copy, count);
    else
        clt_print(e->steps, "ck_salvage(&%s, %s, %s); %s = %s; } ", copy, start, count, variable,
                  copy);
}
