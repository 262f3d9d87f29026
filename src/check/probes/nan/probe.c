/* After each formula, one test asks whether its result is finite. Only if not are its operands
 * looked at, to find its birth. Where a value is stored or converted, a NaN with a record is then
 * reported.
 *
 *     out[i] = sqrt(x) * y;
 *     s = sqrt(x); birth_1 = BIRTH(s, x); p = s * y; birth_2 = BIRTH(p, s, y, birth_1);
 *     if (p is a NaN) use(birth_2); out[i] = p; */
#include "check/probes/nan/probe.h"

#include "base/build_options.h"
#include "check/probes/early_conversion/probe.h"

enum { MOST_OPERANDS = 4 };

static bool assumes_finite(const source_program *p) {
    EACH(unit, u, p->units) {
        if (clt_has_build_option(u->options, "-cl-finite-math-only") ||
            clt_has_build_option(u->options, "-cl-fast-relaxed-math"))
            return true;
    }
    return false;
}

static void prepare(builder *b) {
    clt_print(&b->macros, "#define CK_FINITE_MATH %d\n", assumes_finite(b->program));
    find_births(b);
    find_repairs(b->program);
}

/* Defines the type's functions too. */
static const char *float_name(builder *b, const type *t) {
    const char *element = name_of_float(t, 1), *name = name_of_float(t, t->lanes);
    enable_float(b, t);
    add_instance(b, format("CK_DEFINE_NAN(%s, %zu, %s, %s, %s, %s)\n", name, t->lanes,
                           integer_name(t, false, t->lanes), integer_name(t, true, t->lanes),
                           element, integer_name(t, false, 1)));
    return name;
}

static const char *stand_in(builder *b, const node *product) {
    const char *name = format("ck_product_%zu", product->number);
    return declare(b, float_name(b, product->type), name, "0");
}

/* An operand in the formula's own type. Some functions mix the lanes of theirs. */
static const char *operand_for(builder *b, const node *formula, const node *leaf,
                               const char *name) {
    const node *value = fixed_value(unconverted(leaf));
    if (value && is_fused_later(bare(value))) name = stand_in(b, bare(value));
    const type *t = unconverted(leaf)->type;
    bool mixes = formula->kind == CALL && (t->lanes != formula->type->lanes ||
                                           is_word(formula, "cross normalize fast_normalize"));
    if (mixes && t->lanes > 1) name = format("ck_worst_%s(%s)", float_name(b, t), name);
    return format("(%s)(%s)", float_name(b, formula->type), name);
}

typedef struct {
    const char *values[MOST_OPERANDS], *births[MOST_OPERANDS];
    size_t count;
} operand_set;

/* Those past the last place share it. An update's target comes first, as it does in the source. */
static operand_set operands_of(builder *b, const formula_event *e) {
    const char *t = float_name(b, e->at->type), *one = format("(%s)1", t);
    operand_set all = {{one, one, one, one}, {"0", "0", "0", "0"}, 0};
    size_t count = e->leaves.count, shift = e->at->kind == ASSIGNMENT ? count - 1 : 0;
    for (size_t i = 0; i < count; i++) {
        const node *leaf = e->leaves.items[(i + shift) % count];
        const type *own = unconverted(leaf)->type;
        bool is_usable = own->kind == TYPE_FLOAT ? element_size(own) >= 4 || own->lanes == 1
                                                 : is_number(own) && own->lanes == 1;
        if (!is_usable) continue;
        const char *value = operand_for(b, e->at, leaf, e->names.items[(i + shift) % count]),
                   *birth = birth_of(b, leaf);
        size_t at = all.count < MOST_OPERANDS ? all.count : MOST_OPERANDS - 1;
        if (all.count++ >= MOST_OPERANDS) {
            value = hold(b, e->steps, format("ck_worse_%s(%s, %s)", t, all.values[at], value));
            birth = hold(b, e->steps, format("ck_either_birth(%s, %s)", all.births[at], birth));
        }
        all.values[at] = value, all.births[at] = birth;
    }
    return all;
}

static bool wants_formula(const builder *b, node *n) {
    (void)b;
    return is_judged(n);
}

/* Without a branch, or a use of the product. The compiler moves this to the rare path that needs
 * it.
 */
