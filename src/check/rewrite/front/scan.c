#include "check/rewrite/front/front.h"

#include <ctype.h>

static bool is_name_letter(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c & 0x80;
}

size_t name_length(const char *at) {
    size_t length = 0;
    while (is_name_letter(at[length]))
        length++;
    return length;
}

const char *skip_space(const char *at) {
    return at + strspn(at, " \t\r\n\f\v");
}

const char *skip_token(const char *at) {
    if (at[0] == '/' && at[1] == '/') return at + strcspn(at, "\n");
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    if (*at != '"' && *at != '\'') return at + (*at != '\0');
    const char *end = at + 1;
    while (*end && *end != *at && *end != '\n')
        end += *end == '\\' && end[1] ? 2 : 1;
    return end + (*end == *at);
}

size_t token_length(const char *at) {
    return name_length(at) ? name_length(at) : (size_t)(skip_token(at) - at);
}

const char *find_outside(const char *at, char wanted) {
    for (size_t depth = 0; *at && (depth || *at != wanted); at = skip_token(at)) {
        if (strchr("([{", *at)) depth++;
        if (strchr(")]}", *at) && depth) depth--;
    }
    return at;
}
