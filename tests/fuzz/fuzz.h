/* What the targets share. Each is run in an empty folder of its own, where it may write files. */
#ifndef CLEAT_TESTS_FUZZ_H
#define CLEAT_TESTS_FUZZ_H

#include "base/sizes.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *at;
    size_t left;
} feed;

/* Each target defines this. */
void fuzz(feed in);

/* These take from the front, and give zeros once it is used up. */
void take_bytes(feed *in, void *to, size_t count);
size_t take_choice(feed *in, size_t choices);

/* Up to the next `stop`, which is dropped; all that is left if `stop` is REST. It has no spare
 * capacity, so that a read past its NUL is caught. */
enum { REST = -1, PART_END = '\f' };
text take_text(feed *in, int stop);

void put_file(const char *path, const text *contents);

/* For a promise of the parser's. The sanitizer's report shows the line. */
#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* Valid UTF-8, with no control code but the tab and the line end. */
bool is_printable(const text *t);

#endif
