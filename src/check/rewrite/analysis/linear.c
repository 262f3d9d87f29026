/* Writes an integer or an address as a sum of terms, each a constant times at most one id and one
 * of the kernel's parameters, plus a number from an interval. It follows variables that keep their
 * first value, and the parameters of functions that have one call. With
 *
 *     int x = get_global_id(0), y = get_global_id(1);
 *     for (int j = 0; j < 2; j++) out[y * n + 2 * x + j] = 0;
 *
 * the bytes of the store to a buffer of floats are 4 * y * n + 8 * x + [0, 7]. Sums and products
 * may wrap, so this holds modulo 2^32. An exact form is known only if none can. */
#include "check/rewrite/analysis/linear.h"

#define LARGEST ((wide)1 << 40)

static const linear_form unknown = {.is_known = false};

static linear_form interval(range r) {
    return (linear_form){r.least > -LARGEST && r.most < LARGEST, .rest = r};
}

static void add_term(linear_form *to, linear_term t) {
    size_t i = 0;
    while (i < to->count && (to->terms[i].id != t.id || to->terms[i].factor != t.factor))
        i++;
    if (i < to->count) {
        t.times += to->terms[i].times;
        to->terms[i] = to->terms[--to->count];
    }
    if (to->count == MOST_TERMS || t.times >= LARGEST || t.times <= -LARGEST)
        to->is_known = false;
    else if (t.times)
        to->terms[to->count++] = t;
}

linear_form add_forms(linear_form a, linear_form b, wide times) {
    if (!a.is_known || !b.is_known) return unknown;
    for (size_t i = 0; i < b.count; i++)
        add_term(&a, (linear_term){b.terms[i].times * times, b.terms[i].id, b.terms[i].factor});
    a.rest = exact_range("+", a.rest, exact_range("*", b.rest, (range){times, times}));
    a.is_known &= interval(a.rest).is_known;
    return a;
}

bool is_constant_form(linear_form f) {
    return f.is_known && !f.count;
}

static bool is_sharp(linear_form f) {
    return f.is_known && f.rest.least == f.rest.most;
}

static linear_form scaled(linear_form f, wide times) {
    return add_forms(interval((range){0, 0}), f, times);
}

static linear_form product(linear_form a, linear_form b) {
    if (is_sharp(a) && !a.count) return scaled(b, a.rest.least);
    if (is_sharp(b) && !b.count) return scaled(a, b.rest.least);
    if (!is_sharp(a) || !is_sharp(b)) return unknown;
    linear_form made = scaled(a, b.rest.least);
    for (const linear_term *y = b.terms; y < b.terms + b.count; y++) {
        add_term(&made, (linear_term){y->times * a.rest.least, y->id, y->factor});
        for (const linear_term *x = a.terms; x < a.terms + a.count; x++) {
            if ((x->id && y->id) || (x->factor && y->factor)) return unknown;
            add_term(&made, (linear_term){x->times * y->times, x->id | y->id,
                                          x->factor ? x->factor : y->factor});
        }
    }
    return made;
}

static bool always_leaves(const node *statement) {
    if (statement->kind == BLOCK) return statement->last && always_leaves(statement->last);
    return is_jump(statement);
}

static void add_premise(list *to, const node *choice, bool holds) {
    premise *added = NEW(premise);
    *added = (premise){choice->condition, holds};
    push(to, added);
}

list premises_of(const node *n) {
    list found = {0};
    for (const node *inner = n, *outer = n->parent; outer; inner = outer, outer = outer->parent) {
        if (outer->kind == IF && inner != outer->condition && !has_label(inner))
            add_premise(&found, outer, inner == outer->body);
        if (outer->kind != BLOCK || has_label(outer)) continue;
        for (const node *earlier = outer->first; earlier != inner; earlier = earlier->next)
            if (earlier->kind == IF && always_leaves(earlier->body))
                add_premise(&found, earlier, false);
    }
    return found;
}

