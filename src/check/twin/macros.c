#include "check/twin/macros.h"

#include "base/cache.h"
#include "base/os.h"
#include "base/sizes.h"
#include "check/layer/dispatch.h"
#include "check/twin/probe.h"
#include "check/twin/settings.h"
#include "driver/compiler.h"
#include "driver/queries.h"

#include <stdlib.h>

enum { MOST_KEPT = 1 << 18 };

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

bool answer_questions(device_macros *m, const text *reply) {
    text code = {0};
    write_probe(reply, &code);
    char *output = calloc(PROBE_ROOM, 1);
    build_job job = {m->context, m->device,
                     REAL(clCreateCommandQueue, m->context, m->device, 0, NULL),
                     .code = clt_string(&code), .options = clt_string(&m->options)};
    bool has_run = output && job.queue &&
                   clt_ask_device(&job, "ck_probe", output, PROBE_ROOM - 1) == CL_SUCCESS;
    if (has_run) take_answers(output, &m->answers);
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
