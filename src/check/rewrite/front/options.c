#include "check/rewrite/front/front.h"

/* Quotes keep spaces in a word. Those around a macro's value are part of it. */
static const char *take_word(const char **cursor, bool is_value) {
    const char *at = skip_space(*cursor);
    text word = {0};
    bool keeps_quotes = false;
    for (bool is_quoted = false; *at && (is_quoted || skip_space(at) == at); at++) {
        if (*at == '"' && !is_quoted)
            keeps_quotes = (is_value || clt_starts_with(clt_string(&word), "-D")) &&
                           strchr(clt_string(&word), '=');
        if (*at == '"') is_quoted = !is_quoted;
        if (*at != '"' || keeps_quotes) clt_append(&word, at, 1);
    }
    *cursor = at;
    return keep_text(&word);
}

const char *split_options(const unit *u, list *for_preprocessor) {
    text rest = {0};
    for (const char *at = u->options; *skip_space(at);) {
        const char *word = take_word(&at, false);
        bool is_short = word[0] == '-' && word[1] && strchr("DUI", word[1]);
        if (is_short || strcmp(word, "-include") == 0) {
            push(for_preprocessor, word);
            if (!is_short || !word[2]) push(for_preprocessor, take_word(&at, word[1] == 'D'));
        } else if (clt_starts_with(word, "-cl-std=CL1.")) {
            clt_print(&rest, "-cl-std=CL1.2 "); /* the first with static functions */
        } else if (strcmp(word, "-Werror") != 0 && strcmp(word, "-cl-kernel-arg-info") != 0) {
            clt_print(&rest, "%s ", word);
        }
    }
    return keep_text(&rest);
}
