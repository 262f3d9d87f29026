/* A flow-insensitive points-to analysis. Plain variables and function results each have a set, and
 * all pointers that go into memory or into integers share one.
 *
 * Only pointers to const are kept apart there. One that comes out of memory as a pointer to
 * something writable is none of those, unless the program puns pointers. So a kernel that keeps its
 * inputs and its output in one struct is not taken to write its inputs. */
#include "check/rewrite/analysis/analysis.h"

static const source_program *whole;
static origins stored, stored_const, of_kind[OBJECT_DECLARED + 1], in_space[IN_GENERIC + 1];

bool has_origin(origins o, size_t object_number) {
    return object_number < MOST_OBJECTS && o.objects[object_number / 64] >> object_number % 64 & 1;
}

bool share_origin(origins a, origins b) {
    for (size_t i = 0; i < MOST_OBJECTS / 64; i++)
        if (a.objects[i] & b.objects[i]) return true;
    return false;
}

bool reaches(origins o, object_class kind) {
    return share_origin(o, of_kind[kind]);
}

bool add_origins(origins *to, origins more) {
    bool grew = more.is_declared > to->is_declared || more.is_guessed > to->is_guessed ||
                more.is_open > to->is_open;
    for (size_t i = 0; i < MOST_OBJECTS / 64; i++) {
        grew |= (more.objects[i] & ~to->objects[i]) != 0;
        to->objects[i] |= more.objects[i];
    }
    to->is_declared |= more.is_declared;
    to->is_guessed |= more.is_guessed;
    to->is_open |= more.is_open;
    return grew;
}

static origins only(const kernel_object *o) {
    origins set = {0};
    set.objects[o->number / 64] = UINT64_C(1) << o->number % 64;
    return set;
}

static kernel_object *new_object(source_program *p, symbol *s, object_class kind, int parameter) {
    kernel_object *o = NEW(kernel_object);
    *o = (kernel_object){p->objects.count, kind, s, parameter, .granule = 128};
    push(&p->objects, o);
    return o;
}

static kernel_object *add_object(source_program *p, symbol *s, object_class kind, int parameter) {
    if (++p->listed_objects > MOST_OBJECTS) refuse("it has over %d arrays", MOST_OBJECTS);
    kernel_object *o = new_object(p, s, kind, parameter);
    p->argument_objects += kind != OBJECT_DECLARED;
    o->is_listed = true;
    add_origins(&of_kind[kind], only(o));
    space where = parameter >= 0 && s->type->target ? s->type->target->space : s->type->space;
    if (kind == OBJECT_IMAGE || kind == OBJECT_SAMPLER) return o;
    add_origins(&in_space[where == IN_DEFAULT ? IN_PRIVATE : where], only(o));
    if (where != IN_CONSTANT) add_origins(&in_space[IN_GENERIC], only(o));
    return o;
}

kernel_object *object_for(source_program *p, symbol *variable) {
    if (!variable->object) variable->object = new_object(p, variable, OBJECT_DECLARED, -1);
    return variable->object;
}

bool is_null(node *n) {
    wide value;
    n = unwrapped(n);
    return (n->kind == LITERAL && n->type->kind == TYPE_POINTER) ||
           (n->type->kind == TYPE_INTEGER && is_constant(n, &value) && !value);
}

/* Leaves only what a pointer of this type can point to. */
static origins restricted(origins o, const type *t) {
    space where = t->target->space;
    if (where == IN_DEFAULT) where = IN_GENERIC;
    for (size_t i = 0; i < MOST_OBJECTS / 64; i++)
        o.objects[i] &= in_space[where].objects[i];
    o.is_declared = where != IN_GLOBAL && where != IN_LOCAL && (o.is_declared || o.is_open);
    o.is_open &= where == IN_GLOBAL || where == IN_GENERIC;
    return o;
}

