/* How a program was made from source, in the fields of check/request.h, so that its twins can be
 * made the same way. A program whose recipe is empty has no twins. */
#ifndef CLEAT_CHECK_TWIN_RECIPE_H
#define CLEAT_CHECK_TWIN_RECIPE_H

#include "check/layer/call.h"

/* Starts it anew, if the program has source. */
void write_recipe(program *p, const char *options);

/* Reads its headers now, while they are as the driver saw them. It gives up the lock meanwhile. */
void freeze_recipe(call *c, program *p);

/* A program that has given out its binary may load that again, in this run or a later one. */
void remember_binaries(const program *p, unsigned char *const *binaries, size_t count);
void recall_recipe(program *p, const unsigned char *binary, size_t length);

#endif
