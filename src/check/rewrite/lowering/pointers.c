/* A pointer variable has a second variable for its object, a pointer parameter has a second
 * parameter, and a pointer that is returned leaves its object in the work-item's state. So an
 * overrun is seen even where it lands in another buffer. */
#include "check/rewrite/lowering/lowering.h"

#include "base/sizes.h"

#define ANYWHERE "ck_anywhere()"
#define NOWHERE "ck_nowhere()"

static const char *new_object_variable(builder *b) {
    return declare(b, "ck_object", new_name(b), NOWHERE);
}

static const char *through(builder *b, node *n, node *child, const char **found) {
    return lower_with(b, n, child, lower_pointer(b, child, found));
}

/* An lvalue of which only the address is wanted. */
static const char *lower_address(builder *b, node *n, const char **found) {
    if (container_of(n))
        return lower_with(b, n, container_of(n), lower_address(b, container_of(n), found));
    if (n->kind == SUBSCRIPT) return through(b, n, base_of(n), found);
    if (n->kind == DEREFERENCE || n->is_arrow) return through(b, n, n->first, found);
    *found = ANYWHERE;
    if (n->kind != NAME || !n->symbol->type->size) return lower_children(b, n);
    const kernel_object *own = object_for(b->program, n->symbol);
    const char *name = n->symbol->name;
    const char *size =
        n->type->size ? format("sizeof %s", name) : integer_text((wide)n->symbol->type->size);
    *found = own->kind == OBJECT_LOCAL
                 ? format("ck_w->objects[%zu]", own->number)
                 : format("ck_declared(ck_address(&%s), %s, %zu)", name, size, own->number);
    return name;
}

static const char *lower_loaded(builder *b, node *n, const char **found) {
    origins all = origins_of(n);
    size_t count = 0;
    EACH(kernel_object, candidate, b->program->objects) {
        if (has_origin(all, candidate->number) && !count++)
            *found = format("ck_w->objects[%zu]", candidate->number);
    }
    bool is_open = all.is_open || all.is_declared;
    if (!count) {
        *found = ANYWHERE;
        stand_down(b->program, MEMORY_RULES,
                   all.is_open ? "it follows pointers that the host put in memory"
                               : "it keeps pointers to private or constant memory in memory");
    }
    if (!count || (count == 1 && !is_open)) return lower(b, n);
    text steps = {0};
    const char *value = hold(b, &steps, lower(b, n));
    *found = new_object_variable(b);
    clt_print(&steps, "%s = ck_nearest(ck_w, ck_address(%s), %s, %d); ", *found, value,
              candidates_of(all), is_open);
    return block_value(&steps, value);
}

const char *candidates_of(origins all) {
    uint64_t folded = 0;
    for (size_t i = 0; i < MOST_OBJECTS / 64; i++)
        folded |= all.objects[i];
    return format("%#llxUL", (unsigned long long)folded);
}

static const char *sampler_object(node *n) {
    /* As in clang's header, which the parse used. */
    enum { NORMALIZED = 1, ADDRESSING = 14, REPEAT = 6, LINEAR = 32 };
    range known = range_of(n->start ? n->start : n);
    if (known.least != known.most) return "ck_sampler(0)";
    int given = (int)known.least, mode = given & ADDRESSING;
    int flags = (mode ? 0 : CK_UNCLAMPED) | (mode >= REPEAT ? CK_REPEATING : 0) |
                (given & NORMALIZED ? CK_NORMALIZED : 0) | (given & LINEAR ? CK_LINEAR : 0);
    return format("ck_sampler(%d)", flags);
}

static const char *lower_choice(builder *b, node *n, const char **found) {
    *found = new_object_variable(b);
    given_parts given = {0};
    give(&given, n->body, lower_pointer_into(b, n->body, *found));
    give(&given, n->last, lower_pointer_into(b, n->last, *found));
    return format("({ %s = " NOWHERE "; %s; })", *found, lower_around(b, n, &given));
}

static const char *lower_returned(builder *b, node *n, const char **found) {
    text steps = {0};
    clt_print(&steps, "ck_w->returned = " NOWHERE "; ");
    const char *value = hold(b, &steps, lower(b, n));
    clt_print(&steps, "%s = ck_w->returned; ", *found = new_object_variable(b));
    return block_value(&steps, value);
}

const char *lower_pointer(builder *b, node *n, const char **found) {
    *found = n->type->kind == TYPE_IMAGE ? ANYWHERE : NOWHERE;
    if (n->type->kind == TYPE_ARRAY) return lower_address(b, n, found);
    if (n->type->kind == TYPE_IMAGE || n->type->kind == TYPE_SAMPLER) {
        const node *name = unwrapped(n);
        if (name->kind == NAME && name->symbol->is_parameter)
            *found = object_variable(name->symbol);
        else if (n->type->kind == TYPE_SAMPLER)
            *found = sampler_object(n);
        return lower(b, n);
    }
    if (n->type->kind != TYPE_POINTER || is_null(n)) return lower(b, n);
    if (is_loaded_pointer(n)) return lower_loaded(b, n, found);
    switch (n->kind) {
    case NAME: *found = borrow(b, "ck_object", object_variable(n->symbol)); return lower(b, n);
    case ASSIGNMENT:
    case STEP: *found = object_variable(bare(n->first)->symbol); return lower(b, n);
    case ADDRESS: return lower_with(b, n, n->first, lower_address(b, n->first, found));
    case BINARY: return through(b, n, is_word(n, ",") ? n->last : base_of(n), found);
    case CHOICE: return lower_choice(b, n, found);
    case CALL:
        return is_user_call(n) ? lower_returned(b, n, found) : through(b, n, n->first, found);
    default: return through(b, n, n->first, found);
    }
}

/* A null pointer constant must stay one, so it sets nothing: `to` starts as no object. */
const char *lower_pointer_into(builder *b, node *n, const char *to) {
    const char *found, *made = lower_pointer(b, n, &found);
    if (is_null(n)) return made;
    /* This may be a compound literal, which would end with a block around it. */
    if (strcmp(found, ANYWHERE) == 0) return format("(%s = " ANYWHERE ", %s)", to, made);
    text steps = {0};
    const char *value = hold(b, &steps, made);
    clt_print(&steps, "%s = %s; ", to, found);
    return block_value(&steps, value);
}

const char *lower_user_call(builder *b, node *n) {
    text extras = {0};
    given_parts given = {0};
    node *argument = n->first;
    if (!b->is_unevaluated) b->weight = plus(b->weight, n->symbol->weight);
    clt_print(&extras, "%s%s", n->first ? ", " : "", b->is_unevaluated ? "0" : "ck_w");
    EACH(symbol, parameter, n->symbol->parameters) {
        if (!argument) refuse("`%s` is called with too few arguments", n->word);
        const char *found = ANYWHERE;
        if (has_object(parameter->type) && !b->is_unevaluated)
            give(&given, argument, lower_pointer(b, argument, &found));
        if (has_object(parameter->type)) clt_print(&extras, ", %s", found);
        argument = argument->next;
    }
    const char *made = lower_around(b, n, &given);
    return format("%.*s%s)", (int)strlen(made) - 1, made, keep_text(&extras));
}