bool is_loaded_pointer(const node *n) {
    switch (n->kind) {
    case NAME: return n->type->kind == TYPE_POINTER && !is_plain(n->symbol);
    case CONVERSION:
    case CAST:
        return !is_pointer_like(n->first->type) && n->type->kind == TYPE_POINTER &&
               !is_null((node *)n);
    case ASSIGNMENT:
    case STEP: return is_loaded_pointer(bare(n->first));
    case CALL: return !is_user_call(n) && !is_builtin(n, BUILTIN_SAME_POINTER);
    case LITERAL:
    case PARENTHESES:
    case BINARY:
    case CHOICE:
    case ADDRESS: return false;
    default: return n->type->kind == TYPE_POINTER;
    }
}

/* Counts the pointers that an integer is computed from, and leaves the last in `found`. */
static size_t pointers_in(const node *n, const node **found) {
    if (is_pointer_like(n->type)) return *found = n, 1;
    if (fixed_value(n)) return pointers_in(fixed_value(n), found);
    size_t count = 0;
    bool passes_on = n->kind == BINARY || unwrapped(n) != n;
    EACH_CHILD(child, n) count += passes_on && count < 2 ? pointers_in(child, found) : 0;
    return count;
}

static bool may_load_const(const node *n) {
    bool is_place = n->kind == NAME || n->kind == MEMBER || n->kind == SUBSCRIPT ||
                    n->kind == DEREFERENCE || is_update(n);
    return !is_place || n->type->target->is_const || whole->puns_pointers;
}

static origins of_loaded(const node *n) {
    const node *source = NULL;
    bool is_cast = n->kind == CAST || n->kind == CONVERSION,
         is_traced = is_cast && pointers_in(n->first, &source) == 1;
    origins o = is_traced ? origins_of(source) : may_load_const(n) ? hidden_origins() : stored;
    o.is_guessed = true;
    o.is_open |= (is_cast && !is_traced) || n->kind == CALL;
    if (o.is_open) add_origins(&o, of_kind[OBJECT_GLOBAL]);
    return restricted(o, n->type);
}

origins origins_of_place(const node *place) {
    const node *root = root_of(place);
    if (root->kind == NAME && root->symbol->object && root->symbol->object->is_listed)
        return only(root->symbol->object);
    if (root->kind == SUBSCRIPT) return origins_of(base_of(root));
    if (root->kind == DEREFERENCE || root->is_arrow) return origins_of(root->first);
    return (origins){.is_declared = true};
}

origins origins_of(const node *n) {
    if (n->type->kind == TYPE_ARRAY) return origins_of_place(n);
    if (!has_object(n->type)) return (origins){0};
    if (n->type->kind == TYPE_POINTER && is_loaded_pointer(n)) return of_loaded(n);
    switch (n->kind) {
    case NAME: return n->symbol->origins;
    case ADDRESS: return origins_of_place(n->first);
    case BINARY: return origins_of(is_word(n, ",") ? n->last : base_of(n));
    case CALL: return is_user_call(n) ? n->symbol->origins : origins_of(n->first);
    case CHOICE: {
        origins either = origins_of(n->body);
        add_origins(&either, origins_of(n->last));
        return either;
    }
    default: return n->first ? origins_of(n->first) : (origins){0};
    }
}

/* With no symbol, the value goes into memory. */
static bool flow_into(symbol *s, const node *value) {
    if (s && (is_plain(s) || s->is_function)) return add_origins(&s->origins, origins_of(value));
    bool is_const = is_pointer_like(value->type) && value->type->target->is_const;
    return add_origins(is_const ? &stored_const : &stored, origins_of(value));
}

