#include "check/report/launcher.h"

#include "base/file.h"
#include "base/os.h"
#include "base/sizes.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LAYER "libcleat-layer.so"
#define HEAP_SHIM "libcleat-heap.so"
#define REWRITER "cleat-rewrite"

/* Appends the path of a helper library. Loaders cut their lists at colons and spaces, so one whose
 * path has either is reached through a link in the session's folder. */
static bool find_helper(const char *name, const char *folder, text *path, text *why) {
    static const char *const places[] = {HELPERS_FROM_BIN, "../lib/cleat"};
    char *self = clt_real_path("/proc/self/exe"), *found = NULL;
    for (size_t i = 0; self && !found && i < COUNT_OF(places); i++) {
        clt_truncate(path, 0);
        clt_print(path, "%.*s%s/%s", (int)clt_folder_length(self), self, places[i], name);
        found = clt_real_path(clt_string(path));
    }
    if (!found) clt_print(why, "cannot find %s, which is installed with cleat", clt_string(path));
    clt_truncate(path, 0);
    if (found && strpbrk(found, ": ")) {
        clt_print(path, "%s/%s", folder, name);
        if (symlink(found, clt_string(path)) != 0)
            clt_print(why, "cannot make the link %s: %s", clt_string(path), strerror(errno));
    } else if (found) {
        clt_print(path, "%s", found);
    }
    free(self);
    free(found);
    return !why->length;
}

static void prepend(const char *variable, const char *value) {
    text list = {0};
    const char *old = clt_env(variable);
    clt_print(&list, "%s%s%s", value, old ? ":" : "", old ? old : "");
    setenv(variable, clt_string(&list), 1);
    clt_text_free(&list);
}

static void set_or_clear(const char *variable, const char *value) {
    if (value && *value)
        setenv(variable, value, 1);
    else
        unsetenv(variable);
}

static void set_number(const char *variable, size_t value) {
    char digits[32];
    snprintf(digits, sizeof digits, "%zu", value);
    setenv(variable, digits, 1);
}

/* Without a cache that lasts, twins are still shared between the processes of this run. */
static void set_cache(const char *folder) {
    text cache = {0};
    if (clt_own_cache_folder(NULL, &cache)) clt_print(&cache, "/check");
    char *lasting =
        cache.length && !clt_make_folders(cache.data) ? clt_real_path(cache.data) : NULL;
    clt_truncate(&cache, 0);
    clt_print(&cache, "%s%s", lasting ? lasting : folder, lasting ? "" : "/cache");
    setenv(CACHE_VARIABLE, clt_string(&cache), 1);
    free(lasting);
    clt_text_free(&cache);
}

static bool set_twin_environment(const char *folder, const check_options *options, text *why) {
    int error = options->keep ? clt_make_folders(options->keep) : 0;
    if (!error && options->keep) error = clt_check_folder(options->keep, false);
    if (error)
        return !clt_fault(why, "cannot keep sources in %s: %s", options->keep, strerror(error));
    text rewriter = {0}, absence = {0};
    char *keep = options->keep ? clt_real_path(options->keep) : NULL;
    set_or_clear(REWRITER_VARIABLE,
                 find_helper(REWRITER, folder, &rewriter, &absence) ? rewriter.data : NULL);
    set_or_clear(KEEP_VARIABLE, keep);
    set_or_clear(KERNELS_VARIABLE, options->kernels.data);
    set_number(RULES_VARIABLE, options->rules);
    set_number(BUDGET_VARIABLE, options->budget);
    set_cache(folder);
    free(keep);
    clt_text_free(&rewriter);
    clt_text_free(&absence);
    return true;
}

