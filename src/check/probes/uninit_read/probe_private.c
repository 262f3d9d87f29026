/* A plain variable that may be unset starts with a taint. One in memory has marks: see private.cl.
 */
#include "check/probes/uninit_read/probe.h"

#include "base/sizes.h"

enum { MOST_MARKED_BYTES = 1 << 14 };

typedef struct {
    size_t words;
    bool has_unset, reaches_by_pointer;
} private_marks;

static bool is_marked(const symbol *s) {
    return s && s->may_be_unset && is_in_memory(s) && s->type->size <= MOST_MARKED_BYTES;
}

void choose_marks(builder *b) {
    source_program *p = b->program;
    private_marks *all = FACTS(private_marks, p);
    text choices = {0};
    all->words = 0;
    EACH(symbol, s, p->symbols) {
        if (s->is_set_unseen)
            stand_down(
                p, RULE_BIT(UNINIT_READ),
                "private variables that are reached through pointers which cannot be followed");
        if (s->may_be_unset && s->type->size > MOST_MARKED_BYTES)
            stand_down(p, RULE_BIT(UNINIT_READ), "private variables that exceed 16 KiB");
        all->has_unset |= s->may_be_unset;
        if (s->may_be_unset)
            site_for(b, s->declaration, (kernel_site){.declares = object_for(p, s)->number + 1});
        if (!is_marked(s)) continue;
        clt_print(&choices, "n == %zu ? %zu : ", object_for(p, s)->number, all->words);
        all->words += divide_up(s->type->size, 64);
        all->reaches_by_pointer |= s->is_address_taken;
    }
    if (all->has_unset) clt_print(&b->macros, "#define CK_HAS_UNSET 1\n");
    if (all->words) clt_print(&b->macros, "#define CK_MARKS_OF(n) (%s-1)\n", clt_string(&choices));
    clt_text_free(&choices);
}

bool has_marks(const source_program *p, const memory_access *a) {
    if (a->variable) return is_marked(a->variable);
    bool may_be_private = a->targets.is_declared || reaches(a->targets, OBJECT_DECLARED);
    return may_be_private && a->element->space != IN_CONSTANT &&
           FACTS(private_marks, p)->reaches_by_pointer;
}

/* The calls with which a work-item publishes a result, beside stores. */
bool publishes(const builder *b, node *call) {
    return FACTS(private_marks, b->program)->has_unset && is_builtin(call, BUILTIN_WRITE_IMAGE);
}

const char *publish(builder *b, const call_event *e) {
    (void)b;
    clt_print(e->steps, "ck_publish(ck_w); ");
    return NULL;
}

void open_marks(builder *b, entry_event *e) {
    size_t words = FACTS(private_marks, b->program)->words;
    if (words)
        clt_print(e->steps, "ulong ck_marks[%zu] = {0}; ck_w->own.marks = ck_marks;\n", words);
}

void unset_marks(const symbol *s, text *steps) {
    if (is_marked(s))
        clt_print(steps, "ck_mark_private(ck_w, %zu, 0, %zu, true); ", s->object->number,
                  s->type->size);
}

const char *unset_value(builder *b, const symbol *s, const char *value) {
    if (!s->may_be_unset || !taint_variable(s)) return value;
    size_t code =
        min_size(CK_FIRST_UNSET + object_for(b->program, (symbol *)s)->number, CK_LAST_UNSET);
    size_t lanes = ((size_t)1 << s->type->lanes) - 1;
    return format("({ %s = %zu; %s; })", taint_variable(s), lanes << 8 | code, value);
}

/* Its object's number, its offset and its size. */
static const char *bytes_of(const access_event *e, const lane_run *run) {
    const symbol *s = e->access->variable;
    const char *number = s ? format("%zu", s->object->number) : format("%s->number", e->object);
    const char *base = s ? format("ck_address(&%s)", s->name) : format("%s->base", e->object);
    return format("%s, %s + %zu - %s, %zu", number, e->address, run->offset, base, run->bytes);
}

const char *taint_of_marks(const access_event *e, const lane_run *run) {
    return format("ck_private_taint(ck_w, %s, %zu)", bytes_of(e, run), run->lanes);
}

/* A value that is only partly unset passes. */
void store_marks(const access_event *e, const lane_run *run, const char *taint) {
    unsigned lanes = (1U << run->lanes) - 1;
    clt_print(e->steps, "ck_mark_private(ck_w, %s, %s); ", bytes_of(e, run),
              taint ? format("(%s >> 8 & %u) == %u", taint, lanes, lanes) : "false");
}
