/* Memory that nothing wrote. See test_kernels.py. */

// RUN produce 16 16 spare:16
// RUN consume 16 16 last:0 out:16
kernel void produce(global uchar *bytes) {
    for (int j = get_global_id(0); j < 64 - BUG; j += 16)
        bytes[j] = (uchar)j;
}
kernel void consume(global const uchar *bytes, global int *out) {
    size_t i = get_global_id(0);
    int value = bytes[4 * i + 3]; /* FINDS uninit-read: reads bytes[63] */
    out[i] = 2 * value;
}

// RUN copied_out 16 16 part:16:12 out:16
kernel void copied_out(global const int *in, global int *out) {
    size_t i = get_global_id(0);
    out[i] = in[BUG ? i : i / 2]; /* FINDS uninit-read: reads in[1 */
}

// RUN through_a_tile 16 16 part:16:12 out:16
kernel void through_a_tile(global const int *in, global int *out) {
    local int tile[16];
    size_t i = get_local_id(0);
    tile[i] = in[i]; /* FINDS uninit-read: reads in[1 */
    barrier(CLK_LOCAL_MEM_FENCE);
    int mirrored = tile[15 - i];
    out[i] = i >= 4 || BUG ? mirrored + 1 : 0;
}

// RUN spare_lane 4 4 spare:16 out:4
kernel void spare_lane(global float4 *points, global float *out) {
    size_t i = get_global_id(0);
    points[i].xyz = (float3)(1, 2, i);
    float4 p = points[i]; /* FINDS uninit-read: reads points[ */
    out[i] = p.x + p.hi.x + (BUG ? p.w : points[i].y);
}

// RUN padding 4 4 spare:8 spare:8
typedef struct {
    char tag;
    int value;
} tagged;
kernel void padding(global tagged *from, global tagged *to) {
    size_t i = get_global_id(0);
    if (!BUG) from[i].tag = 1, from[i].value = 2;
    to[i] = from[i]; /* FINDS uninit-read: reads from[ */
}

// RUN local_counter 16 16 out:1
kernel void local_counter(global int *out) {
    local int count;
    if (!BUG && !get_local_id(0)) count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_or(&count, 1); /* FINDS uninit-read: reads `count` */
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!get_local_id(0)) *out = count;
}

// RUN dropped_struct 4 4 part:8:4 out:4
kernel void dropped_struct(global const tagged *from, global int *out) {
    size_t i = get_global_id(0);
    tagged copy = from[i]; /* FINDS uninit-read: reads from[ */
    out[i] = i < 2 + BUG ? copy.value : 0;
}

// RUN fourth_lane 4 4 part:16:15 out:4
kernel void fourth_lane(global const int *in, global int *out) {
    size_t i = get_global_id(0);
    int3 colour = vload4(i, in).xyz;
    float4 sum = 0;
    sum += convert_float4(vload4(i, in)) * 0.5f; /* FINDS uninit-read: reads in[15] */
    out[i] = colour.x + (int)max(sum * sum, 1.0f).z + (BUG ? (int)sum.w : 0);
}

// RUN rows_and_columns 4x4 4x4 out:16
kernel void rows_and_columns(global int *out) {
    local int tile[4][5];
    size_t x = get_local_id(0), y = get_local_id(1);
    if (!BUG || y != 1 || x != 2) tile[y][x] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[4 * y + x] = 2 * tile[x][y]; /* FINDS uninit-read: reads tile[1][2] */
}

/* In each, an earlier use does not cover the last. */
// RUN taken_anew 1 1 part:8:4 out:1
kernel void taken_anew(global const int *some, global int *out) {
    int x = some[0], y = x * 3;
    x = x > y ? 0 : some[3 + BUG]; /* FINDS uninit-read: some[4] */
    *out = x + y;
}

// RUN taken_in_a_branch 1 1 part:8:4 out:1 1
kernel void taken_in_a_branch(global const int *some, global int *out, int n) {
    int x = some[0], y = x * 3;
    if (n) x = some[3 + BUG]; /* FINDS uninit-read: some[4] */
    *out = x + y;
}

// RUN taken_in_a_later_turn 1 1 part:8:4 out:1 2
kernel void taken_in_a_later_turn(global const int *some, global int *out, int n) {
    int x = some[0], y = x * 3;
    while (n--) {
        y += x;
        x = some[3 + BUG]; /* FINDS uninit-read: some[4] */
    }
    *out = y;
}

// RUN first_use_skipped 1 1 part:8:4 out:1 0
kernel void first_use_skipped(global const int *some, global int *out, int n) {
    int x = some[3 + BUG]; /* FINDS uninit-read: some[4] */
    int y = n ? x * 3 : n && x, copy = x;
    __typeof__(x + 1) z = 0;
    y += sizeof(x + 1) + (__typeof__(x * 2))z;
    y += __builtin_choose_expr(0, x + 1, 2);
    (void)x;
    if (n) y -= x * copy;
    *out = x ^ y;
}

// RUN first_use_jumped_over 1 1 part:8:4 out:1 0
kernel void first_use_jumped_over(global const int *some, global int *out, int n) {
    int x = some[3 + BUG], y = 0; /* FINDS uninit-read: some[4] */
    if (!n) goto end;
    y = x * 3;
end:;
    *out = x ^ y;
}

// RUN other_lane_used 1 1 part:8:3 out:1
kernel void other_lane_used(global const int *some, global int *out) {
    int2 pair = vload2(0, some + 1 + BUG); /* FINDS uninit-read: some[3] */
    int y = pair.x & 7;
    *out = pair.y ^ y;
}
