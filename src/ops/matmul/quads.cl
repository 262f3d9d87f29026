/* Reading an operand four neighbouring values at a time. Its FORM, known when the kernel is built,
 * says which way those lie, and whether every four are aligned and either all there or all not. */
#define ALONG_DEPTH 1
#define WHOLE_QUADS 2

/* What a work-group reads of an operand. */
typedef struct {
    global const float *values;
    ulong stride; /* between the runs of neighbouring values */
    int lines, form;
} strip;

#define STRIP_OF(x, its_form, first_line, its_lines, first_value)                                  \
    ((strip){x + x##_offset + (first_line)*x##_line_stride + (first_value)*x##_depth_stride,       \
             (its_form)&ALONG_DEPTH ? x##_line_stride : x##_depth_stride, its_lines, its_form})

/* The quad that starts at this line and depth, with zeros past the strip's lines and `depth`. */
float4 load_quad(strip x, int line, int k, int depth) {
    bool along_depth = x.form & ALONG_DEPTH;
    global const float *at = x.values + (along_depth ? line * x.stride + k : k * x.stride + line);
    if (x.form & WHOLE_QUADS) return line < x.lines && k < depth ? *(global const float4 *)at : 0;
    int count = along_depth ? (line < x.lines ? depth - k : 0) : (k < depth ? x.lines - line : 0);
    return (float4)(count > 0 ? at[0] : 0, count > 1 ? at[1] : 0, count > 2 ? at[2] : 0,
                    count > 3 ? at[3] : 0);
}

/* The same zeros serve the parts of a long inner dimension: see splits.c. */
#define SPLIT ulong depth, ulong split_depth

int depth_of(ulong split, SPLIT) {
    return (int)min(depth - split * split_depth, split_depth);
}
