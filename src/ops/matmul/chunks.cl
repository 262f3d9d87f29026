/* What the passes over the operands share. They take a line's values CHUNK at a time. One launch
 * has the work-groups of A, and then those of B. */
#define TILE 128
#define CHUNK 8
#define GROUP 256
#define WARP 32

#define OPERANDS OPERAND(a), uint a_lines, OPERAND(b), uint b_lines, uint depth

typedef struct {
    global const float *values;
    ulong line_stride, depth_stride;
    uint lines, first_tile;     /* the tiles of B are numbered after those of A */
    bool along_depth, in_quads; /* from its FORM (quads.cl), so known when the kernel is built */
} operand;

#define OPERAND_OF(x, form, first_tile)                                                            \
    ((operand){x + x##_offset, x##_line_stride, x##_depth_stride, x##_lines, first_tile,           \
               (form)&ALONG_DEPTH, (form) == (ALONG_DEPTH | WHOLE_QUADS)})
#define OPERAND_A OPERAND_OF(a, A_FORM, 0)
#define OPERAND_B OPERAND_OF(b, B_FORM, TILES_IN(a_lines))

/* From value `k` of a line. Those after the first `count` are zeros. There is no branch, so that
 * the loads of several chunks can be on their way together. */
INLINE float8 load_chunk(operand x, uint line, uint k, int count) {
    ulong stride = x.along_depth ? 1 : x.depth_stride;
    global const float *at = x.values + line * x.line_stride + k * stride;
    global const float4 *quads = (global const float4 *)at;
    if (x.in_quads) return (float8)(count > 0 ? quads[0] : 0, count > 4 ? quads[1] : 0);
    float values[CHUNK];
#pragma unroll
    for (int i = 0; i < CHUNK; i++)
        values[i] = i < count ? at[i * stride] : 0;
    return vload8(0, values);
}

uint largest(uint8 v) {
    uint4 four = max(v.lo, v.hi);
    return max(max(four.x, four.y), max(four.z, four.w));
}

uint largest_in_warp(uint value) {
    __asm__ volatile("redux.sync.max.u32 %0, %0, -1;" : "+r"(value));
    return value;
}
