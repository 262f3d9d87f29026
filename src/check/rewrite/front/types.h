/* libclang's types and strings, as the tree holds them. */
#ifndef CLEAT_CHECK_REWRITE_TYPES_H
#define CLEAT_CHECK_REWRITE_TYPES_H

#include "check/rewrite/tree.h"

#include <clang-c/Index.h>

const char *keep_string(CXString string); /* and disposes of it */
const type *type_from(CXType given);

/* libclang gives a parameter that is written as an array, and what is made of it, the array's type.
 */
const type *decayed(const type *t);

/* Whether a conversion lets memory that holds pointers be taken for another type. */
bool is_pun(const type *from, const type *to);

#endif
