/* Correct programs load unwritten memory and then drop the value. So a plain copy into a variable
 * or into local memory only passes a taint along, and the load is reported if that is ever used. */
#include "check/rewrite/passes/passes.h"

const char *taint_variable(const symbol *s) {
    return format("ck_taint_%s_%zu", s->name, s->number);
}

/* Gives `sink` to the loads and variables whose value this expression may be. */
static bool mark(const program *p, node *n, const char *sink) {
    if (!is_number(n->type) && n->type->kind != TYPE_STRUCT) return false;
    if (n->kind == CHOICE)
        return n->condition->type->lanes == 1 &&
               (mark(p, n->body, sink) + mark(p, n->last, sink)) > 0;
    if (n->kind == PARENTHESES || n->kind == CONVERSION || n->kind == CAST)
        return n->first->type->lanes == n->type->lanes && mark(p, n->first, sink);
    const memory_access *a = n->access;
    bool carries = a ? !a->writes && !a->is_atomic && n->kind != SWIZZLE && is_tracked(p, a)
                     : n->kind == NAME && n->symbol->is_carrier;
    if (carries) n->sink = sink;
    return carries;
}

bool carry_into(printer *o, node *value, const char *sink) {
    return mark(o->program, value, sink);
}

void find_carriers(program *p) {
    for (bool grew = true; grew;) {
        grew = false;
        EACH(node, n, p->nodes) {
            bool is_copy = n->kind == ASSIGNMENT && is_word(n, "=") && bare(n->first)->kind == NAME;
            symbol *s = n->kind == VARIABLE ? n->symbol : is_copy ? bare(n->first)->symbol : NULL;
            node *value = !s ? NULL : is_copy ? n->last : initial_value(s);
            if (value && is_plain(s) && !s->is_carrier && mark(p, value, NULL))
                grew = s->is_carrier = true;
        }
    }
}

const char *emit_carried(printer *o, node *value, const symbol *to) {
    text steps = {0};
    const char *sink = new_name(o);
    clt_print(&steps, "uint %s = 0; ", sink);
    carry_into(o, value, sink);
    const char *result = hoist(o, &steps, value);
    clt_print(&steps, "%s = %s; ", taint_variable(to), sink);
    return block_value(&steps, result);
}

static uint32_t lanes_used(const node *name) {
    const node *outermost = NULL;
    for (const node *user = user_of(name); user->kind == SWIZZLE; user = user_of(user))
        outermost = user;
    return outermost ? lanes_of(outermost) : 0xffff;
}

const char *note_use(printer *o, node *name) {
    return format("ck_use(ck_w, %zu, %s, %u); ", site_for(o, name, (site_facts){0}),
                  taint_variable(name->symbol), lanes_used(name));
}

const char *emit_carrier(printer *o, node *name) {
    const char *step = name->sink ? format("%s = %s; ", name->sink, taint_variable(name->symbol))
                                  : note_use(o, name);
    return format("({ %s%s; })", step, name->symbol->name);
}

const char *note_update(printer *o, node *update) {
    node *name = root_of(update->first);
    if (name->kind != NAME || !name->symbol->is_carrier) return "";
    if (!is_word(update, "=")) return note_use(o, name);
    if (bare(update->first) == name) return "";
    return format("%s &= ~%uU; ", taint_variable(name->symbol), lanes_used(name) << 8);
}
