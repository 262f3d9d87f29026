#include "cli/json.h"

#include "base/encoding.h"
#include "cli/command.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

void add_field(text *object, const char *name, const char *format, ...) {
    clt_print(object, "%s\"%s\":", object->length ? "," : "", name);
    va_list args;
    va_start(args, format);
    clt_vprint(object, format, args);
    va_end(args);
}

void add_string_field(text *object, const char *name, const char *value) {
    add_field(object, name, "\"");
    for (const char *end = value + strlen(value); value < end;) {
        uint32_t code;
        size_t length = clt_read_utf8(value, (size_t)(end - value), &code);
        if (!length || code < ' ')
            clt_print(object, "\\u%04" PRIx32, length ? code : 0xfffd);
        else
            clt_print(object, "%s%.*s", code == '"' || code == '\\' ? "\\" : "", (int)length,
                      value);
        value += length ? length : 1;
    }
    clt_print(object, "\"");
}

void add_count_field(text *object, const char *name, uint64_t value) {
    add_field(object, name, "%" PRIu64, value);
}

void add_real_field(text *object, const char *name, double value) {
    if (isfinite(value))
        add_field(object, name, "%.6g", value);
    else
        add_field(object, name, "null");
}

void add_flag_field(text *object, const char *name, bool value) {
    add_field(object, name, "%s", value ? "true" : "false");
}

bool print_json_line(text *object) {
    bool whole = !object->failed;
    if (whole) printf("{%s}\n", clt_string(object));
    clt_text_free(object);
    return whole || fail("out of memory");
}
