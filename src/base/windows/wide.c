#include "base/windows/wide.h"

#include <errno.h>
#include <io.h>
#include <stdlib.h>
#include <wchar.h>

static void *allocate(size_t bytes) {
    void *block = malloc(bytes);
    if (!block) SetLastError(ERROR_OUTOFMEMORY);
    return block;
}

wchar_t *clt_widen(const char *utf8) {
    int count = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, utf8, -1, NULL, 0);
    wchar_t *wide = count ? allocate((size_t)count * sizeof *wide) : NULL;
    if (wide) MultiByteToWideChar(CP_UTF8, 0, utf8, -1, wide, count);
    return wide;
}

char *clt_narrow(const wchar_t *wide) {
    int count = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *utf8 = count ? allocate((size_t)count) : NULL;
    if (utf8) WideCharToMultiByte(CP_UTF8, 0, wide, -1, utf8, count, NULL, NULL);
    return utf8;
}

/* C:\a becomes \\?\C:\a, and \\host\a becomes \\?\UNC\host\a. There must be room for that. */
static void lift_length_limit(wchar_t *full) {
    if (wcsncmp(full, L"\\\\?\\", 4) == 0 || wcsncmp(full, L"\\\\.\\", 4) == 0) return;
    size_t dropped = full[0] == L'\\';
    const wchar_t *prefix = dropped ? L"\\\\?\\UNC" : L"\\\\?\\";
    wmemmove(full + wcslen(prefix), full + dropped, wcslen(full + dropped) + 1);
    wmemcpy(full, prefix, wcslen(prefix));
}

wchar_t *clt_wide_path(const char *path) {
    enum { LONGEST_PREFIX = 8, LONGEST_PLAIN = MAX_PATH - 13 /* CreateDirectoryW's limit */ };
    wchar_t *given = clt_widen(path);
    DWORD room = given ? GetFullPathNameW(given, 0, NULL, NULL) : 0;
    wchar_t *full = room ? allocate(((size_t)room + LONGEST_PREFIX) * sizeof *full) : NULL;
    DWORD length = full ? GetFullPathNameW(given, room, full, NULL) : 0;
    free(given);
    if (!length || length >= room) {
        free(full);
        return NULL;
    }
    if (length > LONGEST_PLAIN) lift_length_limit(full);
    return full;
}

HANDLE clt_open_handle(const char *path, DWORD access, DWORD disposition, DWORD flags) {
    wchar_t *wide = clt_wide_path(path);
    if (!wide) return INVALID_HANDLE_VALUE;
    HANDLE file = CreateFileW(wide, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                              NULL, disposition, flags | FILE_FLAG_BACKUP_SEMANTICS, NULL);
    free(wide);
    return file;
}

HANDLE clt_handle_of(FILE *stream) {
    return (HANDLE)_get_osfhandle(_fileno(stream)); // NOLINT(performance-no-int-to-ptr)
}

int clt_last_errno(void) {
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME: return ENOENT;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return EEXIST;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION: return EACCES;
    case ERROR_WRITE_PROTECT: return EROFS;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return ENOSPC;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY: return ENOMEM;
    case ERROR_DIRECTORY: return ENOTDIR;
    case ERROR_DIR_NOT_EMPTY: return ENOTEMPTY;
    case ERROR_FILENAME_EXCED_RANGE: return ENAMETOOLONG;
    case ERROR_TOO_MANY_OPEN_FILES: return EMFILE;
    case ERROR_NO_UNICODE_TRANSLATION: return EILSEQ;
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_INVALID_PARAMETER: return EINVAL;
    default: return EIO;
    }
}
