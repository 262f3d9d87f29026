/* Correct programs load unwritten memory and then drop the value. So a plain copy into a variable
 * or into local memory only passes a taint along, and the load is reported if that is ever used.
 * They also compute with a whole vector and drop a lane, so an operation that keeps lanes apart
 * passes the taint of each lane along too.
 *
 * A variable that may hold a taint is a carrier, and has a second variable for it. The loads and
 * carriers of a copied value put their taints into one more, the sink:
 *
 *     x = ok ? a[i] : y;
 *     x = ({ sink = 0; auto value = ok ? LOAD(a[i], sink) : (sink = taint_y, y); taint_x = sink;
 * value; }) */
#include "check/probes/uninit_read/probe.h"

typedef struct {
    bool is_carrier;
    bool is_from_unset; /* its taint may be that of a private variable */
    size_t slot;        /* of a parameter or a result, in the work-item's state */
} carrying;

typedef struct {
    bool is_private_source, is_private_target;
} marked_access;

const char *taint_variable(const symbol *s) {
    if (!s || !FACTS(carrying, s)->is_carrier) return NULL;
    if (is_handed_over(s)) return format("ck_w->own.taints[%zu]", FACTS(carrying, s)->slot);
    return format("ck_taint_%s_%zu", s->name, s->number);
}

static bool is_lane_wise(const node *n) {
    if (n->kind == UNARY || n->kind == BINARY) return is_word(n, "+ - * / % & | ^ ~ << >>");
    return is_builtin(n, BUILTIN_PURE) &&
           (clt_starts_with(n->word, "convert_") || clt_starts_with(n->word, "as_") ||
            is_word(n, "abs abs_diff add_sat ceil clamp exp fabs floor fma fmax fmin hadd log mad "
                       "mad24 max min mix mul24 pow rhadd rint round rsqrt sqrt sub_sat trunc"));
}

static bool is_data(const node *n) {
    return is_expression(n) && (is_number(n->type) || n->type->kind == TYPE_STRUCT);
}

static bool may_be_from_unset(const node *n) {
    if (n->access) return FACTS(marked_access, n->access)->is_private_source;
    if (n->kind == NAME) return FACTS(carrying, n->symbol)->is_from_unset;
    EACH_CHILD(child, n) if (may_be_from_unset(child)) return true;
    return false;
}

/* `step = now - before` may come before the test that `before` was ever set. */
static bool is_computed_early(const node *operand) {
    const node *n = operand->parent;
    bool is_arithmetic = (n->kind == UNARY || n->kind == BINARY) && is_word(n, "+ - * | ^ ~ << >>");
    return (is_arithmetic || is_formula(n)) && !is_update(n) && may_be_from_unset(operand);
}

/* Whether the lanes of an operand become those of the expression that it is in. */
static bool is_passed_on(const node *operand) {
    const node *n = operand->parent;
    if (!is_data(n) || operand->type->lanes != n->type->lanes) return false;
    if (n->kind == CHOICE) return n->condition->type->lanes == 1 && operand != n->condition;
    if (n->kind == PARENTHESES || n->kind == CONVERSION || n->kind == CAST) return true;
    return n->type->lanes > 1 ? is_lane_wise(n) : is_computed_early(operand);
}

static bool is_source(const node *n) {
    const memory_access *a = n->access;
    if (!is_data(n)) return false;
    if (!a) return (n->kind == NAME || is_user_call(n)) && taint_variable(n->symbol);
    bool has_shadow = is_tracked(a) || FACTS(marked_access, a)->is_private_source;
    return !a->writes && !a->is_atomic && n->kind != SWIZZLE && has_shadow;
}

static bool may_be_tainted(const node *n) {
    if (is_source(n)) return true;
    EACH_CHILD(operand, n) if (is_passed_on(operand) && may_be_tainted(operand)) return true;
    return false;
}

/* A compound assignment to a whole vector variable. */
static bool keeps_lanes(const node *n) {
    if (n->kind != ASSIGNMENT || is_word(n, "=") || bare(n->first)->kind != NAME) return false;
    return n->type->lanes > 1 && n->last->type->lanes == n->type->lanes;
}

static bool is_assigned(const node *value) {
    return value->parent->kind == ASSIGNMENT && value->parent->last == value;
}

