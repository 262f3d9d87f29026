/* The program keeps its own program and kernel objects, so that its logs, queries and binaries stay
 * true. What is launched in a kernel's place is a hidden twin, built at its first launch. */
#ifndef CLEAT_CHECK_TWIN_TWIN_H
#define CLEAT_CHECK_TWIN_TWIN_H

#include "check/layer/call.h"
#include "check/twin/plan.h"

#include <pthread.h>

/* One twin has a build for each kind of launch that it meets, so that none pays for another's. */
typedef struct {
    bool tracks_all;    /* inputs too may be partly unwritten */
    bool watches_all;   /* arguments alias, or several work-items share a global id */
    bool watches_owned; /* the work-items' windows in an owned object may overlap */
    shadow_place local_shadow;
    unsigned registers; /* see registers.h; 0 for any number */
} variant_key;

typedef struct variant {
    struct variant *next;
    variant_key key;
    cl_kernel kernel; /* NULL if it did not build */
    text failure;
} variant;

typedef struct twin {
    struct twin *next;
    size_t references;
    cl_context context;
    cl_device_id device;
    unsigned rules;
    text name, recipe;
    uint64_t contents;        /* as its program's */
    const char *lacks_recipe; /* why, if that is empty */
    bool is_planned, has_told_gaps;

    pthread_mutex_t lock; /* taken without the layer's; guards the rest */
    plan plan;            /* does not change once it is made */
    variant *variants;
    bool has_counted_registers;
    unsigned registers;
} twin;

/* The twin that checks these rules, with its plan. NULL with no memory, or no program. It may give
 * up the layer's lock meanwhile. */
twin *twin_of(call *c, const kernel *k, const queue *q, unsigned rules);

/* With the twin's lock, and without the layer's. NULL with no memory. */
const variant *variant_of(twin *t, variant_key key);

void release_twin(twin *t);
void release_twins(program *p);

#endif
