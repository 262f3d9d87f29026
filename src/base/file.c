#include "base/file.h"

#include "base/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

int clt_read_file(const char *path, size_t limit, text *to) {
    FILE *stream = fopen(path, "rb");
    if (!stream) return errno;
    char block[16384];
    size_t total = 0, count;
    while (total <= limit && (count = fread(block, 1, sizeof block, stream)) > 0) {
        clt_append(to, block, count);
        total += count;
    }
    int error = ferror(stream) ? errno : 0;
    fclose(stream);
    if (total > limit) return EFBIG;
    return to->failed ? ENOMEM : error;
}

bool clt_is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

bool clt_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

char *clt_real_path(const char *path) {
    return realpath(path, NULL);
}

size_t clt_folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

int clt_make_folders(const char *path) {
    char *partial = strdup(path);
    if (!partial) return ENOMEM;
    for (char *slash = strchr(partial, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(partial, 0777);
        *slash = '/';
    }
    free(partial);
    return mkdir(path, 0777) == 0 || errno == EEXIST ? 0 : errno;
}

static int check_existing_folder(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) return errno;
    if (!S_ISDIR(status.st_mode)) return ENOTDIR;
    return access(path, W_OK | X_OK) == 0 ? 0 : errno;
}

int clt_check_folder(const char *path, bool may_create) {
    text ancestor = {0};
    clt_print(&ancestor, "%s", path);
    int error = check_existing_folder(path);
    while (may_create && error == ENOENT && ancestor.length > 1) {
        clt_truncate(&ancestor, ancestor.length - 1);
        clt_truncate(&ancestor, clt_folder_length(ancestor.data));
        error = check_existing_folder(ancestor.length ? ancestor.data : ".");
    }
    clt_text_free(&ancestor);
    return error;
}

bool clt_user_cache_folder(text *to) {
    const char *cache = clt_env("XDG_CACHE_HOME"), *home = clt_env("HOME");
    if (cache)
        clt_print(to, "%s", cache);
    else if (home)
        clt_print(to, "%s/.cache", home);
    return cache || home;
}

void clt_list_folder(const char *folder, void (*visit)(const folder_entry *, void *),
                     void *context) {
    DIR *listing = opendir(folder);
    if (!listing) return;
    text path = {0};
    for (struct dirent *entry; (entry = readdir(listing));) {
        clt_truncate(&path, 0);
        clt_print(&path, "%s/%s", folder, entry->d_name);
        struct stat status;
        if (path.failed || stat(path.data, &status) != 0 || !S_ISREG(status.st_mode)) continue;
        double modified = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec * 1e-9;
        visit(&(folder_entry){path.data, (uint64_t)status.st_size, modified}, context);
    }
    clt_text_free(&path);
    closedir(listing);
}

void clt_touch(const char *path) {
    struct timespec now; /* finer than the file system's own clock */
    clock_gettime(CLOCK_REALTIME, &now);
    utimensat(AT_FDCWD, path, (struct timespec[]){now, now}, 0);
}

static int open_temporary(new_file *file) {
    size_t folder = clt_folder_length(file->path.data);
    int error = EEXIST;
    for (unsigned attempt = 0; error == EEXIST && attempt < 1000; attempt++) {
        clt_truncate(&file->temporary, 0);
        clt_append(&file->temporary, file->path.data, folder);
        clt_print(&file->temporary, ".cleat-%ld-%u.part", (long)getpid(), attempt);
        if (file->temporary.failed) return ENOMEM;
        file->stream = fopen(file->temporary.data, "wbx");
        error = file->stream ? 0 : errno;
    }
    return error;
}

int clt_begin_file(new_file *file, const char *path) {
    *file = (new_file){0};
    struct stat old;
    bool exists = stat(path, &old) == 0;
    /* These may lead to a plain file, which the shell has opened and others may have written to. */
    bool is_stream = clt_starts_with(path, "/dev/std") || clt_starts_with(path, "/dev/fd/");
    if (exists && (is_stream || !S_ISREG(old.st_mode))) {
        file->stream = fopen(path, "ab");
        return file->stream ? 0 : errno;
    }
    if (exists && access(path, W_OK) != 0) return errno;

    char *target = clt_real_path(path); /* so that a link stays a link */
    clt_print(&file->path, "%s", target ? target : path);
    free(target);
    int error = file->path.failed ? ENOMEM : open_temporary(file);
    if (error) {
        clt_text_free(&file->temporary);
        clt_abandon_file(file);
    } else if (exists) {
        fchmod(fileno(file->stream), old.st_mode & 0777);
    }
    return error;
}

int clt_commit_file(new_file *file) {
    bool renames = file->temporary.length > 0;
    int error = 0;
    if (fflush(file->stream) != 0 || (renames && fsync(fileno(file->stream)) != 0)) error = errno;
    if (!error && ferror(file->stream)) error = EIO;
    if (fclose(file->stream) != 0 && !error) error = errno;
    file->stream = NULL;
    if (!error && renames && rename(file->temporary.data, file->path.data) != 0) error = errno;
    if (!error) clt_text_free(&file->temporary);
    clt_abandon_file(file);
    return error;
}

void clt_abandon_file(new_file *file) {
    if (file->stream) fclose(file->stream);
    if (file->temporary.length) remove(file->temporary.data);
    clt_text_free(&file->temporary);
    clt_text_free(&file->path);
    file->stream = NULL;
}

int clt_write_file(const char *path, const text *contents) {
    new_file file;
    int error = clt_begin_file(&file, path);
    if (error) return error;
    fwrite(clt_string(contents), 1, contents->length, file.stream);
    return clt_commit_file(&file);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void clt_remove_folder(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
