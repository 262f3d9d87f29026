/* One launch of a twin, from its preparation until its report has been read. */
#ifndef CLEAT_CHECK_TWIN_RUN_H
#define CLEAT_CHECK_TWIN_RUN_H

#include "check/device/layout.h"
#include "check/rules/rules.h"
#include "check/twin/store.h"
#include "check/twin/twin.h"

typedef struct {
    ck_argument argument;
    cl_mem shadow;   /* retained until the launch is enqueued */
    memory *root;    /* only to compare, once it is enqueued */
    size_t position; /* of the object in its root */
    site *created;
    cl_channel_type channel_type; /* of an image */
    memory *surveyed; /* pinned; NULL unless a survey of its shadow follows the launch */
} run_object;

enum { MOST_SCALARS = 32 };

typedef struct run {
    struct run *next;
    twin *twin;
    store *store;
    site *site;
    uint64_t ordinal;               /* of the call */
    uint64_t number;                /* of the launch, from 1 */
    uint64_t scalars[MOST_SCALARS]; /* the first parameters, as unsigned numbers; else 0 */
    launch_facts *facts;            /* held; NULL with no memory */
    stamp stamp;
    size_t dimensions, offset[3], global[3], local[3]; /* `local` is 0 if the driver chooses */

    variant_key key;
    ck_launch launch;
    cl_mem clock; /* the store's */
    block *report_block, *arena, *far;
    cl_event ready; /* the fills that it needs */
    cl_event ran, fetched;
    uint64_t gate;              /* as in its vector_clock */
    uint32_t surveys;           /* a bit for each object whose survey was enqueued */
    bool has_unseen_writes;     /* before this launch, which its shadows lack */
    unsigned allowed_registers; /* as registers_allowed gives it */
    bool is_unreserved;
    bool is_claimed;   /* a thread or a callback is seeing to it */
    ck_report *report; /* with its log and its counters */
    run_object objects[];
} run;

static inline size_t report_bytes(const plan *p) {
    size_t counters = p->site_count + p->site_count % 2;
    return sizeof(ck_report) + p->log_room * sizeof(ck_entry) + counters * sizeof(ck_u32) +
           p->tool_bytes;
}

static inline const void *tool_area_of(const run *r) {
    return (const char *)r->report + report_bytes(&r->twin->plan) - r->twin->plan.tool_bytes;
}

static inline const ck_entry *log_of(const run *r) {
    return (const ck_entry *)(r->report + 1);
}

static inline const ck_u32 *counters_of(const run *r) {
    return (const ck_u32 *)(log_of(r) + r->twin->plan.log_room);
}

/* prepare.c. NULL if it cannot be done. */
run *prepare_run(command *c, const kernel *k, twin *t, launch_sizes sizes, bool is_far);
void unreserve_run(run *r); /* once it is enqueued, later launches may share its blocks */
void free_run(run *r);
size_t group_count(const run *r); /* where the driver chooses, one for each work-item */

/* stand_down, for those of the rules that the twin checks, in its kernel. */
void stand_down_in(const twin *t, unsigned rules, const char *reason);

/* probes/data_race/arena.c: shares out the race shadow between the buffers that need it. */
void plan_races(run *r, const queue *q);

/* probes/data_race/owners.c. False for an object that is not USE_OWNED. */
bool has_disjoint_owners(const run *r, const planned_object *o);

/* local_shadow.c, after plan_races. With `is_far`, it takes no local memory. */
void plan_local_shadow(run *r, const command *c, const kernel *k, bool is_far);

/* probes/image_use/images.c: sets the flags of images and samplers. */
void describe_images(run *r, const kernel *k);

/* probes/hang/clock.c: a buffer whose first word counts milliseconds. NULL without --timeout. */
cl_mem clock_for(const twin *t, store *s);

/* launch.c */
typedef struct {
    launch_sizes sizes;
    cl_uint wait_count;
    const cl_event *waits;
    const struct stand_ins *outputs; /* with these, the launch is not the program's; else NULL */
} launch_request;
typedef struct {
    text why;
    bool lacks_registers; /* the program's own kernel does, so its launch will fail too */
} twin_failure;

/* If not, there is a reason, unless the launch is one that the driver will refuse anyway. */
bool may_launch_twin(const command *c, const kernel *k, const twin *t,
                     const launch_request *request, text *why);

/* Gives `to` what the program has given `k`. */
cl_int pass_own_arguments(const kernel *k, cl_kernel to);

/* Needs the layer's lock, and gives it up meanwhile. Leaves the run in c->run, or returns false. */
bool launch_twin(command *c, const kernel *k, twin *t, const launch_request *request,
                 twin_failure *failure);

/* collect.c. A run is added once its command has its place in the order. */
void add_run(command *c);
void collect_runs(call *c); /* those that the program knows to be complete */

/* faults.c: turns a report into findings. */
void report_faults(call *c, const run *r);
bool has_faults(const run *r);

#endif
