/* A variable with no initialiser may be read before it is set, unless its first use sets all of it
 * and comes before every other on every path. That is so for these two:
 *
 *     int x;       x = 1;                                    ...
 *     float a[4];  for (int i = 0; i < 4; i++) a[i] = 0;     ...
 *
 * where all further uses lie later in the block of that statement. */
#include "check/rewrite/analysis/analysis.h"

bool is_in_memory(const symbol *s) {
    return s->is_address_taken || s->type->kind == TYPE_ARRAY || s->type->kind == TYPE_STRUCT;
}

/* The assignment of which this place is the whole target; else NULL. */
static const node *assignment_to(const node *place) {
    const node *user = user_of(place);
    return user->kind == ASSIGNMENT && is_word(user, "=") && bare(user->first) == place ? user
                                                                                        : NULL;
}

/* The loop whose counter takes this subscript through its whole array; else NULL. */
static const node *loop_through(const node *subscript, const node *statement) {
    const node *loop =
        statement->parent->kind == BLOCK ? statement->parent->parent : statement->parent;
    const node *index = unconverted(index_of(subscript));
    counting c;
    if (!is_counting(loop, &c) || c.step || index->symbol != c.counter || index->kind != NAME)
        return NULL;
    range all = range_of((node *)index);
    wide end;
    bool is_whole = all.least == 0 && all.most + 1 == (wide)length_of(subscript);
    bool is_exact = initial_value(c.counter) && is_constant(initial_value(c.counter), &end) &&
                    is_constant(c.limit, &end);
    return is_whole && is_exact && !has_jump(loop) ? loop : NULL;
}

/* The statement or the clause that sets all of the variable at this use; else NULL. */
static const node *setter_at(const node *name, const node **assignment) {
    const node *place = name;
    while (user_of(place)->kind == SUBSCRIPT && place->type->kind == TYPE_ARRAY)
        place = user_of(place);
    const node *statement = *assignment = assignment_to(place);
    while (statement && is_word(user_of(statement), "= ,")) /* x = y = 0, z = 0 */
        statement = user_of(statement);
    for (; statement && place != name; place = bare(base_of(place)))
        statement = loop_through(place, statement);
    return statement;
}

static bool is_set_first(const list *names) {
    const node *assignment, *setter = setter_at(names->items[0], &assignment);
    if (!setter) return false;
    const node *scope = setter->parent;
    if ((scope->kind != BLOCK && scope->start != setter) || has_label(scope)) return false;
    for (size_t i = 1; i < names->count; i++)
        if (is_within(names->items[i], assignment) || !is_within(names->items[i], scope))
            return false;
    return true;
}

static bool loses_private_pointer(const node *n) {
    if (n->kind == ASSEMBLY) return true;
    if (!is_expression(n) || !is_pointer_like(n->type)) return false;
    bool is_opaque =
        is_builtin(n->parent, BUILTIN_PURE) || is_builtin(n->parent, BUILTIN_SUB_GROUP);
    bool is_lost = is_opaque || (n->type->kind == TYPE_POINTER && is_loaded_pointer(n));
    space where = n->type->target->space;
    bool may_be_private = where == IN_PRIVATE || where == IN_DEFAULT || where == IN_GENERIC;
    return is_lost && (may_be_private || n->type->kind == TYPE_ARRAY);
}

static bool holds_data(const type *t) {
    t = without_arrays(t);
    return is_number(t) || t->kind == TYPE_STRUCT;
}

void find_unset(source_program *p) {
    bool loses_pointers = false;
    EACH(node, n, p->nodes) loses_pointers |= loses_private_pointer(n);
    EACH(node, n, p->nodes) {
        if (n->kind != VARIABLE || n->first || !n->symbol->is_automatic || !holds_data(n->type))
            continue;
        symbol *s = n->symbol;
        if (!s->names.count || is_set_first(&s->names)) continue;
        s->is_set_unseen = loses_pointers && s->is_address_taken;
        s->may_be_unset = !s->is_set_unseen;
        if (s->type->kind == TYPE_STRUCT || s->type->lanes > 1) p->features |= HAS_UNSET_PARTS;
    }
}