static bool propagate(const node *n) {
    bool grew = false;
    if (n->kind == VARIABLE && has_object(n->type) && initial_value(n->symbol))
        grew = flow_into(n->symbol, initial_value(n->symbol));
    if (n->kind == ASSIGNMENT && n->type->kind == TYPE_POINTER)
        grew = flow_into(bare(n->first)->kind == NAME ? bare(n->first)->symbol : NULL, n->last);
    if (n->kind == RETURN && n->first) grew = flow_into(n->function, n->first);
    bool hides = n->kind == EXPRESSION || (n->kind == BLOCK && n->parent->kind == BLOCK_VALUE) ||
                 ((n->kind == CAST || n->kind == CONVERSION) && n->type->kind == TYPE_INTEGER) ||
                 (is_builtin(n, BUILTIN_PURE) && n->type->kind != TYPE_VOID);
    size_t i = 0;
    EACH_CHILD(child, n) {
        if (is_user_call(n) && i < n->symbol->parameters.count)
            grew |= flow_into(n->symbol->parameters.items[i++], child);
        else if (n->kind == INITIALIZERS && is_pointer_like(child->type))
            grew |= flow_into(NULL, child);
        else if (hides && is_expression(child) && is_pointer_like(child->type))
            grew |= add_origins(&stored, origins_of(child));
    }
    return grew;
}

static void add_parameter(source_program *p, symbol *s, int index) {
    const type *t = s->type;
    stored.is_open |= (t->kind == TYPE_POINTER ? t->target : t)->holds_pointers;
    if (!has_object(t)) return;
    object_class kind = t->kind == TYPE_IMAGE             ? OBJECT_IMAGE
                        : t->kind == TYPE_SAMPLER         ? OBJECT_SAMPLER
                        : t->target->space == IN_LOCAL    ? OBJECT_LOCAL
                        : t->target->space == IN_CONSTANT ? OBJECT_CONSTANT
                                                          : OBJECT_GLOBAL;
    add_origins(is_plain(s) ? &s->origins : &stored, only(add_object(p, s, kind, index)));
}

/* Notes what a pointer's type means for the objects that it reaches. */
static void note_pointer(source_program *p, const node *n) {
    const type *target = n->type->target;
    if ((n->kind == CAST || n->kind == CONVERSION) && is_pointer_like(n->first->type) &&
        target->alignment > n->first->type->target->alignment &&
        target->alignment > p->cast_alignment)
        p->cast_alignment = target->alignment;
}

/* A pointer that comes out of memory can be matched only with a variable that lives as long as the
 * kernel: the place of any other may be another's by then. */
static void list_lasting_variables(source_program *p) {
    bool loads_pointers = false;
    EACH(node, n, p->nodes)
    loads_pointers |= is_expression(n) && n->type->kind == TYPE_POINTER && is_loaded_pointer(n);
    EACH(node, n, p->nodes) {
        symbol *s = n->kind == NAME ? n->symbol : NULL;
        const node *declaration =
            s && s->is_address_taken && !s->object && s->type->size ? s->declaration : NULL;
        if (!loads_pointers || !declaration) continue;
        if (declaration->parent ? declaration->parent->parent == p->kernel->declaration->body
                                : declaration->unit == p->kernel->declaration->unit &&
                                      declaration->end < p->kernel->declaration->begin)
            s->object = add_object(p, s, OBJECT_DECLARED, -1);
    }
}

void find_origins(source_program *p) {
    whole = p;
    EACH(symbol, s, p->kernel->parameters) add_parameter(p, s, (int)s_index);
    EACH(node, n, p->nodes) {
        if (n->kind == VARIABLE && n->type->space == IN_LOCAL)
            n->symbol->object = add_object(p, n->symbol, OBJECT_LOCAL, -1);
    }
    list_lasting_variables(p);
    for (bool grew = true; grew;) {
        grew = false;
        EACH(node, n, p->nodes) grew |= propagate(n);
    }
    EACH(node, n, p->nodes)
    if (is_expression(n) && n->type->kind == TYPE_POINTER) note_pointer(p, n);
}

origins hidden_origins(void) {
    origins all = stored;
    add_origins(&all, stored_const);
    return all;
}
