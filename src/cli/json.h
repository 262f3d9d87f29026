/* The flat JSON objects that commands print, one a line. Start from an empty text. */
#ifndef CLEAT_CLI_JSON_H
#define CLEAT_CLI_JSON_H

#include "base/text.h"

/* The format must give a JSON value. */
void add_field(text *object, const char *name, const char *format, ...) PRINTF_LIKE(3);

/* A byte that is not UTF-8 becomes U+FFFD. */
void add_string_field(text *object, const char *name, const char *value);
void add_count_field(text *object, const char *name, uint64_t value);
void add_real_field(text *object, const char *name, double value); /* null if it is not finite */
void add_flag_field(text *object, const char *name, bool value);

/* Prints the object to stdout, and frees it. False, with a message, if memory ran out. */
bool print_json_line(text *object);

#endif
