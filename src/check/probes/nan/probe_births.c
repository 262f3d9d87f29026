/* A birth goes wherever its value is copied. A variable has one for all of its parts, in a second
 * variable, and those of parameters and results are in the work-item's state. */
#include "check/probes/nan/probe.h"

typedef struct {
    bool has_birth;
    bool has_other_use; /* than as a term of a sum */
    size_t slot;
} birth_keeping;

bool is_checked_float(const type *t) {
    return t->kind == TYPE_FLOAT && element_size(t) >= 4;
}

static bool holds_floats(const type *t) {
    t = without_arrays(t);
    return is_checked_float(t) || t->kind == TYPE_STRUCT;
}

/* It gives one of its operands, or a number. */
static bool only_passes_on(const node *call) {
    return clt_starts_with(call->word, "convert_") ||
           is_word(call, "bitselect ceil clamp copysign fabs floor fmax fmin max maxmag min minmag "
                         "nextafter rint round select shuffle shuffle2 sign step trunc");
}

static bool is_reinterpreted(const node *call) {
    return clt_starts_with(call->word, "as_") || clt_starts_with(call->word, "__builtin_") ||
           is_word(call, "nan");
}

/* `0.0f / 0.0f` is a way to write NAN. */
bool is_judged(const node *n) {
    if (!is_formula(n) || !is_checked_float(n->type) || has_only_constants(n)) return false;
    return n->kind != CALL || (n->first && !only_passes_on(n) && !is_reinterpreted(n));
}

static bool is_kept_apart(const symbol *s) {
    return s->is_function || (s->is_automatic && !s->is_address_taken);
}

/* Local memory, or private memory that pointers reach. */
static bool is_parked(const node *n) {
    const symbol *s = n->kind == CALL ? NULL : variable_in(n);
    if (s) return s->type->space == IN_LOCAL || (s->is_automatic && s->is_address_taken);
    return n->access && !is_in_buffer(n->access) && n->access->element->space != IN_CONSTANT;
}

static bool writes_nan(const node *n) {
    n = unwrapped(n);
    return (n->kind == LITERAL && strcmp(text_of(n), "NAN") == 0) ||
           (n->builtin && is_word(n, "nan"));
}

/* Whether its operands' values become its own, or parts of that. */
static bool passes_operands(const node *n) {
    if (n->kind == CALL && !is_builtin(n, BUILTIN_PURE)) return false;
    if (n->kind == CALL || n->kind == CHOICE) {
        EACH_CHILD(child, n) if (writes_nan(child)) return false;
        return n->kind == CHOICE || only_passes_on(n);
    }
    return n->kind != SIZEOF && n->kind != BLOCK_VALUE && (!n->access || n->access->variable);
}

static bool has_own_birth(const node *n) {
    bool chooses_one = n->kind == CHOICE && n->condition->type->lanes == 1;
    return is_judged(n) || chooses_one || is_user_call(n);
}

bool may_have_birth(const node *n) {
    if (!is_expression(n) || !holds_floats(n->type)) return false;
    if (is_judged(n) || is_parked(n)) return true;
    if (n->kind == NAME || is_user_call(n)) return FACTS(birth_keeping, n->symbol)->has_birth;
    if (is_word(n, "= ,")) return may_have_birth(n->last);
    bool chooses_one = n->kind == CHOICE && n->condition->type->lanes == 1;
    if (!chooses_one && !passes_operands(n)) return false;
    EACH_CHILD(child, n) if (child != n->condition && may_have_birth(child)) return true;
    return false;
}

bool may_take_birth(const symbol *s) {
    return FACTS(birth_keeping, s)->has_birth;
}

const char *own_birth(builder *b, const node *n) {
    return declare(b, "uint", format("ck_birth_%zu", n->number), "0");
}

const char *variable_birth(builder *b, const symbol *s) {
    if (!s || !FACTS(birth_keeping, s)->has_birth) return NULL;
    if (is_handed_over(s)) return format("ck_w->own.births[%zu]", FACTS(birth_keeping, s)->slot);
    return declare(b, "uint", format("ck_birth_%s_%zu", s->name, s->number), "0");
}

const char *birth_of(builder *b, const node *n) {
    if (!may_have_birth(n)) return "0";
    if (has_own_birth(n)) return own_birth(b, n);
    if (is_parked(n)) return "CK_PARKED";
    if (n->kind == NAME) return variable_birth(b, n->symbol);
    if (is_word(n, "= ,")) return birth_of(b, n->last);
    const char *birth = NULL;
    EACH_CHILD(child, n) {
        if (child == n->condition || !may_have_birth(child)) continue;
        const char *more = birth_of(b, child);
        birth = birth ? format("ck_either_birth(%s, %s)", birth, more) : more;
    }
    return birth;
}

symbol *taker_of(const node *value) {
    const node *user = value->parent;
    symbol *s = NULL;
    while (user->kind == INITIALIZERS && user->type->lanes == 1)
        user = user->parent;
    if (user->kind == VARIABLE) s = user->symbol;
    if (user->kind == RETURN) s = user->function;
    if (is_user_call(user) && user == value->parent) s = parameter_for(value);
    if (user->kind == ASSIGNMENT && is_word(user, "=") && user->last == value)
        s = variable_in(user->first);
    return s && is_kept_apart(s) && holds_floats(s->type) ? s : NULL;
}

static bool is_term(const node *name) {
    const node *user = user_of(name);
    if (user->kind == ASSIGNMENT)
        return is_word(user, "+= -=") && is_within(name, user->last) && is_judged(user);
    return user->kind == BINARY && is_fusable(user) && is_word(user, "+ -");
}

bool is_fused_later(const node *n) {
    const node *user = user_of(n);
    if (n->kind != BINARY || !is_word(n, "*") || user->kind != VARIABLE || !is_judged(n))
        return false;
    return is_fixed(user->symbol) && !FACTS(birth_keeping, user->symbol)->has_other_use;
}

void find_births(builder *b) {
    const source_program *p = b->program;
    for (bool grew = true; grew;) {
        grew = false;
        EACH(node, n, p->nodes) {
            symbol *s = n->kind == ASSIGNMENT && is_judged(n) ? variable_in(n->first) : NULL;
            if (s && is_kept_apart(s) && !FACTS(birth_keeping, s)->has_birth)
                grew = FACTS(birth_keeping, s)->has_birth = true;
            s = taker_of(n);
            if (s && !FACTS(birth_keeping, s)->has_birth && may_have_birth(n))
                grew = FACTS(birth_keeping, s)->has_birth = true;
        }
    }
    EACH(node, n, p->nodes) {
        if (n->kind == NAME && !is_term(n)) FACTS(birth_keeping, n->symbol)->has_other_use = true;
        if (is_formula(n) && !is_checked_float(n->type))
            stand_down(b->program, RULE_BIT(NEW_NAN), "arithmetic in half precision");
    }
    size_t slots = 0;
    EACH(symbol, s, p->symbols) {
        birth_keeping *own = FACTS(birth_keeping, s);
        if (own->has_birth && is_handed_over(s)) own->slot = slots++;
    }
    if (slots) clt_print(&b->macros, "#define CK_BIRTHS %zu\n", slots);
}
