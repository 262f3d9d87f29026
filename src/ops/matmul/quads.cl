/* Reading an operand four neighbouring values at a time. Its FORM, known when the kernel is built,
 * says which way those lie, and whether every four are aligned and either all there or all not. */
#define ALONG_DEPTH 1
#define WHOLE_QUADS 2

/* Part of an operand, from some line and depth on. */
typedef struct {
    global const float *values;
    ulong stride; /* between the runs of neighbouring values */
    int lines, depth, form;
} strip;

/* A long inner dimension is split among work-groups: see splits.c. */
#define SPLIT ulong depth, ulong split_depth

#define STRIP_OF(x, its_form, first_line, its_lines, split)                                        \
    ((strip){x + x##_offset + (first_line)*x##_line_stride +                                       \
                 (split)*split_depth * x##_depth_stride,                                           \
             (its_form)&ALONG_DEPTH ? x##_line_stride : x##_depth_stride, its_lines,               \
             (int)min(depth - (split)*split_depth, split_depth), its_form})

/* Work-items move a strip of their own along, so that each load is at a fixed distance from it. */
strip moved(strip x, uint line, uint k) {
    x.values += x.form & ALONG_DEPTH ? line * x.stride + k : k * x.stride + line;
    x.lines -= (int)line, x.depth -= (int)k;
    return x;
}

/* The quad that starts at this line and depth, with zeros past the strip's end. */
float4 load_quad(strip x, int line, int k) {
    global const float *at = moved(x, line, k).values;
    bool inside = line < x.lines & k < x.depth;
    if (x.form & WHOLE_QUADS) return inside ? *(global const float4 *)at : 0;
    int count = !inside ? 0 : x.form & ALONG_DEPTH ? x.depth - k : x.lines - line;
    return (float4)(count > 0 ? at[0] : 0, count > 1 ? at[1] : 0, count > 2 ? at[2] : 0,
                    count > 3 ? at[3] : 0);
}
