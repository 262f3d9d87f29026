#include "check/twin/macros.h"

#include "base/cache.h"
#include "base/os.h"
#include "base/sizes.h"
#include "check/layer/dispatch.h"
#include "check/twin/settings.h"
#include "driver/compiler.h"
#include "driver/queries.h"

#include <stdlib.h>

enum { ROOM = 1 << 18, MOST_KEPT = 1 << 18 };

void open_macros(device_macros *m, cl_context context, cl_device_id device, const char *options) {
    *m = (device_macros){context, device, .options = {0}};
    clt_print(&m->options, "-w");
    for (const char *at = options; (at = strstr(at, "-cl-")); at++)
        if ((at == options || at[-1] == ' ') && !clt_starts_with(at, "-cl-kernel-arg-info"))
            clt_print(&m->options, " %.*s", (int)strcspn(at, " \t\n"), at);
    cleat_device_info info;
    clt_describe_device(device, &info);
    const char *extra = clt_env("POCL_EXTRA_BUILD_FLAGS");
    clt_print(&m->key, "macros\n%s\n%s\n%s\n%s\n%s\n%s", info.platform, info.name, info.version,
              info.driver, clt_string(&m->options), extra ? extra : "");
    if (settings.cache) clt_cache_load(settings.cache, &m->key, &m->answers, 1);
    if (m->answers.length > MOST_KEPT) clt_text_free(&m->answers);
}

/* The parentheses keep a value with commas in it as one argument. */
static void write_probe(const text *reply, text *code) {
    clt_print(code, "#define CK_QUOTE(x) #x\n#define CK_EXPAND(x) CK_QUOTE(x)\n__constant char "
                    "ck_text[] = \"\"\n");
    EACH_PART(at, reply) {
        if (*at == REPLY_QUESTION && strcmp(at + 1, GENERIC_PROBE) != 0)
            clt_print(code,
                      "#ifdef %s\n\"%s=\" CK_EXPAND((%s)) \"\\n\"\n#else\n\"%s\\n\"\n#endif\n",
                      at + 1, at + 1, at + 1, at + 1);
    }
    clt_print(
        code,
        ";\n__kernel void ck_probe(__global char *out) {\nint *any = 0;\n"
        "out[0] = __builtin_types_compatible_p(__typeof__(any), __private int *) ? '0' : '1';\n"
        "for (uint i = 0; i < sizeof ck_text && i + 2 < %d; i++) out[i + 1] = ck_text[i];\n}\n",
        ROOM);
}

static void take_answers(device_macros *m, const char *output) {
    clt_print(&m->answers, "%c" GENERIC_PROBE "=%c%c", REQUEST_MACRO, *output, '\0');
    for (const char *line = output + 1, *end; (end = strchr(line, '\n')); line = end + 1) {
        int name = (int)strcspn(line, "=\n"), value = (int)(end - line) - name - 3;
        clt_print(&m->answers, "%c%.*s", REQUEST_MACRO, name, line);
        if (value >= 0) clt_print(&m->answers, "=%.*s", value, line + name + 2);
        clt_append(&m->answers, "", 1);
    }
}

bool answer_questions(device_macros *m, const text *reply) {
    text code = {0};
    write_probe(reply, &code);
    char *output = calloc(ROOM, 1);
    build_job job = {m->context, m->device,
                     REAL(clCreateCommandQueue, m->context, m->device, 0, NULL),
                     .code = clt_string(&code), .options = clt_string(&m->options)};
    bool has_run =
        output && job.queue && clt_ask_device(&job, "ck_probe", output, ROOM - 1) == CL_SUCCESS;
    if (has_run) take_answers(m, output);
    if (has_run && settings.cache)
        clt_cache_store(settings.cache, CACHE_BYTES, &m->key, &m->answers, 1);
    if (job.queue) REAL(clReleaseCommandQueue, job.queue);
    free(output);
    clt_text_free(&code);
    return has_run;
}

void close_macros(device_macros *m) {
    clt_text_free(&m->options);
    clt_text_free(&m->key);
    clt_text_free(&m->answers);
}
