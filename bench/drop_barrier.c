/* Preloaded, it blanks the barrier that $DROP_BARRIER numbers, from 1, in each program that is made
 * from source, and says on stderr that there was one. See dropped_barriers.py. */
#include "base/os.h"
#include "base/text.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

typedef cl_program creator(cl_context, cl_uint, const char **, const size_t *, cl_int *);

static void drop(char *source, size_t number) {
    for (char *at = source; at && (at = strstr(at, "barrier(CLK")); at++) {
        if (--number) continue;
        memset(at, ' ', strcspn(at, ")") + 1);
        fputs("dropped a barrier\n", stderr);
        return;
    }
}

__attribute__((visibility("default"))) cl_program
clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                          const size_t *lengths, cl_int *errcode_ret) {
    text source = {0};
    for (cl_uint i = 0; i < count; i++)
        clt_append(&source, strings[i], lengths && lengths[i] ? lengths[i] : strlen(strings[i]));
    size_t number = 0;
    const char *chosen = clt_env("DROP_BARRIER");
    if (chosen && clt_parse_count(&chosen, &number) && number) drop(source.data, number);
    creator *real;
    *(void **)&real = dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), "clCreateProgramWithSource");
    cl_program made = real(context, 1, &(const char *){clt_string(&source)}, NULL, errcode_ret);
    clt_text_free(&source);
    return made;
}
