/* The intervals that a loop's expressions will keep to, as code that runs before the loop. */
#ifndef CLEAT_CHECK_REWRITE_SPANS_H
#define CLEAT_CHECK_REWRITE_SPANS_H

#include "check/rewrite/passes/passes.h"

typedef struct {
    printer *printer;
    node *loop;
    counting counting;
    text steps;
    const char *ok;      /* the variable that says that all of them are exact */
    const char *counter; /* its span, once that is known */
} forecast;

bool is_invariant(const forecast *f, const symbol *s);
bool has_span(const forecast *f, node *n);

/* Each adds steps, and returns the name of a ck_span. Any that is used must fit its node's type. */
const char *span_of(forecast *f, node *n);
const char *span_between(forecast *f, const char *value, range room);
const char *span_of_variable(forecast *f, const symbol *s);

#endif