static bool set_environment(const char *folder, const check_options *options, text *why) {
    text layer = {0}, shim = {0}, numbers = {0};
    if (set_twin_environment(folder, options, why) && find_helper(LAYER, folder, &layer, why) &&
        find_helper(HEAP_SHIM, folder, &shim, why)) {
        for (size_t i = 0; i < LIMIT_COUNT; i++)
            clt_print(&numbers, "%zu,", options->limits[i]);
        setenv(FOLDER_VARIABLE, folder, 1);
        setenv(LIMITS_VARIABLE, clt_string(&numbers), 1);
        prepend("OPENCL_LAYERS", layer.data);
        prepend("OCL_ICD_FILENAMES", layer.data);
        setenv(DRIVERS_VARIABLE, clt_env("OCL_ICD_FILENAMES"), 1);
        prepend("LD_PRELOAD", shim.data);
        prepend("ASAN_OPTIONS",
                "verify_asan_link_order=0"); /* the shim forwards to its allocator */
        /* A binary that was cached earlier has no source to make twins or signatures from. */
        setenv("CLEAT_CACHE", "off", 1);
        setenv("PYOPENCL_NO_CACHE", "1", 1);
        setenv("OPENCV_OPENCL_CACHE_ENABLE", "0", 1);
        /* PoCL 7.0 and 7.1 would repeat a load after a barrier, when the memory has changed. */
        setenv("POCL_PREGION_VALUE_REMAT", "0", 0);
    }
    clt_text_free(&layer);
    clt_text_free(&shim);
    clt_text_free(&numbers);
    return !why->length;
}

/* Waits for the program. A signal from the terminal has reached it too; any other is passed on. */
static void supervise(pid_t child, const sigset_t *signals, collector *c, ending *end) {
    int status = 0;
    for (double collected = clt_now(); waitpid(child, &status, WNOHANG) == 0;) {
        siginfo_t info;
        int received = sigtimedwait(signals, &info, &(struct timespec){.tv_nsec = 500000000});
        if (received > 0 && received != SIGCHLD && info.si_code != SI_KERNEL) kill(child, received);
        if (received == SIGCHLD || clt_now() - collected < 0.4) continue;
        collect(c);
        collected = clt_now();
    }
    end->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    end->status = end->signal ? 128 + end->signal : WEXITSTATUS(status);
}

static bool spawn_and_wait(char **argv, collector *c, ending *end, text *why) {
    static const int passed[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        sigaddset(&signals, passed[i]);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, the status would be lost */
    sigprocmask(SIG_BLOCK, &signals, &before);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child;
    int error = posix_spawnp(&child, argv[0], NULL, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    if (error) {
        end->status = error == ENOENT ? 127 : 126;
        return !clt_fault(why, "cannot run %s: %s%s", argv[0], strerror(error),
                          !strchr(argv[0], '/') && clt_is_file(argv[0])
                              ? "; for the one in this folder, write ./ before it"
                              : "");
    }
    unsetenv("DEBUGINFOD_URLS"); /* finding a line must not wait for a network */
    supervise(child, &signals, c, end);
    finish_collecting(c);
    return true;
}

bool run_checked(char **argv, const check_options *options, collector *c, ending *end, text *why) {
    /* The program's own temporary folder may be the very thing that is wrong. */
    const char *base = clt_env("TMPDIR");
    if (!base || *base != '/' || strpbrk(base, ": ") || clt_check_folder(base, false))
        base = "/tmp";
    text folder = {0}, log = {0};
    clt_print(&folder, "%s/cleat-check-XXXXXX", base);
    *end = (ending){1, 0};
    FILE *empty = NULL;
    if (!folder.failed && mkdtemp(folder.data)) {
        clt_print(&log, "%s/" LOG_NAME, folder.data);
        empty = fopen(clt_string(&log), "w");
    }
    if (!empty || fclose(empty) != 0)
        clt_print(why, "cannot make a temporary folder in %s: %s", base, strerror(errno));
    c->folder = clt_string(&folder);
    bool ran = !why->length && set_environment(c->folder, options, why) &&
               spawn_and_wait(argv, c, end, why);
    clt_remove_folder(c->folder);
    c->folder = NULL;
    clt_text_free(&folder);
    clt_text_free(&log);
    return ran;
}
