/* Fills `out` with one row, over and over. */
kernel void repeat_row(global const uchar *row, global uchar *out, ulong width, ulong bytes) {
    size_t i = get_global_id(0);
    if (i < bytes) out[i] = row[i % width];
}
