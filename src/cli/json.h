#ifndef CLEAT_CLI_JSON_H
#define CLEAT_CLI_JSON_H

#include <jansson.h>
#include <stdbool.h>

/* Prints the object on one line of stdout, and releases it. False, with a message, if it is NULL.
 */
bool print_json_line(json_t *object);

#endif
