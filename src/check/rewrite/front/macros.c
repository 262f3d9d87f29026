/* A twin must take the branches of each #if that the device's compiler took. So the device is asked
 * about every name that a conditional tests. No other macro is imported, since drivers define ones
 * like `max` and `inline`, which mean something only beside their own headers. */
#include "check/rewrite/front/front.h"

#include <ctype.h>
#include <stdlib.h>

#define POCL_MACRO "POCL_DEVICE_ADDRESS_BITS"
#define NVIDIA_MACRO "cl_nv_pragma_unroll"

void ask_about(source_program *p, const char *name, text *questions) {
    void **was_seen = slot_for(&p->seen_names, name);
    if (*was_seen || isdigit((unsigned char)*name) || strcmp(name, "defined") == 0 ||
        clt_starts_with(name, "__has_") || clt_starts_with(name, "__VA_"))
        return;
    *was_seen = p;
    push(&p->asked, name);
    if (p->has_device && !*slot_for(&p->macros, name)) add_part(questions, REPLY_QUESTION, name);
}

void ask_about_compiler(source_program *p, text *questions) {
    ask_about(p, "__OPENCL_C_VERSION__", questions);
    ask_about(p, GENERIC_PROBE, questions);
    ask_about(p, POCL_MACRO, questions);
    ask_about(p, NVIDIA_MACRO, questions);
}

void ask_about_conditionals(source_program *p, const char *source, text *questions) {
    bool in_condition = false, follows_hash = false, follows_defined = false;
    for (const char *at = source; *at;) {
        size_t length = name_length(at);
        if (!length) {
            if (*at == '\\')
                at += strspn(at + 1, "\r") + (at[1] != '\0');
            else if (*at == '\n')
                in_condition = follows_hash = false;
            follows_hash |= *at == '#';
            at = skip_token(at);
            continue;
        }
        if (in_condition || follows_defined) ask_about(p, slice(at, length), questions);
        in_condition |= follows_hash && (clt_starts_with(at, "if") || clt_starts_with(at, "elif"));
        follows_defined = length == strlen("defined") && clt_starts_with(at, "defined");
        follows_hash = false;
        at += length;
    }
}

/* Whether the preprocessor could compute with it. */
static bool is_arithmetic(const char *value) {
    for (const char *at = value; *at; at += name_length(at) ? name_length(at) : 1) {
        bool is_float = isdigit((unsigned char)*at) && at[strspn(at, "0123456789")] == 'e';
        if (is_float || !(isdigit((unsigned char)*at) || strchr(" ()+-*/<>|&~", *at))) return false;
    }
    return true;
}

void define_device_macros(const source_program *p, list *arguments) {
    EACH(const char, name, p->asked) {
        const char *answer = *slot_for((void **)&p->macros, name);
        if (!answer || strcmp(name, "__LINE__") == 0 || strcmp(name, "__FILE__") == 0) continue;
        push(arguments, format("-U%s", name));
        if (*answer)
            push(arguments, format("-D%s=%s", name, is_arithmetic(answer + 1) ? answer + 1 : name));
    }
}

static long number_for(source_program *p, const char *name) {
    const char *answer = *slot_for(&p->macros, name);
    return answer && *answer ? strtol(answer + 1, NULL, 10) : 0;
}

const char *language_option(source_program *p) {
    long version = number_for(p, "__OPENCL_C_VERSION__");
    return version >= 300 ? "-cl-std=CL3.0" : version >= 200 ? "-cl-std=CL2.0" : "-cl-std=CL1.2";
}

bool is_for_pocl(source_program *p) {
    return number_for(p, POCL_MACRO);
}

bool is_for_nvidia(source_program *p) {
    const char *answer = *slot_for(&p->macros, NVIDIA_MACRO);
    return answer && *answer;
}

bool has_generic_pointers(source_program *p) {
    return number_for(p, GENERIC_PROBE);
}
