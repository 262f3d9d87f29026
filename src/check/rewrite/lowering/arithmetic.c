/* Integer operations become steps, one for each operand and one for the result:
 *
 *     a * b + c
 *     ({ int l = a; int r = b; auto p = RESULT(l, r); int l2 = p; int r2 = c; RESULT(l2, r2); })
 *
 * where RESULT is what the probes make of `l * r`. The operations down the left side of a long sum
 * share one block, or they would exceed the depth of brackets that a compiler takes.
 *
 * Float operations are the opposite case. A compiler fuses a product with a sum only where no
 * branch lies between them, so the tree of float operators stays whole, and its leaves move out:
 *
 *     a[i] * x + b[i]
 *     ({ auto p = LOAD(a[i]); auto q = x; auto r = LOAD(b[i]); p * q + r; }) */
#include "check/rewrite/lowering/lowering.h"

static const char *hold_operand(builder *b, text *steps, arithmetic op, const char *value) {
    return hold_as(b, steps, name_of_integer(op.type), value);
}

static const char *raise_operation(builder *b, text *steps, arithmetic op, const char *left,
                                   const char *right) {
    operation_event e = {steps, op, hold_operand(b, steps, op, left), NULL};
    e.right = hold_operand(b, steps, op, right);
    EACH_WANTING(p, guard_operation, b, wants_operation, op) p->guard_operation(b, &e);
    const char *result = format("(%s %c %s)", e.left, op.sign, e.right);
    EACH_WANTING(p, on_operation, b, wants_operation, op) result = p->on_operation(b, &e, result);
    return result;
}

static const char *hoist_leaf(builder *b, formula_event *e, node *n) {
    const char *name = hoist(b, e->steps, n);
    push(&e->leaves, n);
    push(&e->names, name);
    return name;
}

const char *hoist_leaves(builder *b, formula_event *e, node *n) {
    if (!is_fusable(n)) return hoist_leaf(b, e, n);
    given_parts given = {0};
    EACH_CHILD(child, n) give(&given, child, hoist_leaves(b, e, child));
    return lower_around(b, n, &given);
}

static const char *lower_formula(builder *b, node *n) {
    text steps = {0};
    formula_event e = {.steps = &steps, .at = n};
    given_parts given = {0};
    EACH_CHILD(child, n) {
        give(&given, child, is_fusable(n) ? hoist_leaves(b, &e, child) : hoist_leaf(b, &e, child));
    }
    return block_value(&steps, raise_formula(b, &e, lower_around(b, n, &given)));
}

static bool may_branch(const builder *b, node *n) {
    arithmetic op;
    if (n->access || is_user_call(n) || wants_value(b, n) || wants_operation(b, n, &op) ||
        wants_formula(b, n))
        return true;
    EACH_CHILD(child, n) if (may_branch(b, child)) return true;
    return false;
}

static bool continues_chain(const node *n) {
    bool is_wrapper = n->kind == PARENTHESES || n->kind == CONVERSION || n->kind == CAST;
    bool is_operator = n->kind == BINARY && is_word(n, CHAINED);
    if (!is_wrapper && !is_operator) return false;
    return n->type->kind == TYPE_INTEGER && n->first->type->kind == TYPE_INTEGER;
}

/* One link of a chain may share a function with its term: see terms.c. */
static const char *lower_link(builder *b, text *steps, arithmetic op, const char *left) {
    node *term = op.at->last;
    outlining made;
    if (!is_leaf(term) && is_scalar_integer(op.type) && begin_term(b, term, &made)) {
        text inner = {0};
        const char *passed = pass_in(b, name_of_integer(op.type), left);
        const char *value = raise_operation(b, &inner, op, passed, lower(b, term));
        const char *call = end_term(b, op.type, block_value(&inner, value));
        if (call) return call;
    }
    return raise_operation(b, steps, op, left, lower(b, term));
}

static const char *lower_chain(builder *b, text *steps, node *n) {
    if (!continues_chain(n)) return lower(b, n);
    const char *left = lower_chain(b, steps, n->first);
    arithmetic op;
    if (!wants_operation(b, n, &op)) return raise_value(b, n, lower_with(b, n, n->first, left));
    return raise_value(b, n, hold(b, steps, lower_link(b, steps, op, left)));
}

const char *lower_arithmetic(builder *b, node *n) {
    text steps = {0};
    arithmetic op;
    bool is_sum = is_fusable(n) && n->kind == BINARY && !is_word(n, "*");
    if (wants_formula(b, n) || (is_sum && may_branch(b, n))) return lower_formula(b, n);
    if (!wants_operation(b, n, &op)) return lower_children(b, n);
    const char *left = n->kind == UNARY ? "0" : lower_chain(b, &steps, n->first);
    return block_value(&steps, lower_link(b, &steps, op, left));
}

const char *updated(builder *b, text *steps, node *n, const char *target, const char *operand) {
    arithmetic op;
    if (wants_operation(b, n, &op))
        return format("%s = %s", target, raise_operation(b, steps, op, target, operand));
    if (n->kind == STEP) return format("%s%s", n->word, target);
    return format("%s %s %s", target, n->word, operand);
}
