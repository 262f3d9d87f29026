#include "check/rewrite/twin.h"

#include "base/sizes.h"
#include "check/probes/tables.h"
#include "check/rewrite/front/front.h"
#include "check/rewrite/lowering/lowering.h"

extern const char clt_runtime_text[]; /* device/runtime.cl, with what it includes */

#define DECLARE_PROBE(name) extern const probe name##_probe;
CK_PROBES(DECLARE_PROBE)

/* The number of checks above which they are called, and not inlined. A compiler's time grows faster
 * than the number of branches in one function. NVIDIA's is quicker than most, and a call costs its
 * devices more. So there, a kernel with a speculative loop, which needs its checks inlined, may
 * have more. */
enum { MOST_INLINED = 400, MOST_INLINED_FOR_NVIDIA = 1000 };

/* From the fastest to run, to the quickest to build. */
typedef enum { FORM_SPECULATIVE, FORM_INLINED, FORM_COMPACT } twin_form;

enum { LOG_ROOM = 128 };

static void analyse(source_program *p) {
    find_variables(p);
    find_origins(p);
    find_unset(p);
    find_accesses(p);
    find_float_uses(p);
    find_dependence(p);
    p->needs_single_exits &= has_meeting(p->kernel->declaration);
    find_exits(p);
}

#define PROBE_ADDRESS(name) &name##_probe,

static void prepare_probes(builder *b) {
    static const probe *const all[] = {CK_PROBES(PROBE_ADDRESS)};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i]->rules & b->program->rules) push(&b->probes, all[i]);
    EACH_PROBE(p, prepare, b) p->prepare(b);
}

static builder lower_program(source_program *p, twin_form form, list *units) {
    builder b = {.program = p,
                 .is_compact = form == FORM_COMPACT,
                 .may_speculate = form == FORM_SPECULATIVE};
    prepare_probes(&b);
    lower_bodies(&b, p->kernel);
    *units = (list){0};
    EACH(unit, u, p->units) push(units, lower_unit(&b, u));
    return b;
}

static bool is_conditional(const node *n) {
    for (const node *outer = n->parent; outer; outer = outer->parent)
        if (outer->kind == IF || outer->kind == SWITCH) return true;
    return false;
}

/* PoCL copies all that follows a conditional barrier. */
static size_t weight_of(const source_program *p) {
    size_t copies = 1;
    EACH(node, n, p->nodes) {
        bool meets = n->kind == CALL && has_meeting(n);
        copies += p->needs_single_exits && meets && is_conditional(n);
    }
    return times(p->kernel->weight, copies);
}

static void discard(builder *b) {
    clt_text_free(&b->macros);
    clt_text_free(&b->instances);
    clt_text_free(&b->sites);
}

static builder lower_in_best_form(source_program *p, list *units) {
    builder b = lower_program(p, FORM_SPECULATIVE, units);
    bool may_be_larger = b.has_speculated && p->is_for_nvidia;
    if (weight_of(p) <= (may_be_larger ? MOST_INLINED_FOR_NVIDIA : MOST_INLINED)) return b;
    discard(&b);
    if (b.has_speculated) {
        b = lower_program(p, FORM_INLINED, units);
        if (weight_of(p) <= MOST_INLINED) return b;
        discard(&b);
    }
    return lower_program(p, FORM_COMPACT, units);
}

static unsigned features_of_call(const node *n) {
    if (is_builtin(n, BUILTIN_ATOMIC)) return HAS_ATOMICS;
    bool is_seen_outside = n->builtin && (is_word(n, "printf") || strstr(n->word, "_pipe"));
    return is_seen_outside || assembly_touches_memory(n) ? HAS_SIDE_EFFECTS : 0;
}

/* Where a speculative run does the work, only the arrays that it copies need to be in registers. */
static unsigned need_of_registers(const builder *b) {
    const source_program *p = b->program;
    enum { FEW_BYTES = 128, MOST_COPIED = 256, MOST_OPERANDS = 16 };
    size_t bytes = b->copied_bytes;
    EACH(node, n, p->nodes) {
        if (n->kind == ASSEMBLY && child_at(n, MOST_OPERANDS)) return NEEDS_ALL_REGISTERS;
        bool is_large = n->kind == VARIABLE && n->type->size > 16;
        if (is_large && n->symbol->is_automatic) bytes += n->type->size;
    }
    if (bytes <= FEW_BYTES) return 0;
    bool copies_little = b->copied_bytes && b->copied_bytes <= MOST_COPIED;
    return copies_little ? NEEDS_MORE_REGISTERS : NEEDS_ALL_REGISTERS;
}

