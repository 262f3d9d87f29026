#include "cli/interrupt.h"

#include "base/sizes.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static char partial_files[MOST_PARTIAL_FILES][4096]; /* "" where there is none */

static void remove_partial_files(int which) {
    for (size_t i = 0; i < MOST_PARTIAL_FILES; i++)
        unlink(partial_files[i]);
    signal(which, SIG_DFL);
    raise(which);
}

size_t remove_on_interrupt(const char *path) {
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP};
    size_t guard = 0;
    while (guard < MOST_PARTIAL_FILES && *partial_files[guard])
        guard++;
    if (!*path || guard == MOST_PARTIAL_FILES) return MOST_PARTIAL_FILES;
    snprintf(partial_files[guard], sizeof *partial_files, "%s", path);
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        if (signal(fatal[i], remove_partial_files) == SIG_IGN) signal(fatal[i], SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* so that a file-size limit is an error like a full disk */
    return guard;
}

void keep_on_interrupt(size_t guard) {
    if (guard < MOST_PARTIAL_FILES) *partial_files[guard] = '\0';
}
