/* A fault on its way to the launcher. Each is sent once; after that it is only counted. */
#ifndef CLEAT_CHECK_FINDING_H
#define CLEAT_CHECK_FINDING_H

#include "check/layer/site.h"

typedef struct finding {
    struct finding *next;
    site *site;       /* default: that of the call */
    uint64_t kind;    /* with the site, what makes two findings the same */
    uint64_t repeats; /* times that it happened, beyond the first */
    uint64_t ordinal; /* default: that of the call */
    text fields;
} finding;

finding *new_finding(rule r, severity s, const char *format, va_list args);

/* Each accepts NULL, and returns its finding. */
finding *at_site(finding *f, site *s);
finding *about(finding *f, uint64_t subject); /* findings about different subjects are not merged */
finding *in_kernel(finding *f, const char *name);
finding *with_hint(finding *f, const char *hint);
finding *with_related(finding *f, site *s, const char *what);

/* Whether one like it has gone before, so that its fields no longer matter. It needs its site. */
bool was_sent(const finding *f);

/* Frees it. Returns its tally, which it has raised. */
tally *send_finding(finding *f, uint64_t ordinal);

/* Raises the tally of something that the program still owes, such as a release, and returns it. The
 * finding is reported if that has not come back down to 0 when the process exits. */
tally *owe(site *s, tally_kind kind, rule r, const char *hint, const char *format, ...)
    PRINTF_LIKE(5);
void repay(tally **debt);

#endif
