/* The layer's end of check/request.h. Call it without the layer's lock. */
#ifndef CLEAT_CHECK_TWIN_REWRITER_H
#define CLEAT_CHECK_TWIN_REWRITER_H

#include "check/request.h"

#include <CL/cl.h>

/* Fills `reply`, which may be a refusal, and answers the rewriter's questions on the way. With no
 * kernel, the reply is the recipe again with its headers read in. */
void ask_rewriter(cl_context context, cl_device_id device, const text *recipe, const char *kernel,
                  unsigned rules, text *reply);

#endif
