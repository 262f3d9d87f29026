/* Copies rows of `width` bytes into longer ones, a word to a work-item, with zeros after them.
 * With SIGNED, 128 is added to each byte. */
uint byte_at(global const uchar *row, ulong index, ulong width) {
    return index < width ? row[index] ^ (SIGNED ? 0x80 : 0) : 0;
}

kernel void pad_rows(global const uchar *restrict rows, global uint *restrict padded, ulong stride,
                     ulong width, ulong row_words, ulong words) {
    ulong index = get_global_id(0), row = index / row_words, first = (index - row * row_words) * 4;
    if (index >= words) return;
    uint word = 0;
    for (uint i = 0; i < 4; i++)
        word |= byte_at(rows + row * stride, first + i, width) << 8 * i;
    padded[index] = word;
}
