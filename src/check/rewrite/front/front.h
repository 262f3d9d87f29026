/* From a program's source to its tree. */
#ifndef CLEAT_CHECK_REWRITE_FRONT_H
#define CLEAT_CHECK_REWRITE_FRONT_H

#include "check/rewrite/tree.h"

/* request.c. The program points into the request. */
void read_request(program *p, const text *request);

/* macros.c: the device's own macros. */

/* Adds a REPLY_QUESTION for each macro that the text tests, and that is not answered yet. */
void ask_about_conditionals(program *p, const char *source, text *questions);
void ask_about(program *p, const char *name, text *questions);

/* The options that define the answered macros that were asked about. */
void define_device_macros(const program *p, list *arguments);

const char *language_option(program *p); /* "-cl-std=CL1.2" */
bool has_generic_pointers(program *p);

/* options.c */

/* Sorts the unit's options into words for the preprocessor, and the rest. */
const char *split_options(const unit *u, list *for_preprocessor);

/* preprocess.c. The result counts only if it adds no question. */
void preprocess(program *p, unit *u, text *questions);

/* parse.c */
void parse(program *p, unit *u);

/* scan.c: enough of C's tokens to find what libclang gives no place for. */
size_t name_length(const char *at);
const char *skip_space(const char *at);

/* Past one character, or past a whole string, character constant or comment. */
const char *skip_token(const char *at);
size_t token_length(const char *at); /* the same, but a name is one token */

/* The first `wanted` that is outside all brackets that open from `at` on, or the text's end. */
const char *find_outside(const char *at, char wanted);

#endif
