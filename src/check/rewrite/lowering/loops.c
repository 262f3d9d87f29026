/* An innermost counted loop is printed twice. Before it, the work-item computes the intervals that
 * its indices and sums will keep to, and the probes test those. If all tests hold it runs the copy
 * that lacks their checks, which the compiler can vectorise again. If not, the other copy finds the
 * fault.
 *
 *     for (int i = 0; i < n; i++) sum += a[i];
 *
 *     int i = 0; bool ok = true; ...a[0] and a[n - 1] are inside...
 *     if (ok) for (; i < n; i++) sum += a[i];
 *     else    for (; i < n; i++) sum += LOAD(a[i]);
 *
 * If the loop changes only private variables, the first copy is also speculative, which takes the
 * branches out of the checks that are left: see speculation.c. Such a loop may have short loops
 * inside, which that copy unrolls. */
#include "check/rewrite/lowering/lowering.h"

enum { MOST_BYTES = 4000, MOST_DEPTH = 16, MOST_UNROLLED_CHECKS = 128 };

static bool involves_others(const node *n) {
    if (is_meeting(n) || n->kind == ASSEMBLY || is_builtin(n, BUILTIN_COPY)) return true;
    return is_builtin(n, BUILTIN_SUB_GROUP) || is_builtin(n, BUILTIN_SUB_GROUP_BARRIER);
}

/* Work-items that take different copies must not wait for each other inside them, and no probe may
 * steer one off the course that was forecast. */
static bool is_self_contained(const builder *b, const node *n, size_t depth) {
    if (!depth && n->kind == LABEL) return false;
    if (involves_others(n) || wants_condition(b, n)) return false;
    if (is_user_call(n) &&
        (depth == MOST_DEPTH || !is_self_contained(b, n->symbol->declaration, depth + 1)))
        return false;
    EACH_CHILD(child, n) if (!is_self_contained(b, child, depth)) return false;
    return true;
}

static bool has_loop(const node *n) {
    EACH_CHILD(child, n) if (is_loop(child) || has_loop(child)) return true;
    return false;
}

/* What runs only under a condition is skipped, since that condition is often its guard. */
static bool foresee(forecast *f, node *n) {
    if (n->kind == SIZEOF) return false;
    if (is_loop(n)) return foresee(f, n->body);
    bool gains = false, is_guarded = n->condition || is_lazy(n);
    EACH_PROBE(p, foresee, f->builder) gains |= p->foresee(f, n);
    EACH_CHILD(child, n) if (!is_guarded || child == n->first) gains |= foresee(f, child);
    return gains;
}

static const char *lower_iterations(builder *b, node *n) {
    const char *condition = lower(b, n->condition), *step = lower(b, n->step);
    return format("for (; %s; %s) { %s; }", condition, step, lower(b, n->body));
}

/* PoCL makes every work-item that comes to a loop with a barrier meet at its head, even if it takes
 * no iteration. Compilers avoid that by testing before the loop, but not if the test holds a check.
 */
static const char *lower_rotated(builder *b, node *n) {
    const char *start = n->start ? lower(b, n->start) : "",
               *step = n->step ? lower(b, n->step) : "0";
    const char *condition = lower(b, n->condition), *again = new_name(b);
    return format("do { %s; if (%s) for (bool %s = true; %s; %s, %s = (%s)) { %s; } } while (0)%s",
                  start, condition, again, again, step, again, condition, lower(b, n->body),
                  takes_semicolon(n->body) ? "" : ";");
}

static const char *lower_endless(builder *b, node *n) {
    const char *start = n->start ? lower(b, n->start) : "",
               *step = n->step ? lower(b, n->step) : "";
    bool has_semicolon = n->start && n->start->kind == DECLARATION;
    return format("for (%s%s %s; %s) %s", start, has_semicolon ? "" : ";",
                  raise_iteration(b, n, "true"), step, lower(b, n->body));
}

/* A speculative check has no branch, so it counts for less. */
static const char *unrolled(builder *b, const node *loop, const char *made, size_t weight) {
    enum { DISCOUNT = 4 };
    b->weight += weight * (trips_of(loop) - 1) / DISCOUNT;
    return format("%s%s", loop->parent->kind == STATEMENT ? "" : UNROLLED, made);
}

/* The loop that is printed twice. PoCL would keep each iteration's addresses in memory across the
 * barriers around it, which is slower than to compute them. */
static bool gains_by_unrolling(const builder *b, const node *loop, size_t weight) {
    bool is_short = trips_of(loop) && weight * trips_of(loop) <= MOST_UNROLLED_CHECKS;
    return is_short && !has_loop(loop) && !b->program->needs_single_exits;
}

/* A loop inside one that is printed twice. */
static const char *lower_inner(builder *b, node *n) {
    size_t before = b->weight;
    const char *made = lower_children(b, n);
    return b->proven_loop ? unrolled(b, n, made, b->weight - before) : made;
}

/* `changed` is NULL unless the first copy may be speculative. */
static const char *lower_twice(builder *b, forecast *f, const list *changed) {
    node *n = f->loop;
    const char *start = n->start ? lower(b, n->start) : "";
    b->copied_loop = n;
    const char *checked = lower_iterations(b, n);
    size_t weight = b->weight;
    b->proven_loop = n;
    b->speculated_variables = changed;
    const char *proven = lower_iterations(b, n), *otherwise = "else";
    weight = b->weight - weight;
    if (changed && weight) {
        if (gains_by_unrolling(b, n, weight)) proven = unrolled(b, n, proven, weight);
        proven = speculate(b, proven, f->ok);
        otherwise = format("if (!%s)", f->ok);
    }
    b->copied_loop = b->proven_loop = NULL;
    b->speculated_variables = NULL;
    return format("do { %s; bool %s = true; %s\nif (%s) %s\n%s %s } while (0)%s", start, f->ok,
                  keep_text(&f->steps), f->ok, proven, otherwise, checked,
                  takes_semicolon(n->body) ? "" : ";");
}

const char *lower_loop(builder *b, node *n) {
    if (!n->condition && wants_iteration(b, n)) return lower_endless(b, n);
    bool has_attribute = n->parent->kind == STATEMENT;
    if (n->condition && !has_attribute && has_meeting(n->body)) return lower_rotated(b, n);
    if (b->copied_loop) return lower_inner(b, n);
    forecast f = {b, n, .ok = new_name(b)};
    bool suits = n->end - n->begin < MOST_BYTES && !has_attribute && is_counting(n, &f.counting);
    EACH_CHILD(child, n) suits = suits && is_self_contained(b, child, 0);
    list changed;
    bool speculates = suits && may_speculate(b, n, &changed);
    if (suits && (speculates || !has_loop(n)) && forecast_counter(&f)) {
        bool gains = foresee(&f, n->body);
        if (gains || (speculates && !trips_of(n)))
            return lower_twice(b, &f, speculates ? &changed : NULL);
    }
    clt_text_free(&f.steps);
    return lower_children(b, n);
}
