/* Intervals, from the types, constants, ids, variables that keep their first value, and counters. A
 * check that an interval shows cannot fail is left out, so each must hold for every execution. */
#include "check/rewrite/analysis/analysis.h"

#define ONE ((wide)1)

static const range everything = {-(ONE << 100), ONE << 100};

static wide lesser(wide a, wide b) {
    return a < b ? a : b;
}
static wide greater(wide a, wide b) {
    return a > b ? a : b;
}
static wide magnitude(range r) {
    return greater(-r.least, r.most);
}
static range hull(range a, range b) {
    return (range){lesser(a.least, b.least), greater(a.most, b.most)};
}

range range_of_type(const type *t) {
    if (t->kind == TYPE_BOOL) return (range){0, 1};
    if (t->kind != TYPE_INTEGER) return everything;
    wide count = ONE << 8 * element_size(t);
    return t->is_signed ? (range){-count / 2, count / 2 - 1} : (range){0, count - 1};
}

bool fits(range r, const type *t) {
    range room = range_of_type(t);
    return r.least >= room.least && r.most <= room.most;
}

static range product(range a, range b) {
    if ((double)magnitude(a) * (double)magnitude(b) > 1e30) return everything;
    wide p = a.least * b.least, q = a.least * b.most, r = a.most * b.least, s = a.most * b.most;
    return hull((range){lesser(p, q), greater(p, q)}, (range){lesser(r, s), greater(r, s)});
}

static range bitwise(char operator, range a, range b) {
    if (a.least == a.most && b.least == b.most) {
        wide value = operator== '&' ? a.least & b.least :
                     operator== '|' ? a.least | b.least
                                    : a.least ^ b.least;
        return (range){value, value};
    }
    if (operator== '&' &&(a.least >= 0 || b.least >= 0))
        return (range){0, a.least < 0 ? b.most : b.least < 0 ? a.most : lesser(a.most, b.most)};
    wide ones = 0;
    while (ones < greater(a.most, b.most))
        ones = 2 * ones + 1;
    return a.least >= 0 && b.least >= 0 ? (range){0, ones} : everything;
}

/* A division by zero gives 0 in a twin. */
static range quotient(char operator, range a, range b) {
    if (operator== '/' && b.least> 0)
        return (range){lesser(a.least / b.least, a.least / b.most),
                       greater(a.most / b.least, a.most / b.most)};
    if (operator== '%' && a.least == a.most && b.least == b.most && b.least)
        return (range){a.least % b.least, a.least % b.least};
    wide most = operator== '%' ? lesser(magnitude(a), greater(magnitude(b) - 1, 0)) : magnitude(a);
    return (range){a.least >= 0 && (operator== '%' || b.least >= 0) ? 0 : -most, most};
}

range exact_range(const char *operator, range a, range b) {
    switch (*operator) {
    case '+': return (range){a.least + b.least, a.most + b.most};
    case '-': return (range){a.least - b.most, a.most - b.least};
    case '*': return product(a, b);
    case '/':
    case '%': return quotient(*operator, a, b);
    case '&':
    case '|':
    case '^': return bitwise(*operator, a, b);
    default: return everything;
    }
}

/* OpenCL takes only the low bits of a shift's count. */
static range shifted(node *n) {
    range a = range_of(n->first), count = range_of(n->last);
    wide bits = (wide)element_size(n->type) * 8;
    if (count.least < 0 || count.most >= bits) count = (range){0, bits - 1};
    if (n->word[0] == '<') return product(a, (range){ONE << count.least, ONE << count.most});
    return (range){lesser(a.least >> count.least, a.least >> count.most),
                   greater(a.most >> count.least, a.most >> count.most)};
}

/* 0 or 1 where the operands decide it. A vector's lanes are 0 or -1. */
static range truth(node *n) {
    if (n->type->lanes > 1) return (range){-1, 0};
    range a = range_of(n->first), b = n->kind == UNARY ? (range){0, 0} : range_of(n->last);
    bool is_known = a.least == a.most && b.least == b.most;
    wide x = a.least, y = b.least;
    bool value = is_word(n, "&&")     ? x && y
                 : is_word(n, "||")   ? x || y
                 : is_word(n, "== !") ? x == y
                 : is_word(n, "!=")   ? x != y
                 : x == y             ? n->word[1] == '='
                                      : (x < y) == (n->word[0] == '<');
    return is_known ? (range){value, value} : (range){0, 1};
}

node *chosen_arm(const node *n) {
    range condition = range_of(n->condition);
    if (n->condition->type->lanes > 1 || condition.least != condition.most) return NULL;
    return condition.least ? n->body : n->last;
}

