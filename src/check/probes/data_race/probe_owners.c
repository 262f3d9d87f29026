/* Proofs that accesses cannot race, from the linear forms of their addresses.
 *
 * An object is owned if each work-item keeps to a window of bytes whose place is linear in its ids:
 *
 *     next[y * n + x] = ...;          4 bytes at 4 * x + 4 * n * y
 *
 * The ids are local ones for local memory. They are the group's where only its first work-item
 * has the accesses.
 *
 * Whether the windows of two work-items can overlap depends on the sizes of a launch and on `n`.
 * So the twin has the shadow only in a launch where they can: see owners.c.
 *
 * A read is apart from a write in a step of a tree, where the active work-items write below `span`
 * and read from there on:
 *
 *     barrier(...);  if (lane < span) sums[lane] += sums[lane + span]; */
#include "check/probes/data_race/probe.h"

#include "check/rewrite/analysis/linear.h"

/* The id that a premise shows to be 0; else 0. */
static unsigned id_pinned_by(linear_terms in, premise known) {
    node *test = bare(known.test), *id = NULL;
    wide value;
    if (!known.holds) id = test;
    if (known.holds && test->kind == UNARY && is_word(test, "!")) id = test->first;
    if (test->kind == BINARY && is_word(test, known.holds ? "==" : "!=") &&
        is_constant(test->last, &value) && !value)
        id = test->first;
    in.is_exact = true;
    linear_form f = id ? form_of(in, id) : (linear_form){.is_known = false};
    bool is_id = f.is_known && f.count == 1 && !f.terms[0].factor && !f.rest.least && !f.rest.most;
    return is_id ? f.terms[0].id : 0;
}

static unsigned ids_pinned_at(linear_terms in, const memory_access *a) {
    unsigned pinned = 0;
    list premises = premises_of(a->at);
    EACH(premise, known, premises) pinned |= id_pinned_by(in, *known);
    return pinned;
}

/* Whether the access has the terms of `model`, but for those of ids that are 0 there. */
static bool has_terms_of(linear_terms in, const memory_access *a, linear_form own,
                         linear_form model) {
    linear_form difference = add_forms(own, model, -1);
    if (!difference.is_known || !difference.count) return difference.is_known;
    unsigned pinned = ids_pinned_at(in, a);
    for (size_t i = 0; i < difference.count; i++)
        if (!(difference.terms[i].id & pinned)) return false;
    return true;
}

static size_t number_of_parameter(const source_program *p, const symbol *s) {
    EACH(symbol, parameter, p->kernel->parameters) {
        if (parameter == s) return parameter_index;
    }
    return SIZE_MAX;
}

/* `kind` is BY_LOCAL, BY_GLOBAL or BY_GROUP. Terms without an id move all windows alike. */
static bool take_strides(const source_program *p, linear_form f, unsigned kind, ownership *to) {
    bool has_id = false;
    for (const linear_term *t = f.terms; t < f.terms + f.count; t++) {
        if (!t->id) continue;
        unsigned dimensions = dimensions_in(t->id, kind);
        if (!dimensions || t->times < 0 || t->times > UINT32_MAX) return false;
        owner_stride *stride = &to->strides[__builtin_ctz(dimensions)];
        if (t->factor && (stride->times || t->factor->type->size < 4)) return false;
        if (t->factor) stride->parameter = number_of_parameter(p, t->factor);
        *(t->factor ? &stride->times : &stride->bytes) = (size_t)t->times;
        has_id = true;
    }
    return has_id;
}

static bool is_watched_in(const memory_access *a, const kernel_object *o) {
    return has_origin(a->targets, o->number) &&
           (o->kind != OBJECT_LOCAL || FACTS(access_order, a)->may_race_locally);
}

/* As in `if (get_local_id(0) == 0) totals[get_group_id(0)] = total;`. */
static bool is_for_first_lanes(linear_terms in, const kernel_object *o) {
    EACH(memory_access, a, in.program->accesses) {
        if (is_watched_in(a, o) && !(ids_pinned_at(in, a) & ids_in(1, BY_LOCAL))) return false;
    }
    return true;
}

void find_owners(const source_program *p, kernel_object *o) {
    linear_terms in = {.program = p};
    linear_form model = {.is_known = false};
    range window = {0, 0};
    EACH(memory_access, a, p->accesses) {
        if (!is_watched_in(a, o)) continue;
        linear_form own = form_of_access(in, a, o);
        if (!own.is_known) return;
        if (!model.is_known || own.rest.least < window.least) window.least = own.rest.least;
        if (!model.is_known || own.rest.most > window.most) window.most = own.rest.most;
        if (!model.is_known || own.count > model.count) model = own;
    }
    EACH(memory_access, a, p->accesses) {
        if (is_watched_in(a, o) && !has_terms_of(in, a, form_of_access(in, a, o), model)) return;
    }
    unsigned kind = o->kind == OBJECT_LOCAL ? BY_LOCAL : BY_GLOBAL;
    if (kind == BY_GLOBAL && is_for_first_lanes(in, o)) kind = BY_GROUP;
    o->owners =
        (ownership){(size_t)(window.most - window.least + 1), .is_by_group = kind == BY_GROUP};
    if (take_strides(p, model, kind, &o->owners)) o->uses |= USE_OWNED;
}

/* The `if` around a node that is a statement of a loop's body, beside a barrier. So a group runs
 * it at most once between two barriers, and all in the same iteration. */
static const node *step_around(const node *n) {
    while (n->parent && (n->parent->kind != IF || n->parent->body != n))
        n = n->parent;
    const node *step = n->parent, *body = step ? step->parent : NULL;
    if (!body || body->kind != BLOCK || !is_loop(body->parent) || has_meeting(step) ||
        is_divergent(step) || has_jump(body) || has_label(body))
        return NULL;
    EACH_CHILD(statement, body) {
        if (is_builtin(statement, BUILTIN_BARRIER) && surely_fences_local(statement)) return step;
    }
    return NULL;
}

/* The `span` of `if (lane < span)`, if that is the same for the whole group all through the step.
 */
static const symbol *span_in(const node *step) {
    const node *test = bare(step->condition);
    if (test->kind != BINARY || !is_word(test, "<")) return NULL;
    const node *name = unconverted(test->last);
    if (name->kind != NAME || !is_plain(name->symbol) || ids_of(name) & VARIES) return NULL;
    EACH(node, write, name->symbol->writes) {
        if (is_within(write, step)) return NULL;
    }
    return name->symbol;
}

static bool is_only(linear_form f, bool is_id) {
    return f.is_known && f.count == 1 && !f.rest.least && !f.rest.most && f.terms[0].times == 1 &&
           (is_id ? !f.terms[0].factor : !f.terms[0].id);
}

static bool lies_within(linear_form f, wide size) {
    return is_constant_form(f) && f.rest.least >= 0 && f.rest.most < size;
}

bool are_apart(const source_program *p, const memory_access *read, const memory_access *write,
               const kernel_object *o) {
    const node *step = step_around(read->at);
    const symbol *span = step && is_within(write->at, step->body) ? span_in(step) : NULL;
    if (!span) return false;
    linear_terms in = {p, true, span, step};
    linear_form lane = form_of(in, bare(step->condition)->first);
    linear_form bound = form_of(in, bare(step->condition)->last);
    if (!is_only(lane, true) || !is_only(bound, false)) return false;
    wide size = (wide)write->element->size;
    linear_form own = add_forms(form_of_access(in, write, o), lane, -size);
    linear_form other = add_forms(form_of_access(in, read, o), add_forms(lane, bound, 1), -size);
    return lies_within(own, size) && lies_within(other, size);
}
