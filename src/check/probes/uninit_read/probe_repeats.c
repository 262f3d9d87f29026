/* Once all of a carrier has been used, a further use can find nothing new until the carrier takes
 * another value. So among the plain statements of one block, only the first use is checked:
 *
 *     uint x = a[i];
 *     y += x << 3;     checked
 *     x += y;          not checked, nor are any of the rounds that follow
 *
 * The names of a variable are visited in the order of the source, with the latest such first use.
 */
#include "check/probes/uninit_read/probe.h"

typedef struct {
    bool is_repeat;
} carrier_use;

typedef struct {
    bool was_searched, has_label;
} block_labels;

/* A jump to a label could pass the first use. */
static bool is_entered_at_top(const node *block) {
    block_labels *own = FACTS(block_labels, block);
    if (!own->was_searched) *own = (block_labels){true, has_label(block)};
    return !own->has_label;
}

/* The expression or declaration in a block that has this name; NULL if it is part of any other
 * statement. */
static const node *plain_statement_of(const node *n) {
    while (is_expression(n->parent) || n->parent->kind == VARIABLE ||
           n->parent->kind == DECLARATION)
        n = n->parent;
    return n->parent->kind == BLOCK && is_entered_at_top(n->parent) ? n : NULL;
}

static bool is_always_evaluated(const node *n, const node *statement) {
    for (; n != statement; n = n->parent) {
        const node *user = n->parent;
        bool may_skip = user->kind == CHOICE || is_lazy(user);
        bool is_unknown = user->kind == EXPRESSION || clt_starts_with(user->word, "__builtin_");
        if (user->kind == SIZEOF || is_unknown || (may_skip && n != user->first)) return false;
    }
    return true;
}

/* The assignment by which the carrier may take a new taint at this name; else NULL. */
static const node *tainted_by(const node *name) {
    const node *user = user_of(name);
    if (user->kind != ASSIGNMENT || bare(user->first) != name) return NULL;
    return is_word(user, "=") || name->type->lanes > 1 ? user : NULL;
}

void find_repeated_uses(const symbol *s) {
    const node *first = NULL; /* the statement of the use that the others repeat */
    size_t assigned_until = 0;
    EACH(node, name, s->names) {
        const node *statement = plain_statement_of(name), *assignment = tainted_by(name);
        if (assignment && assignment->end > assigned_until) assigned_until = assignment->end;
        if (name->begin < assigned_until) {
            first = NULL;
        } else if (first && statement && statement->parent == first->parent) {
            FACTS(carrier_use, name)->is_repeat = statement != first;
        } else if (statement && is_whole_use(name) && is_always_evaluated(name, statement)) {
            first = statement;
        }
    }
}

bool is_repeated_use(const node *name) {
    return FACTS(carrier_use, name)->is_repeat;
}
