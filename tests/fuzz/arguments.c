/* The command line of `cleat run`, one word a line. */
#include "fuzz.h"

#include "cli/run/form.h"

static void pack(const given_value *v, cleat_type chosen) {
    static const cleat_parameter parameters[] = {
        {"n", "int", CLEAT_BY_VALUE, CLEAT_I32, 1, 4, 4, false},
        {"v", "half3", CLEAT_BY_VALUE, CLEAT_F16, 3, 8, 8, false},
        {"s", "pair", CLEAT_BY_VALUE, CLEAT_NO_TYPE, 0, 16, 8, false},
        {"p", "void", CLEAT_GLOBAL_POINTER, CLEAT_NO_TYPE, 0, 0, 0, false}};
    for (const cleat_parameter *p = parameters; p < parameters + COUNT_OF(parameters); p++) {
        text bytes = {0}, why = {0};
        bool is_packed = pack_value(v, p, chosen, &bytes, &why);
        REQUIRE(is_packed == !why.length);
        REQUIRE(!is_packed || is_buffer(p) || chosen || bytes.length == p->size);
        clt_text_free(&bytes);
        clt_text_free(&why);
    }
}

void fuzz(feed in) {
    enum { MOST_WORDS = 300 };
    static run_request r;
    char *words[MOST_WORDS + 1] = {"run"};
    int count = 1;
    while (in.left && count < MOST_WORDS)
        words[count++] = take_text(&in, '\n').data;
    text why = {0};
    bool is_parsed = parse_request(&r, count, words, &why);
    REQUIRE(is_parsed == !why.length);
    for (const binding *b = r.bindings; is_parsed && b < r.bindings + r.binding_count; b++) {
        REQUIRE(b->owner < r.binding_count && b->value.shape.rank < MOST_DIMENSIONS);
        if (b->value.kind == VALUE_NUMBERS || b->value.kind == VALUE_MEMBERS)
            pack(&b->value, b->type);
    }
    free_request(&r);
    clt_text_free(&why);
    while (--count)
        free(words[count]);
}
