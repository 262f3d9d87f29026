/* Rows of fewer than 16 bytes. Four rows are exactly WIDTH aligned words, so a work-item takes four
 * rows, loads whole words, and parts the rows with masks that are known when this is compiled.
 * With ONE_ROW, `b` is a single row. */
#define ROWS 4

uint word_of_b(global const uchar *b, size_t item, int word) {
    if (!ONE_ROW) return ((global const uint *)b)[item * WIDTH + word];
    int at = 4 * word;
    return as_uint(
        (uchar4)(b[at % WIDTH], b[(at + 1) % WIDTH], b[(at + 2) % WIDTH], b[(at + 3) % WIDTH]));
}

uint row_by_bytes(global const uchar *a, global const uchar *b) {
    uint total = 0;
    for (int i = 0; i < WIDTH; i++)
        total = add_differences(total, abs_diff(a[i], b[i]));
    return total;
}

kernel void distance_narrow(global const uchar *restrict a, global const uchar *restrict b,
                            global OUT *restrict out, ulong rows) {
    size_t item = get_global_id(0), first = item * ROWS;
    if (first + ROWS > rows) {
        for (size_t row = first; row < rows; row++)
            out[row] = row_by_bytes(a + row * WIDTH, ONE_ROW ? b : b + row * WIDTH);
        return;
    }
    uint totals[ROWS] = {0};
#pragma unroll
    for (int word = 0; word < WIDTH; word++) {
        uint differences = byte_differences(((global const uint *)a)[item * WIDTH + word],
                                            word_of_b(b, item, word));
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            uint mask = bytes_between(row * WIDTH - 4 * word, (row + 1) * WIDTH - 4 * word);
            if (mask) totals[row] = add_differences(totals[row], differences & mask);
        }
    }
    if (sizeof(OUT) == sizeof(uint)) {
        ((global uint4 *)out)[item] = (uint4)(totals[0], totals[1], totals[2], totals[3]);
        return;
    }
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        out[first + row] = totals[row];
}
