/* The rewriter: a program's source in, one kernel's twin out. See check/request.h.
 *
 * It is a small compiler. front/ preprocesses and parses, analysis/ works out what needs a check,
 * and lowering/ prints the source with the probes' checks in it. With arguments, it is a command.
 */
#include "base/cache.h"
#include "base/sizes.h"
#include "check/rewrite/command.h"
#include "check/rewrite/front/front.h"
#include "check/rewrite/twin.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_SECONDS = 120 };

/* All that a twin depends on, this program included. */
static void make_key(source_program *p, text *key) {
    struct stat self = {0};
    stat("/proc/self/exe", &self);
    clt_print(key, "twin %lld %lld.%ld %s %u %zu %s %d %d %d", (long long)self.st_size,
              (long long)self.st_mtim.tv_sec, self.st_mtim.tv_nsec, p->kernel_name, p->rules,
              p->address_bits, language_option(p), has_generic_pointers(p), p->needs_single_exits,
              p->is_for_nvidia);
    EACH(unit, u, p->units) {
        clt_print(key, "\n%s\n%s", u->options, u->text);
        EACH(source_file, file, u->files) {
            const char *contents = file->text ? file->text : "";
            clt_print(key, "\n%s %llx", file->name,
                      (unsigned long long)clt_hash(HASH_SEED, contents, strlen(contents)));
        }
    }
}

static void write_recipe(const unit *u, text *reply) {
    add_part(reply, RECIPE_SOURCE, u->source);
    add_part(reply, RECIPE_OPTIONS, u->options);
    add_part(reply, RECIPE_PREPROCESSED, u->marked);
    EACH(source_file, file, u->files) {
        if (!*file->name || !file->text) continue;
        add_part(reply, RECIPE_HEADER_NAME, file->path);
        add_part(reply, RECIPE_HEADER, file->text);
    }
}

static void read_input(text *request) {
    char chunk[1 << 16];
    for (size_t count; (count = fread(chunk, 1, sizeof chunk, stdin));)
        clt_append(request, chunk, count);
}

int main(int argc, char **argv) {
    alarm(MOST_SECONDS);
    static source_program p = {.kernel_name = ""};
    static text request, reply, key;
    p.has_device = argc == 1 && !isatty(STDIN_FILENO);
    if (p.has_device)
        read_input(&request);
    else
        read_command_line(argc, argv, &request);
    if (request.failed) refuse("the rewriter ran out of memory");
    read_request(&p, &request);

    EACH(unit, u, p.units) preprocess(&p, u, &reply);
    if (reply.length) send_reply(&reply);
    EACH(unit, u, p.units) if (!*p.kernel_name) write_recipe(u, &reply);
    if (!*p.kernel_name) send_reply(&reply);
    const char *cache = find_part(&request, REQUEST_CACHE);
    p.needs_single_exits = is_for_pocl(&p);
    p.is_for_nvidia = is_for_nvidia(&p);
    make_key(&p, &key);
    if (*cache && clt_cache_load(cache, &key, &reply, 1)) send_reply(&reply);
    EACH(unit, u, p.units) parse(&p, u);
    make_twin(&p, &reply);
    if (*cache) clt_cache_store(cache, CACHE_BYTES, &key, &reply, 1);
    send_reply(&reply);
}
