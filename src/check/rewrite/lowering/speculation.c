/* A loop that changes only private variables first runs speculatively: its checks report nothing,
 * and only note that there would be something to report. With no branches between its iterations,
 * a compiler can keep its arrays in registers and overlap its loads. If something was noted, the
 * variables are put back, and the loop runs again with the checks that report.
 *
 *     for (; k < n; k++) totals[k & 3] += a[k];
 *
 *     auto old_k = k;
 *     {
 *         ...ck_w and `totals` are now copies...
 *         for (; k < n; k++) totals[k & 3] += LOAD(a[k]);
 *         if (!ck_w->is_suspect) ...copy them back...
 *     }
 *     if (it was suspect) { k = old_k; ok = false; }
 *
 * Both runs compute the same values, so the first takes no path that the second would not. */
#include "check/rewrite/lowering/lowering.h"

#include "check/rewrite/front/front.h"

typedef struct {
    text before;  /* outside the block, where names still mean the originals */
    text opening; /* of the block */
    text outcome; /* in it, after the loop */
    text commit;  /* if the run is then not suspect */
    text undo;    /* after it */
} bracketing;

static bool is_forbidden(const builder *b, const node *n) {
    EACH_PROBE(p, forbids_speculation, b) {
        if (p->forbids_speculation(b, n)) return true;
    }
    if (n->kind == SIZEOF) return false;
    if (is_user_call(n) && is_forbidden(b, n->symbol->declaration->body)) return true;
    EACH_CHILD(child, n) if (is_forbidden(b, child)) return true;
    return false;
}

bool may_speculate(const builder *b, const node *loop, list *changed) {
    return b->may_speculate && is_repeatable(b->program, loop, changed) && !is_forbidden(b, loop);
}

static void save_variable(builder *b, const char *name, bracketing *to) {
    clt_print(&to->undo, "%s = %s; ", name, hold(b, &to->before, name));
}

static const char *raise_outcome(builder *b, const symbol *s, const char *element) {
    text steps = {0};
    outcome_event e = {&steps, s, element};
    EACH_PROBE(p, on_outcome, b) p->on_outcome(b, &e);
    return keep_text(&steps);
}

static void repeat(const char *counter, size_t count, const char *body, text *steps) {
    if (*body)
        clt_print(steps, UNROLLED "for (uint %s = 0; %s < %zu; %s++) { %s} ", counter, counter,
                  count, counter, body);
}

/* The original may be subscripted by variables elsewhere, and so lie in memory. */
static void copy_array(builder *b, const symbol *s, const type *array, bracketing *to) {
    const char *name = s->name, *first = name;
    size_t count = 1;
    if (array->size > b->copied_bytes) b->copied_bytes = array->size;
    for (const type *t = array; t->kind == TYPE_ARRAY; t = t->target)
        first = format("%s[0]", first), count *= t->length;
    const char *original = hold(b, &to->before, format("&%s", first));
    if (s->type->kind == TYPE_ARRAY) {
        clt_print(&to->opening, "__typeof__(*%s) %s; ", hold(b, &to->before, format("&%s", name)),
                  name);
    } else {
        const char *pointer = hold(b, &to->before, name), *store = new_name(b);
        clt_print(&to->opening, "__typeof__(((void)0, *%s)) %s[%zu]; ", original, store, count);
        clt_print(&to->opening, "__typeof__(%s) %s = (__typeof__(%s))%s; ", pointer, name, pointer,
                  store);
        clt_print(&to->opening, "ck_object %s = ck_declared(ck_address(%s), %zu, CK_NO_OBJECT); ",
                  object_variable(s), name, array->size);
    }
    const char *i = new_name(b), *copied = format("(&%s)[%s]", first, i);
    repeat(i, count, format("%s = %s[%s]; ", copied, original, i), &to->opening);
    repeat(i, count, raise_outcome(b, s, copied), &to->outcome);
    repeat(i, count, format("%s[%s] = %s; ", original, i, copied), &to->commit);
}

static bool mentions(const char *code, const char *name) {
    for (const char *at = code; (at = strstr(at, name)); at++)
        if (name_length(at) == strlen(name)) return true;
    return false;
}

static void protect(builder *b, const char *iterations, bracketing *to) {
    EACH(symbol, s, *b->speculated_variables) {
        /* A pointer that is itself assigned has no array behind it. */
        const type *array = array_behind(b->program, s);
        if (array) {
            copy_array(b, s, array, to);
            continue;
        }
        save_variable(b, s->name, to);
        if (s->is_parameter && has_object(s->type)) save_variable(b, object_variable(s), to);
        clt_print(&to->outcome, "%s", raise_outcome(b, s, s->name));
    }
    EACH(const char, name, b->declared) {
        if (mentions(iterations, name)) save_variable(b, name, to);
    }
}

const char *speculate(builder *b, const char *iterations, const char *ok) {
    bracketing parts = {0};
    const char *outer = hold(b, &parts.before, "ck_w"), *state = new_name(b);
    protect(b, iterations, &parts);
    b->has_speculated = true;
    text made = {0};
    clt_print(&made, "{ %s{ ck_item %s = *%s; __private ck_item *ck_w = &%s; ",
              keep_text(&parts.before), state, outer, state);
    clt_print(&made, "ck_begin_speculation(ck_w); %s\n%s\n%s", keep_text(&parts.opening),
              iterations, keep_text(&parts.outcome));
    clt_print(&made, "%s = !ck_w->is_suspect; if (%s) { ck_commit(%s, ck_w); %s} } ", ok, ok, outer,
              keep_text(&parts.commit));
    clt_print(&made, "if (CK_RARELY(!%s)) { %s} }", ok, keep_text(&parts.undo));
    return keep_text(&made);
}
