#include "check/twin/recipe.h"

#include "base/cache.h"
#include "check/twin/rewriter.h"
#include "check/twin/settings.h"

#include <inttypes.h>

void write_recipe(program *p, const char *options) {
    if (!p->is_from_source) return;
    clt_text_free(&p->recipe);
    add_part(&p->recipe, RECIPE_SOURCE, clt_string(&p->source));
    add_part(&p->recipe, RECIPE_OPTIONS, options ? options : "");
}

void freeze_recipe(call *c, program *p) {
    const context *x = p->object.context;
    if (!p->is_from_source || !x ||
        (!strstr(clt_string(&p->source), "include") &&
         !strstr(clt_string(&p->options), "-include")))
        return;
    /* What is preprocessed holds for one kind of device. */
    cl_uint devices = 0;
    REAL(clGetContextInfo, x->object.handle, CL_CONTEXT_NUM_DEVICES, sizeof devices, &devices,
         NULL);
    if (devices != 1) return;
    text reply = {0};
    unlock_call(c);
    ask_rewriter(x->object.handle, x->device, &p->recipe, NULL, 0, &reply);
    relock_call(c, CL_SUCCESS);
    if (*find_part(&reply, RECIPE_PREPROCESSED)) {
        clt_text_free(&p->recipe);
        p->recipe = reply;
    } else {
        clt_text_free(&reply);
    }
}

static text key_of(const unsigned char *binary, size_t length) {
    text key = {0};
    clt_print(&key, "recipe 1 %zu %" PRIx64, length, clt_hash(HASH_SEED, binary, length));
    return key;
}

void remember_binaries(const program *p, unsigned char *const *binaries, size_t count) {
    size_t sizes[MOST_DEVICES] = {0};
    if (!p->recipe.length || !settings.cache ||
        REAL(clGetProgramInfo, p->object.handle, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes,
             NULL))
        return;
    for (size_t i = 0; i < count && i < MOST_DEVICES; i++) {
        if (!sizes[i] || !binaries[i]) continue;
        text key = key_of(binaries[i], sizes[i]);
        clt_cache_store(settings.cache, CACHE_BYTES, &key, &p->recipe, 1);
        clt_text_free(&key);
    }
}

void recall_recipe(program *p, const unsigned char *binary, size_t length) {
    text key = key_of(binary, length);
    if (settings.cache) clt_cache_load(settings.cache, &key, &p->recipe, 1);
    clt_text_free(&key);
}
