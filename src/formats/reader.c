#include "formats/reader.h"

#include "base/os.h"
#include "base/sizes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 65536 };

static const char *foreign_format(const unsigned char *start, size_t count) {
    static const struct {
        const char *magic, *name;
    } known[] = {
        {"PK\3\4", "a zip archive, such as .npz or .xlsx: unpack it, or save the sheet as CSV"},
        {"\xd0\xcf\x11\xe0", "an old Excel file: save the sheet as CSV"},
        {"\x89HDF", "HDF5: save the data set as .npy"},
        {"\x89PNG", "a PNG image: save its pixels as .npy"},
        {"\xfd\x37zXZ", "packed with xz: unpack it first"},
        {"\x28\xb5\x2f\xfd", "packed with zstd: unpack it first"},
        {"BZh9", "packed with bzip2: unpack it first"},
        {"\x1f\x8b\x08", "gzipped twice: unpack it once"},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (count >= strlen(known[i].magic) &&
            memcmp(start, known[i].magic, strlen(known[i].magic)) == 0)
            return known[i].name;
    return NULL;
}

static bool check_size(reader *r) {
    const layout *l = &r->layout;
    size_t bytes = layout_bytes(l);
    uint64_t present = r->input.size - r->input.position;
    if (bytes == SIZE_MAX || layout_columns(l) == SIZE_MAX)
        return complain(&r->complaint,
                        "the header claims %s values, more than can be counted, and %" PRIu64
                        " bytes follow it",
                        layout_label(l).s, present);
    if (r->body.counted_rows || present == bytes ||
        (r->body.has_distances && present == times(2, bytes)))
        return true;
    return complain(&r->complaint,
                    "the header claims %s %s values, which take %zu bytes, but %" PRIu64
                    " follow it, from byte %" PRIu64 "%s",
                    layout_label(l).s, cleat_type_name(l->type), bytes, present, r->input.position,
                    present < bytes ? ": the file is cut short" : "");
}

/* In Fortran order the first index runs fastest, so no row is whole until the file's end. */
static bool reorder(reader *r) {
    const layout *l = &r->layout;
    size_t size = cleat_type_size(l->type), count = layout_count(l);
    size_t strides[MOST_DIMENSIONS] = {0}, index[MOST_DIMENSIONS] = {0}, at = 0;
    for (size_t d = l->rank, stride = size; d-- > 0; stride *= l->sizes[d])
        strides[d] = stride;
    if (layout_bytes(l) <= clt_physical_memory() / 2) r->reordered = malloc(layout_bytes(l) + 1);
    if (!r->reordered)
        return complain(&r->complaint,
                        "a Fortran-order file is read whole, and there is no room for its %s: save "
                        "it in C order",
                        clt_bytes_label(layout_bytes(l)).s);
    char block[BLOCK];
    for (size_t i = 0; i < count; i++) {
        size_t slot = i % (BLOCK / size);
        if (!slot &&
            !read_input(&r->input, block, min_size(BLOCK, (count - i) * size), "the values"))
            return false;
        memcpy(r->reordered + at, block + slot * size, size);
        for (size_t d = 0; d < l->rank; d++) {
            at += strides[d];
            if (++index[d] < l->sizes[d]) break;
            at -= strides[d] * index[d];
            index[d] = 0;
        }
    }
    return true;
}

bool open_reader(reader *r, const char *path, char decimal) {
    *r = (reader){.complaint.path = path};
    input *in = &r->input;
    if (!open_input(in, &r->complaint)) return false;
    if (!in->size) return complain(&r->complaint, "the file is empty");
    unsigned char start[8];
    size_t count = in->size < sizeof start ? (size_t)in->size : sizeof start;
    if (!read_input(in, start, count, "its first bytes") || !seek_input(in, 0)) return false;
    if (foreign_format(start, count))
        return complain(&r->complaint, "this is %s", foreign_format(start, count));

    const binary_format *format = format_by_content(path, start, count);
    r->is_text = !format;
    if (!format) return open_delimited(&r->text, in, decimal, &r->layout);
    r->body.layout.type = format->type;
    if (!format->read_header(in, &r->body)) return false;
    r->layout = r->body.layout;
    r->start = in->position;
    return check_size(r) && (!r->body.fortran_order || reorder(r));
}

void close_reader(reader *r) {
    free(r->reordered);
    free_lines(&r->text.lines);
    close_input(&r->input);
    clt_text_free(&r->complaint.error);
}

bool skip_rows(reader *r, size_t rows) {
    if (r->is_text) return read_delimited(&r->text, CLEAT_NO_TYPE, NULL, rows);
    size_t row_bytes = layout_columns(&r->layout) * cleat_type_size(r->layout.type) +
                       (r->body.counted_rows ? 4 : 0);
    r->row += rows;
    return r->reordered || seek_input(&r->input, r->input.position + (uint64_t)rows * row_bytes);
}

bool rewind_rows(reader *r) {
    r->row = r->text.row = 0;
    return r->is_text ? rewind_lines(&r->text.lines) : seek_input(&r->input, r->start);
}

/* Gives the file's own values from the flat index `first`, in the host's byte order. */
static bool fetch(reader *r, void *to, size_t first, size_t count) {
    size_t size = cleat_type_size(r->layout.type);
    if (r->reordered)
        memcpy(to, r->reordered + first * size, count * size);
    else if (!read_input(&r->input, to, count * size, "the values"))
        return false;
    if (r->body.big_endian) swap_bytes(to, size, count);
    return true;
}

static bool read_values(reader *r, cleat_type type, bool may_round, char *to, size_t first,
                        size_t count) {
    cleat_type own = r->layout.type;
    if (type == own) return !count || fetch(r, to, first, count);
    char block[BLOCK];
    for (size_t done = 0, part; done < count; done += part) {
        part = min_size(count - done, BLOCK / max_size(cleat_type_size(own), 1));
        if (!fetch(r, block, first + done, part)) return false;
        size_t fitted = convert_values(own, block, type, to + done * cleat_type_size(type), part,
                                       may_round ? &r->rounded : NULL);
        if (fitted < part)
            return complain_of_value(&r->complaint, &r->layout, first + done + fitted,
                                     block + fitted * cleat_type_size(own), type);
    }
    return true;
}

static bool check_width(reader *r) {
    unsigned char word[4];
    if (!read_input(&r->input, word, sizeof word, "a row's width")) return false;
    return get_u32(word, false) == layout_columns(&r->layout) ||
           complain(&r->complaint, "row %zu claims a width of %" PRId32 ", but row 1 has %zu",
                    r->row + 1, (int32_t)get_u32(word, false), layout_columns(&r->layout));
}

bool read_rows(reader *r, cleat_type type, bool may_round, void *to, size_t rows) {
    if (r->is_text) return read_delimited(&r->text, type, to, rows);
    size_t columns = layout_columns(&r->layout), step = r->body.counted_rows ? 1 : rows;
    for (size_t done = 0; done < rows; done += step, r->row += step) {
        if (r->body.counted_rows && !check_width(r)) return false;
        if (!read_values(r, type, may_round, (char *)to + done * columns * cleat_type_size(type),
                         r->row * columns, step * columns))
            return false;
    }
    return true;
}
