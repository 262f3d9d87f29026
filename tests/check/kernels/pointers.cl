/* Pointers, and the objects that go with them. See test_kernels.py. */

// RUN either_of_two 16 16 ramp:16 ramp:8 out:16
kernel void either_of_two(global const int *wide, global const int *thin, global int *out) {
    int i = get_global_id(0);
    global const int *from = i < 8 + BUG ? thin : wide;
    out[i] = from[i]; /* FINDS out-of-bounds: reads thin[8]; has 8 ints */
}

// RUN swapped 16 16 ramp:16 zero:32
kernel void swapped(global int *a, global int *b) {
    int i = get_global_id(0);
    for (int turn = 0; turn < 2 - BUG; turn++) {
        global int *other = a;
        a = b, b = other;
    }
    b[16 + i] = i; /* FINDS out-of-bounds: writes a[; has 16 ints */
}

// RUN in_a_struct 16 16 ramp:16 ramp:128 out:16
typedef struct {
    global const int *data;
    int length;
} view;
int last_of(view v) {
    return v.data[v.length - 1 + BUG]; /* FINDS out-of-bounds: reads second[128] */
}
kernel void in_a_struct(global const int *first, global const int *second, global int *out) {
    view views[2] = {{first, 8}, {.data = second, .length = 128}};
    struct {
        global const int *end;
    } past = {first + 16};
    out[get_global_id(0)] = last_of(views[0]) + last_of(views[1]) + past.end[-1];
}

// RUN by_address 1 1 ramp:4 out:1
int next_word(global const int **cursor) {
    return *(*cursor)++; /* FINDS out-of-bounds: reads words[4] */
}
kernel void by_address(global const int *words, global int *out) {
    int total = 0;
    for (int i = 0; i < 4 + BUG; i++)
        total += next_word(&words);
    *out = total;
}

// RUN returned 8 8 ramp:32 out:8
global const int *row_of(global const int *matrix, int row) {
    if (row > 100) return 0;
    return &matrix[4 * row];
}
kernel void returned(global const int *matrix, global int *out) {
    int i = get_global_id(0);
    out[i] = 3 [row_of(matrix, i - BUG)]; /* FINDS out-of-bounds: reads matrix[-1] */
}

// RUN members 4 4 noise:28 out:4
typedef struct {
    int count, items[3];
    union {
        int whole;
        short halves[2];
    };
    struct {
        int x, y;
    } at;
} record;
kernel void members(global const record *records, global int *out) {
    int i = get_global_id(0);
    record copy = records[i];
    out[i] = records[i].items[i % (3 + BUG)] ^ /* FINDS out-of-bounds: items[3]; has 3 ints */
             (records + i)->halves[1] ^ records->at.y ^ copy.whole;
}

// RUN packed 3 3 noise:4 out:3
typedef struct __attribute__((packed)) {
    uchar tag;
    uint value;
} packet;
kernel void packed(global const packet *packets, global uint *out) {
    size_t i = get_global_id(0);
    out[i] = packets[i + BUG].value; /* FINDS out-of-bounds: reads packets[3]; 16 bytes */
}

// RUN wide_cast 4 4 real:20 out:16
kernel void wide_cast(global const float *values, global float4 *out) {
    size_t i = get_global_id(0);
    global const float4 *quads = (global const float4 *)(values + 4 - 2 * BUG);
    out[i] = quads[i].wzyx; /* FINDS misaligned: byte; of `values`; multiple of 16 */
}

// RUN private_bytes 4 4 noise:4 out:4
kernel void private_bytes(global const uint *in, global uint *out) {
    size_t i = get_global_id(0);
    uchar odd[3] = {1, 2, 3}, bytes[8] = {0};
    ((uint *)bytes)[in[i] % 2 + 2 * BUG] = in[i]; /* FINDS out-of-bounds: `bytes` has 2 uints */
    out[i] = bytes[i] + bytes[4 + i] + odd[i % 3];
}

// RUN rows_of_a_parameter 4x4 4x4 out:16
int corner(local int tile[4][4], int x, int y) {
    return tile[y][x + BUG]; /* FINDS out-of-bounds: tile[y][4]; has 4 ints */
}
kernel void rows_of_a_parameter(global int *out) {
    local int tile[4][4];
    int x = get_local_id(0), y = get_local_id(1);
    (&tile[0][0])[4 * y + x] = x * y;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[4 * y + x] = corner(tile, y, x);
}

