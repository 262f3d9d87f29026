#include "core/discovery.h"

#include "base/os.h"
#include "base/sizes.h"
#include "diagnose/codes.h"
#include "diagnose/drivers.h"
#include "driver/queries.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PLATFORMS = 32, MOST_DEVICES = 128 };

typedef struct {
    cleat_device_list list; /* first, so that the public pointer is the census's */
    cleat_device_info infos[MOST_DEVICES];
    const cleat_device_info *pointers[MOST_DEVICES];
    cl_device_id ids[MOST_DEVICES];
    cl_platform_id platforms[MOST_DEVICES];
    text reason, advice;
} census;

static void note_trouble(census *c, const char *action, cl_int code) {
    clt_print(&c->advice, "%s failed with %s, so a device may be missing\n", action,
              clt_code_label(code).s);
}

static void add_platform(census *c, cl_platform_id platform) {
    cl_device_id ids[MOST_DEVICES];
    cl_uint count = 0;
    cl_int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, ids, &count);
    if (code && code != CL_DEVICE_NOT_FOUND) note_trouble(c, "listing a platform's devices", code);
    if (code) return;
    for (size_t i = 0; i < count && i < MOST_DEVICES && c->list.count < MOST_DEVICES; i++) {
        size_t at = c->list.count;
        code = clt_describe_device(ids[i], &c->infos[at]);
        if (code) {
            note_trouble(c, "asking a device for its limits", code);
            continue;
        }
        c->ids[at] = ids[i];
        c->platforms[at] = platform;
        c->pointers[at] = &c->infos[at];
        c->list.count++;
    }
}

static census *take_census(void) {
    census *c = calloc(1, sizeof *c);
    if (!c) return NULL;
    c->list.devices = c->pointers;
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    cl_int code = clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
    if (code && code != CL_PLATFORM_NOT_FOUND_KHR) note_trouble(c, "listing the platforms", code);
    for (size_t i = 0; !code && i < min_size(count, MOST_PLATFORMS); i++)
        add_platform(c, platforms[i]);
    return c;
}

/* Apart from the census, since looking for drivers loads them. */
static void add_advice(census *c) {
    text platforms = {0};
    for (size_t i = 0; i < c->list.count; i++) {
        clt_print(&platforms, "%s\n", c->infos[i].platform);
        clt_defect_advice(&c->infos[i], &c->advice);
    }
    clt_driver_advice(clt_string(&platforms), &c->advice);
    clt_text_free(&platforms);
}

static int class_of(const cleat_device_info *info) {
    return info->kind != CLEAT_GPU ? info->kind == CLEAT_CPU : info->shares_host_memory ? 2 : 3;
}

static bool is_faster(const cleat_device_info *a, const cleat_device_info *b) {
    if (class_of(a) != class_of(b)) return class_of(a) > class_of(b);
    return (uint64_t)a->compute_units * a->clock_mhz > (uint64_t)b->compute_units * b->clock_mhz;
}

static bool is_word(const char *selector, const char *word) {
    return clt_is_word_nocase(selector, strlen(selector), word);
}

static bool matches(const char *selector, size_t index, const cleat_device_info *info) {
    const char *end = selector;
    size_t wanted;
    /* A larger number is a model's, as in "4090". */
    if (clt_parse_count(&end, &wanted) && !*end && wanted < MOST_DEVICES) return index == wanted;
    if (is_word(selector, "cpu")) return info->kind == CLEAT_CPU;
    if (is_word(selector, "gpu")) return info->kind == CLEAT_GPU;
    return clt_contains_nocase(info->name, selector) ||
           clt_contains_nocase(info->platform, selector) ||
           (is_word(selector, "pocl") && strstr(info->platform, "Portable Computing Language"));
}

static void explain_choice(census *c, const char *selector, const char *origin, size_t candidates) {
    static const char *const classes[] = {"device", "CPU, and there is no GPU", "integrated GPU",
                                          "discrete GPU"};
    if (!c->list.count) {
        clt_print(&c->reason, "there is no OpenCL device");
    } else if (!candidates) {
        clt_print(
            &c->reason,
            "no device matches %s\"%s\"; choose by index, `cpu`, `gpu` or part of a name from:",
            origin, selector);
        for (size_t i = 0; i < c->list.count; i++)
            clt_print(&c->reason, "\n  %zu: %s (%s)", i, c->infos[i].name, c->infos[i].platform);
    } else if (*selector) {
        clt_print(&c->reason, "it matches %s\"%s\"", origin, selector);
    } else if (candidates == 1) {
        clt_print(&c->reason, "it is the only device");
    } else {
        clt_print(&c->reason, "by compute units times clock, it is the fastest %s",
                  classes[class_of(&c->infos[c->list.preferred])]);
    }
}

static void choose(census *c, const char *selector) {
    const char *origin = "";
    if (!selector || !*selector) {
        selector = clt_env("CLEAT_DEVICE") ? clt_env("CLEAT_DEVICE") : "";
        origin = "CLEAT_DEVICE=";
    }
    size_t candidates = 0;
    c->list.preferred = c->list.count;
    for (size_t i = 0; i < c->list.count; i++) {
        if (!matches(selector, i, &c->infos[i])) continue;
        if (!candidates++ || is_faster(&c->infos[i], &c->infos[c->list.preferred]))
            c->list.preferred = i;
    }
    explain_choice(c, selector, origin, candidates);
}

cleat_device_list *cleat_list_devices(void) {
    census *c = take_census();
    if (!c) return NULL;
    choose(c, NULL);
    add_advice(c);
    c->list.reason = clt_string(&c->reason);
    c->list.advice = clt_string(&c->advice);
    return &c->list;
}

void cleat_device_list_free(cleat_device_list *list) {
    census *c = (census *)list;
    if (!c) return;
    clt_text_free(&c->reason);
    clt_text_free(&c->advice);
    free(c);
}

failure *clt_select_device(const char *selector, cl_platform_id *platform, cl_device_id *id,
                           cleat_device_info *info, const char *where) {
    census *c = take_census();
    if (!c) return clt_out_of_memory();
    choose(c, selector);
    size_t chosen = c->list.preferred;
    failure *f = NULL;
    if (chosen < c->list.count) {
        *platform = c->platforms[chosen];
        *id = c->ids[chosen];
        *info = c->infos[chosen];
    } else {
        add_advice(c);
        clt_print(&c->reason, "\n%s", clt_string(&c->advice));
        f = clt_failure_from(CLEAT_NO_DEVICE, where, &c->reason);
    }
    cleat_device_list_free(&c->list);
    return f;
}
