/* The bytes of a file, gzipped or not. Its true size is known from the start, so that a header
 * can be checked against it before any memory is spent: a gzip file is unpacked once just to be
 * measured and verified, and a pipe is first saved to a temporary file. */
#ifndef CLEAT_FORMATS_INPUT_H
#define CLEAT_FORMATS_INPUT_H

#include "formats/layout.h"

#include <stdio.h>
#include <zlib.h>

typedef struct {
    complaint *complaint;
    FILE *file;
    gzFile gzip;
    uint64_t size, position; /* of the unpacked bytes */
} input;

/* Opens complaint->path; "-" is the standard input. Close it whether or not this succeeds. */
bool open_input(input *in, complaint *c);
void close_input(input *in);

/* Reads exactly `count` bytes, or complains that the file ends within `what`. */
bool read_input(input *in, void *to, size_t count, const char *what);
bool seek_input(input *in, uint64_t position);

#endif
