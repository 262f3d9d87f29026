/* The kernel that asks a device's compiler about its macros. */
#ifndef CLEAT_CHECK_TWIN_PROBE_H
#define CLEAT_CHECK_TWIN_PROBE_H

#include "check/request.h"

enum { PROBE_ROOM = 1 << 18 }; /* bytes of output, with its NUL */

/* Appends the source of `ck_probe`, for the reply's questions. */
void write_probe(const text *reply, text *code);

/* Appends a REQUEST_MACRO field for each answer in the kernel's output. */
void take_answers(const char *output, text *answers);

#endif
