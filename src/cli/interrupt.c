#include "cli/interrupt.h"

#include "base/file.h"
#include "base/os.h"

#include <stdio.h>

static char partial_files[MOST_PARTIAL_FILES][4096]; /* "" where there is none */

static void remove_partial_files(void) {
    for (size_t i = 0; i < MOST_PARTIAL_FILES; i++)
        if (*partial_files[i]) clt_remove_file(partial_files[i]);
}

size_t remove_on_interrupt(const char *path) {
    size_t guard = 0;
    while (guard < MOST_PARTIAL_FILES && *partial_files[guard])
        guard++;
    if (!*path || guard == MOST_PARTIAL_FILES) return MOST_PARTIAL_FILES;
    snprintf(partial_files[guard], sizeof *partial_files, "%s", path);
    clt_on_interrupt(remove_partial_files);
    return guard;
}

void keep_on_interrupt(size_t guard) {
    if (guard < MOST_PARTIAL_FILES) *partial_files[guard] = '\0';
}
