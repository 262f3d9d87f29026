/* Walks the tree from the top. A node that no probe wants is copied from the source, around the new
 * text of its children. So comments aside, a kernel that no probe touches comes out as it went in.
 *
 *     if (i < n) sum += a[i];
 *
 * Here `if`, `i < n` and `+=` are copied, and only the load goes to memory.c:
 *
 *     if (i < n) sum += ({ __auto_type ck_1 = a; ...the probes' steps...; ok ? ck_1[ck_3] : 0; });
 *
 * A node's kind decides how it is taken apart. Its place in the tree then adds events around that,
 * from the inside out: its value, the iteration that it decides, and the branch that it chooses. */
#include "check/rewrite/lowering/lowering.h"

void give(given_parts *to, const node *child, const char *lowered) {
    push(&to->children, child);
    push(&to->texts, lowered);
}

static const char *part_for(builder *b, node *child, const given_parts *given) {
    EACH(const node, other, given->children) {
        if (other == child) return given->texts.items[other_index];
    }
    return lower(b, child);
}

const char *lower_around(builder *b, node *n, const given_parts *given) {
    /* A shared function comes before the program's text, and so before its typedefs. */
    if (b->outlining && n->kind == CAST)
        return format("(%s)%s", builtin_name(n->type), part_for(b, n->first, given));
    text made = {0};
    size_t at = n->begin;
    EACH_CHILD(child, n) {
        clt_append(&made, n->unit->text + at, child->begin - at);
        clt_print(&made, "%s", part_for(b, child, given));
        at = child->end;
    }
    clt_append(&made, n->unit->text + at, n->end - at);
    return keep_text(&made);
}

const char *lower_with(builder *b, node *n, const node *child, const char *lowered) {
    given_parts given = {0};
    give(&given, child, lowered);
    return lower_around(b, n, &given);
}

const char *lower_children(builder *b, node *n) {
    return lower_around(b, n, &(given_parts){0});
}

const char *lower_unevaluated(builder *b, node *n) {
    bool before = b->is_unevaluated;
    b->is_unevaluated = true;
    const char *made = lower(b, n);
    b->is_unevaluated = before;
    return made;
}

static const char *lower_call(builder *b, node *n) {
    if (is_user_call(n)) return lower_user_call(b, n);
    if (is_meeting(n) || is_builtin(n, BUILTIN_SUB_GROUP_BARRIER)) return lower_meeting(b, n);
    return lower_builtin(b, n);
}

static const char *lower_returned(builder *b, node *n) {
    if (!n->first) return NULL;
    if (n->function->type->kind != TYPE_POINTER) return lower(b, n->first);
    return lower_pointer_into(b, n->first, "ck_w->returned");
}

const char *lower_by_kind(builder *b, node *n) {
    const char *call = lower_shared(b, n);
    if (call) return call;
    if (n->kind != CALL && wants_access(b, n->access)) return lower_load(b, n);
    switch (n->kind) {
    case SIZEOF: return lower_unevaluated(b, n);
    case UNARY:
    case BINARY: return lower_arithmetic(b, n);
    case ASSIGNMENT:
    case STEP: return lower_update(b, n);
    case CALL: return lower_call(b, n);
    case FOR:
    case WHILE: return lower_loop(b, n);
    case SWITCH: return lower_switch(b, n);
    case CASE: return lower_with(b, n, n->first, lower_unevaluated(b, n->first));
    case DECLARATION: return lower_declaration(b, n);
    case VARIABLE: return lower_variable(b, n);
    case FUNCTION: return lower_function(b, n);
    case GOTO: return lower_goto(b, n);
    case BREAK:
    case CONTINUE: return lower_jump(b, n, NULL);
    case RETURN: return lower_jump(b, n, lower_returned(b, n));
    default: return lower_children(b, n);
    }
}

/* No jump leads to a place before a label, so a labelled statement is the one behind it. */
static const char *raise_statement(builder *b, node *n, const char *made) {
    if (n->kind == CASE || n->kind == DEFAULT || n->kind == LABEL) return made;
    const node *outer = n->parent;
    while ((outer->kind == CASE || outer->kind == DEFAULT || outer->kind == LABEL) &&
           is_within(n, outer->last))
        outer = outer->parent;
    bool is_arm = (outer->kind == IF && !is_within(n, outer->condition)) ||
                  (is_loop(outer) && is_within(n, outer->body));
    if (outer->kind != BLOCK && !is_arm) return made;
    text before = {0};
    EACH_PROBE(p, on_statement, b) p->on_statement(b, n, &before);
    if (!before.length) return made;
    made = format("%s%s", keep_text(&before), made);
    if (!is_arm) return made;
    return takes_semicolon(n) ? format("({ %s; (void)0; })", made) : format("{ %s }", made);
}

const char *lower(builder *b, node *n) {
    if (b->outlining && is_leaf(n)) return lower_leaf(b, n);
    if (b->is_unevaluated) return is_user_call(n) ? lower_user_call(b, n) : lower_children(b, n);
    const char *made = lower_region(b, n);
    node *outer = n->parent;
    if (!outer) return made;
    if (is_expression(n)) {
        made = raise_value(b, n, made);
        if (is_loop(outer) && outer->condition == n) made = raise_iteration(b, outer, made);
        bool chooses = is_lazy(outer) ? outer->first == n : outer->condition == n;
        if (chooses && outer->kind != SWITCH) made = raise_condition(b, n, made);
    }
    return raise_statement(b, n, made);
}

static bool is_simple_constant(node *n) {
    const node *inner = unconverted(n);
    wide value;
    if (inner->kind == LITERAL || is_null(n)) return true;
    return is_scalar_integer(inner->type) && !inner->first && is_constant(n, &value);
}

const char *hoist(builder *b, text *steps, node *n) {
    type_kind kind = n->type->kind;
    bool has_no_variable = kind == TYPE_OTHER || kind == TYPE_IMAGE || kind == TYPE_SAMPLER;
    bool stays = (has_no_variable || is_simple_constant(n)) && is_pure(n) && !wants_value(b, n);
    return stays ? lower_unevaluated(b, n) : hold(b, steps, lower(b, n));
}
