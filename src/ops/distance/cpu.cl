/* For CPUs: a work-item walks a piece (a row, or SEGMENT bytes of a long one) in a plain loop, the
 * form that compilers turn into psadbw and pmaddwd. A short row's width is given as WIDTH, so that
 * the loop unrolls; otherwise that is 0. With ONE_ROW, `b` is a single row. */
kernel void distance_cpu(global const uchar *restrict a, global const uchar *restrict b,
                         global OUT *restrict out, ulong rows, ulong width, ulong segments) {
    if (WIDTH) width = WIDTH;
    size_t piece = get_global_id(0);
    ulong row = SEGMENTED ? piece / segments : piece,
          skip = SEGMENTED ? piece % segments * SEGMENT : 0;
    if (row >= rows) return;
    a += row * width + skip;
    b += ONE_ROW ? skip : row * width + skip;
    size_t length = width - skip < SEGMENT ? width - skip : SEGMENT;
    int total = 0;
    for (size_t i = 0; i < length; i++) {
        int difference = a[i] - b[i];
        total += SQUARED ? difference * difference : difference < 0 ? -difference : difference;
    }
    out[piece] = total;
}
