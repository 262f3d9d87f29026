#include "core/refusal.h"

#include "core/array.h"
#include "core/work.h"

cleat_status clt_refuse_everywhere(const cleat_message *why, const cleat_arg *args, size_t count,
                                   const cleat_device *done) {
    cleat_status status = CLEAT_OK;
    for (size_t i = 0; i < count; i++) {
        cleat_device *device =
            args[i].kind == CLEAT_ARG_ARRAY ? cleat_array_device(args[i].as.array) : NULL;
        bool seen = !device || device == done;
        for (size_t j = 0; j < i && !seen; j++)
            seen = array_on(device, &args[j]) != NULL;
        if (seen) continue;
        failure *f = clt_copy_failure(why);
        if (f->references) f->reported = done || status != CLEAT_OK;
        clt_lock(&device->lock);
        cleat_status here =
            clt_submit(device, &(work){"the call", why->where, args, count, .refusal = f});
        clt_unlock(&device->lock);
        if (status == CLEAT_OK) status = here;
    }
    if (!done && status == CLEAT_OK) clt_print_message(why, NULL);
    return status != CLEAT_OK ? status : why->status;
}

cleat_status cleat_refuse_at(cleat_status status, const char *why, const cleat_arg *args,
                             size_t count, const char *where) {
    if (status == CLEAT_OK) status = CLEAT_INVALID;
    return clt_refuse_everywhere(
        &(cleat_message){status, 0, why ? why : cleat_status_text(status), where}, args,
        args ? count : 0, NULL);
}