static range of_binary(node *n) {
    if (is_word(n, ",")) return range_of(n->last);
    if (is_word(n, "<< >>")) return shifted(n);
    if (is_word(n, "< > <= >= == != && ||")) return truth(n);
    if (n->first->type->kind != TYPE_INTEGER || n->last->type->kind != TYPE_INTEGER)
        return everything;
    return exact_range(n->word, range_of(n->first), range_of(n->last));
}

static range of_unary(node *n) {
    if (is_word(n, "!")) return truth(n);
    range a = range_of(n->first);
    return is_word(n, "-")   ? (range){-a.most, -a.least}
           : is_word(n, "~") ? (range){-a.most - 1, -a.least - 1}
                             : a;
}

static range of_call(node *n) {
    if (is_builtin(n, BUILTIN_ID))
        return (range){strstr(n->word, "size") || strstr(n->word, "num"), ONE << n->builtin->bits};
    if (!n->builtin || !n->first) return everything;
    range a = range_of(n->first), b = n->first->next ? range_of(n->first->next) : a;
    if (is_word(n, "min")) return (range){lesser(a.least, b.least), lesser(a.most, b.most)};
    if (is_word(n, "max")) return (range){greater(a.least, b.least), greater(a.most, b.most)};
    if (is_word(n, "clamp")) return hull(b, range_of(n->last));
    if (is_word(n, "abs")) return (range){0, magnitude(a)};
    if (is_word(n, "abs_diff")) return (range){0, magnitude(exact_range("-", a, b))};
    if (is_word(n, "popcount clz ctz")) return (range){0, 64};
    return clt_starts_with(n->word, "convert_") ? a : everything;
}

/* Inside the body and the step of its loop. */
static range of_counter(const node *use) {
    const symbol *s = use->symbol;
    counting c;
    const node *loop = use->parent;
    while (loop && !(loop->kind == FOR && is_within(s->declaration, loop->start)))
        loop = loop->parent;
    if (!loop || !(is_within(use, loop->body) || is_within(use, loop->step)) || !initial_value(s) ||
        !is_counting(loop, &c) || c.counter != s || s->writes.count != 1)
        return everything;
    if (c.step && is_within(use, c.step)) return everything;
    range first = range_of(initial_value(s)), step = c.step ? range_of(c.step) : (range){1, 1};
    range all = {first.least, greater(range_of(c.limit).most - !c.includes_limit, first.least)};
    bool never_wraps = step.least >= 0 && fits(exact_range("+", all, step), s->type);
    bool keeps_sign = first.least >= 0 || c.tested->type->is_signed;
    bool is_alone = is_within(use, loop->body) || loop->step == s->writes.items[0];
    return never_wraps && keeps_sign && is_alone ? all : everything;
}

/* A variable that starts at 0 or more, and is then only divided by constants or shifted right. */
static range of_shrinking(const node *use) {
    node *first = initial_value_at(use);
    if (!first || !is_scalar_integer(use->type)) return everything;
    EACH(node, write, use->symbol->writes) {
        if (write->kind != ASSIGNMENT || !is_word(write, "/= >>=")) return everything;
        if (unwrapped(write->last)->kind != LITERAL || range_of(write->last).least < 1 ||
            !is_scalar_integer(write->last->type))
            return everything;
    }
    return range_of(first).least >= 0 ? (range){0, range_of(first).most} : everything;
}

static range of_name(const node *n) {
    const symbol *s = n->symbol;
    node *value = s->type->space == IN_CONSTANT ? initial_value_at(n) : fixed_value(n);
    if (value) return range_of(value);
    if (!is_plain(s) || !s->declaration) return everything;
    range shrinking = of_shrinking(n);
    return fits(shrinking, s->type) ? shrinking : of_counter(n);
}

static range of_choice(node *n) {
    range either = hull(range_of(n->body), range_of(n->last));
    node *arm = chosen_arm(n);
    return arm ? range_of(arm) : either;
}

static range compute(node *n) {
    switch (n->kind) {
    case NAME: return of_name(n);
    case PARENTHESES:
    case CONVERSION:
    case CAST:
        return n->first->type->lanes < n->type->lanes && n->first->type->kind == TYPE_BOOL
                   ? everything
                   : range_of(n->first);
    case UNARY: return of_unary(n);
    case BINARY: return of_binary(n);
    case CHOICE: return of_choice(n);
    case CALL: return of_call(n);
    case SWIZZLE: return n->is_arrow ? everything : range_of(n->first);
    default: return everything;
    }
}

range range_of(node *n) {
    if (n->has_range) return n->range;
    n->has_range = true;
    n->range = range_of_type(n->type); /* which also ends any circle */
    if (n->type->kind != TYPE_INTEGER && n->type->kind != TYPE_SAMPLER) return n->range;
    range found = compute(n);
    if (fits(found, n->type)) n->range = found;
    return n->range;
}

bool is_constant(node *n, wide *value) {
    range r = range_of(n);
    *value = r.least;
    return r.least == r.most && is_pure(n);
}