/* The variable, parameter or function whose whole value this becomes; else NULL. */
static symbol *copied_to(const node *value) {
    const node *user = value->parent;
    if (user->kind == RETURN) return user->function;
    if (is_user_call(user)) return parameter_for(value);
    if (is_assigned(value))
        return is_word(user, "=") && bare(user->first)->kind == NAME ? bare(user->first)->symbol
                                                                     : NULL;
    if (user->kind == INITIALIZERS) user = user->parent;
    bool is_first = user->kind == VARIABLE && initial_value(user->symbol) == value;
    return is_first && value->kind != INITIALIZERS ? user->symbol : NULL;
}

/* The vector variable whose lanes this is combined with; else NULL. */
static symbol *mixed_into(const node *value) {
    return is_assigned(value) && keeps_lanes(value->parent) ? variable_in(value->parent->first)
                                                            : NULL;
}

static bool is_stored_in_group(const node *value) {
    if (!is_assigned(value) || !is_word(value->parent, "=")) return false;
    const node *target = bare(value->parent->first);
    if (!target->access || target->kind == SWIZZLE) return false;
    const memory_access *a = target->access;
    bool has_shadow =
        reaches(a->targets, OBJECT_LOCAL) || FACTS(marked_access, a)->is_private_target;
    return has_shadow && !is_in_buffer(a);
}

/* A computed vector, of which only some lanes are taken. */
static bool is_swizzled(const node *value) {
    node_kind kind = bare(value)->kind;
    bool is_computed = kind == CALL || kind == UNARY || kind == BINARY;
    return is_computed && value->parent->kind == SWIZZLE && !value->parent->is_arrow;
}

static bool may_carry(const symbol *s) {
    if (!s || (!is_number(s->type) && s->type->kind != TYPE_STRUCT)) return false;
    return s->is_function || (is_plain(s) && !(s->may_be_unset && is_in_memory(s)));
}

void find_carriers(builder *b) {
    const source_program *p = b->program;
    EACH(memory_access, a, p->accesses) {
        bool is_marked = has_marks(p, a);
        *FACTS(marked_access, a) = (marked_access){is_marked, is_marked && a->variable};
    }
    EACH(symbol, s, p->symbols) {
        if (s->may_be_unset && may_carry(s)) *FACTS(carrying, s) = (carrying){true, true, 0};
    }
    for (bool grew = true; grew;) {
        grew = false;
        EACH(node, n, p->nodes) {
            symbol *s = copied_to(n) ? copied_to(n) : mixed_into(n);
            if (!may_carry(s) || !may_be_tainted(n)) continue;
            carrying *own = FACTS(carrying, s);
            bool is_from_unset = own->is_from_unset || may_be_from_unset(n);
            grew |= !own->is_carrier || is_from_unset != own->is_from_unset;
            *own = (carrying){true, is_from_unset, 0};
        }
    }
    size_t slots = 0;
    EACH(symbol, s, p->symbols) {
        if (is_handed_over(s) && taint_variable(s)) FACTS(carrying, s)->slot = slots++;
    }
    /* The use of an unset variable is dropped while another waits to be published. */
    EACH(symbol, s, p->symbols) {
        bool is_variable = taint_variable(s) && !s->is_function;
        if (is_variable && !FACTS(carrying, s)->is_from_unset) find_repeated_uses(s);
    }
    if (slots) clt_print(&b->macros, "#define CK_TAINTS %zu\n", slots);
}

static bool has_sink(const node *value) {
    if (taint_variable(copied_to(value))) return true;
    return (is_stored_in_group(value) || is_swizzled(value)) && may_be_tainted(value);
}

static const char *sink_for(builder *b, const node *value) {
    return declare(b, "uint", format("ck_sink_%zu", value->number), "0");
}

static bool fills_local_memory(const node *copy) {
    return is_builtin(copy, BUILTIN_COPY) && copy->access->element->space == IN_LOCAL;
}

static const node *last_passed_to(const node *value) {
    while (is_passed_on(value))
        value = value->parent;
    return value;
}

const char *sink_of(builder *b, node *source) {
    if (fills_local_memory(source)) return sink_for(b, source);
    if (!is_source(source)) return NULL;
    const node *value = last_passed_to(source);
    if (has_sink(value)) return sink_for(b, value);
    return borrow(b, "uint", taint_variable(mixed_into(value)));
}

const char *taint_stored(builder *b, const memory_access *a) {
    if (fills_local_memory(a->at)) return sink_for(b, a->at);
    return a->value && is_stored_in_group(a->value) && has_sink(a->value) ? sink_for(b, a->value)
                                                                          : NULL;
}