static void follow_product(builder *b, const formula_event *e, const operand_set *all) {
    const char *t = float_name(b, e->at->type), *twin = stand_in(b, e->at);
    const char *const *v = all->values, *const *from = all->births;
    size_t site = site_for(b, e->at, (kernel_site){0});
    clt_print(e->steps, "%s = (%s + (%s)ck_w->zero) * %s * %s * %s; ", twin, v[0], t, v[1], v[2],
              v[3]);
    const char *worst = format("ck_worse_%s(ck_worse_%s(%s, %s), ck_worse_%s(%s, %s))", t, t, v[0],
                               v[1], t, v[2], v[3]);
    clt_print(e->steps,
              "%s = ck_product_birth(%zu, ck_has_nan_%s(ck_w, %s), ck_has_nan_%s(ck_w, %s), "
              "(uint4)(%s, %s, %s, %s)); ",
              own_birth(b, e->at), site, t, twin, t, worst, from[0], from[1], from[2], from[3]);
}

static void on_formula(builder *b, const formula_event *e) {
    if (is_new_total(b, e->at)) {
        clt_print(e->steps, "%s = 0; ", own_birth(b, e->at));
        b->weight++; /* for on_outcome's test: a loop with no checks has no speculative run */
        return;
    }
    operand_set all = operands_of(b, e);
    if (is_fused_later(e->at)) {
        follow_product(b, e, &all);
        return;
    }
    kernel_site facts = {.flags = assumes_finite(b->program) ? SITE_FINITE_MATH : 0,
                         .element_size = element_size(e->at->type),
                         .operands = all.count};
    const char *const *v = all.values, *const *from = all.births;
    const char *result = e->result;
    if (assumes_finite(b->program) && is_word(e->at, "/"))
        result = format("ck_quotient_%s(ck_w, %s, %s)", float_name(b, e->at->type), v[0], v[1]);
    clt_print(e->steps,
              "%s = ck_birth_%s(ck_w, %zu, %s, %s, %s, %s, %s, (uint4)(%s, %s, %s, %s)); ",
              own_birth(b, e->at), float_name(b, e->at->type), site_for(b, e->at, facts), result,
              v[0], v[1], v[2], v[3], from[0], from[1], from[2], from[3]);
}

static void on_outcome(builder *b, const outcome_event *e) {
    if (is_total(b, e->variable))
        clt_print(e->steps, "ck_is_due(ck_w, ck_may_be_infinite_%s(ck_w, %s)); ",
                  float_name(b, element_behind(b->program, e->variable)), e->element);
}

/* The place that it is written to, by an operator or a function; else NULL. */
static const node *destination_of(const node *value) {
    const node *user = value->parent;
    if (user->kind == ASSIGNMENT && is_word(user, "=") && user->last == value)
        return bare(user->first);
    if (is_builtin(user, BUILTIN_WRITE_IMAGE) && user->last == value) return user;
    bool is_stored =
        user->kind == CALL && user->access && user->access->writes && !is_pointer_like(value->type);
    return is_stored && !is_builtin(user, BUILTIN_OUTPUT) ? user : NULL;
}

static bool becomes_integer(const node *value) {
    const node *user = value->parent;
    bool converts = is_unsaturated_conversion(user);
    bool is_cast = user->kind == CAST || user->kind == CONVERSION;
    return (converts || is_cast) && user->type->kind == TYPE_INTEGER && !may_be_dropped(user);
}

static bool is_arm(const node *value) {
    const node *user = value->parent;
    return user->kind == CHOICE && user->condition != value && user->condition->type->lanes == 1 &&
           may_have_birth(user);
}

static bool keeps_birth(const node *value) {
    const symbol *taker = taker_of(value);
    return taker && may_take_birth(taker) &&
           (value->parent->kind != INITIALIZERS || may_have_birth(value));
}

static const node *repaired_by(const node *value) {
    return destination_of(value) ? store_repaired_by(value->parent) : NULL;
}

static bool wants_value(const builder *b, node *n) {
    (void)b;
    if (n->kind == INITIALIZERS || n->type->kind == TYPE_ARRAY) return false;
    if (is_arm(n) || keeps_birth(n) || repaired_by(n)) return true;
    bool leads_on = destination_of(n) || becomes_integer(n) || is_user_call(n) ||
                    (is_update(n) && is_judged(n));
    return leads_on && may_have_birth(n);
}

