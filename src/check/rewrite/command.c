/* The rewriter as a command: it prints one kernel's twin, and needs no device. */
#include "check/rewrite/command.h"

#include "base/file.h"
#include "check/rewrite/front/front.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>

static const char usage[] =
    "usage: cleat-rewrite [--macro NAME=VALUE]... [--timeout | --trace | --lines] FILE KERNEL "
    "[BUILD_OPTIONS]\n"
    "Prints the instrumented kernel that `cleat check` would launch.\n"
    "--macro gives a macro of the device's compiler. It has no others.\n"
    "--timeout, --trace and --lines give the forms that those options launch.\n";

static char *folder;

static bool print_twin(const text *reply) {
    if (folder) clt_remove_folder(folder);
    const char *refusal = find_part(reply, REPLY_REFUSAL);
    if (*refusal) {
        fprintf(stderr, "cleat-rewrite: %s\n", refusal);
        return false;
    }
    text target = {0};
    describe_target((twin_target){.has_long_atomics = true}, &target);
    printf("%s%s\n%s", keep_text(&target), find_part(reply, REPLY_RUNTIME),
           find_part(reply, REPLY_UNIT));
    EACH_PART(at, reply) {
        const char *gap = at + 1;
        if (*at == REPLY_GAP && clt_take_count(&gap))
            fprintf(stderr, "cleat-rewrite: not checked: %s\n", gap);
    }
    return true;
}

static void describe_language(const char *options, text *request) {
    const char *standard = strstr(options, "-cl-std=CL");
    int major = standard ? standard[strlen("-cl-std=CL")] - '0' : 1;
    add_part(request, REQUEST_MACRO,
             format("__OPENCL_C_VERSION__=%d", major < 2 ? 120 : 100 * major));
    add_part(request, REQUEST_MACRO, format(GENERIC_PROBE "=%d", major == 2));
}

void read_command_line(int argc, char **argv, text *request) {
    static const struct option table[] = {
        {"help", no_argument, NULL, 'h'},    {"macro", required_argument, NULL, 'm'},
        {"timeout", no_argument, NULL, 'o'}, {"trace", no_argument, NULL, 't'},
        {"lines", no_argument, NULL, 'l'},   {0}};
    text macros = {0};
    unsigned rules = KERNEL_RULES & ~RULE_BIT(HANG);
    int found;
    while ((found = getopt_long(argc, argv, "+h", table, NULL)) > 0 && strchr("motl", found)) {
        if (found == 'm') add_part(&macros, REQUEST_MACRO, optarg);
        if (found == 'o') rules = KERNEL_RULES;
        if (found == 't') rules = KERNEL_RULES | TOOL_TRACE;
        if (found == 'l') rules = TOOL_LINES;
    }
    if (found != -1 || argc - optind < 2 || argc - optind > 3) {
        fputs(usage, found == 'h' ? stdout : stderr);
        exit(found == 'h' ? 0 : 2);
    }
    deliver_reply = print_twin;
    const char *source = read_whole(argv[optind]),
               *options = argc - optind > 2 ? argv[optind + 2] : "";
    if (!source) refuse("cannot read %s", argv[optind]);
    folder = mkdtemp((char *)scratch("cleat-rewrite-XXXXXX"));
    if (!folder) refuse("cannot make a temporary folder: %s", strerror(errno));
    setenv("TMPDIR", folder, 1);

    add_part(request, REQUEST_KERNEL, argv[optind + 1]);
    add_part(request, REQUEST_RULES, format("%u", rules));
    describe_language(options, request);
    clt_append(request, macros.data, macros.length);
    clt_text_free(&macros);
    add_part(request, RECIPE_SOURCE, source);
    add_part(request, RECIPE_OPTIONS, options);
}
