/* Macros and generators make kernels that repeat one term hundreds of times, with other variables
 * and numbers. A compiler's time grows with the number of calls, so in a compact twin such terms
 * share a function that has all of their checks:
 *
 *     (int)a[(i + 17) & 63]        ck_shared_5(ck_w, a, &ck_of_a, i, 17, 63, site)
 *
 * A term is a small tree of integer operators, casts and loads. It has no float arithmetic, whose
 * result may depend on what a compiler sees around it. Its variables and numbers are its leaves,
 * and are passed in. Two terms are alike if lowering gives the same text for them. */
#include "check/rewrite/lowering/lowering.h"

/* A shared term runs more slowly, since its numbers are no longer constants. */
enum { MOST_NODES = 32, LEAST_USES = 8 };

bool is_leaf(const node *n) {
    return n->kind == NAME || n->kind == LITERAL;
}

static bool is_simple_load(const builder *b, node *n) {
    const memory_access *a = n->access;
    if (n->kind != SUBSCRIPT || !n->is_value || !wants_access(b, a) || a->writes) return false;
    const node *base = base_of(n);
    bool is_by_name = base->kind == NAME && base->type->kind == TYPE_POINTER;
    return is_by_name && !is_loaded_pointer(base) && !a->targets.is_guessed && is_plain_access(a) &&
           n->type->lanes == 1;
}

/* `room` counts down the nodes that may still come. */
static bool is_term(const builder *b, node *n, int *room) {
    if (--*room < 0) return false;
    if (n->access) return is_simple_load(b, n) && is_term(b, index_of(n), room);
    if (n->kind == PARENTHESES) return is_term(b, n->first, room);
    if (!is_scalar_integer(n->type)) return false;
    if (is_leaf(n)) return true;
    bool is_operator = (n->kind == UNARY || n->kind == BINARY) && is_word(n, CHAINED " ~");
    if (!is_operator && n->kind != CAST && n->kind != CONVERSION) return false;
    EACH_CHILD(child, n) if (!is_term(b, child, room)) return false;
    return true;
}

bool begin_term(builder *b, node *n, outlining *made) {
    if (!b->is_compact || b->outlining || !is_term(b, n, &(int){MOST_NODES})) return false;
    begin_outline(b, made);
    return true;
}

const char *end_term(builder *b, const type *result, const char *value) {
    return end_outline(b, result, value, b->outlining->has_more_sites ? LEAST_USES : SIZE_MAX);
}

const char *lower_shared(builder *b, node *n) {
    outlining made;
    bool is_wrapper = n->kind == PARENTHESES || n->kind == CONVERSION;
    if (is_leaf(n) || is_wrapper || !begin_term(b, n, &made)) return NULL;
    return end_term(b, n->type, lower_by_kind(b, n));
}

const char *lower_leaf(builder *b, node *n) {
    outlining *made = b->outlining;
    size_t names = b->name_count;
    b->outlining = NULL;
    const char *argument = lower(b, n);
    b->outlining = made;
    b->name_count = names;
    if (n->type->kind != TYPE_POINTER) return pass_in(b, builtin_name(n->type), argument);
    const type *t = n->type->target;
    return pass_in(b, format("const %s %s *", space_name(t->space), builtin_name(t)), argument);
}