/* A form that the premise shows to be at most 0. */
static linear_form excess_in(linear_terms in, premise known) {
    const node *test = bare(known.test);
    if (test->kind != BINARY || !is_word(test, "< <= > >=")) return unknown;
    bool first_is_less = (test->word[0] == '<') == known.holds;
    bool is_strict = !test->word[1] == known.holds;
    linear_form difference = add_forms(form_of(in, test->first), form_of(in, test->last), -1);
    return add_forms(interval((range){is_strict, is_strict}), difference, first_is_less ? 1 : -1);
}

/* The counter of `for (i = first; i < end; i++)` is `first` plus a little, if `end` is, or if a
 * premise says so, as does `if (first + 4 <= end) return;`. */
static linear_form of_counter(linear_terms in, const node *name) {
    const symbol *s = name->symbol;
    const node *loop = s->declaration ? s->declaration->parent->parent : NULL;
    counting c;
    if (!loop || !is_counting(loop, &c) || c.counter != s || !is_within(name, loop->body) ||
        !is_within(s->declaration, loop->start) || !initial_value(s) || s->writes.count != 1)
        return unknown;
    bool is_direct =
        c.tested->type->size == s->type->size && c.tested->type->is_signed == s->type->is_signed;
    if (c.step || c.includes_limit || !is_direct) return unknown;
    in.is_exact = true;
    linear_form first = form_of(in, initial_value(s));
    linear_form trips = add_forms(form_of(in, c.limit), first, -1), most = trips;
    list premises = premises_of(loop);
    EACH(premise, known, premises) {
        if (!is_constant_form(most)) most = add_forms(trips, excess_in(in, *known), -1);
    }
    if (!is_constant_form(most) || most.rest.most < 1) return unknown;
    return add_forms(first, interval((range){0, most.rest.most - 1}), 1);
}

static bool is_kernel_parameter(const source_program *p, const symbol *s) {
    EACH(symbol, parameter, p->kernel->parameters) {
        if (parameter == s) return true;
    }
    return false;
}

/* What a name stands for, if that is one expression. */
static node *value_of(const source_program *p, const node *name) {
    if (!name->symbol->is_parameter || !is_fixed(name->symbol)) return fixed_value(name);
    list arguments = arguments_for(p, name->symbol);
    return arguments.count == 1 ? arguments.items[0] : NULL;
}

static linear_form of_term(unsigned id, const symbol *factor) {
    return (linear_form){true, 1, {{1, id, factor}}, {0, 0}};
}

static linear_form of_name(linear_terms in, const node *n) {
    const symbol *s = n->symbol;
    if (s == in.variable) return is_within(n, in.scope) ? of_term(0, s) : unknown;
    if (is_fixed(s) && is_kernel_parameter(in.program, s)) return of_term(0, s);
    node *value = value_of(in.program, n);
    if (value) return form_of(in, value);
    return is_plain(s) ? of_counter(in, n) : unknown;
}

static linear_form of_id(node *call) {
    wide dimension;
    if (!is_word(call, "get_global_id get_local_id get_group_id") ||
        !is_constant(call->first, &dimension) || dimension < 0 || dimension > 2)
        return unknown;
    return of_term(ids_in(1U << dimension, call->builtin->ids & ~(unsigned)VARIES), NULL);
}

static bool may_hold(linear_terms in, range exact, const type *t) {
    return fits(exact, t) || (!in.is_exact && t->size >= 4);
}

static linear_form of_binary(linear_terms in, node *n) {
    range right = range_of(n->last);
    bool is_shift =
        is_word(n, "<<") && right.least == right.most && right.least >= 0 && right.least < 31;
    if (is_shift) right.least = right.most = (wide)1 << right.least;
    if (!is_shift && !is_word(n, "+ - *")) return unknown;
    if (!may_hold(in, exact_range(is_shift ? "*" : n->word, range_of(n->first), right), n->type))
        return unknown;
    linear_form left = form_of(in, n->first);
    if (!left.is_known || is_shift) return scaled(left, right.least);
    if (is_word(n, "*")) return product(left, form_of(in, n->last));
    return add_forms(left, form_of(in, n->last), is_word(n, "+") ? 1 : -1);
}

