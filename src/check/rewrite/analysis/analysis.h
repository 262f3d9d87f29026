/* What is known about a kernel before it is lowered. None of it belongs to a rule. */
#ifndef CLEAT_CHECK_REWRITE_ANALYSIS_H
#define CLEAT_CHECK_REWRITE_ANALYSIS_H

#include "check/rewrite/tree.h"

/* builtins.c: what OpenCL's functions do. */
typedef enum {
    BUILTIN_PURE,
    BUILTIN_ID,
    BUILTIN_LOAD,
    BUILTIN_STORE,
    BUILTIN_ATOMIC,
    BUILTIN_OUTPUT, /* it writes a second result through its last argument */
    BUILTIN_COPY,
    BUILTIN_WAIT,
    BUILTIN_BARRIER,
    BUILTIN_COLLECTIVE, /* the whole group calls it */
    BUILTIN_SUB_GROUP_BARRIER,
    BUILTIN_SUB_GROUP,
    BUILTIN_FENCE,
    BUILTIN_READ_IMAGE,
    BUILTIN_WRITE_IMAGE,
    BUILTIN_SAME_POINTER,
    BUILTIN_HARMLESS /* it takes a pointer, and touches nothing that matters */
} builtin_kind;

typedef struct builtin {
    const char *pattern;
    builtin_kind kind;
    unsigned ids;
    unsigned bits; /* that an id needs */
} builtin;

const builtin *builtin_named(const char *name);
bool is_builtin(const node *n, builtin_kind kind);
bool is_user_call(const node *n);
bool is_image_access(const node *n);
bool is_unsaturated_conversion(const node *n); /* convert_T without _sat */
bool is_meeting(const node *n);  /* no work-item of the group passes it before all have come */
bool has_meeting(const node *n); /* in it, or in what it calls */

/* assembly.c. Both are false for any other node. */
bool assembly_touches_memory(const node *n);
bool assembly_orders_work_items(const node *n);

/* variables.c: the functions that the kernel reaches, and what is done to their variables. */
void find_variables(source_program *p);
bool is_plain(const symbol *s); /* a private variable that changes only by its name */
bool is_fixed(const symbol *s); /* a plain one that keeps its first value */
node *initial_value(const symbol *s);
node *initial_value_at(const node *name); /* NULL inside the variable's own declaration */
node *fixed_value(const node *n);         /* the same, and NULL unless `n` names a fixed variable */
symbol *variable_in(const node *place);   /* NULL if it is reached through a pointer */
symbol *parameter_for(const node *argument); /* of a call of the program's own; may be NULL */
list arguments_for(const source_program *p, const symbol *parameter); /* in all calls */
bool is_pure(const node *n); /* it changes nothing, and calls no function of the program's */

bool has_only_constants(const node *n); /* it names no variable */
bool has_label(const node *n);          /* a jump from outside may lead into it */

bool has_jump(const node *n); /* a break, continue, return or goto */

/* A loop `for (...; counter < limit; counter += step)`, whose body leaves the counter alone. */
typedef struct {
    symbol *counter;
    node *tested, *limit, *step; /* `step` is NULL for ++ */
    bool includes_limit;
} counting;
bool is_counting(const node *loop, counting *c);

/* ranges.c: the values that an integer expression can have. */
range range_of(node *n);
range range_of_type(const type *t);
range exact_range(const char *operator, range a, range b); /* before it is made to fit any type */
bool fits(range r, const type *t);
bool is_constant(node *n, wide *value);
static inline bool may_be(range r, wide value) {
    return r.least <= value && value <= r.most;
}
node *chosen_arm(const node *n); /* of a choice; NULL unless its condition is constant */

/* operations.c: arithmetic. First integer + - * / %. */
typedef struct {
    node *at;
    char sign;
    const type *type; /* that it computes in */
    range left, right;
} arithmetic;
bool is_operation(node *n, arithmetic *op);
bool is_division(arithmetic op); /* or a remainder */
range exact_result(arithmetic op);

bool is_fusable(const node *n); /* a float + - *, or parentheses around a float */
bool is_formula(const node *n); /* float arithmetic, but no inner part of a fusable tree */

/* A choice between vectors computes both, and a lane that is not chosen may hold anything. */
bool may_be_dropped(const node *n);
uint32_t lanes_needed(const node *n); /* a bit for each lane of its value that may be used */

/* origins.c: what each pointer may point into. */
void find_origins(source_program *p);
origins origins_of(const node *n);
origins origins_of_place(const node *place);
bool has_origin(origins o, size_t object_number);
bool reaches(origins o, object_class kind);
bool add_origins(origins *to, origins more); /* returns whether it grew */
origins hidden_origins(void); /* of the pointers that go into memory or into integers */
bool share_origin(origins a, origins b);
bool is_loaded_pointer(const node *n); /* out of memory or an integer, so its object is not known */
bool is_null(node *n);
kernel_object *object_for(source_program *p, symbol *variable);

/* unset.c: the private variables that may be read before they are set. */
void find_unset(source_program *p);
bool is_in_memory(const symbol *s); /* an array, a struct, or any whose address is taken */

/* accesses.c: where memory is read and written, and so how each object is used. */
void find_accesses(source_program *p);
uint32_t lanes_of(const node *swizzle); /* a bit for each that it names in the innermost vector */
const type *type_reached(const memory_access *a); /* by a place: for a swizzle, the whole vector */

bool is_in_buffer(const memory_access *a); /* it may be */
size_t length_of(const node *subscript);   /* of its array or vector; 0 if that is not known */

/* idioms.c, for accesses.c: plain accesses that serve as atomics, and buffers that cannot race. */
void recognise_atomics(source_program *p);
void find_own_elements(source_program *p);

/* repeatable.c: loops that change only private variables. `changed` is set to those that are
 * declared outside the loop's body. */
bool is_repeatable(const source_program *p, const node *loop, list *changed);
size_t trips_of(const node *loop); /* 0 unless they are a small constant */

/* An array's own type, or that of the arrays which a parameter is always given; else NULL. */
const type *array_behind(const source_program *p, const symbol *s);
const type *element_behind(const source_program *p, const symbol *s); /* or else its own type */

/* The variable that a place is in, or the pointer whose subscript it is in; else NULL. */
symbol *holder_of(const node *place);

/* float_uses.c: which buffers are USE_COMPUTED. */
void find_float_uses(source_program *p);

/* dependence.c: which ids each value depends on. */
void find_dependence(source_program *p);
unsigned ids_of(const node *n);
unsigned ids_of_address(const memory_access *a);
bool is_divergent(const node *n); /* only part of a group may evaluate it */

#endif
