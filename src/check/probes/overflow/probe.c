/* Checks each signed operation whose operands' ranges allow a result that does not fit. So
 * `i * 4 + 1` is checked if `i` is an argument, and not if it is a local id. */
#include "check/probes/overflow/probe.h"

static bool may_overflow(arithmetic op) {
    if (!op.type->is_signed) return false;
    if (!is_division(op)) return !fits(exact_result(op), op.type);
    return may_be(op.right, -1) && may_be(op.left, range_of_type(op.type).least);
}

static bool is_proven(const builder *b, const node *n) {
    return b->proven_loop && n->forecast_by == b->proven_loop;
}

static void on_declaration(builder *b, const symbol *s) {
    if (wrap_variable(s)) declare(b, "uint", wrap_variable(s), "0");
}

static bool wants_operation(const builder *b, arithmetic op) {
    return !is_proven(b, op.at) && (may_overflow(op) || update_narrows(op));
}

static const char *checked(builder *b, const char *function, const operation_event *e) {
    instantiate(b, "CK_DEFINE_SIGNED", e->operation.type);
    return format("ck_%s_%s(ck_w, %s, %s, %s)", function, name_of_integer(e->operation.type),
                  site_unless_dropped(b, e->operation), e->left, e->right);
}

static void guard_operation(builder *b, const operation_event *e) {
    if (is_division(e->operation) && may_overflow(e->operation))
        clt_print(e->steps, "%s = %s; ", e->right, checked(b, "divisor", e));
}

/* From an int within 2^30 of 0, MOST_STEPS such sums cannot overflow. So a speculative run tests
 * only the first term of `total + a + b + c`. */
static bool is_small_step(const builder *b, arithmetic op) {
    enum { SMALL = 1 << 24 };
    bool is_small = op.right.least >= -SMALL && op.right.most <= SMALL;
    bool is_int = op.type->size == 4 && op.type->lanes == 1;
    return b->may_speculate && op.sign == '+' && is_int && is_small && may_overflow(op) &&
           !is_proven(b, op.at);
}

static const char *checked_step(builder *b, const operation_event *e) {
    enum { MOST_STEPS = 32 };
    size_t earlier = 0;
    arithmetic op = e->operation;
    while (op.at->kind == BINARY && bare(op.at->first)->kind == BINARY &&
           is_operation(bare(op.at->first), &op) && is_small_step(b, op))
        earlier++;
    instantiate(b, "CK_DEFINE_SIGNED", e->operation.type);
    return format("ck_step_int(ck_w, %s, %s, %s, %d)", site_unless_dropped(b, e->operation),
                  e->left, e->right, earlier % MOST_STEPS == 0);
}

static const char *on_operation(builder *b, const operation_event *e, const char *result) {
    static const char *const functions[] = {['+'] = "add", ['-'] = "subtract", ['*'] = "multiply"};
    arithmetic op = e->operation;
    if (is_small_step(b, op))
        result = checked_step(b, e);
    else if (!is_division(op) && may_overflow(op))
        result = checked(b, functions[(size_t)op.sign], e);
    return update_narrows(op) ? check_update(b, op, result) : result;
}

static arithmetic product_in(node *call) {
    return (arithmetic){call, '*', call->type, range_of(call->first), range_of(call->first->next)};
}

/* mul24 and mad24 are how many kernels compute an index. Their own result is kept. */
static bool wants_call(const builder *b, node *call) {
    (void)b;
    return is_word(call, "mul24 mad24") && is_scalar_integer(call->type) &&
           may_overflow(product_in(call));
}

static const char *guard_call(builder *b, const call_event *e) {
    operation_event product = {e->steps, product_in(e->at), e->arguments[0], e->arguments[1]};
    clt_print(e->steps, "%s; ", checked(b, "multiply", &product));
    return NULL;
}

static bool checks_conversion(const builder *b, node *n) {
    return conversion_narrows(n) && !is_proven(b, n);
}

static bool wants_value(const builder *b, node *n) {
    return checks_conversion(b, n) || casts_float(n) || wants_wraps(n);
}

static const char *on_value(builder *b, node *n, const char *value) {
    if (casts_float(n)) return check_cast(b, n, value);
    return with_wraps(b, n, checks_conversion(b, n) ? check_conversion(b, n, value) : value);
}

/* The variable of `total += term`, `total++` or `total = total + term`, if nothing else changes it.
 */
static const symbol *total_of(const forecast *f, node *n, node **term) {
    node *update = n->kind == BINARY ? user_of(n) : n, *name = bare(n->first);
    bool is_sum = n->kind == BINARY ? is_word(n, "+") && is_word(update, "=") &&
                                          bare(update->first)->kind == NAME &&
                                          bare(update->first)->symbol == name->symbol
                                    : is_word(n, "+= ++");
    const symbol *s = is_sum && name->kind == NAME ? name->symbol : NULL;
    if (!s || !is_plain(s) || !is_scalar_integer(s->type) || loop_around(n) != f->loop ||
        (s->declaration && is_within(s->declaration, f->loop->body)))
        return NULL;
    EACH(node, write, s->writes) {
        if (write != update && is_within(write, f->loop) && !is_within(write, f->loop->start))
            return NULL;
    }
    *term = n->kind == STEP ? NULL : n->last;
    return !*term || has_span(f, *term) ? s : NULL;
}

static bool foresee(forecast *f, node *n) {
    arithmetic op;
    bool is_checked = is_operation(n, &op) && wants_operation(f->builder, op);
    if (!is_checked && !conversion_narrows(n)) return false;
    node *term;
    const symbol *total = total_of(f, n, &term);
    if (total && total != f->counting.counter) {
        span_between(f,
                     format("ck_summing(&%s, %s, %s, %s)", f->ok, span_of_variable(f, total),
                            term ? span_of(f, term) : "ck_between(1, 1)", f->counter),
                     range_of_type(total->type));
        n->forecast_by = f->loop;
    } else if (has_span(f, n)) {
        span_of(f, n);
    }
    return n->forecast_by == f->loop;
}

const probe overflow_probe = {.rules = RULE_BIT(OVERFLOW),
                              .prepare = find_wraps,
                              .on_declaration = on_declaration,
                              .wants_operation = wants_operation,
                              .guard_operation = guard_operation,
                              .on_operation = on_operation,
                              .wants_call = wants_call,
                              .guard_call = guard_call,
                              .wants_value = wants_value,
                              .on_value = on_value,
                              .foresee = foresee};
