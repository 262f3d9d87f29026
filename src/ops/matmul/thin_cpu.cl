/* thin.cl's product for CPUs. A work-item takes LINES lines, and reads them in the order in which
 * they lie, with their totals in its cache. */
typedef float line_totals[LINES];

void add_along_depth(line_totals *totals, strip x, global const float *few, ulong few_line_stride,
                     ulong few_depth_stride, int depth) {
    enum { RUN = 512 };
    for (int first = 0; first < depth; first += RUN) {
        float16 factors[FEW][RUN / 16];
        int count = min(depth - first, RUN);
        for (int i = 0; i < FEW; i++)
            for (int k = 0; k < count; k++)
                ((float *)factors[i])[k] =
                    few[i * few_line_stride + (first + k) * few_depth_stride];
        for (int n = 0; n < x.lines * FEW; n++) {
            global const float *values = x.values + n / FEW * x.stride + first;
            float16 sums = 0;
            for (int k = 0; k < count / 16; k++)
                sums += vload16(k, values) * factors[n % FEW][k];
            float4 four = sums.lo.lo + sums.lo.hi + sums.hi.lo + sums.hi.hi;
            float total = four.x + four.y + four.z + four.w;
            for (int k = count / 16 * 16; k < count; k++)
                total += values[k] * ((const float *)factors[n % FEW])[k];
            totals[n % FEW][n / FEW] += total;
        }
    }
}

void add_along_lines(line_totals *totals, strip x, global const float *few, ulong few_line_stride,
                     ulong few_depth_stride, int depth) {
    for (int k = 0; k < depth; k++) {
        for (int i = 0; i < FEW; i++) {
            float factor = few[i * few_line_stride + k * few_depth_stride];
            for (int line = 0; line < x.lines; line++)
                totals[i][line] += factor * x.values[k * x.stride + line];
        }
    }
}

kernel void matmul_thin(OPERAND(x), OPERAND(few), global float *c, ulong c_offset,
                        ulong c_line_stride, ulong c_few_stride, ulong lines, float alpha,
                        float beta, SPLIT) {
    ulong groups = (lines + LINES - 1) / LINES, split = get_global_id(0) / groups;
    ulong first = get_global_id(0) % groups * LINES;
    int count = (int)min(lines - first, (ulong)LINES), own = depth_of(split, depth, split_depth);
    strip part = STRIP_OF(x, X_FORM, first, count, split * split_depth);
    few += few_offset + split * split_depth * few_depth_stride;
    line_totals totals[FEW] = {{0}};
    if (X_FORM & ALONG_DEPTH)
        add_along_depth(totals, part, few, few_line_stride, few_depth_stride, own);
    else
        add_along_lines(totals, part, few, few_line_stride, few_depth_stride, own);
    c += c_offset + split * lines * FEW + first * c_line_stride;
    for (int i = 0; i < FEW; i++)
        for (int line = 0; line < count; line++)
            store_result(c + line * c_line_stride + i * c_few_stride, totals[i][line], alpha, beta);
}