static linear_form take_apart(linear_terms in, node *n) {
    switch (n->kind) {
    case NAME: return of_name(in, n);
    case PARENTHESES:
    case CONVERSION:
    case CAST: return may_hold(in, range_of(n->first), n->type) ? form_of(in, n->first) : unknown;
    case BINARY: return of_binary(in, n);
    case CALL: return is_builtin(n, BUILTIN_ID) ? of_id(n) : unknown;
    default: return unknown;
    }
}

/* Variables may name each other many times over, so the work for one form is bounded. */
linear_form form_of(linear_terms in, node *n) {
    enum { MOST_STEPS = 256, SMALL = 1 << 10 };
    static size_t depth, steps;
    if (!is_scalar_integer(n->type)) return unknown;
    range r = range_of(n);
    if (r.least == r.most) return interval(r);
    steps = depth ? steps + 1 : 0;
    depth++;
    linear_form made = steps < MOST_STEPS ? take_apart(in, n) : unknown;
    depth--;
    return made.is_known || r.most - r.least > SMALL ? made : interval(r);
}

static linear_form of_pointer(linear_terms in, const node *n, const symbol *start);

static linear_form of_element(linear_terms in, const node *n, const symbol *start) {
    const node *base = base_of(n);
    if (!is_pointer_like(base->type) || !base->type->target->size) return unknown;
    linear_form from = of_pointer(in, base, start);
    if (!from.is_known) return unknown;
    return add_forms(from, form_of(in, index_of(n)), (wide)base->type->target->size);
}

static linear_form of_place(linear_terms in, const node *n, const symbol *start) {
    n = bare(n);
    if (n->kind == SUBSCRIPT) return of_element(in, n, start);
    if (n->kind == DEREFERENCE) return of_pointer(in, n->first, start);
    bool is_start = n->kind == NAME && n->symbol == start && !start->is_parameter;
    return is_start ? interval((range){0, 0}) : unknown;
}

static linear_form of_pointer(linear_terms in, const node *n, const symbol *start) {
    if (n->type->kind == TYPE_ARRAY) return of_place(in, n, start);
    if (n->type->kind != TYPE_POINTER) return unknown;
    switch (n->kind) {
    case NAME:
        if (n->symbol == start)
            return start->is_parameter && is_fixed(start) ? interval((range){0, 0}) : unknown;
        return value_of(in.program, n) ? of_pointer(in, value_of(in.program, n), start) : unknown;
    case PARENTHESES:
    case CONVERSION:
    case CAST: return of_pointer(in, n->first, start);
    case ADDRESS: return of_place(in, n->first, start);
    case BINARY: return is_word(n, "+") ? of_element(in, n, start) : unknown;
    default: return unknown;
    }
}

static linear_form spanning(linear_form start, size_t bytes) {
    return bytes ? add_forms(start, interval((range){0, (wide)bytes - 1}), 1) : unknown;
}

/* A member or a lane counts as all of the struct or vector that it is in. */
linear_form form_of_access(linear_terms in, const memory_access *a, const kernel_object *o) {
    if (a->is_async || a->targets.is_guessed) return unknown;
    if (a->at->kind == CALL) {
        linear_form start = of_pointer(in, a->pointer, o->symbol);
        if (a->stride)
            start = add_forms(start, form_of(in, child_at(a->at, a->writes)), (wide)a->stride);
        return spanning(start, a->bytes);
    }
    const node *whole = a->at;
    for (const node *part = a->at; container_of(part); part = container_of(part)) {
        if (part->kind == SUBSCRIPT && !length_of(part)) return unknown;
        bool is_of_array = part->kind == SUBSCRIPT && is_pointer_like(base_of(part)->type);
        if (!is_of_array && part->kind != PARENTHESES) whole = container_of(part);
    }
    const node *root = root_of(a->at);
    if (root->is_arrow)
        return spanning(of_pointer(in, root->first, o->symbol), root->first->type->target->size);
    return spanning(of_place(in, whole, o->symbol), whole->type->size);
}
