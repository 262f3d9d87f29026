/* What lowering tells the probes. A probe is one rule's part of the rewriter: a row of handlers,
 * of which any may be NULL. It is in src/check/probes, and uses the builder and the analyses.
 *
 * Lowering takes a construct apart only if some probe wants it, and calls the handlers of only
 * those probes. By then each operand has been evaluated once, into a variable. So a handler may
 * name an operand as often as it likes. A handler adds statements to `steps`; one that returns a
 * test returns NULL for none. A node may be lowered twice: see lowering/loops.c. */
#ifndef CLEAT_CHECK_REWRITE_PROBE_H
#define CLEAT_CHECK_REWRITE_PROBE_H

#include "check/device/layout.h"
#include "check/rewrite/builder/forecast.h"

/* The top of the kernel, once its objects are known. */
typedef struct {
    text *steps;
    bool needs_barrier; /* after those steps */
} entry_event;

/* A load, a store or both, by an operator or by one of OpenCL's functions. */
typedef struct {
    text *steps;
    const memory_access *access;
    const char *object;      /* a pointer to its ck_object; NULL for a private variable */
    const char *address;     /* a ulong */
    const char *pointer;     /* a ulong: the pointer that it goes through */
    const char *stored;      /* a variable that stands for a plain store's value; else NULL */
    const type *stored_type; /* of that */
} access_event;

/* async_work_group_copy. Each of its elements is then an access_event for each side. */
typedef struct {
    access_event to, from;
    const char *to_stride, *from_stride;
    const char *count; /* a guard may lower it, alike for the whole group */
} copy_event;

/* Integer + - * / %, also in an update or as a negation. Both operands have the operation's type.
 */
typedef struct {
    text *steps;
    arithmetic operation;
    const char *left, *right; /* a guard may assign to them */
} operation_event;

enum { MOST_ARGUMENTS = 40 };

/* A call of one of OpenCL's functions that takes no pointer to data. */
typedef struct {
    text *steps;
    node *at;
    const char *arguments[MOST_ARGUMENTS];
    const char *objects[MOST_ARGUMENTS]; /* the ck_object of each image and sampler */
} call_event;

/* A tree of float + - *, a float division, an update by one of those, or a call that gives a float.
 */
typedef struct {
    text *steps;
    node *at;
    list leaves; /* the nodes of its operands */
    list names;  /* and their values */
    const char *result;
} formula_event;

/* A barrier, or a call that lowering has put one behind. */
typedef struct {
    node *at;
    const char *fences; /* that the program asked for; NULL for a sub-group's barrier */
    text before, after;
} barrier_event;

/* A variable that a speculative run may have changed, before that run is accepted. */
typedef struct {
    text *steps;
    const symbol *variable;
    const char *element; /* its value. For an array, `steps` run for each element */
} outcome_event;

typedef struct {
    unsigned rules; /* it runs if any of these is checked */

    /* Before any lowering. It may add macros for its device code to the builder. */
    void (*prepare)(builder *b);

    void (*on_entry)(builder *b, entry_event *e);

    /* The kernel's closing brace, which a `return` does not pass. */
    void (*on_end)(builder *b, text *steps);

    /* A parameter or a variable, at the top of its function. */
    void (*on_declaration)(builder *b, const symbol *s);

    /* A variable that may be read before it is set. `value` is the zero that lowering gives it, as
     * `{}` for an array or a struct. Returns the initialiser to use. */
    const char *(*on_unset)(builder *b, const symbol *s, const char *value);

    /* Each statement of a block, of a branch or of a loop. What it adds to `before` runs first. */
    void (*on_statement)(builder *b, node *statement, text *before);

    /* The access is skipped unless all tests hold, and on_access then runs before it. */
    bool (*wants_access)(const builder *b, const memory_access *a);
    const char *(*guard_subscript)(builder *b, const memory_access *a, node *subscript,
                                   const char *index);
    const char *(*guard_access)(builder *b, access_event *e);
    void (*guard_copy)(builder *b, copy_event *e);
    void (*on_access)(builder *b, const access_event *e);

    /* All guards run first. on_operation returns the result, or text that gives it. */
    bool (*wants_operation)(const builder *b, arithmetic op);
    void (*guard_operation)(builder *b, const operation_event *e);
    const char *(*on_operation)(builder *b, const operation_event *e, const char *result);

    /* Once it has been computed, as the program wrote it. */
    bool (*wants_formula)(const builder *b, node *n);
    void (*on_formula)(builder *b, const formula_event *e);

    /* The call is skipped unless the test holds. */
    bool (*wants_call)(const builder *b, node *call);
    const char *(*guard_call)(builder *b, const call_event *e);

    /* Any expression. `value` has not been evaluated, and is to be used once in what is returned.
     * That of a conversion is its operand, and that of an update's target must stay an lvalue. */
    bool (*wants_value)(const builder *b, node *n);
    const char *(*on_value)(builder *b, node *n, const char *value);

    /* Whether a loop, or a `goto` that leads back, goes on. Returns the test to use. */
    bool (*wants_iteration)(const builder *b, const node *loop);
    const char *(*on_iteration)(builder *b, node *loop, const char *test);

    /* The same for whatever chooses a branch: a condition, or a case of a switch. */
    bool (*wants_condition)(const builder *b, const node *n);
    const char *(*on_condition)(builder *b, node *n, const char *test);

    void (*on_barrier)(builder *b, barrier_event *e);

    /* Before a loop, for each node that every iteration evaluates. Returns whether it has added a
     * test that makes a check needless wherever that is the builder's proven_loop. */
    bool (*foresee)(forecast *f, node *n);

    /* Whether the probe's code for this node, in a loop or in what that calls, would do harm if it
     * ran twice. See lowering/speculation.c. */
    bool (*forbids_speculation)(const builder *b, const node *n);
    void (*on_outcome)(builder *b, const outcome_event *e);
} probe;

#endif
