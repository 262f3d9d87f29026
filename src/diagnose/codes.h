/* OpenCL's error codes in words. */
#ifndef CLEAT_DIAGNOSE_CODES_H
#define CLEAT_DIAGNOSE_CODES_H

#include "base/text.h"

/* "CL_INVALID_VALUE", or the number for a code that has no name. */
label clt_code_label(int code);

/* What the code usually means when its name misleads or says little; else NULL. */
const char *clt_code_hint(int code);

/* What the code means in general, for when nothing more exact is known. Never NULL. */
const char *clt_code_meaning(int code);

#endif
