#include "fuzz.h"

#include "base/encoding.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz((feed){(const char *)data, size});
    return 0;
}

void take_bytes(feed *in, void *to, size_t count) {
    size_t taken = min_size(count, in->left);
    memset(to, 0, count);
    memcpy(to, in->at, taken);
    in->at += taken, in->left -= taken;
}

size_t take_choice(feed *in, size_t choices) {
    unsigned char byte;
    take_bytes(in, &byte, 1);
    return byte % choices;
}

text take_text(feed *in, int stop) {
    const char *end = stop == REST ? NULL : memchr(in->at, stop, in->left);
    size_t length = end ? (size_t)(end - in->at) : in->left;
    text t = {calloc(length + 1, 1), length, length + 1, false};
    REQUIRE(t.data);
    take_bytes(in, t.data, length);
    take_choice(in, 1);
    return t;
}

void put_file(const char *path, const text *contents) {
    remove(path); /* some file systems flush a file that is cut short and written again */
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(clt_string(contents), 1, contents->length, file) == contents->length &&
            fclose(file) == 0);
}

bool is_printable(const text *t) {
    for (size_t at = 0, length; at < t->length; at += length) {
        uint32_t code;
        length = clt_read_utf8(t->data + at, t->length - at, &code);
        if (!length || (code < ' ' && code != '\t' && code != '\n') || code == 0x7f) return false;
    }
    return true;
}
