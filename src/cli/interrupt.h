/* Ctrl-C, or a request to end, removes the files that are half written. */
#ifndef CLEAT_CLI_INTERRUPT_H
#define CLEAT_CLI_INTERRUPT_H

#include <stddef.h>

enum { MOST_PARTIAL_FILES = 4 };

/* Returns what keep_on_interrupt takes. An empty path stands for no file. */
size_t remove_on_interrupt(const char *path);
void keep_on_interrupt(size_t guard);

#endif
