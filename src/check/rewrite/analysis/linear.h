/* Integers and addresses as sums of ids and variables: see linear.c. */
#ifndef CLEAT_CHECK_REWRITE_LINEAR_H
#define CLEAT_CHECK_REWRITE_LINEAR_H

#include "check/rewrite/analysis/analysis.h"

enum { MOST_TERMS = 8 };

/* times * id * factor */
typedef struct {
    wide times;
    unsigned id;          /* one bit of BY_LOCAL, BY_GLOBAL or BY_GROUP; 0 for none */
    const symbol *factor; /* NULL for none */
} linear_term;

typedef struct {
    bool is_known;
    size_t count;
    linear_term terms[MOST_TERMS];
    range rest; /* a number in this interval is added */
} linear_form;

typedef struct {
    const source_program *program;
    bool is_exact;          /* else a form holds only modulo 2^32 */
    const symbol *variable; /* a factor beside the kernel's parameters; may be NULL */
    const node *scope;      /* where that is so */
} linear_terms;

linear_form form_of(linear_terms in, node *n);

/* The offsets from the start of the object, in bytes, of all that the access may touch. */
linear_form form_of_access(linear_terms in, const memory_access *a, const kernel_object *o);

linear_form add_forms(linear_form a, linear_form b, wide times); /* a + b * times */
bool is_constant_form(linear_form f);                            /* known, with no terms */

/* A condition, and the outcome that it has had wherever some node is evaluated. */
typedef struct {
    node *test;
    bool holds;
} premise;
list premises_of(const node *n);

#endif
