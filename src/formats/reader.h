/* Reading a file of any known format, whole or a few rows at a time. */
#ifndef CLEAT_FORMATS_READER_H
#define CLEAT_FORMATS_READER_H

#include "formats/binary.h"
#include "formats/delimited.h"

/* Callers read the first four fields. It must stay where it was opened. */
typedef struct {
    complaint complaint;
    layout layout; /* for text, the type is int32 if every value is whole, else float32 */
    bool is_text;
    bool rounded; /* a float has been rounded */

    input input;
    delimited text;
    body body;
    size_t row;
    uint64_t start;  /* of the first row */
    char *reordered; /* the whole of a Fortran-order file */
} reader;

/* Checks the header against the file's size. `decimal` is '.', ',' or 0 to find out.
 * Close the reader whether or not this succeeds. */
bool open_reader(reader *r, const char *path, char decimal);
void close_reader(reader *r);

bool skip_rows(reader *r, size_t rows);
bool rewind_rows(reader *r);

/* Each value must fit `type` exactly, but text rounds to the nearest float, and with `may_round`
 * a binary file's floats do too. */
bool read_rows(reader *r, cleat_type type, bool may_round, void *to, size_t rows);

#endif