static unsigned features_of(const builder *b) {
    const source_program *p = b->program;
    unsigned features = p->features | need_of_registers(b);
    EACH(node, n, p->nodes) features |= features_of_call(n);
    return features | (has_meeting(p->kernel->declaration) ? HAS_BARRIERS : 0);
}

/* Whether one of the program's generic pointers may reach such an object. */
static bool is_reached_generically(const source_program *p, object_class kind) {
    EACH(node, n, p->nodes) {
        bool is_for_builtin = n->parent->builtin && n->kind == CONVERSION;
        if (!is_expression(n) || n->type->kind != TYPE_POINTER || is_for_builtin) continue;
        if (n->type->target->space != IN_GENERIC) continue;
        origins all = origins_of(n);
        if (kind == OBJECT_DECLARED || all.is_open || reaches(all, kind)) return true;
    }
    return false;
}

static const char *runtime_for(builder *b, size_t site_bits) {
    const source_program *p = b->program;
    const struct {
        const char *name;
        size_t value;
    } macros[] = {{"ON_DEVICE", 1},
                  {"OBJECTS", max_size(p->listed_objects, 1)},
                  {"SITE_BITS", site_bits},
                  {"SITES", b->site_count},
                  {"LOG_ROOM", LOG_ROOM},
                  {"GENERIC", is_reached_generically(p, OBJECT_DECLARED)},
                  {"GENERIC_GLOBAL", is_reached_generically(p, OBJECT_GLOBAL)},
                  {"GENERIC_LOCAL", is_reached_generically(p, OBJECT_LOCAL)},
                  {"SINGLE_EXITS", p->needs_single_exits},
                  {"SPECULATES", b->has_speculated},
                  {"COMPACT", b->is_compact}};
    for (size_t i = 0; i < COUNT_OF(macros); i++)
        clt_print(&b->macros, "#define CK_%s %zu\n", macros[i].name, macros[i].value);
    return format("%s%s%s", keep_text(&b->macros), clt_runtime_text, keep_text(&b->instances));
}

/* So that an element of `tile[16][17]` is named by both of its indices. */
static void add_shape(const kernel_object *own, text *reply) {
    const type *row = own->symbol->type->target;
    text lengths = {0};
    for (; row && row->kind == TYPE_ARRAY; row = row->target)
        clt_print(&lengths, " %zu", row->length);
    if (row && lengths.length)
        add_part(reply, REPLY_SHAPE, format("%zu%s", row->size, keep_text(&lengths)));
}

static void add_owners(const kernel_object *own, text *reply) {
    if (!(own->uses & USE_OWNED)) return;
    text numbers = {0};
    clt_print(&numbers, "%zu %d", own->owners.window, own->owners.is_by_group);
    for (const owner_stride *s = own->owners.strides; s < own->owners.strides + 3; s++)
        clt_print(&numbers, " %zu %zu %zu", s->bytes, s->times, s->parameter);
    add_part(reply, REPLY_OWNERS, keep_text(&numbers));
}

void make_twin(source_program *p, text *reply) {
    analyse(p);
    list lowered;
    builder b = lower_in_best_form(p, &lowered);
    EACH(unit, u, p->units) {
        add_part(reply, REPLY_UNIT, lowered.items[u_index]);
        add_part(reply, RECIPE_OPTIONS, driver_options(u));
    }
    size_t site_bits = 1;
    while ((size_t)1 << site_bits < b.site_count)
        site_bits++;
    if (site_bits > (p->features & HAS_SUB_GROUPS ? 12 : 20))
        refuse("it has too many places to check");
    add_part(reply, REPLY_RUNTIME, runtime_for(&b, site_bits));
    add_part(reply, REPLY_FEATURES,
             format("%u %zu %d %zu", features_of(&b), site_bits, LOG_ROOM, b.tool_bytes));
    EACH(kernel_object, own, p->objects) {
        add_part(reply, REPLY_OBJECT,
                 format("%d %d %u %d %zu %s", own->parameter + 1, (int)own->kind, own->uses,
                        __builtin_ctzll(own->granule),
                        own->parameter < 0 ? own->symbol->type->size : own->element,
                        own->symbol->name));
        add_shape(own, reply);
        add_owners(own, reply);
    }
    clt_append(reply, b.sites.data, b.sites.length);
    clt_append(reply, p->gaps.data, p->gaps.length);
    discard(&b);
}
