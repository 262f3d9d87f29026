/* --trace: one work-item records each statement that it runs, and what that computes.
 *
 *     int x = a[i];
 *     if (x) ...
 *
 *     STATEMENT; int x = ({ ACCESS(a, i); auto v = a[i]; CONTENT(v); v; });
 *     VARIABLE(x); STATEMENT; if (({ bool t = x; BRANCH(t); t; })) ...
 *
 * An initialiser is not wrapped, since it may have to stay a constant. So the next statement
 * records the variable. */
#include "check/rewrite/probe.h"

#include "check/probes/trace/layout.h"

static void prepare(builder *b) {
    clt_print(&b->macros, "#define CK_TRACING\n");
    b->tool_bytes = sizeof(ck_trace);
    b->may_speculate = false; /* it would write its rows twice */
}

static void on_entry(builder *b, entry_event *e) {
    (void)b;
    clt_print(e->steps, "ck_begin_trace(ck_w, ck_in);\n");
}

static const char *site_at(builder *b, const node *n, const char *subject) {
    return format("%zu", site_for(b, n, (kernel_site){.subject = subject}));
}

static void add_step(text *to, const char *kind, const char *site, const char *object,
                     const char *a) {
    clt_print(to, "ck_trace_step(ck_w, CK_STEP_%s, %s, %s, 0, %s, 0); ", kind, site, object, a);
}

/* `name` has that many lanes, which are converted to those of the type. */
static void add_value(text *to, const char *kind, const char *site, const char *name, size_t lanes,
                      const type *t) {
    const char *form = t->is_signed ? "SIGNED" : "UNSIGNED", *bits = "((bool)";
    if (t->kind == TYPE_INTEGER) bits = format("((%s)", integer_name(t, t->is_signed, 1));
    if (t->kind == TYPE_FLOAT) form = "FLOAT", bits = "as_uint((float)";
    if (t->kind == TYPE_FLOAT && element_size(t) == 8) form = "DOUBLE", bits = "as_ulong((double)";
    for (size_t i = 0; i < lanes; i++)
        clt_print(to, "ck_trace_step(ck_w, CK_STEP_%s, %s, 0, CK_AS_%s, %s(%s)%s), %zu); ", kind,
                  site, form, bits, name, lanes > 1 ? format(".s%zx", i) : "", lanes - 1 - i);
}

static bool can_show(const symbol *s) {
    if (!s || !s->is_automatic) return false;
    return is_number(s->type) || (s->type->kind == TYPE_POINTER && is_plain(s));
}

static void add_variable(builder *b, text *to, const node *at, const symbol *s) {
    kernel_site facts = {.subject = s->name};
    if (!is_number(s->type)) facts.element_size = s->type->target->size;
    const char *site = format("%zu", site_for(b, at, facts)), *object = object_variable(s);
    if (is_number(s->type))
        add_value(to, "VARIABLE", site, s->name, s->type->lanes, s->type);
    else
        add_step(to, "POINTER", site, format("%s.number", object),
                 format("ck_address(%s) - %s.base", s->name, object));
}

/* A kernel's own pointers each point to the start of themselves. */
static void on_declaration(builder *b, const symbol *s) {
    if (!*s->name || !can_show(s)) return;
    EACH(symbol, function, b->program->functions) {
        if (function == b->program->kernel && !is_number(s->type)) continue;
        EACH(symbol, parameter, function->parameters) {
            if (parameter == s) add_variable(b, &b->variables, function->declaration, s);
        }
    }
}

static const char *laps_of(builder *b, const node *loop) {
    return declare(b, "ck_laps", format("ck_laps_%zu", loop->number),
                   loop->kind == GOTO ? "{1}" : "{0}");
}

static void add_declared(builder *b, const node *statement, text *to) {
    const node *previous = NULL;
    EACH_CHILD(each, statement->parent) if (each->next == statement) previous = each;
    if (!previous || previous->kind != DECLARATION) return;
    EACH_CHILD(variable, previous) {
        const symbol *s = variable->symbol;
        if (can_show(s) && initial_value(s)) add_variable(b, to, variable, s);
    }
}

static void on_statement(builder *b, node *statement, text *before) {
    add_declared(b, statement, before);
    if (statement->kind == BLOCK) return;
    const node *loop = loop_in(statement);
    if (loop) clt_print(before, "%s = (ck_laps){%d}; ", laps_of(b, loop), loop->kind == DO);
    if (!loop || loop->kind != DO)
        add_step(before, "STATEMENT", site_at(b, statement, NULL), "0", "0");
}

static bool wants_access(const builder *b, const memory_access *a) {
    (void)b;
    return a->bytes && !a->is_async;
}

static void on_access(builder *b, const access_event *e) {
    const memory_access *a = e->access;
    const char *site = site_of_access(b, a);
    const char *object = e->object ? format("%s->number", e->object)
                                   : format("%zu", object_for(b->program, a->variable)->number);
    const char *base =
        e->object ? format("%s->base", e->object) : format("ck_address(&%s)", a->variable->name);
    add_step(e->steps, "ACCESS", site, object, format("%s - %s", e->address, base));
    if (e->stored && is_number(e->stored_type) && !is_builtin(a->at, BUILTIN_OUTPUT))
        add_value(e->steps, "CONTENT", site, e->stored, e->stored_type->lanes, e->stored_type);
}

