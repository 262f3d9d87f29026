#include "check/rewrite/tree.h"

const char *text_of(const node *n) {
    return slice(n->unit->text + n->begin, n->end - n->begin);
}

bool is_one_of(const char *word, const char *words) {
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' ')) return true;
    return false;
}

bool is_word(const node *n, const char *words) {
    return is_one_of(n->word, words);
}

bool takes_semicolon(const node *n) {
    static const bool ends_in_statement[FUNCTION + 1] = {
        [STATEMENT] = true, [IF] = true,   [FOR] = true,     [WHILE] = true,
        [SWITCH] = true,    [CASE] = true, [DEFAULT] = true, [LABEL] = true};
    if (n->first && ends_in_statement[n->kind]) return takes_semicolon(n->last);
    return n->kind != BLOCK && n->kind != STATEMENT;
}

bool is_expression(const node *n) {
    return n->kind < STATEMENT;
}

bool is_loop(const node *n) {
    return n->kind == FOR || n->kind == WHILE || n->kind == DO;
}

const node *loop_in(const node *statement) {
    const node *inner =
        statement->kind == STATEMENT && statement->first ? statement->last : statement;
    return is_loop(inner) ? inner : NULL;
}

const node *loop_around(const node *n) {
    const node *outer = n->parent;
    while (outer && (!is_loop(outer) || is_within(n, outer->start)))
        outer = outer->parent;
    return outer;
}

bool is_branch_test(const node *n) {
    const node *outer = n->parent;
    bool is_branch = outer && (outer->kind == IF || outer->kind == CHOICE);
    return is_branch && outer->condition == n && n->type->lanes <= 1;
}

bool is_jump(const node *n) {
    return n->kind == BREAK || n->kind == CONTINUE || n->kind == RETURN;
}

bool is_lazy(const node *n) {
    return n->kind == BINARY && is_word(n, "&& ||");
}

bool is_update(const node *n) {
    return n->kind == ASSIGNMENT || n->kind == STEP;
}

bool is_within(const node *n, const node *outer) {
    return outer && n->unit == outer->unit && n->begin >= outer->begin && n->end <= outer->end;
}

node *child_at(const node *n, size_t index) {
    node *child = n->first;
    while (child && index--)
        child = child->next;
    return child;
}

node *bare(const node *n) {
    while (n->kind == PARENTHESES)
        n = n->first;
    return (node *)n;
}

node *unconverted(const node *n) {
    while (n->kind == PARENTHESES || n->kind == CONVERSION)
        n = n->first;
    return (node *)n;
}

node *unwrapped(const node *n) {
    while (n->kind == PARENTHESES || n->kind == CONVERSION || n->kind == CAST)
        n = n->first;
    return (node *)n;
}

node *user_of(const node *n) {
    node *user = n->parent;
    while (user->kind == PARENTHESES)
        user = user->parent;
    return user;
}

node *base_of(const node *n) {
    return is_pointer_like(n->last->type) && !is_pointer_like(n->first->type) ? n->last : n->first;
}

node *index_of(const node *n) {
    return base_of(n) == n->first ? n->last : n->first;
}

node *container_of(const node *place) {
    if (place->kind == PARENTHESES) return place->first;
    if (place->kind == MEMBER || place->kind == SWIZZLE)
        return place->is_arrow ? NULL : place->first;
    bool is_part = place->kind == SUBSCRIPT && base_of(place)->type->kind != TYPE_POINTER;
    return is_part ? base_of(place) : NULL;
}

node *root_of(const node *place) {
    while (container_of(place))
        place = container_of(place);
    return (node *)place;
}

bool is_number(const type *t) {
    return t->kind == TYPE_INTEGER || t->kind == TYPE_FLOAT || t->kind == TYPE_BOOL;
}

bool is_scalar_integer(const type *t) {
    return t->kind == TYPE_INTEGER && t->lanes == 1;
}

bool is_pointer_like(const type *t) {
    return t->kind == TYPE_POINTER || t->kind == TYPE_ARRAY;
}

bool has_object(const type *t) {
    return t->kind == TYPE_POINTER || t->kind == TYPE_IMAGE || t->kind == TYPE_SAMPLER;
}

size_t element_size(const type *t) {
    return t->size / (t->lanes == 3 ? 4 : t->lanes);
}

const type *without_arrays(const type *t) {
    while (t->kind == TYPE_ARRAY)
        t = t->target;
    return t;
}

void stand_down(source_program *p, unsigned rules, const char *reason) {
    const char *gap = format("%u %s", rules & p->rules, reason);
    EACH_PART(at, &p->gaps) if (strcmp(at + 1, gap) == 0) return;
    if (rules & p->rules) add_part(&p->gaps, REPLY_GAP, gap);
}
