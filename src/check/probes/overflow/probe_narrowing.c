/* Programs drop the top of a value on purpose too: in hashes, and when they pack bits. A cast says
 * so. Without one, the operators that made the value must show it. */
#include "check/probes/overflow/probe.h"

#include "check/probes/early_conversion/probe.h"

static bool mentions(const node *n, const symbol *s) {
    if (n->kind == NAME) return n->symbol == s;
    EACH_CHILD(child, n) if (mentions(child, s)) return true;
    return false;
}

/* Whether the value is a pattern of bits, whose top is meant to fall off. */
static bool is_bits(node *n, const symbol *assigned) {
    enum { HASH_FACTOR = 1 << 16 };
    n = unwrapped(n);
    if (n->kind == NAME) return n->symbol->is_bits;
    /* A signed sum or product that is shifted down is being scaled. */
    if (is_word(n, ">>") && n->type->is_signed && is_word(unwrapped(n->first), "+ - *"))
        return is_bits(n->first, assigned);
    if (is_word(n, "^ | << >> ~ & ^= |= <<= >>= &= rotate upsample")) return true;
    if (n->kind == CHOICE) return is_bits(n->body, assigned) || is_bits(n->last, assigned);
    if (n->kind != BINARY || !is_word(n, "+ - *")) return false;
    if (is_word(n, "*") && assigned && !assigned->type->is_signed && mentions(n, assigned))
        return true;
    EACH_CHILD(operand, n) {
        wide value;
        if (is_word(n, "*") && !n->type->is_signed && is_constant(operand, &value) &&
            value > HASH_FACTOR)
            return true;
        node *inner = unwrapped(operand);
        if (inner->kind == NAME
                ? inner->symbol->is_bits && !inner->type->is_signed && inner->type->size > 2
                : (inner->kind == BINARY && !is_word(inner, ">> &")) && is_bits(inner, assigned))
            return true;
    }
    return false;
}

bool conversion_narrows(node *n) {
    if (n->kind != CONVERSION) return false;
    const node *user = user_of(n);
    const type *from = n->first->type;
    const symbol *to = changed_by(n);
    bool is_asked_for = user->kind == CAST || (user->kind == INITIALIZERS && user->type->lanes > 1);
    if (!is_scalar_integer(n->type) || from->lanes > 1 || is_asked_for ||
        unwrapped(n)->kind == LITERAL)
        return false;
    if (from->kind != TYPE_INTEGER) return from->kind == TYPE_FLOAT;
    wide value;
    if (from->size <= n->type->size || fits(range_of(n->first), n->type)) return false;
    bool is_hash = to && to->is_hashed && !n->type->is_signed;
    return !is_constant(n->first, &value) && !is_bits(n->first, to) && !is_hash;
}

bool update_narrows(arithmetic op) {
    node *n = op.at;
    if (!is_update(n) || !is_scalar_integer(n->type) || op.type->size <= n->type->size)
        return false;
    const symbol *s = variable_in(n->first);
    bool adds_bits = n->kind != STEP && n->type->size > 2 && is_bits(n->last, s);
    bool is_hash = !n->type->is_signed && ((s && s->is_hashed) || adds_bits);
    return !is_hash && !fits(exact_result(op), n->type);
}

/* `uint x = get_global_id(0) - 1` goes through a huge unsigned number, and still holds an int. */
static bool stays_an_int(const type *from, const type *to) {
    return !from->is_signed && to->size == 4;
}

bool narrows_integer(node *n) {
    arithmetic op;
    if (is_operation(n, &op)) return update_narrows(op);
    if (!conversion_narrows(n)) return false;
    return n->first->type->kind == TYPE_INTEGER && !stays_an_int(n->first->type, n->type);
}

/* A float is cut towards 0, so it may lie less than 1 outside. A half is tested as a float. */
static const char *conversion_arguments(builder *b, size_t site, const char *name, const type *from,
                                        const type *to) {
    enable_float(b, from);
    add_instance(b, format("CK_DEFINE_CONVERT(%s)\n", name_of_float(from, 1)));
    range room = range_of_type(to);
    return format("ck_w, %s, %s, %.1ff, %.1ff", site_text(b, site), name, (double)room.least,
                  (double)(room.most + 1));
}

static const char *check_float(builder *b, size_t site, const char *name, const type *from,
                               const type *to, bool allows_nan) {
    return format("ck_convert_%s(%s, %d)", name_of_float(from, 1),
                  conversion_arguments(b, site, name, from, to), allows_nan);
}

static const char *narrowed(builder *b, const node *n, size_t site, const char *value,
                            const type *from) {
    text steps = {0};
    const type *to = n->type;
    const char *wrap = wrap_variable(changed_by(n)), *name = hold(b, &steps, value);
    range room = range_of_type(to);
    if (from->kind == TYPE_FLOAT)
        use_converted(b, n->first, check_float(b, site, name, from, to, false), &steps);
    else if (wrap && !stays_an_int(from, to))
        clt_print(&steps, "%s = ck_wrap(ck_w, %zu, (%s)%s, %s, %s); ", wrap, site,
                  integer_name(from, true, 1), name, integer_text(room.most),
                  n->kind == CONVERSION ? "0" : wrap);
    else
        clt_print(&steps, "ck_narrow(ck_w, %zu, %s%s, %s, %s, %s); ", site,
                  to->is_signed ? format("(%s)", integer_name(from, true, 1)) : "", name,
                  integer_text(stays_an_int(from, to) ? INT32_MIN : room.least),
                  integer_text(room.least), integer_text(room.most));
    return block_value(&steps, name);
}

const char *check_conversion(builder *b, node *n, const char *value) {
    const node *user = user_of(n);
    kernel_site facts = {.flags = n->first->type->is_signed ? 0 : SITE_UNSIGNED,
                         .type_name = name_of_integer(n->type)};
    if (user->kind == VARIABLE) facts.subject = user->symbol->name;
    if (user->kind == ASSIGNMENT) facts.subject = text_of(user->first);
    return narrowed(b, n, site_for(b, n, facts), value, n->first->type);
}

bool casts_float(const node *n) {
    const node *user = n->parent;
    if (n->type->kind != TYPE_FLOAT || has_only_constants(n)) return false;
    if (user->kind != CAST && !is_unsaturated_conversion(user)) return false;
    return user->type->kind == TYPE_INTEGER && user->type->lanes == n->type->lanes &&
           !may_be_dropped(user);
}

/* A NaN is for the rule of that name. */
const char *check_cast(builder *b, node *n, const char *value) {
    text steps = {0};
    const type *to = n->parent->type;
    size_t site =
        site_for(b, n, (kernel_site){.flags = SITE_FLOAT, .type_name = name_of_integer(to)});
    const char *name = hold(b, &steps, value);
    for (size_t i = 0; i < to->lanes; i++) {
        if (!(lanes_needed(n->parent) >> i & 1)) continue;
        const char *lane = to->lanes > 1 ? format("%s.s%zx", name, i) : name;
        if (is_used_at_once(n))
            clt_print(&steps, "ck_cast_%s(%s); ", name_of_float(n->type, 1),
                      conversion_arguments(b, site, lane, n->type, to));
        else
            use_converted(b, n, check_float(b, site, lane, n->type, to, true), &steps);
    }
    return block_value(&steps, name);
}

const char *check_update(builder *b, arithmetic op, const char *value) {
    return narrowed(b, op.at, site_of_operation(b, op), value, op.type);
}
