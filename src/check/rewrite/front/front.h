/* From a program's source to its tree. */
#ifndef CLEAT_CHECK_REWRITE_FRONT_H
#define CLEAT_CHECK_REWRITE_FRONT_H

#include "check/rewrite/tree.h"

/* request.c. The program points into the request. */
void read_request(source_program *p, const text *request);

/* macros.c: the device's own macros. */

/* Adds a REPLY_QUESTION for each macro that the text tests, and that is not answered yet. */
void ask_about_conditionals(source_program *p, const char *source, text *questions);
void ask_about(source_program *p, const char *name, text *questions);

void ask_about_compiler(source_program *p, text *questions); /* what every twin depends on */

/* The options that define the answered macros that were asked about. */
void define_device_macros(const source_program *p, list *arguments);

const char *language_option(source_program *p); /* "-cl-std=CL1.2" */
bool is_for_nvidia(source_program *p);
bool has_generic_pointers(source_program *p);
bool is_for_pocl(source_program *p);

/* options.c */
void add_preprocessor_options(source_program *p, const unit *u, list *arguments, text *questions);
list include_folders(const unit *u);
const char *driver_options(const unit *u); /* those that are left for the twin's build */

/* scratch.c: files in $TMPDIR, a folder that is removed after the reply. */
const char *scratch(const char *name);
void write_scratch(const char *name, const char *contents);
const char *read_whole(const char *path); /* NULL if it cannot be read */

/* Folders in there, so deep that a name with `..` in it still lands inside. */
#define EMBEDDED_HEADERS "headers/1/2/3/4/"
#define CHOSEN_HEADERS "chosen/1/2/3/4/"

/* headers.c. Puts a link to the file that the driver takes in CHOSEN_HEADERS, for each of the
 * unit's inclusions that could mean several. Returns whether there is a new one. */
bool choose_headers(source_program *p, unit *u, text *questions);

/* preprocess.c. The result counts only if it adds no question. */
void preprocess(source_program *p, unit *u, text *questions);

/* parse.c */
void parse(source_program *p, unit *u);

/* scan.c: enough of C's tokens to find what libclang gives no place for. */
size_t name_length(const char *at);
const char *skip_space(const char *at);

/* Past one character, or past a whole string, character constant or comment. */
const char *skip_token(const char *at);
size_t token_length(const char *at); /* the same, but a name is one token */

/* The first `wanted` that is outside all brackets that open from `at` on, or the text's end. */
const char *find_outside(const char *at, char wanted);

#endif
