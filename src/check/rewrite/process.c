/* The part of arena.h that rests on the process ending with its one reply. */
#include "base/sizes.h"
#include "check/request.h"
#include "check/rewrite/arena.h"

#include <stdio.h>
#include <stdlib.h>

void *allocate(size_t bytes) {
    static char *block;
    static size_t left;
    bytes = round_up(max_size(bytes, 1), 16);
    if (bytes > left) block = calloc(1, left = max_size(bytes, MIB));
    if (!block) refuse("the rewriter ran out of memory");
    left -= bytes;
    return block + left;
}

void refuse(const char *pattern, ...) {
    va_list args;
    va_start(args, pattern);
    putchar(REPLY_REFUSAL);
    vprintf(pattern, args);
    va_end(args);
    putchar('\0');
    send_reply(&(text){0});
}

void send_reply(text *reply) {
    add_part(reply, REPLY_END, "");
    bool sent = !reply->failed && fwrite(reply->data, 1, reply->length, stdout) == reply->length;
    _Exit(fflush(stdout) != 0 || !sent);
}
