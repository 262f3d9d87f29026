/* Drivers get text and no file name, so the file that holds a kernel is looked for. */
#ifndef CLEAT_CHECK_TWIN_ORIGIN_H
#define CLEAT_CHECK_TWIN_ORIGIN_H

#include "base/text.h"

/* Looks below the working folder and the program's own for a file whose whole text is in `source`,
 * around that line. If there is one, appends its path, and changes the line to the file's. */
void find_origin(const char *source, size_t *line, text *path);

#endif
