#ifndef CLEAT_CHECK_HOOKS_SVM_H
#define CLEAT_CHECK_HOOKS_SVM_H

#include "check/hooks/memory.h"

/* The live SVM allocation that holds the address, good until the call leaves; or NULL. */
memory *use_svm(call *c, const void *address, size_t *offset);

#endif
