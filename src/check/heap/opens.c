/* Notes which files the program reads, since one of them may hold a kernel. */
#undef _FORTIFY_SOURCE   /* which would define these functions inline */
#undef _FILE_OFFSET_BITS /* which would rename them */
#undef _TIME_BITS

#include "check/heap/heap.h"
#include "check/heap/next.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

EXPORTED opened_files cleat_check_opened;

/* The .py and .pyc of Python, the endings of OpenCL C, and headers. */
static bool is_code(const char *path) {
    const char *ending = strrchr(path, '.');
    return ending && (strstr(ending, "cl") || !strncmp(ending, ".py", 3) || !strcmp(ending, ".h"));
}

static void add_path(const char *path, size_t bytes) {
    path_ring *ring = is_code(path) ? &cleat_check_opened.code : &cleat_check_opened.others;
    size_t start = atomic_fetch_add(&ring->written, bytes);
    for (size_t i = 0; i < bytes; i++)
        atomic_store_explicit(&ring->bytes[(start + i) % RING_BYTES], path[i],
                              memory_order_relaxed);
}

/* A signal's handler may call open, and so this uses no stdio. */
static void note_file(int file) {
    bool (*is_in_call)(void) = cleat_check_opened.is_in_call;
    if (file < 0 || (is_in_call && is_in_call())) return;
    char link[32] = "/proc/self/fd/", path[LONGEST_PATH];
    char *digit = link + strlen(link);
    for (int rest = file; rest >= 10; rest /= 10)
        digit++;
    do
        *digit-- = (char)('0' + file % 10);
    while (file /= 10);
    int saved = errno;
    ssize_t length = readlink(link, path, sizeof path - 1);
    errno = saved;
    if (length <= 0) return;
    path[length] = '\0';
    if (strncmp(path, "/proc/", 6) != 0 && strncmp(path, "/sys/", 5) != 0)
        add_path(path, (size_t)length + 1);
}

static int note_open(int file, int flags) {
    if ((flags & O_ACCMODE) != O_WRONLY && !(flags & (O_DIRECTORY | O_TRUNC))) note_file(file);
    return file;
}

static FILE *note_stream(FILE *stream, const char *mode) {
    if (stream && *mode == 'r') note_file(fileno(stream));
    return stream;
}

/* Declares `mode`, which is passed only if the file may be created. */
#define TAKE_MODE(flags)                                                                           \
    va_list rest;                                                                                  \
    va_start(rest, flags);                                                                         \
    mode_t mode = (flags)&O_CREAT || ((flags)&O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;  \
    va_end(rest)

#define WRAP_OPENS(open, openat, fopen)                                                            \
    DEFINE_NEXT(open)                                                                              \
    DEFINE_NEXT(openat)                                                                            \
    DEFINE_NEXT(fopen)                                                                             \
    EXPORTED int open(const char *path, int flags, ...) {                                          \
        TAKE_MODE(flags);                                                                          \
        return note_open(NEXT(open)(path, flags, mode), flags);                                    \
    }                                                                                              \
    EXPORTED int openat(int folder, const char *path, int flags, ...) {                            \
        TAKE_MODE(flags);                                                                          \
        return note_open(NEXT(openat)(folder, path, flags, mode), flags);                          \
    }                                                                                              \
    EXPORTED FILE *fopen(const char *path, const char *mode) {                                     \
        return note_stream(NEXT(fopen)(path, mode), mode);                                         \
    }

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */
WRAP_OPENS(open, openat, fopen)
WRAP_OPENS(open64, openat64, fopen64)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
