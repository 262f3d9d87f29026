/* Copies rows of `width` bytes into longer ones, a word to a work-item, with zeros after them. */
kernel void pad_rows(global const uchar *restrict rows, global uint *restrict padded, ulong width,
                     ulong row_words, ulong words) {
    ulong index = get_global_id(0), row = index / row_words, first = (index - row * row_words) * 4;
    if (index >= words) return;
    uint word = 0;
    for (uint i = 0; i < 4; i++)
        if (first + i < width) word |= (uint)rows[row * width + first + i] << 8 * i;
    padded[index] = word;
}
