/* --lines: each statement, branch, barrier and access is a site that sampled work-items count.
 * Every loop has a variable for the path (see layout.h), and a call passes one on:
 *
 *     for (...; i < n; ...) sum += a[i];
 *
 *     STATEMENT(outer); path = into(outer);
 *     for (...; BRANCH(path++, i < n); ...) { STATEMENT(path); sum += ACCESS(path, a[i]); } */
#include "check/rewrite/probe.h"

#include "check/probes/lines/layout.h"

enum { QUOTED_LINES = 12 }; /* in a statement's `detail`, for those that have no site */

static void prepare(builder *b) {
    clt_print(&b->macros, "#define CK_SAMPLING\n");
    b->tool_bytes = CK_CELLS * sizeof(ck_cell);
    b->may_speculate = false; /* it would count twice */
    const node *kernel = b->program->kernel->declaration;
    site_for(b, kernel,
             (kernel_site){.detail = lines_from(kernel, QUOTED_LINES)}); /* CK_ENTRY_SITE */
}

static void on_entry(builder *b, entry_event *e) {
    (void)b;
    clt_print(e->steps, "ck_begin_sample(ck_w);\n");
}

static const char *path_in(builder *b, const node *loop) {
    if (!loop) return "ck_w->own.path";
    return declare(b, "uint", format("ck_path_%zu", loop->number), "0");
}

static void add_sample(builder *b, text *to, const node *n, kernel_site facts, const char *value) {
    clt_print(to, "ck_sample(ck_w, %zu, %s, 0, %s); ", site_for(b, n, facts),
              path_in(b, loop_around(n)), value);
}

/* A fused multiply-add is two, and any other function is one for each lane. */
static size_t operations_of(const node *n) {
    if (!is_expression(n) || n->type->kind != TYPE_FLOAT) return 0;
    if (!n->builtin)
        return n->kind != UNARY && is_word(n, "+ - * / += -= *= /=") ? n->type->lanes : 0;
    if (is_word(n, "dot length distance")) return 2 * n->first->type->lanes;
    bool only_moves = clt_starts_with(n->word, "as_") || clt_starts_with(n->word, "convert_") ||
                      is_word(n, "select shuffle shuffle2");
    if (!is_builtin(n, BUILTIN_PURE) || only_moves) return 0;
    return n->type->lanes * (is_word(n, "fma mad") ? 2 : 1);
}

/* Not in the statements inside it, which count their own. */
static size_t operations_in(const node *n) {
    if (n->kind == SIZEOF || n->kind == BLOCK || is_loop(n)) return 0;
    if (n->kind == IF || n->kind == SWITCH) return operations_in(n->condition);
    size_t count = operations_of(n);
    EACH_CHILD(child, n) count += operations_in(child);
    return count;
}

static size_t guard_of(builder *b, const node *statement) {
    for (const node *outer = statement->parent; outer; outer = outer->parent)
        if (outer->kind == IF)
            return site_for(b, outer->condition, (kernel_site){.flags = SITE_BRANCH}) + 1;
    return 0;
}

static void on_statement(builder *b, node *statement, text *before) {
    if (statement->kind == BLOCK) return;
    const node *loop = loop_in(statement);
    kernel_site facts = {.flags = SITE_STATEMENT,
                         .operations = operations_in(statement),
                         .guard = guard_of(b, statement),
                         .detail = lines_from(loop ? loop : statement, QUOTED_LINES)};
    add_sample(b, before, loop ? loop : statement, facts, "0");
    if (loop)
        clt_print(before, "%s = ck_path_into(%s, 0); ", path_in(b, loop),
                  path_in(b, loop_around(loop)));
}

static bool wants_access(const builder *b, const memory_access *a) {
    (void)b;
    return a->bytes && (reaches(a->targets, OBJECT_GLOBAL) || reaches(a->targets, OBJECT_LOCAL));
}

static void on_access(builder *b, const access_event *e) {
    if (!e->object) return;
    clt_print(e->steps, "ck_sample(ck_w, %s, %s, %s->number, %s - %s->base); ",
              site_of_access(b, e->access), path_in(b, loop_around(e->access->at)), e->object,
              e->address, e->object);
}

static bool wants_value(const builder *b, node *n) {
    (void)b;
    return is_user_call(n);
}

static const char *on_value(builder *b, node *call, const char *value) {
    text steps = {0};
    const char *outer = hold(b, &steps, "ck_w->own.path"), *result = "(void)0";
    clt_print(&steps, "ck_w->own.path = ck_path_into(%s, %zuU << 16); ",
              path_in(b, loop_around(call)), call->number);
    if (call->type->kind == TYPE_VOID)
        clt_print(&steps, "%s; ", value);
    else
        result = hold(b, &steps, value);
    clt_print(&steps, "ck_w->own.path = %s; ", outer);
    return block_value(&steps, result);
}

static const char *sample_branch(builder *b, text *steps, const node *n, const char *test) {
    const char *outcome = hold_as(b, steps, "bool", format("(%s)", test));
    if (n) add_sample(b, steps, n, (kernel_site){.flags = SITE_BRANCH}, outcome);
    return outcome;
}

static bool wants_iteration(const builder *b, const node *loop) {
    (void)b;
    return is_loop(loop);
}

static const char *on_iteration(builder *b, node *loop, const char *test) {
    text steps = {0};
    const char *outcome = sample_branch(b, &steps, loop->condition, test);
    clt_print(&steps, "%s++; ", path_in(b, loop));
    return block_value(&steps, outcome);
}

static bool wants_condition(const builder *b, const node *n) {
    (void)b;
    return is_branch_test(n) && n->parent->kind == IF;
}

static const char *on_condition(builder *b, node *n, const char *test) {
    text steps = {0};
    return block_value(&steps, sample_branch(b, &steps, n, test));
}

static void on_barrier(builder *b, barrier_event *e) {
    if (e->fences) add_sample(b, &e->before, e->at, (kernel_site){.flags = SITE_BARRIER}, "0");
}

const probe lines_probe = {.rules = TOOL_LINES,
                           .prepare = prepare,
                           .on_entry = on_entry,
                           .on_statement = on_statement,
                           .wants_access = wants_access,
                           .on_access = on_access,
                           .wants_value = wants_value,
                           .on_value = on_value,
                           .wants_iteration = wants_iteration,
                           .on_iteration = on_iteration,
                           .wants_condition = wants_condition,
                           .on_condition = on_condition,
                           .on_barrier = on_barrier};
