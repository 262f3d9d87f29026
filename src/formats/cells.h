/* The cells of a line of text, and the numbers in them. */
#ifndef CLEAT_FORMATS_CELLS_H
#define CLEAT_FORMATS_CELLS_H

#include "formats/lines.h"

/* Without blanks at either end, no-break spaces and stray byte-order marks included. */
slice trim(slice s);

/* The first of tab, semicolon and comma that the line has outside quotes; else ' ' if blanks
 * part its cells; else 0. */
char separator_of(slice line, bool comma_is_decimal);

/* Takes a cell from the front of `rest`, trimmed and without its quotes. ' ' separates by runs of
 * blanks. False when there are no more. */
bool next_cell(slice *rest, char separator, slice *cell);

/* With this decimal mark, the other mark, a space or an apostrophe may group thousands. */
bool parse_number(slice cell, char decimal, number *value);

#endif
