/* The tools with which lowering and the probes write OpenCL C. They know no rule and no syntax.
 *
 * Text is of three kinds, which the names of parameters tell apart. A `value` is an expression, and
 * may have effects. A `name` or a variable has none. `steps` are whole statements. */
#ifndef CLEAT_CHECK_REWRITE_BUILDER_H
#define CLEAT_CHECK_REWRITE_BUILDER_H

#include "check/rewrite/analysis/analysis.h"

/* A function that is being written for many sites. See lowering/outline.c. */
typedef struct {
    text parameters, arguments;
    size_t outer_names;    /* the builder's name_count outside it */
    size_t first_site;     /* which is passed in. The others are counted from it */
    const char *site_name; /* of that parameter; NULL until a site is named */
    bool has_more_sites;
} outlining;

typedef struct {
    source_program *program;
    outlining *outlining; /* NULL outside such a function */
    bool is_compact;      /* checks are called, and not inlined */
    list probes;          /* those that run */
    text macros;          /* that go before the runtime */
    text instances;       /* of the runtime's macros, which go after it */
    text variables;       /* to declare at the top of the function */
    list declared;        /* the names of those that `declare` has added */
    text sites;           /* as fields of the reply */
    void *written;        /* a map of what must be written only once */
    size_t site_count, name_count;
    size_t tool_bytes; /* that a tool's probe wants at the end of the report */
    size_t weight;     /* about how many checks the function has, once it is inlined and unrolled */
    unsigned leaving;  /* the kinds of jump that have passed a join: see lowering/exits.c */
    bool is_unevaluated;
    const node *copied_loop; /* the loop that is printed twice, in either of its copies */
    const node *proven_loop; /* the same, in the copy that runs when its forecast has held */
    bool may_speculate, has_speculated; /* see lowering/speculation.c */
    const list *speculated_variables; /* that proven_loop changes; NULL if it does not speculate */
    size_t copied_bytes;              /* of the largest array that a speculative run copies */
} builder;

const char *new_name(builder *b);

/* Adds to `steps` a variable with the value, and returns its name. */
const char *hold(builder *b, text *steps, const char *value);
const char *hold_as(builder *b, text *steps, const char *type_name, const char *value);

/* A variable of the whole function, which is declared only once. Returns it, borrowed. */
const char *declare(builder *b, const char *type_name, const char *name, const char *value);

/* An access or an operand may be lowered inside a function that many sites share. There a handler
 * reads and writes a variable only by what this returns. Elsewhere that is the variable itself. */
const char *borrow(builder *b, const char *type_name, const char *variable);

/* Adds a parameter to that function, and returns its name. */
const char *pass_in(builder *b, const char *type_name, const char *argument);

const char *block_value(text *steps, const char *result); /* frees `steps` */
const char *both(const char *test, const char *other);    /* either may be NULL */
const char *integer_text(wide value);
const char *zero_of(const type *t); /* what a skipped load gives */

const char *integer_name(const type *t, bool is_signed, size_t lanes); /* of the same width */
const char *name_of_integer(const type *t);
const char *name_of_float(const type *t, size_t lanes); /* a half is named as a float */
void enable_float(builder *b, const type *t);           /* for the instances that follow */

/* A parameter or a function's result. What a probe keeps beside it is in the work-item's state. */
bool is_handed_over(const symbol *s);

void add_instance(builder *b, const char *line); /* after the runtime, once */

/* Expands a macro of the device code for an integer type, once. See device/integers.cl. */
void instantiate(builder *b, const char *macro, const type *t);

/* The variable that has the ck_object of a pointer, an image or a sampler. */
const char *object_variable(const symbol *s);

/* What an access does, as the flags of device/item.cl. */
const char *access_flags(const memory_access *a);

/* A swizzle reaches a vector in several runs of lanes. Any other access is one run. */
typedef struct {
    size_t offset, bytes, lanes;
} lane_run;
list lane_runs(const memory_access *a);

/* sites.c. A site is a place in the source that a fault can name. The caller gives the facts that
 * its explanation needs. The same facts about the same node make the same site. */
size_t site_for(builder *b, const node *n, kernel_site facts);
const char *site_text(builder *b, size_t site); /* lets many sites share a function */
const char *site_of_access(builder *b, const memory_access *a);
const char *lines_from(const node *n, size_t count); /* of the user's file, as they are there */
size_t site_of_image_access(builder *b, const node *call);
size_t site_of_operation(builder *b, arithmetic op);

/* The same as text, or CK_NO_SITE for an operation whose result may be dropped. */
const char *site_unless_dropped(builder *b, arithmetic op);

#endif
