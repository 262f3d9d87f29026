/* For `nan` and `overflow`. Programs convert a float before the guard that drops the result:
 *
 *     int column = (int)(x / z);
 *     if (z > 0) out[column] = 1;
 *
 * So where a conversion is all that gives a variable its value, a second variable keeps the fault's
 * record, and the fault counts only when the first is read. */
#include "check/probes/early_conversion/probe.h"

static bool only_converts(const node *n) {
    bool is_wrapper = n->kind == PARENTHESES || n->kind == CONVERSION || n->kind == CAST;
    return n->type->kind == TYPE_INTEGER && (is_wrapper || is_unsaturated_conversion(n));
}

/* The float that the variable is converted from; else NULL. */
static const node *operand_of(const symbol *s) {
    const node *n = s && !s->is_parameter && is_fixed(s) ? initial_value(s) : NULL;
    if (!n || s->type->kind != TYPE_INTEGER) return NULL;
    while (only_converts(n))
        n = n->first;
    return n->type->kind == TYPE_FLOAT && !has_only_constants(n) ? n : NULL;
}

static const char *record_of(builder *b, const symbol *s) {
    return declare(b, "uint", format("ck_converted_%zu", s->number), "0");
}

static void add_use(builder *b, const node *operand, const char *record, text *steps) {
    clt_print(steps, "ck_use_any_record(ck_w, %s, %s); ",
              site_text(b, site_for(b, operand, (kernel_site){0})), record);
}

/* The variable that has all of its value from the conversion; else NULL. */
static const symbol *keeper_of(const node *operand) {
    const node *user = operand->parent;
    while (is_expression(user))
        user = user->parent;
    return user->kind == VARIABLE && operand_of(user->symbol) == operand ? user->symbol : NULL;
}

bool is_used_at_once(const node *operand) {
    return !keeper_of(operand);
}

void use_converted(builder *b, const node *operand, const char *record, text *steps) {
    if (is_used_at_once(operand)) {
        add_use(b, operand, record, steps);
        return;
    }
    const char *kept = record_of(b, keeper_of(operand));
    clt_print(steps, "%s = max(%s, (uint)(%s)); ", kept, kept, record);
}

static void on_statement(builder *b, node *statement, text *before) {
    EACH_CHILD(variable, statement) {
        if (variable->kind == VARIABLE && operand_of(variable->symbol))
            clt_print(before, "%s = 0; ", record_of(b, variable->symbol));
    }
}

static bool wants_value(const builder *b, node *n) {
    (void)b;
    return n->kind == NAME && operand_of(n->symbol);
}

static const char *on_value(builder *b, node *name, const char *value) {
    text steps = {0};
    add_use(b, operand_of(name->symbol), record_of(b, name->symbol), &steps);
    return block_value(&steps, value);
}

const probe early_conversion_probe = {.rules = RULE_BIT(OVERFLOW) | RULE_BIT(NEW_NAN),
                                      .on_statement = on_statement,
                                      .wants_value = wants_value,
                                      .on_value = on_value};
