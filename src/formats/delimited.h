/* .csv, .tsv and .txt, as people and spreadsheets save them. */
#ifndef CLEAT_FORMATS_DELIMITED_H
#define CLEAT_FORMATS_DELIMITED_H

#include "formats/cells.h"

typedef struct {
    lines lines;
    char separator, decimal;
    size_t first_line;
    size_t skipped_cells; /* at the start of each row: empty ones, or a label */
    bool has_labels;
    size_t columns, row;
} delimited;

/* Reads the whole file once, to check it and learn its layout. `decimal` may be 0. */
bool open_delimited(delimited *d, input *in, char decimal, layout *l);

/* `to` may be NULL, to pass over rows. */
bool read_delimited(delimited *d, cleat_type type, void *to, size_t rows);

/* Appends values from the flat index `first` on. */
void print_delimited(text *to, const layout *l, char separator, const void *values, size_t first,
                     size_t count);

#endif
