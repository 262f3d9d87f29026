/* What a fault means, in words. */
#ifndef CLEAT_CHECK_TWIN_WORDING_H
#define CLEAT_CHECK_TWIN_WORDING_H

#include "check/twin/run.h"

typedef struct {
    const run *run;
    const ck_fault *fault;
    const planned_site *site;
    const planned_object *object; /* NULL if the fault has none */
    unsigned kind;

    rule rule;
    severity severity;
    text message, hint; /* the message follows "kernel `name` " */
    const planned_site *other;
    const char *other_is;
    bool has_other_item;
    size_t other_item[3];
} description;

/* Fills in the second half from the first. */
void describe_fault(description *d);

/* The global id that a ck_fault's `item` stands for. False for an async copy. */
bool work_item_of(const run *r, uint64_t item, size_t id[3]);

/* wording.c lends these to race_wording.c. */
void print_element(const description *d, int64_t offset, text *to); /* "tile[3]" */
const char *verb_of(const planned_site *s);

/* race_wording.c, for describe_fault. */
void describe_race(description *d);
void describe_divergence(description *d);
void describe_mixup(description *d);

#endif
