/* Which loops can run twice with no harm: those that change nothing but private variables, which
 * can be put back. In
 *
 *     for (int k = 0; k < n; k++)
 *         for (int j = 0; j < 4; j++) totals[j] += a[k] * b[4 * k + j];
 *
 * those are `k` and `totals`. An array is replaced by a copy of the same name, so nothing else may
 * lead to it: if pointers can reach it, the loop may touch no other private memory that they can.
 * The name may also be that of a parameter which is always given a whole array. */
#include "check/rewrite/analysis/analysis.h"

#include "base/sizes.h"

enum { MOST_TRIPS = 16, MOST_UNROLLED_NODES = 12000, MOST_CHANGED_BYTES = 512, MOST_DEPTH = 16 };

typedef struct {
    const source_program *program;
    const node *loop;
    list changed;
    const symbol *exposed; /* the one that it changes, if pointers can reach that */
} repetition;

size_t trips_of(const node *loop) {
    counting c;
    wide first, end, step = 1;
    if (!is_counting(loop, &c) || c.counter->writes.count != 1 || !loop->start ||
        !c.counter->declaration || !is_within(c.counter->declaration, loop->start))
        return 0;
    bool is_known = initial_value(c.counter) && is_constant(initial_value(c.counter), &first) &&
                    is_constant(c.limit, &end) && (!c.step || is_constant(c.step, &step));
    if (!is_known || first < 0 || step < 1 || !fits((range){0, end + step}, c.counter->type))
        return 0;
    wide trips = (end + c.includes_limit - first + step - 1) / step;
    return trips > 0 && trips <= MOST_TRIPS ? (size_t)trips : 0;
}

static bool have_one_shape(const type *a, const type *b) {
    if (a->kind != b->kind || a->size != b->size || a->alignment != b->alignment) return false;
    return a->kind != TYPE_ARRAY || have_one_shape(a->target, b->target);
}

const type *array_behind(const source_program *p, const symbol *s) {
    if (s->type->kind == TYPE_ARRAY) return s->type;
    if (!s->is_parameter || !is_fixed(s) || s->type->kind != TYPE_POINTER) return NULL;
    const type *found = NULL;
    list arguments = arguments_for(p, s);
    EACH(node, argument, arguments) {
        const node *name = unconverted(argument);
        if (name->kind != NAME || !name->symbol->is_automatic || name->symbol->may_be_unset)
            return NULL;
        const type *array = array_behind(p, name->symbol);
        if (!array || !have_one_shape(array->target, s->type->target) ||
            (found && found->size != array->size))
            return NULL;
        found = array;
    }
    return found;
}

const type *element_behind(const source_program *p, const symbol *s) {
    const type *array = array_behind(p, s);
    return without_arrays(array ? array : s->type);
}

symbol *holder_of(const node *place) {
    const node *root = root_of(place);
    if (root->kind == SUBSCRIPT) root = unconverted(base_of(root));
    return root->kind == NAME ? root->symbol : NULL;
}

static bool note_change(repetition *r, const node *update) {
    symbol *s = holder_of(update->first);
    bool is_indirect = !variable_in(update->first);
    if (!s || !s->is_automatic || s->type->is_volatile) return false;
    bool is_exposed = is_indirect || s->is_address_taken;
    bool is_inner = update->function != r->loop->function ||
                    (s->declaration && is_within(s->declaration, r->loop->body));
    if (is_inner) return !is_exposed;
    /* Which of its parts are set could not be put back. */
    if (s->may_be_unset && is_in_memory(s)) return false;
    if (is_exposed && (!array_behind(r->program, s) || (r->exposed && r->exposed != s)))
        return false;
    if (is_exposed) r->exposed = s;
    EACH(symbol, known, r->changed) {
        if (known == s) return true;
    }
    push(&r->changed, s);
    return true;
}

/* A compiler's own builtins count as pure elsewhere, but may be anything. */
static bool is_harmless_call(const node *n) {
    if (is_builtin(n, BUILTIN_PURE))
        return !strstr(n->word, "_pipe") && !clt_starts_with(n->word, "__");
    return is_builtin(n, BUILTIN_ID) || is_builtin(n, BUILTIN_LOAD) ||
           is_builtin(n, BUILTIN_READ_IMAGE);
}

static bool has_pointer_argument(const node *call) {
    EACH_CHILD(argument, call) if (is_pointer_like(argument->type)) return true;
    return false;
}

/* Returns the number of nodes once all is inlined and unrolled; SIZE_MAX if it cannot be repeated.
 */
static size_t measure(repetition *r, const node *n, size_t depth) {
    bool is_own = n->function == r->loop->function;
    bool leaves = n->kind == GOTO || n->kind == LABEL || (n->kind == RETURN && is_own);
    if (leaves || n->kind == ASSEMBLY || depth > MOST_DEPTH) return SIZE_MAX;
    if (n->kind == SIZEOF) return 1;
    if (n->builtin && !is_harmless_call(n)) return SIZE_MAX;
    if (is_builtin(n, BUILTIN_PURE) && has_pointer_argument(n)) return SIZE_MAX;
    if (n->access && (n->access->is_atomic || n->type->is_volatile)) return SIZE_MAX;
    if (n->kind == VARIABLE && n->symbol->is_address_taken) return SIZE_MAX;
    if (is_update(n) && !note_change(r, n)) return SIZE_MAX;
    size_t size = is_user_call(n) ? measure(r, n->symbol->declaration->body, depth + 1) : 1;
    EACH_CHILD(child, n) {
        if (size <= MOST_UNROLLED_NODES && child != r->loop->start)
            size = plus(size, measure(r, child, depth));
    }
    if (!is_loop(n) || !is_own || n == r->loop) return size;
    return trips_of(n) ? times(size, trips_of(n)) : SIZE_MAX;
}

static bool may_be_private(const memory_access *a) {
    space where = a->element->space;
    return where != IN_GLOBAL && where != IN_LOCAL && where != IN_CONSTANT;
}

/* The name is only subscripted, down to the place of an access. */
static bool is_accessed(const node *name) {
    const node *place = name;
    while (is_expression(place->parent) && !place->access) {
        const node *outer = place->parent;
        bool is_base = outer->kind == SUBSCRIPT && base_of(outer) == place;
        if (!is_base && outer->kind != CONVERSION && container_of(outer) != place) return false;
        place = outer;
    }
    return place->access && holder_of(place) == name->symbol;
}

/* Whether something other than a subscript of that symbol could reach its memory. */
static bool may_alias(const node *n, const symbol *exposed) {
    if (n->kind == SIZEOF) return false;
    if (n->kind == NAME && n->symbol == exposed) return !is_accessed(n);
    if (n->kind == NAME) return n->symbol->is_automatic && n->symbol->is_address_taken;
    const memory_access *a = n->access;
    if (a && a->pointer && may_be_private(a) && (n->kind == CALL || holder_of(n) != exposed))
        return true;
    if (is_user_call(n) && may_alias(n->symbol->declaration->body, exposed)) return true;
    EACH_CHILD(child, n) if (may_alias(child, exposed)) return true;
    return false;
}

bool is_repeatable(const source_program *p, const node *loop, list *changed) {
    repetition r = {p, loop, {0}, NULL};
    if (measure(&r, loop, 0) > MOST_UNROLLED_NODES) return false;
    size_t bytes = 0;
    EACH(symbol, s, r.changed) bytes += (s == r.exposed ? array_behind(p, s) : s->type)->size;
    *changed = r.changed;
    return bytes <= MOST_CHANGED_BYTES && !(r.exposed && may_alias(loop, r.exposed));
}
