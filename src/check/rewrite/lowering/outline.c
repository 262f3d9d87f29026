/* In a large kernel, a plain load or store becomes one call, which has no branch around it:
 *
 *     ck_shared_3(ck_w, &ck_of_a, &a[i], ck_address(a), 17)
 *
 * The function has all that the probes add, and the access itself. Accesses that differ only in
 * their site share it. So a compiler has few branches to work on. */
#include "check/rewrite/lowering/lowering.h"

const char *space_name(space s) {
    static const char *const names[IN_GENERIC + 1] = {
        [IN_GLOBAL] = "__global", [IN_LOCAL] = "__local", [IN_CONSTANT] = "__constant"};
    return names[s];
}

const char *builtin_name(const type *t) {
    if (t->kind == TYPE_INTEGER) return name_of_integer(t);
    if (t->kind != TYPE_FLOAT || element_size(t) < 4) return NULL;
    return name_of_float(t, t->lanes);
}

void begin_outline(builder *b, outlining *made) {
    *made = (outlining){.outer_names = b->name_count};
    b->outlining = made;
    b->name_count = 0;
}

const char *end_outline(builder *b, const type *result, const char *value, size_t least_uses) {
    typedef struct {
        const char *name;
        size_t uses;
    } shared_function;
    outlining *made = b->outlining;
    b->outlining = NULL;
    b->name_count = made->outer_names;
    const char *t = builtin_name(result), *arguments = keep_text(&made->arguments);
    const char *rest =
        format("(__private ck_item *ck_w%s) { return %s; }", keep_text(&made->parameters), value);
    shared_function *f = facts_in(&b->written, format("%s%s", t, rest), sizeof *f);
    if (++f->uses < least_uses) return NULL;
    if (!f->name) {
        f->name = format("ck_shared_%zu", ++b->name_count);
        clt_print(&b->instances, "CK_SEALED %s %s%s\n", t, f->name, rest);
    }
    return format("%s(ck_w%s)", f->name, arguments);
}

bool is_plain_access(const memory_access *a) {
    const type *t = a->at->type;
    bool is_whole = a->at->kind != SWIZZLE && a->granule >= t->alignment;
    bool is_plain_memory = !t->is_volatile && !a->element->is_underaligned;
    return is_whole && is_plain_memory && builtin_name(t) && space_name(a->element->space);
}

bool may_outline(const builder *b, const place *at) {
    if (!b->is_compact || b->outlining) return false;
    return at->event.access && at->event.object && !at->tests && is_plain_access(at->event.access);
}

const char *outline(builder *b, const place *at, const char *operand, access_writer *write) {
    const memory_access *a = at->event.access;
    const char *t = builtin_name(a->at->type);
    outlining made;
    begin_outline(b, &made);
    const char *object = pass_in(b, "__private ck_object *", at->event.object);
    const char *pointer =
        pass_in(b, format("%s%s %s *", operand ? "" : "const ", space_name(a->element->space), t),
                format("&%s", at->value));
    const char *base = a->pointer ? pass_in(b, "ulong", at->event.pointer) : NULL;
    text steps = {0};
    place inner = {{&steps, a, object, format("ck_address(%s)", pointer), .pointer = base},
                   .value = format("(*%s)", pointer)};
    const char *value = write(b, &inner, operand ? pass_in(b, t, operand) : NULL);
    return end_outline(b, a->at->type, value, 1);
}
