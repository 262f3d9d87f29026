#include "base/encoding.h"

#include <string.h>

enum { REPLACEMENT = 0xfffd, LAST_CODE = 0x10ffff };

encoding clt_detect_encoding(const void *start, size_t count) {
    static const struct {
        const char *bytes;
        encoding means;
    } marks[] = {{"\xff\xfe\0\0", {4, 4, false}},
                 {"\0\0\xfe\xff", {4, 4, true}},
                 {"\xff\xfe", {2, 2, false}},
                 {"\xfe\xff", {2, 2, true}},
                 {"\xef\xbb\xbf", {1, 3, false}}};
    for (size_t i = 0; i < sizeof marks / sizeof marks[0]; i++)
        if (count >= marks[i].means.mark && memcmp(start, marks[i].bytes, marks[i].means.mark) == 0)
            return marks[i].means;
    const unsigned char *b = start;
    if (count >= 4 && b[0] && !b[1] && b[2] && !b[3]) return (encoding){2, 0, false};
    if (count >= 4 && !b[0] && b[1] && !b[2] && b[3]) return (encoding){2, 0, true};
    return (encoding){1, 0, false};
}

static uint32_t read_unit(encoding from, const unsigned char *at) {
    uint32_t unit = 0;
    for (size_t i = 0; i < from.unit; i++)
        unit = unit << 8 | at[from.big_endian ? i : from.unit - 1 - i];
    return unit;
}

static bool is_surrogate(uint32_t code) {
    return code >= 0xd800 && code < 0xe000;
}

static void append_utf8(text *to, uint32_t code) {
    static const unsigned char leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
    if (code > LAST_CODE || is_surrogate(code)) code = REPLACEMENT;
    size_t length = 1U + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    unsigned char bytes[4];
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        bytes[i] = (unsigned char)(0x80 | (code & 0x3f));
    bytes[0] = (unsigned char)(leads[length] | code);
    clt_append(to, bytes, length);
}

size_t clt_decode(encoding from, const void *bytes, size_t count, text *to) {
    if (from.unit == 1) {
        clt_append(to, bytes, count);
        return count;
    }
    const unsigned char *start = bytes;
    size_t used = 0;
    for (; count - used >= from.unit; used += from.unit) {
        uint32_t code = read_unit(from, start + used);
        if (from.unit == 2 && code >> 10 == 0xd800 >> 10) {
            if (count - used < 4) break;
            uint32_t low = read_unit(from, start + used + 2);
            if (low >> 10 == 0xdc00 >> 10) {
                code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
                used += 2;
            }
        }
        append_utf8(to, code);
    }
    return used;
}

void clt_normalize_text(text *contents) {
    if (!contents->length || contents->failed) return;
    encoding from = clt_detect_encoding(contents->data, contents->length);
    text decoded = {0};
    clt_decode(from, contents->data + from.mark, contents->length - from.mark, &decoded);
    size_t kept = 0;
    for (size_t i = 0; i < decoded.length; i++) {
        char c = decoded.data[i];
        if (c == '\r' && decoded.data[i + 1] == '\n') continue;
        decoded.data[kept++] = (char)(c == '\r' ? '\n' : c);
    }
    /* DOS tools end a file with Ctrl-Z, and some exporters with zeros. */
    while (kept && (decoded.data[kept - 1] == 0x1a || decoded.data[kept - 1] == '\0'))
        kept--;
    clt_truncate(&decoded, kept);
    clt_text_free(contents);
    *contents = decoded;
}

size_t clt_read_utf8(const char *bytes, size_t count, uint32_t *code) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = (unsigned char)bytes[0];
    *code = lead;
    if (lead < 0x80) return 1;
    size_t length = 2U + (lead >= 0xe0) + (lead >= 0xf0);
    if (lead < 0xc0 || lead >= 0xf8 || length > count) return 0;
    *code = lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if (((unsigned char)bytes[i] & 0xc0) != 0x80) return 0;
        *code = *code << 6 | ((unsigned char)bytes[i] & 0x3fU);
    }
    return *code < least[length] || *code > LAST_CODE || is_surrogate(*code) ? 0 : length;
}
