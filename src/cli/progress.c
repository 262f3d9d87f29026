#include "cli/progress.h"

#include "base/os.h"

#include <stdio.h>

#define SECONDS_BETWEEN 0.2

enum { LINE_WIDTH = 60 };

static double started, shown;
static bool is_showing;

void show_progress(const char *what, double done, double total) {
    double now = clt_now();
    if (started == 0) started = now;
    if (done <= 0 || done >= total || now - shown < SECONDS_BETWEEN || !clt_stderr_is_terminal())
        return;
    char line[LINE_WIDTH + 1];
    snprintf(line, sizeof line, "%s: %d%%, about %.0f s left", what, (int)(100 * done / total),
             (now - started) * (total - done) / done);
    fprintf(stderr, "\r%-*s", LINE_WIDTH, line);
    fflush(stderr);
    shown = now;
    is_showing = true;
}

void clear_progress(void) {
    if (is_showing) fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
    is_showing = false;
}
