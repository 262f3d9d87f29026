/* A product in which one operand, `few`, has only FEW lines, so that all the time goes into reading
 * the other once. A work-item takes squares of 4 lines by 4 values, several at a time, and
 * DEPTH_LANES of them share the same lines. Neighbours read neighbouring memory in either FORM.
 * Element (line, i) of the result is at line * c_line_stride + i * c_few_stride. */
#define LINE_LANES (GROUP / DEPTH_LANES)
#define IN_FLIGHT 2

/* square[k] is value k of each of the four lines. */
INLINE void load_square(float4 *square, strip x, int k) {
    float4 q[4];
#pragma unroll
    for (int i = 0; i < 4; i++)
        q[i] = X_FORM & ALONG_DEPTH ? load_quad(x, i, k) : load_quad(x, 0, k + i);
    square[0] = X_FORM & ALONG_DEPTH ? (float4)(q[0].x, q[1].x, q[2].x, q[3].x) : q[0];
    square[1] = X_FORM & ALONG_DEPTH ? (float4)(q[0].y, q[1].y, q[2].y, q[3].y) : q[1];
    square[2] = X_FORM & ALONG_DEPTH ? (float4)(q[0].z, q[1].z, q[2].z, q[3].z) : q[2];
    square[3] = X_FORM & ALONG_DEPTH ? (float4)(q[0].w, q[1].w, q[2].w, q[3].w) : q[3];
}

float4 four_values(strip few, int line, int k) {
    if (FEW_FORM & ALONG_DEPTH) return load_quad(few, line, k);
    global const float *at = moved(few, line, k).values;
    int count = few.depth - k;
    return (float4)(count > 0 ? at[0] : 0, count > 1 ? at[few.stride] : 0,
                    count > 2 ? at[2 * few.stride] : 0, count > 3 ? at[3 * few.stride] : 0);
}

INLINE void lane_totals(float4 *totals, strip x, strip few) {
    const int step = 4 * IN_FLIGHT * DEPTH_LANES;
    for (; x.depth > 0; x = moved(x, 0, step), few = moved(few, 0, step)) {
        float4 squares[IN_FLIGHT][4];
#pragma unroll
        for (int s = 0; s < IN_FLIGHT; s++)
            load_square(squares[s], x, 4 * s * DEPTH_LANES);
#pragma unroll
        for (int n = 0; n < IN_FLIGHT * FEW; n++) {
            int s = n / FEW, i = n % FEW;
            float4 v = four_values(few, i, 4 * s * DEPTH_LANES);
            totals[i] += v.x * squares[s][0] + v.y * squares[s][1] + v.z * squares[s][2] +
                         v.w * squares[s][3];
        }
    }
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
matmul_thin(OPERAND(x), OPERAND(few), global float *c, ulong c_offset, ulong c_line_stride,
            ulong c_few_stride, ulong lines, float alpha, float beta, SPLIT) {
    local float4 shared[FEW][DEPTH_LANES][LINE_LANES];
    uint id = get_local_id(0), groups = (lines + 4 * LINE_LANES - 1) / (4 * LINE_LANES);
    uint split = (uint)get_group_id(0) / groups;
    ulong first = (ulong)((uint)get_group_id(0) % groups) * 4 * LINE_LANES;
    int count = (int)min(lines - first, (ulong)4 * LINE_LANES);
    int lane = X_FORM & ALONG_DEPTH ? id % DEPTH_LANES : id / LINE_LANES;
    int quad = X_FORM & ALONG_DEPTH ? id / DEPTH_LANES : id % LINE_LANES;
    float4 totals[FEW] = {0};
    lane_totals(totals, moved(STRIP_OF(x, X_FORM, first, count, split), 4 * quad, 4 * lane),
                moved(STRIP_OF(few, FEW_FORM, 0, FEW, split), 0, 4 * lane));
#pragma unroll
    for (int i = 0; i < FEW; i++)
        shared[i][lane][quad] = totals[i];
    barrier(CLK_LOCAL_MEM_FENCE);

    c += c_offset + split * lines * FEW + first * c_line_stride;
    for (int n = id; n < FEW * 4 * LINE_LANES; n += GROUP) {
        int i = n / (4 * LINE_LANES), line = n % (4 * LINE_LANES);
        float total = 0;
        for (int from = 0; from < DEPTH_LANES; from++)
            total += ((local const float *)shared[i][from])[line];
        if (line < count)
            store_result(c + line * c_line_stride + i * c_few_stride, total, alpha, beta);
    }
}
