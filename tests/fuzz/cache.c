/* An entry of the program cache, without the hash at its end, which is added here so that the rest
 * is read. Its key is "k", and its parts are a binary and signatures. */
#include "fuzz.h"

#include "base/cache.h"
#include "base/file.h"
#include "driver/signature.h"

static void note_path(const folder_entry *entry, void *path) {
    clt_print(path, "%s", entry->path);
}

static void decode(text *encoded) {
    signatures *s = clt_decode_signatures(encoded);
    if (!s) return;
    text printed = {0}, again = {0};
    for (size_t i = 0; i < s->kernel_count; i++)
        clt_print_signature(&s->kernels[i], &printed);
    /* A launch copies this many bytes from a number, and divides by the lanes. */
    for (const cleat_parameter *p = s->parameters; p < s->parameters + s->parameter_count; p++)
        REQUIRE(!p->element ||
                (p->lanes && p->lanes <= 16 &&
                 p->size == cleat_type_size(p->element) * (p->lanes == 3 ? 4 : p->lanes)));
    clt_encode_signatures(s, &again);
    signatures *copy = clt_decode_signatures(&again);
    REQUIRE(copy && copy->parameter_count == s->parameter_count);
    clt_release_signatures(copy);
    clt_release_signatures(s);
    clt_text_free(&printed);
}

void fuzz(feed in) {
    static text path;
    const text key = {"k", 1, 0, false};
    text parts[2] = {{0}}, entry = take_text(&in, REST);
    if (!path.length) {
        clt_cache_store("entries", MIB, &key, parts, COUNT_OF(parts));
        clt_list_folder("entries", note_path, &path);
    }
    uint64_t hash = clt_hash(HASH_SEED, entry.data, entry.length);
    clt_append(&entry, &hash, sizeof hash);
    put_file(clt_string(&path), &entry);
    if (clt_cache_load("entries", &key, parts, COUNT_OF(parts))) decode(&parts[1]);
    clt_text_free(&parts[0]); /* a miss leaves nothing in the other, or it would leak */
    /* Mutation seldom keeps the lengths true, so the bytes are also tried as signatures alone. */
    clt_truncate(&entry, entry.length - sizeof hash);
    decode(&entry);
}
