/* In a large kernel, a plain load or store becomes one call, which has no branch around it:
 *
 *     ck_access_3(ck_w, 17, &ck_of_a, &a[i], ck_address(a))
 *
 * The function has all that the probes add, and the access itself. Accesses that differ only in
 * their site share it. So a compiler has few branches to work on. */
#include "check/rewrite/lowering/lowering.h"

static const char *space_name(space s) {
    static const char *const names[IN_GENERIC + 1] = {
        [IN_GLOBAL] = "__global", [IN_LOCAL] = "__local", [IN_CONSTANT] = "__constant"};
    return names[s];
}

/* NULL for any but the types that need no declaration and no extension. */
static const char *builtin_name(const type *t) {
    if (t->kind == TYPE_INTEGER) return name_of_integer(t);
    if (t->kind != TYPE_FLOAT || element_size(t) < 4) return NULL;
    return name_of_float(t, t->lanes);
}

bool may_outline(const builder *b, const place *at) {
    const memory_access *a = at->event.access;
    if (!b->is_compact || !a || !at->event.object || at->tests) return false;
    const type *t = a->at->type;
    bool is_whole = a->at->kind != SWIZZLE && a->granule >= t->alignment;
    bool is_plain_memory = !t->is_volatile && !a->element->is_underaligned;
    return is_whole && is_plain_memory && builtin_name(t) && space_name(a->element->space);
}

static const char *function_for(builder *b, const char *result, const char *definition) {
    const char **name = (const char **)slot_for(&b->written, definition);
    if (*name) return *name;
    *name = format("ck_access_%zu", ++b->name_count);
    clt_print(&b->instances, "CK_SEALED %s %s%s\n", result, *name, definition);
    return *name;
}

const char *outline(builder *b, const place *at, const char *operand, access_writer *write) {
    const memory_access *a = at->event.access;
    const char *t = builtin_name(a->at->type);
    outlining passed = {0};
    clt_print(&passed.parameters,
              "(__private ck_item *ck_w, __private ck_object *ck_o, %s%s %s *ck_p",
              operand ? "" : "const ", space_name(a->element->space), t);
    clt_print(&passed.arguments, "(ck_w, %s, &%s", at->event.object, at->value);
    if (a->pointer) pass_outlined(&passed, "ulong ck_base", at->event.pointer);
    if (operand) pass_outlined(&passed, format("%s ck_value", t), operand);

    size_t names = b->name_count;
    b->name_count = 0;
    b->outlining = &passed;
    text steps = {0};
    place inner = {{&steps, a, "ck_o", "ck_address(ck_p)", .pointer = "ck_base"},
                   .value = "(*ck_p)"};
    const char *body = write(b, &inner, "ck_value");
    b->outlining = NULL;
    b->name_count = names;

    const char *definition = format("%s) { return %s; }", keep_text(&passed.parameters), body);
    return format("%s%s)", function_for(b, t, definition), keep_text(&passed.arguments));
}
