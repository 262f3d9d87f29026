#include "check/rewrite/builder/forecast.h"

enum { SMALL = 1 << 24 };

bool is_invariant(const forecast *f, const symbol *s) {
    if (!is_plain(s) || (s->declaration && is_within(s->declaration, f->loop->body))) return false;
    EACH(node, write, s->writes) {
        if (is_within(write, f->loop) && !is_within(write, f->loop->start)) return false;
    }
    return true;
}

static bool has_positive_constant(node *n, wide bound) {
    wide value;
    return is_constant(n->last, &value) && value > 0 && value < bound;
}

/* A lane or a member of a variable that the loop leaves alone. */
static bool is_invariant_part(const forecast *f, const node *n) {
    const node *whole = bare(n->first);
    return !n->is_arrow && !n->access && whole->kind == NAME && is_invariant(f, whole->symbol);
}

/* Whether it can be computed from the loop's own values, and not only from its static range. */
static bool is_computable(const forecast *f, node *n) {
    switch (n->kind) {
    case NAME:
        if (n->symbol == f->counting.counter) return f->counter;
        return is_invariant(f, n->symbol) || (fixed_value(n) && has_span(f, fixed_value(n)));
    case MEMBER:
    case SWIZZLE: return is_invariant_part(f, n);
    case PARENTHESES:
    case CONVERSION:
    case CAST: return has_span(f, n->first);
    case UNARY: return is_word(n, "-") && has_span(f, n->first);
    case BINARY:
        if (is_word(n, "/")) return has_positive_constant(n, INT32_MAX) && has_span(f, n->first);
        if (is_word(n, "<< >>")) return has_positive_constant(n, 31) && has_span(f, n->first);
        return is_word(n, "+ - *") && has_span(f, n->first) && has_span(f, n->last);
    case CALL:
        if (is_builtin(n, BUILTIN_ID)) return !n->first || unwrapped(n->first)->kind == LITERAL;
        return n->builtin && is_word(n, "min max") && has_span(f, n->first) && has_span(f, n->last);
    default: return false;
    }
}

static bool is_small(range r) {
    return (r.least > -SMALL && r.most < SMALL) ||
           (r.least == r.most && r.most <= INT64_MAX / 4 && r.least >= INT64_MIN / 4);
}

bool has_span(const forecast *f, node *n) {
    return is_scalar_integer(n->type) && (is_small(range_of(n)) || is_computable(f, n));
}

const char *span_between(forecast *f, const char *value, range room) {
    return hold(f->builder, &f->steps,
                format("ck_fit(&%s, %s, %s, %s)", f->ok, value,
                       room.least < INT32_MIN ? "-CK_SPAN_LIMIT" : integer_text(room.least),
                       room.most > UINT32_MAX ? "CK_SPAN_LIMIT" : integer_text(room.most)));
}

static const char *point(const char *value) {
    return format("ck_between(%s, %s)", value, value);
}

const char *span_of_variable(forecast *f, const symbol *s) {
    return span_between(f, point(s->name), range_of_type(s->type));
}

static const char *of_binary(forecast *f, node *n) {
    const char *left = span_of(f, n->first);
    wide right = range_of(n->last).least;
    if (is_word(n, "/")) return format("ck_over(%s, %s)", left, integer_text(right));
    if (is_word(n, ">>")) return format("ck_shifted(%s, %d)", left, (int)right);
    if (is_word(n, "<<"))
        return format("ck_times(&%s, %s, %s)", f->ok, left, point(integer_text(1L << right)));
    if (is_word(n, "*")) return format("ck_times(&%s, %s, %s)", f->ok, left, span_of(f, n->last));
    const char *function = n->kind == CALL ? n->word : "plus";
    if (is_word(n, "-")) function = "minus";
    return format("ck_%s(%s, %s)", function, left, span_of(f, n->last));
}

static const char *compute(forecast *f, node *n) {
    range r = range_of(n);
    if (r.least == r.most || !is_computable(f, n))
        return format("ck_between(%s, %s)", integer_text(r.least), integer_text(r.most));
    if (n->kind == NAME && n->symbol == f->counting.counter) return f->counter;
    if (n->kind == NAME)
        return is_invariant(f, n->symbol) ? point(n->symbol->name) : span_of(f, fixed_value(n));
    if (is_builtin(n, BUILTIN_ID) || n->kind == MEMBER || n->kind == SWIZZLE)
        return point(text_of(n));
    if (n->kind == UNARY) return format("ck_minus(ck_between(0, 0), %s)", span_of(f, n->first));
    return n->kind == BINARY || n->kind == CALL ? of_binary(f, n) : span_of(f, n->first);
}

const char *span_of(forecast *f, node *n) {
    const char **span = (const char **)slot_for(&f->spans, format("%p", (void *)n));
    if (*span) return *span;
    *span = span_between(f, compute(f, n), range_of_type(n->type));
    /* That covers every step of it that could overflow. */
    if (is_computable(f, n) && !n->access) n->forecast_by = f->loop;
    return *span;
}

bool forecast_counter(forecast *f) {
    const counting *c = &f->counting;
    wide step = 1;
    if (!has_span(f, c->limit) || !is_pure(c->limit) || (c->step && !has_span(f, c->step)))
        return false;
    const char *steps =
        c->step ? span_between(f, span_of(f, c->step), (range){1, INT32_MAX}) : "ck_between(1, 1)";
    if (c->step && (!is_constant(c->step, &step) || step < 1)) step = 1;
    const char *last = format("ck_minus(%s, ck_between(%d, %d))", span_of(f, c->limit),
                              !c->includes_limit, !c->includes_limit);
    f->counter = span_between(f,
                              format("ck_counting(%s, %s, %s)", span_of_variable(f, c->counter),
                                     last, integer_text(step)),
                              range_of_type(c->tested->type));
    span_between(f, format("ck_plus(%s, %s)", f->counter, steps), range_of_type(c->counter->type));
    EACH(node, write, c->counter->writes) {
        if (is_within(write, f->loop->step)) write->forecast_by = f->loop;
    }
    return true;
}
