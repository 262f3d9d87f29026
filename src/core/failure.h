/* The record of one failure, shared by everything that it spoils. Counted under its device's lock.
 */
#ifndef CLEAT_CORE_FAILURE_H
#define CLEAT_CORE_FAILURE_H

#include "base/text.h"

#include <cleat/types.h>

typedef struct {
    cleat_message message;
    size_t references; /* 0 for the one that stands in when the heap is exhausted */
    bool reported;
} failure;

/* None of these returns NULL. `where` may be NULL. */
failure *clt_failure(cleat_status status, const char *where, const char *format, ...)
    PRINTF_LIKE(3);
failure *clt_out_of_memory(void);
failure *clt_copy_failure(const cleat_message *message);

/* Frees `why`. */
failure *clt_failure_from(cleat_status status, const char *where, text *why);

/* "<action> failed with CL_...: <hint>". NULL if `code` is CL_SUCCESS. */
failure *clt_driver_failure(int code, const char *where, const char *action, ...) PRINTF_LIKE(3);

/* Gives a new failure the driver's code, and returns it. */
failure *clt_with_code(failure *f, int code);

/* These three accept NULL, which stands for success. */
failure *clt_hold(failure *f);
void clt_drop(failure *f);
cleat_status clt_status_of(const failure *f);

/* The default handler. */
void clt_print_message(const cleat_message *message, void *user);

/* For a call that has no device to report to, because its handle is NULL. */
cleat_status clt_null_handle(const char *what, const char *where);

/* Copies a caller's descriptor into `to`, whichever version of the headers it was compiled with.
 * NULL gives the defaults. */
failure *clt_read_desc(void *to, size_t size, const void *desc, const char *type_name,
                       const char *where);

#endif