static bool wants_call(const builder *b, node *call) {
    (void)b;
    return is_image_access(call);
}

static void add_argument(const call_event *e, const char *kind, const char *site,
                         const node *argument) {
    size_t index = 0;
    while (child_at(e->at, index) != argument)
        index++;
    add_value(e->steps, kind, site, e->arguments[index], unconverted(argument)->type->lanes,
              argument->type);
}

static const char *guard_call(builder *b, const call_event *e) {
    const node *image = e->at->first, *place = image->next;
    bool writes = is_builtin(e->at, BUILTIN_WRITE_IMAGE);
    kernel_site facts = {.flags = writes ? SITE_WRITES : SITE_READS, .subject = text_of(image)};
    const char *site = format("%zu", site_for(b, e->at, facts));
    add_argument(e, "PIXEL", site, is_number(place->type) ? place : place->next);
    if (writes) add_argument(e, "CONTENT", site, e->at->last);
    return NULL;
}

/* A variable that a `for` steps is shown with each iteration, and so even after a fold. */
static bool is_stepped(const node *loop, const symbol *s) {
    EACH(node, write, s->writes) {
        if (is_within(write, loop->step)) return can_show(s);
    }
    return false;
}

static bool is_shown_by_loop(const node *update) {
    const node *loop = update;
    while (is_expression(loop))
        loop = loop->parent;
    if (loop->kind != FOR || is_within(update, loop->body)) return false;
    return variable_in(update->first) && is_stepped(loop, variable_in(update->first));
}

static bool changes_variable(const node *n) {
    if (!is_update(n) || bare(n->first)->access || is_shown_by_loop(n)) return false;
    const symbol *s = variable_in(n->first);
    return s && (is_number(n->type) || (bare(n->first)->kind == NAME && can_show(s)));
}

/* The kind of step for a value that memory gives, or that an update leaves there; else NULL. */
static const char *kind_of_content(const node *n) {
    if (!is_number(n->type)) return NULL;
    if (is_builtin(n, BUILTIN_READ_IMAGE)) return "CONTENT";
    if (n->access && n->access->reads && !n->access->writes) return "CONTENT";
    if (is_builtin(n, BUILTIN_ATOMIC))
        return n->access && n->type->kind != TYPE_BOOL ? "REPLACED" : NULL;
    if (!is_update(n) || is_word(n, "=") || !bare(n->first)->access) return NULL;
    return n->is_postfix ? "REPLACED" : "CONTENT";
}

static bool is_result(const node *n) {
    return n->parent && n->parent->kind == RETURN && is_number(n->type);
}

static bool wants_value(const builder *b, node *n) {
    (void)b;
    return changes_variable(n) || kind_of_content(n) || is_result(n);
}

static const char *on_value(builder *b, node *n, const char *value) {
    text steps = {0};
    const char *result = hold(b, &steps, value);
    size_t lanes = unconverted(n)->type->lanes;
    if (kind_of_content(n))
        add_value(&steps, kind_of_content(n), site_at(b, n, NULL), result, lanes, n->type);
    if (changes_variable(n) && is_number(n->type))
        add_value(&steps, "VARIABLE", site_at(b, n, text_of(n->first)), text_of(n->first), lanes,
                  n->type);
    else if (changes_variable(n))
        add_variable(b, &steps, n, variable_in(n->first));
    if (is_result(n)) add_value(&steps, "RESULT", site_at(b, n, NULL), result, lanes, n->type);
    return block_value(&steps, result);
}

static bool wants_iteration(const builder *b, const node *loop) {
    (void)b;
    wide value;
    return !loop->condition || !is_constant(loop->condition, &value) || value;
}

static const char *on_iteration(builder *b, node *loop, const char *test) {
    enum { WHOLE_OUTER = 7, WHOLE_INNER = 3 };
    text steps = {0};
    const node *at = loop->condition ? loop->condition : loop;
    const char *goes_on = hold_as(b, &steps, "bool", format("(%s)", test)),
               *laps = laps_of(b, loop);
    clt_print(&steps, "%s = ck_trace_lap(ck_w, %s, %s, %s, %d); ", laps, site_at(b, at, NULL),
              goes_on, laps, loop_around(loop) ? WHOLE_INNER : WHOLE_OUTER);
    EACH(symbol, s, b->program->symbols) {
        if (loop->step && is_stepped(loop, s)) add_variable(b, &steps, at, s);
    }
    return block_value(&steps, goes_on);
}

static bool wants_condition(const builder *b, const node *n) {
    (void)b;
    return is_branch_test(n);
}

static const char *on_condition(builder *b, node *n, const char *test) {
    text steps = {0};
    const char *outcome = hold_as(b, &steps, "bool", format("(%s)", test));
    add_step(&steps, "BRANCH", site_at(b, n, NULL), "0", outcome);
    return block_value(&steps, outcome);
}

const probe trace_probe = {.rules = TOOL_TRACE,
                           .prepare = prepare,
                           .on_entry = on_entry,
                           .on_declaration = on_declaration,
                           .on_statement = on_statement,
                           .wants_access = wants_access,
                           .on_access = on_access,
                           .wants_call = wants_call,
                           .guard_call = guard_call,
                           .wants_value = wants_value,
                           .on_value = on_value,
                           .wants_iteration = wants_iteration,
                           .on_iteration = on_iteration,
                           .wants_condition = wants_condition,
                           .on_condition = on_condition};
