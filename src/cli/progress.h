/* One line on a terminal that says how far long work has come. Elsewhere it prints nothing. */
#ifndef CLEAT_CLI_PROGRESS_H
#define CLEAT_CLI_PROGRESS_H

/* `done` of `total`, in any unit. The first call starts the clock. */
void show_progress(const char *what, double done, double total);

/* Before anything else is printed, and at the end. */
void clear_progress(void);

#endif
