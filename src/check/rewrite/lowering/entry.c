/* The work-item's state has an object for each buffer, local array, image and sampler, and for each
 * variable whose address may be kept in memory. This is the code that fills those in. */
#include "check/rewrite/lowering/lowering.h"

#include "base/sizes.h"

static void list_variable(const kernel_object *own, text *to) {
    const char *name = own->symbol->name;
    clt_print(to, " ck_w->objects[%zu] = ck_declared(ck_address(&%s), sizeof %s, %zu);",
              own->number, name, name, own->number);
}

const char *lower_declaration(builder *b, node *n) {
    text made = {0};
    clt_print(&made, "%s", lower_children(b, n));
    EACH_CHILD(variable, n) {
        const kernel_object *own = variable->symbol->object;
        if (own && own->is_listed && own->kind == OBJECT_DECLARED) list_variable(own, &made);
        if (own && own->kind == OBJECT_LOCAL)
            clt_print(&made, " ck_w->objects[%zu].base = ck_address(&%s);", own->number,
                      own->symbol->name);
    }
    return keep_text(&made);
}

#define PARAMETER_DECLARATION(name, owner, declaration) declaration,

static void add_parameters(const kernel_object *own, text *to) {
    static const char *const declarations[] = {TWIN_PARAMETERS(PARAMETER_DECLARATION)};
    for (twin_parameter which = 0; which < PARAMETER_COUNT; which++) {
        if (!has_parameter(own ? &own->kind : NULL, which)) continue;
        clt_print(to, "%s%s", to->length ? ", " : "", declarations[which]);
        if (own) clt_print(to, "%zu", own->number);
    }
}

const char *twin_parameters(const source_program *p) {
    text made = {0};
    add_parameters(NULL, &made);
    for (size_t i = 0; i < p->argument_objects; i++)
        add_parameters(p->objects.items[i], &made);
    return keep_text(&made);
}

/* The flag, or a product that is the flag in the launches that ask for it. */
static const char *watched_flag(const kernel_object *own) {
    if (own->uses & USE_OWNED) return "CK_WATCH_OWNED * CK_WATCHED";
    if (own->uses & USE_WATCHED) return "CK_WATCHED";
    return own->kind == OBJECT_LOCAL ? "0" : "CK_WATCH_ALL * CK_WATCHED";
}

/* Its uses say which shadows the probes have asked for. */
static const char *object_setup(const kernel_object *own) {
    size_t i = own->number;
    const char *address = own->parameter < 0 ? "0" : format("ck_address(%s)", own->symbol->name);
    bool is_tracked = own->uses & USE_TRACKED;
    if (own->kind == OBJECT_LOCAL)
        return format("ck_local(ck_w, %s, ck_argument_%zu, %s%s%s, %d, %zu)", address, i,
                      watched_flag(own), is_tracked ? " | CK_TRACKED" : "",
                      own->uses & USE_SHARED ? "" : " | CK_NEVER_READ",
                      __builtin_ctzll(own->granule), i);
    if (!is_buffer(own->kind)) return format("ck_opaque(ck_argument_%zu, %zu)", i, i);
    return format("ck_buffer(%s, ck_argument_%zu, ck_written_%zu, ck_arena, %s | %s, %zu)", address,
                  i, i, is_tracked ? "CK_TRACKED" : "CK_TRACK_ALL * CK_TRACKED", watched_flag(own),
                  i);
}

void begin_kernel(builder *b) {
    const source_program *p = b->program;
    text *to = &b->variables;
    bool has_near = false;
    clt_print(to,
              "ck_item ck_self = {0}; __private ck_item *ck_w = &ck_self;\nck_begin(ck_w, ck_out, "
              "ck_near, ck_far, ck_in);\n");
    for (size_t i = p->argument_objects; i < max_size(p->listed_objects, 1); i++) {
        const kernel_object *own = i < p->listed_objects ? p->objects.items[i] : NULL;
        if (own && !own->symbol->declaration->parent)
            list_variable(own, to);
        else
            clt_print(to, "ck_w->objects[%zu] = ck_nowhere();\n", i);
    }
    for (size_t i = 0; i < p->argument_objects; i++) {
        const kernel_object *own = p->objects.items[i];
        clt_print(to, "ck_w->objects[%zu] = %s;\n", i, object_setup(own));
        if (own->parameter >= 0)
            clt_print(to, "ck_object %s = ck_w->objects[%zu];\n", object_variable(own->symbol), i);
        has_near |= own->kind == OBJECT_LOCAL && own->uses & (USE_TRACKED | USE_WATCHED);
    }
    if (has_near) clt_print(to, "ck_clear_near(ck_w, ck_in.local_bytes);\n");
    entry_event e = {to, has_near};
    EACH_PROBE(each, on_entry, b) each->on_entry(b, &e);
    if (e.needs_barrier) clt_print(to, "barrier(CK_FENCES);\n");
}