static const char *is_nan(builder *b, const node *n, const char *name) {
    if (n->type->kind == TYPE_STRUCT)
        return n->type->alignment < 4 ? "false"
                                      : format("CK_RARELY(%s && ck_holds_nan(&%s, sizeof %s))",
                                               birth_of(b, n), name, name);
    const char *t = float_name(b, n->type);
    return format("ck_has_nan_%s(ck_w, (%s)(%s))", t, t, name);
}

/* Nothing is done about a NaN that has no birth. The birth is tested first, since a compiler often
 * knows it. */
static const char *is_born_nan(builder *b, const node *n, const char *name) {
    return format("(%s && %s)", birth_of(b, n), is_nan(b, n, name));
}

static void keep(builder *b, const node *n, const symbol *s, bool is_whole, text *steps) {
    const char *own = variable_birth(b, s), *birth = birth_of(b, n);
    clt_print(steps, "%s = %s; ", own,
              is_whole ? birth : format("ck_either_birth(%s, %s)", own, birth));
}

static void store(builder *b, const node *n, const node *place, const char *name, text *steps) {
    const symbol *s = place->kind == CALL ? NULL : variable_in(place);
    if (variable_birth(b, s))
        keep(b, n, s, place->kind == NAME, steps);
    else if (!may_have_birth(n))
        return;
    else if (may_be_repaired(user_of(place)))
        clt_print(steps, "%s = %s ? ck_doubt(ck_w, %zu, %s) : 0; ", doubt_of(b, user_of(place)),
                  is_nan(b, n, name), site_for(b, place, (kernel_site){.flags = SITE_WRITES}),
                  birth_of(b, n));
    else if (is_builtin(place, BUILTIN_WRITE_IMAGE) ||
             (place->access && is_in_buffer(place->access)))
        clt_print(steps, "if (%s) ck_use_birth(ck_w, %zu, %s); ", is_born_nan(b, n, name),
                  site_for(b, place, (kernel_site){.flags = SITE_WRITES}), birth_of(b, n));
    else
        clt_print(steps, "if (%s) ck_park(ck_w, %s); ", is_born_nan(b, n, name), birth_of(b, n));
}

static void convert(builder *b, const node *n, const char *name, text *steps) {
    for (size_t i = 0; n->type->lanes > 1 && i < n->type->lanes; i++)
        if (!(lanes_needed(n->parent) >> i & 1)) {
            name = hold(b, steps, name);
            clt_print(steps, "%s.s%zx = 0; ", name, i);
        }
    use_converted(
        b, n, format("%s ? ck_record_of(ck_w, %s) : 0", is_born_nan(b, n, name), birth_of(b, n)),
        steps);
}

static const char *on_value(builder *b, node *n, const char *value) {
    text steps = {0};
    const char *name = hold(b, &steps, value);
    if (is_user_call(n) && may_have_birth(n))
        clt_print(&steps, "%s = %s; ", own_birth(b, n), variable_birth(b, n->symbol));
    if (is_update(n) && is_judged(n)) store(b, n, bare(n->first), name, &steps);
    if (is_arm(n)) clt_print(&steps, "%s = %s; ", own_birth(b, n->parent), birth_of(b, n));
    if (repaired_by(n)) {
        const char *doubt = doubt_of(b, repaired_by(n));
        clt_print(&steps, "%s = ck_repair(ck_w, %s, %s); ", doubt, doubt, is_nan(b, n, name));
    }
    if (destination_of(n))
        store(b, n, destination_of(n), name, &steps);
    else if (keeps_birth(n))
        keep(b, n, taker_of(n), n->parent->kind != INITIALIZERS, &steps);
    if (becomes_integer(n) && may_have_birth(n)) convert(b, n, name, &steps);
    return block_value(&steps, name);
}

const probe nan_probe = {.rules = RULE_BIT(NEW_NAN),
                         .prepare = prepare,
                         .wants_formula = wants_formula,
                         .on_formula = on_formula,
                         .wants_value = wants_value,
                         .on_value = on_value,
                         .on_outcome = on_outcome};
