/* The way to and from Windows's own calls, whose strings are UTF-16 and whose errors are not
 * errno's. What is returned by pointer is to be freed, and NULL comes with GetLastError() set. */
#ifndef CLEAT_BASE_WINDOWS_WIDE_H
#define CLEAT_BASE_WINDOWS_WIDE_H

#define WIN32_LEAN_AND_MEAN
#include <stdio.h>
#include <windows.h>

wchar_t *clt_widen(const char *utf8);
char *clt_narrow(const wchar_t *wide);

/* Absolute, and in the form that is not held to MAX_PATH if it is long. */
wchar_t *clt_wide_path(const char *path);

/* CreateFileW, for folders too. Others may read, write, rename and remove the file meanwhile. */
HANDLE clt_open_handle(const char *path, DWORD access, DWORD disposition, DWORD flags);

HANDLE clt_handle_of(FILE *stream);

/* The errno value that is nearest to GetLastError(). */
int clt_last_errno(void);

#endif