uint32_t lanes_for_use(const node *value) {
    const node *user = user_of(value);
    if (user->builtin && is_word(user, "cross")) return 7;
    if (may_be_from_unset(value) && (is_word(user, "&") || may_be_dropped(value))) return 0;
    bool is_stored = user->kind == ASSIGNMENT
                         ? is_word(user, "=")
                         : is_builtin(user, BUILTIN_STORE) || is_builtin(user, BUILTIN_WRITE_IMAGE);
    return is_stored && value->type->lanes > 1 ? CK_STORED_WHOLE | ((1U << value->type->lanes) - 1)
                                               : 0xffff;
}

static uint32_t lanes_used(const node *name) {
    const node *outermost = NULL;
    for (const node *user = user_of(name); user->kind == SWIZZLE; user = user_of(user))
        outermost = user;
    return outermost ? lanes_of(outermost) : lanes_for_use(name);
}

static const char *use(builder *b, const node *at, const char *taint, uint32_t lanes) {
    return format("ck_use(ck_w, %zu, %s, %u); ", site_for(b, at, (kernel_site){0}), taint, lanes);
}

const char *use_of(builder *b, const node *name) {
    if (is_repeated_use(name)) return "";
    return use(b, name, taint_variable(name->symbol), lanes_used(name));
}

static bool is_target(const node *name) {
    const node *place = name;
    while (is_expression(place->parent) && container_of(place->parent) == place)
        place = place->parent;
    return is_update(place->parent) && place->parent->first == place;
}

static bool reads_carrier(const node *n) {
    return (n->kind == NAME || is_user_call(n)) && taint_variable(n->symbol) && !is_target(n);
}

/* An update that reads a carrier, or writes only part of one. */
static bool changes_carrier(const node *n) {
    if (!is_update(n) || !taint_variable(variable_in(n->first)) || keeps_lanes(n)) return false;
    return !is_word(n, "=") || bare(n->first)->kind != NAME;
}

bool wants_taint(const builder *b, node *n) {
    (void)b;
    return reads_carrier(n) || changes_carrier(n) || has_sink(n);
}

/* As in `(void)x;`. */
static bool is_dropped(const node *value) {
    const node *user = user_of(value);
    if (is_expression(user)) return user->kind == CAST && user->type->kind == TYPE_VOID;
    return user->kind == BLOCK && user->parent->kind != BLOCK_VALUE;
}

bool is_whole_use(const node *name) {
    if (lanes_used(name) != 0xffff) return false;
    if (is_target(name)) return changes_carrier(name->parent) && !is_word(name->parent, "=");
    const node *value = last_passed_to(name);
    bool is_copied = has_sink(value) || taint_variable(mixed_into(value));
    return name->is_value && !is_copied && !is_dropped(name);
}

static const char *read_carrier(builder *b, node *name, const char *value) {
    text steps = {0};
    const char *sink = sink_of(b, name);
    if (name->kind == CALL) value = hold(b, &steps, value);
    if (sink)
        clt_print(&steps, "%s = ck_either(%s, %s); ", sink, sink, taint_variable(name->symbol));
    else if (!is_dropped(name))
        clt_print(&steps, "%s", use_of(b, name));
    return block_value(&steps, value);
}

static const char *change_carrier(builder *b, const node *update, const char *value) {
    text steps = {0};
    const node *name = root_of(update->first);
    const char *result = hold(b, &steps, value);
    if (is_word(update, "="))
        clt_print(&steps, "%s &= ~%uU; ", taint_variable(name->symbol), lanes_used(name) << 8);
    else
        clt_print(&steps, "%s", use_of(b, name));
    return block_value(&steps, result);
}

static const char *collect(builder *b, const node *n, const char *value) {
    text steps = {0};
    const char *sink = sink_for(b, n);
    clt_print(&steps, "%s = 0; ", sink);
    const char *result = hold(b, &steps, value);
    if (taint_variable(copied_to(n)))
        clt_print(&steps, "%s = %s; ", taint_variable(copied_to(n)), sink);
    if (is_swizzled(n)) clt_print(&steps, "%s", use(b, n->parent, sink, lanes_used(bare(n))));
    return block_value(&steps, result);
}

const char *with_taint(builder *b, node *n, const char *value) {
    if (reads_carrier(n)) value = read_carrier(b, n, value);
    if (changes_carrier(n)) value = change_carrier(b, n, value);
    return has_sink(n) ? collect(b, n, value) : value;
}
