#include "base/stream.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

FILE *clt_open_stream(const char *path, open_mode mode) {
    return fopen(path, mode == OPEN_TO_READ ? "rb" : mode == OPEN_TO_APPEND ? "ab" : "wbx");
}

FILE *clt_temporary_stream(void) {
    return tmpfile();
}

FILE *clt_copy_stream(FILE *standard) {
    return fdopen(dup(fileno(standard)), standard == stdin ? "rb" : "wb");
}

int clt_stream_size(FILE *stream, uint64_t *size) {
    struct stat status;
    if (fstat(fileno(stream), &status) != 0) return errno;
    if (!S_ISREG(status.st_mode)) return S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
    *size = (uint64_t)status.st_size;
    return 0;
}

bool clt_seek(FILE *stream, uint64_t position) {
    return fseeko(stream, (off_t)position, SEEK_SET) == 0;
}

int clt_copy_descriptor(FILE *stream, bool from_start) {
    return from_start && lseek(fileno(stream), 0, SEEK_SET) != 0 ? -1 : dup(fileno(stream));
}

void clt_close_descriptor(int descriptor) {
    close(descriptor);
}
