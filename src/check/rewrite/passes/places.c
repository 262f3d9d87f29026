/* An lvalue is taken apart into steps that evaluate its pointer and its indices, tests of those,
 * and an equal lvalue that may be written any number of times. That one keeps the program's own
 * path of members, so that a packed or volatile access stays so. */
#include "check/rewrite/passes/passes.h"

static bool checks_memory(const program *p) {
    return checks(p, RULE_OUT_OF_BOUNDS) || checks(p, RULE_ACCESS_FLAGS) ||
           checks(p, RULE_MISALIGNED) || checks(p, RULE_UNINIT_READ) || checks(p, RULE_DATA_RACE);
}

size_t length_of(const node *subscript) {
    const node *base = bare(base_of(subscript));
    const type *t = base->kind == NAME ? base->symbol->type : base->type;
    if (t->kind != TYPE_ARRAY) return t->kind == TYPE_POINTER ? 0 : t->lanes;
    /* A struct's array of one element is the old way to write one of any length. */
    return base->kind == MEMBER && t->length == 1 && root_of(base)->kind != NAME ? 0 : t->length;
}

bool needs_subscript_check(const printer *o, node *n) {
    if (n->kind != SUBSCRIPT || !length_of(n) || (o->is_proven && n->is_index_hoisted))
        return false;
    range index = range_of(index_of(n));
    return index.least < 0 || index.most >= (wide)length_of(n);
}

static bool needs_bounds_check(const printer *o, const memory_access *a) {
    return a->pointer && a->bytes && !(o->is_proven && a->at->is_hoisted);
}

bool needs_checks(const printer *o, const memory_access *a) {
    if (!a || !checks_memory(o->program)) return false;
    if (needs_bounds_check(o, a) || has_shadows(o->program, a)) return true;
    for (node *part = a->at; part; part = container_of(part))
        if (needs_subscript_check(o, part)) return true;
    return false;
}

const char *hold_pointer(printer *o, const memory_access *a, place *to) {
    const char *found, *made = emit_pointer(o, a->pointer, &found), *name = new_name(o);
    /* __auto_type would drop the typedef that lowers the alignment. */
    clt_print(&to->steps, "%s %s = %s; ",
              a->element->is_underaligned
                  ? format("__typeof__(&*(%s))", emit_unevaluated(o, a->pointer))
                  : "__auto_type",
              name, made);
    clt_print(&to->steps, "ck_object %s = %s; ", to->object = new_name(o), found);
    to->access = a;
    to->address = to->pointer = format("ck_address(%s)", name);
    return name;
}

static const char *walk_subscript(printer *o, node *n, const char *base, place *to) {
    const char *index = hoist(o, &to->steps, index_of(n));
    if (to->access && needs_subscript_check(o, n)) {
        const memory_access *a = to->access;
        site_facts facts = {(a->reads ? SITE_READS : 0) | (a->writes ? SITE_WRITES : 0),
                            n->type->size, n->type->size, text_of(bare(base_of(n))),
                            n->type->kind == TYPE_ARRAY ? "row" : n->type->name};
        to->tests = format("%s%sck_subscript(ck_w, %zu, %s, %zu)", to->tests ? to->tests : "",
                           to->tests ? " && " : "", site_for(o, n, facts), index, length_of(n));
    }
    const char *value = format("%s[%s]", base, index);
    to->address = is_pointer_like(base_of(n)->type)
                      ? format("ck_address(&%s)", value)
                      : format("%s + %s * %zu", to->address, index, n->type->size);
    return value;
}

static const char *walk(printer *o, node *n, place *to) {
    if (n->kind == NAME) {
        const object *own = n->symbol->object;
        if (to->access && !to->access->writes && n->symbol->is_carrier)
            clt_print(&to->steps, "%s", note_use(o, n));
        if (own && own->kind == OBJECT_LOCAL)
            to->object = format("ck_w->objects[%zu]", own->number);
        to->address = format("ck_address(&%s)", n->symbol->name);
        return n->symbol->name;
    }
    const char *inner =
        container_of(n) ? walk(o, container_of(n), to) : hold_pointer(o, to->access, to);
    if (n->kind == SUBSCRIPT) return walk_subscript(o, n, inner, to);
    if (!container_of(n)) inner = format("(*%s)", inner);
    if (n->kind != MEMBER && n->kind != SWIZZLE) return inner;
    const char *value = format("%s.%s", inner, n->word);
    if (n->kind == MEMBER) to->address = format("ck_address(&%s)", value);
    return value;
}

void check_place(printer *o, place *at) {
    const memory_access *a = at->access;
    const char *tests = at->tests;
    if (at->object) {
        const char *address = new_name(o);
        clt_print(&at->steps, "ulong %s = %s; ", address, at->address);
        at->address = address;
    }
    if (a->targets.is_guessed && a->pointer)
        clt_print(&at->steps, "%s = ck_settle(ck_w, %s, %s, %s); ", at->object, at->object,
                  at->address, candidates_of(a->targets));
    if (needs_bounds_check(o, a))
        tests = format("%s%sck_reach(ck_w, %zu, %s, %s, %zu, %s, %zu, %s)", tests ? tests : "",
                       tests ? " && " : "", site_of_access(o, a), at->object, at->address, a->bytes,
                       at->pointer, a->alignment, access_flags(o, a));
    if (tests) clt_print(&at->steps, "bool %s = %s; ", at->ok = new_name(o), tests);
}

void open_place(printer *o, node *n, place *to) {
    bool is_checked = needs_checks(o, bare(n)->access);
    to->access = bare(n)->access;
    to->value = walk(o, n, to);
    if (is_checked)
        check_place(o, to);
    else
        to->access = NULL;
}

bool is_salvageable(const place *at) {
    const memory_access *a = at->access;
    return a && a->pointer && at->ok && !at->tests && a->element->space == IN_GLOBAL &&
           a->at->kind != SWIZZLE &&
           (a->at->kind == CALL ? a->stride && !strstr(a->at->word, "_half")
                                : a->at->type->lanes > 1 || a->at->type->kind == TYPE_STRUCT);
}

/* It works on a copy, so that the variable itself can stay in registers. */
const char *salvage(printer *o, const place *at, const char *start, const char *variable,
                    bool is_store) {
    const char *copy = new_name(o);
    const char *count =
        format("ck_bytes_inside(%s, %s, %zu)", at->object, at->address, at->access->bytes);
    if (is_store)
        return format("if (CK_RARELY(!%s)) { __auto_type %s = %s; ck_salvage(%s, &%s, %s); } ",
                      at->ok, copy, variable, start, copy, count);
    return format("if (CK_RARELY(!%s)) { __auto_type %s = %s; ck_salvage(&%s, %s, %s); %s = %s; } ",
                  at->ok, copy, variable, copy, start, count, variable, copy);
}
