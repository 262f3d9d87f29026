/* Lowering prints the program again, taken apart wherever a probe wants an event. It knows no rule.
 * Each function here returns the new text of a node.
 *
 * An expression that is taken apart becomes a statement expression, which evaluates each operand
 * once, in the order in which clang would have. Implicit conversions are never printed, so the
 * driver's compiler derives the same ones again. */
#ifndef CLEAT_CHECK_REWRITE_LOWERING_H
#define CLEAT_CHECK_REWRITE_LOWERING_H

#include "check/rewrite/probe.h"

#define EACH_PROBE(p, handler, b) EACH(const probe, p, (b)->probes) if ((p)->handler)

/* Those with the handler that also want this one. */
#define EACH_WANTING(p, handler, b, wants, what)                                                   \
    EACH(const probe, p, (b)->probes) if ((p)->handler && (p)->wants(b, what))

/* events.c */
bool wants_access(const builder *b, const memory_access *a);        /* accepts NULL */
bool wants_operation(const builder *b, node *n, arithmetic *found); /* of any node */
bool wants_formula(const builder *b, node *n);                      /* of any node */
bool wants_call(const builder *b, node *call);
bool wants_value(const builder *b, node *n);
bool wants_iteration(const builder *b, const node *loop);
bool wants_condition(const builder *b, const node *n);
const char *raise_formula(builder *b, formula_event *e, const char *value); /* returns its name */
const char *raise_value(builder *b, node *n, const char *value);
const char *raise_iteration(builder *b, node *loop, const char *test);
const char *raise_condition(builder *b, node *n, const char *test);

/* lower.c */
const char *lower(builder *b, node *n);
const char *lower_by_kind(builder *b, node *n); /* without what its place in the tree adds */
const char *lower_unevaluated(builder *b, node *n);

/* Each gives a node's own text around that of its children. Some of those may be given. */
typedef struct {
    list children, texts;
} given_parts;
void give(given_parts *to, const node *child, const char *lowered);
const char *lower_around(builder *b, node *n, const given_parts *given);
const char *lower_with(builder *b, node *n, const node *child, const char *lowered);
const char *lower_children(builder *b, node *n);

/* Adds to `steps` a variable with the node's value, and returns its name. A constant stays. */
const char *hoist(builder *b, text *steps, node *n);

/* pointers.c: the object that goes with each pointer. */

/* `found` is set to an expression that holds once the pointer has been evaluated. */
const char *lower_pointer(builder *b, node *n, const char **found);

/* Its value, which also sets the variable `to` to its object. */
const char *lower_pointer_into(builder *b, node *n, const char *to);
const char *candidates_of(origins all); /* for ck_nearest */
const char *lower_user_call(builder *b, node *n);

/* places.c: the way to a piece of memory. */
typedef struct {
    access_event event; /* its `access` is NULL if no probe wants it */
    const char *value;  /* an lvalue with no side effects */
    const char *tests;  /* of subscripts; NULL for none */
    const char *ok;     /* whether the access may go ahead; NULL if it always may */
} place;

place open_place(builder *b, node *n, text *steps); /* not guarded yet */
const char *hold_pointer(builder *b, const memory_access *a, text *steps, place *to);
void guard_place(builder *b, place *at);
void raise_access(builder *b, const place *at);

/* For a skipped access that may be partly inside: a step that moves that part between the memory at
 * `start` and a variable. */
bool is_salvageable(const place *at);
void salvage(builder *b, const place *at, const char *start, const char *variable, bool is_store);

/* outline.c: functions that many sites share. What is lowered between these two is the function's
 * `value`. end_outline returns a call, or NULL until it has seen that text `least_uses` times. */
void begin_outline(builder *b, outlining *made);
const char *end_outline(builder *b, const type *result, const char *value, size_t least_uses);

/* Each is NULL for what such a function cannot name. */
const char *space_name(space s);
const char *builtin_name(const type *t);

bool is_plain_access(const memory_access *a); /* of a whole number or vector that it can name */

/* `write` guards a place and makes its access, and returns the value with its steps. */
typedef const char *access_writer(builder *b, place *at, const char *operand);
bool may_outline(const builder *b, const place *at);
const char *outline(builder *b, const place *at, const char *operand, access_writer *write);

/* terms.c: integer terms that repeat. */
#define CHAINED "+ - * / % << >> & | ^"

/* A call that stands for the node; NULL if it must be lowered in its place. */
const char *lower_shared(builder *b, node *n);

/* The same in two steps, for a function that has more than the term `n`. begin_term may decline. */
bool begin_term(builder *b, node *n, outlining *made);
const char *end_term(builder *b, const type *result, const char *value);

bool is_leaf(const node *n);
const char *lower_leaf(builder *b, node *n); /* inside such a function */

/* memory.c: loads, stores and updates. */
const char *lower_load(builder *b, node *n);
const char *lower_update(builder *b, node *n);

/* calls.c: OpenCL's functions. */
const char *lower_builtin(builder *b, node *n);

/* arithmetic.c */
const char *lower_arithmetic(builder *b, node *n);

/* Hoists the operands of a tree of float sums and products into the event, and returns the tree. */
const char *hoist_leaves(builder *b, formula_event *e, node *n);

/* The expression that applies an update to the variable `target`. */
const char *updated(builder *b, text *steps, node *n, const char *target, const char *operand);

/* exits.c: one way out of the code that follows a barrier. */
void find_exits(source_program *p);
const char *declare_exits(const symbol *function);
const char *lower_region(builder *b, node *n); /* any other node is as by lower_by_kind */
const char *lower_jump(builder *b, node *n, const char *value); /* NULL unless it returns a value */

/* control.c */
const char *lower_meeting(builder *b, node *n);
const char *lower_switch(builder *b, node *n);
const char *lower_goto(builder *b, node *n);

/* loops.c */
const char *lower_loop(builder *b, node *n);

/* speculation.c. `changed` is set to the variables that the loop changes. */
#define UNROLLED "_Pragma(\"unroll\") "
bool may_speculate(const builder *b, const node *loop, list *changed);

/* A statement that runs `iterations`, and clears the variable `ok` if they must run again. */
const char *speculate(builder *b, const char *iterations, const char *ok);

/* entry.c: what the kernel and its declarations do to make their objects known. */
const char *twin_parameters(const source_program *p);
void begin_kernel(builder *b);
const char *lower_declaration(builder *b, node *n);

/* functions.c */
const char *lower_variable(builder *b, node *n);
void lower_bodies(builder *b, symbol *function); /* its own, and first those that it calls */
const char *lower_function(builder *b, node *n);
const char *lower_unit(builder *b, const unit *u);

#endif
