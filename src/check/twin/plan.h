/* The rewriter's reply about one kernel, taken apart. */
#ifndef CLEAT_CHECK_TWIN_PLAN_H
#define CLEAT_CHECK_TWIN_PLAN_H

#include "check/request.h"

typedef struct {
    const char *name;
    object_class kind;
    size_t parameter; /* SIZE_MAX for a variable */
    unsigned uses, shift;
    size_t size;
    const char *shape; /* as in REPLY_SHAPE; "" if it has no rows */
    ownership owners;  /* if it is USE_OWNED */
} planned_object;

/* The strings point into `reply`. */
typedef struct {
    text reply;
    const char *refusal; /* NULL if there is a twin */
    unsigned features, site_bits;
    size_t log_room, tool_bytes;
    planned_object *objects;
    kernel_site *sites;
    size_t object_count, site_count;
    size_t argument_count; /* the objects that have a ck_argument */
} plan;

/* Fills in the rest from `reply`. */
void read_plan(plan *p);
void free_plan(plan *p);

/* NULL if the parameter is no pointer, image or sampler. */
const planned_object *object_of_parameter(const plan *p, size_t parameter);

#endif
