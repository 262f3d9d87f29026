/* Ends the loops that would otherwise run for ever: after a fault, or past --timeout. */
#include "check/rewrite/probe.h"

static bool surely_ends(const node *loop) {
    counting c;
    wide value;
    if (loop->condition && is_constant(loop->condition, &value)) return !value;
    return is_counting(loop, &c) && (!c.step || is_constant(c.step, &value));
}

static bool has_access(const node *n) {
    if (n->access || is_user_call(n)) return true;
    EACH_CHILD(child, n) if (has_access(child)) return true;
    return false;
}

static bool may_run_astray(const builder *b, const node *loop) {
    if (loop->kind == GOTO) return !has_meeting(loop->function->declaration);
    if (b->proven_loop || surely_ends(loop)) return false;
    return !has_meeting(loop) || (loop->condition && has_access(loop->condition));
}

static bool is_short(const node *loop) {
    enum { MOST_ITERATIONS = 256 };
    counting c;
    if (!is_counting(loop, &c)) return surely_ends(loop);
    node *counter = NULL;
    EACH(node, write, c.counter->writes) {
        if (is_within(write, loop->step)) counter = write->first;
    }
    range all = counter ? range_of(counter) : range_of_type(c.counter->type);
    bool may_wrap = all.most == range_of_type(c.counter->type).most;
    return !may_wrap && all.most - all.least < MOST_ITERATIONS &&
           (!c.step || range_of(c.step).least > 0);
}

static bool is_timed(const builder *b, const node *loop) {
    return checks(b->program, RULE_HANG) && !is_short(loop);
}

static void prepare(builder *b) {
    if (checks(b->program, RULE_HANG)) clt_print(&b->macros, "#define CK_TIMED\n");
}

static bool has_verdicts(const builder *b) {
    return checks(b->program, RULE_HANG) && has_meeting(b->program->kernel->declaration);
}

static void on_entry(builder *b, entry_event *e) {
    if (checks(b->program, RULE_HANG))
        clt_print(e->steps, "ck_w->own.clock = ck_clock; ck_w->own.timeout = ck_in.timeout;\n");
    if (has_verdicts(b))
        clt_print(e->steps, "__local uint ck_verdicts[2]; ck_w->own.verdicts = ck_verdicts;\n");
}

static void on_barrier(builder *b, barrier_event *e) {
    if (!has_verdicts(b) || !e->fences) return;
    clt_print(&e->before, "ck_give_verdict(ck_w); ");
    clt_print(&e->after, "ck_take_verdict(ck_w); ");
}

static const char *start_of(builder *b, const node *loop) {
    return declare(b, "ulong", format("ck_since_%zu", loop->number), "0");
}

static void on_statement(builder *b, node *statement, text *before) {
    const node *loop = loop_in(statement);
    if (loop && is_timed(b, loop)) clt_print(before, "%s = ck_w->own.laps; ", start_of(b, loop));
}

/* The numbers that it names, and that are in scope at the loop's test. */
static void find_variables_in(const node *n, const node *loop, list *found) {
    enum { MOST_SHOWN = 6 };
    EACH_CHILD(child, n) find_variables_in(child, loop, found);
    const symbol *s = n->kind == NAME ? n->symbol : NULL;
    if (!s || !s->is_automatic || !is_number(s->type) || s->type->lanes > 1) return;
    if (s->declaration && is_within(s->declaration, loop->body)) return;
    EACH(const symbol, known, *found) {
        if (known == s) return;
    }
    if (found->count < MOST_SHOWN) push(found, s);
}

static const char *log_variables(builder *b, const node *loop, size_t site) {
    list variables = {0};
    if (loop->kind == GOTO && loop->parent->kind == IF)
        find_variables_in(loop->parent->condition, loop, &variables);
    if (loop->condition) find_variables_in(loop->condition, loop, &variables);
    if (loop->body) find_variables_in(loop, loop, &variables);
    text made = {0};
    EACH(const symbol, s, variables) {
        bool is_float = s->type->kind == TYPE_FLOAT;
        kernel_site facts = {.subject = s->name, .partner = site};
        facts.flags = (is_float ? SITE_FLOAT : 0) | (s->type->is_signed ? 0 : SITE_UNSIGNED);
        clt_print(&made, "ck_log_value(ck_w, %zu, %s(%s)); ", site_for(b, loop, facts),
                  is_float ? "as_uint((float)" : "((ulong)", format("%s)", s->name));
    }
    return keep_text(&made);
}

static const char *is_in_time(builder *b, const node *loop) {
    size_t site = site_for(b, loop->condition ? loop->condition : loop, (kernel_site){0});
    bool is_together = has_meeting(loop->kind == GOTO ? loop->function->declaration : loop);
    return format("({ bool ck_late = ck_is_late(ck_w, %d); if (ck_late && ck_end_loop(ck_w, %zu, "
                  "%s)) { %s} !ck_late; })",
                  is_together, site, start_of(b, loop), log_variables(b, loop, site));
}

static bool wants_iteration(const builder *b, const node *loop) {
    return may_run_astray(b, loop) || is_timed(b, loop);
}

static const char *on_iteration(builder *b, node *loop, const char *test) {
    text steps = {0};
    test = format("(%s)", test);
    if (may_run_astray(b, loop) && has_meeting(loop))
        test = both(test,
                    format("ck_may_iterate_together(ck_w, %s)", hold(b, &steps, "ck_w->astray")));
    else if (may_run_astray(b, loop))
        test = both(test, "ck_may_iterate(ck_w)");
    return block_value(&steps, both(test, is_timed(b, loop) ? is_in_time(b, loop) : NULL));
}

/* A loop that is cut short by the clock would not run alike a second time. */
static bool forbids_speculation(const builder *b, const node *n) {
    return is_loop(n) && is_timed(b, n);
}

const probe hang_probe = {.rules = KERNEL_RULES,
                          .prepare = prepare,
                          .on_entry = on_entry,
                          .on_statement = on_statement,
                          .wants_iteration = wants_iteration,
                          .on_iteration = on_iteration,
                          .on_barrier = on_barrier,
                          .forbids_speculation = forbids_speculation};