// RUN local_argument 16 16 local:16 out:16
kernel void local_argument(local int *scratch, global int *out) {
    size_t i = get_local_id(0);
    scratch[i + BUG] = 1; /* FINDS out-of-bounds: writes scratch[16] */
    out[i] = scratch[i + BUG];
}

// RUN constants 4 4 ramp:4 out:4
constant int squares[] = {0, 1, 4, 9};
kernel void constants(constant int *given, global int *out) {
    int i = get_global_id(0);
    constant int *table = i % 2 ? squares : given;
    out[i] = table[i + BUG]; /* FINDS out-of-bounds: reads squares[4] */
}

// RUN no_buffer 4 4 null:0 out:4
kernel void no_buffer(global const int *optional, global int *out) {
    out[get_global_id(0)] = optional || BUG ? *optional : 7; /* FINDS out-of-bounds: is NULL */
}

// RUN part_of_a_buffer 8 8 ramp:512 sub:0:8
kernel void part_of_a_buffer(global int *whole, global int *part) {
    size_t i = get_global_id(0);
    part[i + BUG] = whole[i]; /* FINDS out-of-bounds: writes part[8]; has 8 ints */
}

// RUN with_offset 8+100 4 zero:108
kernel void with_offset(global int *out) {
    out[get_global_id(0) + BUG] = 1; /* FINDS out-of-bounds: writes out[108] */
}

// RUN calls_a_kernel 4 4 out:4
__attribute__((reqd_work_group_size(4, 1, 1))) kernel void called(global int *to, int at) {
    to[at] = at; /* FINDS out-of-bounds: writes out[4] */
}
kernel void calls_a_kernel(global int *out) {
    called(out, get_global_id(0) + BUG);
    if (sizeof(next_word(0)) != 4) printf("%s\n", __func__);
}

// RUN hoisted 8 8 ramp:64 out:8 8
kernel void hoisted(global const int *rows, global int *out, int width) {
    int row = get_global_id(0), total = 0;
    if (width > 0)
#pragma unroll 2
        for (int j = 0; j <= width - 2 + 2 * BUG; j += 2)
            total += rows[row * width + j]; /* FINDS out-of-bounds: reads rows[64] */
    else
        total = -1;
    out[row] = total;
}

// RUN flags 4 4 in:4 sink:4
kernel void flags(global int *input, global int *output) {
    size_t i = get_global_id(0);
    output[i] = input[i];
    if (BUG) input[i]++; /* FINDS access-flags: writes input[; CL_MEM_READ_ONLY */
}

// RUN language 8 8 ramp:8 out:8
typedef uint __attribute__((aligned(1))) loose_uint;
enum side { LEFT, RIGHT };
inline int __attribute__((overloadable)) first(global const int *p) {
    return *p;
}
int __attribute__((overloadable)) first(const int *p);
kernel void language(global const int *in, global int *out) {
    int i = get_global_id(0), literal[] = {5, 6, 7}, min = 0;
    global const void *untyped = (i++, i--, in);
    global const int *a = NULL, *b = {in};
    const bool flags[2] = {true, false};
    int4 v = (int4)(i);
again:
    a = b = i > 3 ? b + 0 : 0;
    v.hi.y += v[i & 3] + flags[RIGHT] + "abc"[i % 3];
    if (min++ < 1) goto again;
    out[i] = (a ? first(a + i) : first(literal + i % 3)) + v.w + ({ in[i]; }) +
             (int)(*(global const loose_uint *)((global const char *)untyped + 1 + i) >> 24) +
             *(global const int *)((size_t)in + 4 * (i + BUG)); /* FINDS out-of-bounds: in[8] */
}
int __attribute__((overloadable)) first(const int *p) {
    return p[0];
}

// RUN private_writer 4 4 out:4 4
typedef struct {
    int *next;
    constant int *weights;
} writer;
void put(writer *w, int i) {
    *w->next++ = w->weights[i % 4]; /* FINDS out-of-bounds: writes kept[4]; has 4 ints */
}
kernel void private_writer(global int *out, int count) {
    int kept[4];
    writer w = {kept, squares};
    for (int i = 0; i < count + BUG; i++)
        put(&w, i);
    out[get_global_id(0)] = w.next[-1 - BUG] + kept[get_global_id(0)];
}
