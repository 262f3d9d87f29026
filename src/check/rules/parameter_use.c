/* A signature says only whether a pointer is const, and many inputs are not declared so. This reads
 * the kernel's body as plain text: if every mention of the pointer is `p[...]`, `*p` or an argument
 * of a load, a store or an atomic, that tells how it is used. Any other mention leaves both
 * possible. A macro can hide a use, so a NEVER here keeps rules quiet, and is not taken as proof.
 */
#include "check/rules/rules.h"

#include <ctype.h>
#include <string.h>

static bool in_name(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static const char *skip_blanks(const char *at) {
    for (;;) {
        at += strspn(at, " \t\r\n\\");
        const char *end = clt_starts_with(at, "//")   ? at + strcspn(at, "\n")
                          : clt_starts_with(at, "/*") ? strstr(at + 2, "*/")
                                                      : NULL;
        if (!end) return at;
        at = *end == '*' ? end + 2 : end;
    }
}

/* The start of the next token. Operators count as one character each. */
static const char *next_token(const char *at) {
    if (*at == '"') {
        for (at++; *at && *at != '"' && *at != '\n'; at++)
            at += *at == '\\' && at[1];
    } else {
        while (in_name(*at) && in_name(at[1]))
            at++;
    }
    return skip_blanks(*at ? at + 1 : at);
}

static bool is_word(const char *at, const char *word) {
    return clt_starts_with(at, word) && !in_name(at[strlen(word)]);
}

/* The token after the bracket that closes the one at `at`. */
static const char *past_brackets(const char *at) {
    char open = *at, close = (char)(open == '(' ? ')' : open + 2);
    size_t depth = 0;
    do {
        depth += *at == open;
        depth -= *at == close;
        at = next_token(at);
    } while (depth && *at);
    return at;
}

/* NULL unless there is exactly one definition. */
static const char *find_body(const char *source, const char *name) {
    const char *body = NULL;
    for (const char *at = skip_blanks(source); *at; at = next_token(at)) {
        if (!is_word(at, name) || *next_token(at) != '(') continue;
        const char *after = past_brackets(next_token(at));
        if (*after != '{') continue;
        if (body) return NULL;
        body = after;
    }
    return body;
}

static bool updates(const char *at) {
    size_t length = strspn(at, "+-*/%&|^<>");
    bool compares = length == 1 && strchr("<>", *at);
    return clt_starts_with(at, "++") || clt_starts_with(at, "--") ||
           (length && at[length] == '=' && !compares);
}

static void raise_to(likelihood *l, likelihood at_least) {
    if (*l < at_least) *l = at_least;
}

/* The operator that ends at `before` if it is a prefix, as in `&p[i]`, `*p` or `++p[i]`; else 0. */
static char prefix_of(const char *before) {
    if (strchr("+-", *before) && before[-1] == *before) return '+';
    if (!strchr("&*", *before)) return 0;
    const char *operand = before - 1;
    while (isspace((unsigned char)*operand))
        operand--;
    if (in_name(*operand) || *operand == ']' || *operand == '&') return 0;
    return *before;
}

/* A mention that hands the pointer on, as an argument of `callee` or in some other way. */
static void judge_escape(const char *callee, argument *a) {
    bool loads = clt_starts_with(callee, "vload") || clt_starts_with(callee, "read_image"),
         stores = clt_starts_with(callee, "vstore") || clt_starts_with(callee, "write_image");
    bool is_atomic = clt_starts_with(callee, "atom") && !clt_starts_with(callee, "atomic_load");
    if (clt_starts_with(callee, "get_image")) return;
    raise_to(&a->reads, loads || is_atomic ? SURELY : stores ? NEVER : PERHAPS);
    raise_to(&a->writes, stores || is_atomic ? SURELY : loads ? NEVER : PERHAPS);
}

static void judge_mention(const char *before, const char *at, const char *callee, argument *a) {
    const char *after = next_token(at);
    char prefix = prefix_of(before);
    bool is_element = (*after == '[' && prefix != '&') || (prefix == '*' && strchr("=;),", *after));
    if (!is_element) {
        judge_escape(callee, a);
        return;
    }
    while (*after == '[' || *after == '.')
        after = *after == '[' ? past_brackets(after) : next_token(next_token(after));
    bool assigns = *after == '=' && after[1] != '=';
    if (assigns || updates(after) || prefix == '+') a->writes = SURELY;
    if (!assigns) a->reads = SURELY;
}

void guess_use(const char *source, const char *kernel_name, const cleat_parameter *p, argument *a) {
    enum { DEEPEST = 32 };
    const char *body = find_body(source, kernel_name), *end = body ? past_brackets(body) : NULL;
    const char *callees[DEEPEST] = {""}; /* the token before each open parenthesis */
    size_t depth = 0;
    a->reads = a->writes = body ? NEVER : PERHAPS;
    for (const char *before = body, *at = body; body && at < end;
         before = at, at = next_token(at)) {
        if (*at == '(' && ++depth < DEEPEST) callees[depth] = before;
        if (*at == ')' && depth) depth--;
        if (is_word(at, p->name) && *before != '.')
            judge_mention(before, at, depth < DEEPEST ? callees[depth] : "", a);
    }
    if (p->is_const) a->writes = NEVER;
}
