/* A coordinate outside an image is undefined for a write, and for a read unless a sampler says what
 * to do with it. Such a call is left out. */
#include "check/rewrite/passes/passes.h"

static const char *test_axis(size_t site, const char *image, const char *found, const char *sampler,
                             const char *at, size_t axis) {
    static const char *const extents[] = {"width", "height", "depth"};
    const char *extent = format("get_image_%s(%s)", axis < 3 ? extents[axis] : "array_size", image);
    return format("ck_coordinate(ck_w, %zu, %s, %zu, %s, %s)", site, found, axis,
                  sampler ? format("ck_pixel(%s, %s, %s)", sampler, at, extent) : at, extent);
}

const char *emit_image_call(printer *o, node *n) {
    bool writes = is_builtin(n, BUILTIN_WRITE_IMAGE);
    node *second = child_at(n, 1);
    if (!second ||
        !(checks(o->program, RULE_OUT_OF_BOUNDS) || checks(o->program, RULE_ACCESS_FLAGS)))
        return emit_children(o, n);
    bool is_sampled = second->type->kind == TYPE_SAMPLER;
    node *coordinate = is_sampled ? second->next : second;
    const char *found, *sampler = NULL, *image = emit_pointer(o, n->first, &found);
    const char *shape = strstr(n->first->type->canonical_name, "image");
    if (is_sampled) second->replacement = emit_pointer(o, second, &sampler);
    text steps = {0}, tests = {0};
    size_t site = site_for(o, n, (site_facts){.flags = writes ? SITE_WRITES : SITE_READS});
    const char *at = new_name(o);
    bool is_float = coordinate->type->kind == TYPE_FLOAT;
    clt_print(&steps, "%s%.0zu %s = %s; ", is_float ? "float" : "int",
              coordinate->type->lanes > 1 ? coordinate->type->lanes : 0, at, emit(o, coordinate));
    coordinate->replacement = at;
    for (node *rest = coordinate->next; rest; rest = rest->next)
        rest->replacement = hoist(o, &steps, rest);
    clt_print(&steps, "ck_permit(ck_w, %zu, %s, %s); ", site, found,
              writes ? "CK_WRITE" : "CK_READ");
    size_t axes = shape ? (size_t)(shape[strlen("image")] - '0') : 0;
    clt_print(&tests, "true");
    for (size_t i = 0; i < axes + (shape && strstr(shape, "array") && !is_sampled); i++)
        clt_print(&tests, " && %s",
                  test_axis(site, image, found, is_float ? sampler : NULL,
                            coordinate->type->lanes > 1 ? format("%s.s%zu", at, i) : at,
                            i < axes ? i : 3));
    const char *ok = keep_text(&tests), *call = emit_with(o, n, n->first, image);
    if (is_sampled) ok = format("!(%s.flags & CK_UNCLAMPED) || (%s)", sampler, ok);
    return block_value(&steps, guard_call(o, &steps, ok, call, n->type));
}
