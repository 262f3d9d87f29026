#include "formats/input.h"

#include "base/sizes.h"
#include "base/stream.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* Real data seldom packs better than 10 to 1, and a bomb packs about 1000 to 1. */
#define TRUSTED_EXPANSION (128 * MIB)
#define MOST_SPOOLED (UINT64_C(16) << 30)
enum { MOST_EXPANSION_RATIO = 200, BLOCK = 65536 };

static bool spool(input *in) {
    FILE *copy = clt_temporary_stream();
    if (!copy)
        return complain(in->complaint, "cannot make a temporary file for it: %s", strerror(errno));
    char block[BLOCK];
    size_t count;
    in->size = 0;
    while (in->size <= MOST_SPOOLED && (count = fread(block, 1, sizeof block, in->file)) > 0 &&
           fwrite(block, 1, count, copy) == count)
        in->size += count;
    int error = ferror(in->file) || ferror(copy) || fflush(copy) ? errno : 0;
    fclose(in->file);
    in->file = copy;
    if (error)
        return complain(in->complaint, "cannot read it into a temporary file: %s", strerror(error));
    if (in->size > MOST_SPOOLED)
        return complain(in->complaint, "a pipe may bring at most %s: save the data to a file",
                        clt_bytes_label(MOST_SPOOLED).s);
    return true;
}

/* On Windows zlib's offsets have 32 bits, and it answers -1 past them. */
static uint64_t packed_position(const input *in, uint64_t packed_size) {
    z_off_t offset = gzoffset(in->gzip);
    return offset < 0 ? packed_size : (uint64_t)offset;
}

static bool measure_gzip(input *in) {
    uint64_t packed_size = in->size;
    char block[BLOCK];
    int count, code;
    for (in->size = 0; (count = gzread(in->gzip, block, sizeof block)) > 0;) {
        in->size += (uint64_t)count;
        uint64_t packed = packed_position(in, packed_size);
        if (in->size > TRUSTED_EXPANSION && in->size / MOST_EXPANSION_RATIO > packed)
            return complain(in->complaint,
                            "its first %s unpack to %s, more than %d times as much, like a gzip "
                            "bomb: if the data is real, gunzip it first",
                            clt_bytes_label(packed).s, clt_bytes_label(in->size).s,
                            MOST_EXPANSION_RATIO);
    }
    const char *why = gzerror(in->gzip, &code), *colon = strstr(why, ": ");
    if (code != Z_OK)
        return complain(in->complaint,
                        "the gzip data is %s after %" PRIu64 " bytes, which unpack to %" PRIu64
                        " (%s)",
                        code == Z_BUF_ERROR ? "cut short" : "damaged",
                        packed_position(in, packed_size), in->size, colon ? colon + 2 : why);
    return gzrewind(in->gzip) == 0 || complain(in->complaint, "cannot go back to its start");
}

static bool open_gzip(input *in) {
    int descriptor = clt_copy_descriptor(in->file, true);
    if (descriptor >= 0) in->gzip = gzdopen(descriptor, "rb");
    if (!in->gzip) {
        int error = errno;
        if (descriptor >= 0) clt_close_descriptor(descriptor);
        return complain(in->complaint, "cannot read it: %s", strerror(error));
    }
    gzbuffer(in->gzip, BLOCK);
    return measure_gzip(in);
}

bool open_input(input *in, complaint *c) {
    *in = (input){.complaint = c};
    bool is_stdin = strcmp(c->path, "-") == 0;
    in->file = is_stdin ? clt_copy_stream(stdin) : clt_open_stream(c->path, OPEN_TO_READ);
    int error = in->file ? clt_stream_size(in->file, &in->size) : errno;
    if (error == EISDIR) return complain(c, "this is a folder, not a file");
    if (error && error != ESPIPE) return complain(c, "cannot open it: %s", strerror(error));
    if ((error || is_stdin) && !spool(in)) return false;

    unsigned char magic[4];
    bool is_gzip = clt_seek(in->file, 0) && fread(magic, sizeof magic, 1, in->file) &&
                   memcmp(magic, "\x1f\x8b\x08", 3) == 0 && magic[3] < 0x20;
    return is_gzip ? open_gzip(in) : seek_input(in, 0);
}

void close_input(input *in) {
    if (in->gzip) gzclose(in->gzip);
    if (in->file) fclose(in->file);
}

bool read_input(input *in, void *to, size_t count, const char *what) {
    if (count > in->size - in->position)
        return complain(in->complaint,
                        "the file ends at byte %" PRIu64 ", within %s, which needs %" PRIu64,
                        in->size, what, in->position + count);
    errno = 0;
    size_t got = !count     ? 0
                 : in->gzip ? gzfread(to, 1, count, in->gzip)
                            : fread(to, 1, count, in->file);
    in->position += got;
    return got == count || complain(in->complaint, "cannot read byte %" PRIu64 ": %s", in->position,
                                    errno ? strerror(errno) : "the file changed while it was read");
}

/* What gzseek does, but with 64 bits on every system. */
static bool seek_gzip(input *in, uint64_t position) {
    char block[BLOCK];
    bool goes_back = position < in->position;
    if (goes_back && gzrewind(in->gzip) != 0) return false;
    for (uint64_t left = goes_back ? position : position - in->position; left;) {
        int count = gzread(in->gzip, block, left < BLOCK ? (unsigned)left : BLOCK);
        if (count <= 0) return false;
        left -= (uint64_t)count;
    }
    return true;
}

bool seek_input(input *in, uint64_t position) {
    bool moved = in->gzip ? seek_gzip(in, position) : clt_seek(in->file, position);
    in->position = position;
    return moved || complain(in->complaint, "cannot go to byte %" PRIu64, position);
}
