/* Numbers of any element type, and exact conversion between them. */
#ifndef CLEAT_BASE_NUMBER_H
#define CLEAT_BASE_NUMBER_H

#include "base/text.h"

#include <cleat/launch.h>

typedef struct {
    enum { NUMBER_INT, NUMBER_UINT, NUMBER_FLOAT } kind;
    union {
        int64_t i;
        uint64_t u;
        double f;
    };
} number;

bool clt_is_float(cleat_type type);
bool clt_is_signed(cleat_type type); /* floats are */

/* OpenCL C's name for the type: "uchar". */
const char *clt_opencl_type_name(cleat_type type);

/* Takes "uint8", "u8" and "uchar" alike. CLEAT_NO_TYPE for anything else. */
cleat_type clt_type_named(const char *name);

/* The largest n such that the type holds every whole number from 0 to n. */
uint64_t clt_largest_count(cleat_type type);

/* `at` need not be aligned. */
number clt_load(cleat_type type, const void *at);

/* False if the type cannot hold the value exactly. NaN and the infinities fit every float type. */
bool clt_store_exact(cleat_type type, void *at, number value);

/* As above, but a float type takes its nearest value, unless that would be an overflow. */
bool clt_store_nearest(cleat_type type, void *at, number value);

/* False if the argument is not a number. */
bool clt_number_of(const cleat_arg *arg, number *value);

double clt_as_double(number value);

/* Text that reads back as the same value of `type`, in few digits. */
label clt_number_label(number value, cleat_type type);

#endif
