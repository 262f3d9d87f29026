/* Text as editors and spreadsheets save it, turned into UTF-8. */
#ifndef CLEAT_BASE_ENCODING_H
#define CLEAT_BASE_ENCODING_H

#include "base/text.h"

typedef struct {
    size_t unit; /* bytes in a code unit: 1 for UTF-8 and the 8-bit code pages, 2 or 4 */
    size_t mark; /* bytes of byte-order mark to skip */
    bool big_endian;
} encoding;

/* Judges by the mark, or by where the zero bytes of the first letters fall. */
encoding clt_detect_encoding(const void *start, size_t count);

/* Appends whole characters as UTF-8, and returns how many bytes they took. */
size_t clt_decode(encoding from, const void *bytes, size_t count, text *to);

/* Rewrites a whole file's bytes as UTF-8 with no mark and with LF line ends. */
void clt_normalize_text(text *contents);

/* The length of the character at `bytes`, or 0 if it is not valid UTF-8. */
size_t clt_read_utf8(const char *bytes, size_t count, uint32_t *code);

#endif
