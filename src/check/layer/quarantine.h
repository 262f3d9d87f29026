/* The last release of an object is put off for a while. The driver then cannot give its handle to
 * another object, so a later use is known for a mistake; and the loader, which reads a handle
 * before the layer sees it, does not crash. Objects whose end the program could notice are not
 * kept. */
#ifndef CLEAT_CHECK_QUARANTINE_H
#define CLEAT_CHECK_QUARANTINE_H

#include "check/layer/model.h"

/* A release that the driver has not had yet. Make it without the lock. */
typedef struct {
    object_kind kind;
    void *handle; /* NULL for none */
} late_release;

cl_int release_now(late_release r);

/* For an object that is about to lose its last reference. Returns what to release in its place:
 * itself, an older one, or nothing. */
late_release keep(object *o);

/* Releases all that are kept. Call it without the lock, before something that they would change. */
void empty_quarantine(void);
void end_quarantine(void);

#endif
