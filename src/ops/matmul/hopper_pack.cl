/* Splits an operand into three bfloat16 parts, whose sum is each float exactly, and stores them as
 * the tensor cores read them: [tile of 128 lines][step of 32][part][chunk of 8][line]. One step of
 * one tile is then a single block for the copy engine. A work-group packs one such block, pads it
 * with zeros, and widens its tile's range (ranges.cl). */
#define TILE 128
#define STEP 32
#define CHUNK 8
#define PART_SIZE (TILE * STEP / CHUNK) /* in uint4s */
#define GROUP 256

float8 load_chunk(global const float *at, ulong depth_stride, int count) {
    if (ALONG_DEPTH && count >= CHUNK && (size_t)at % sizeof(float4) == 0)
        return (float8)(((global const float4 *)at)[0], ((global const float4 *)at)[1]);
    float values[CHUNK];
#pragma unroll
    for (int k = 0; k < CHUNK; k++)
        values[k] = k < count ? at[k * depth_stride] : 0;
    return vload8(0, values);
}

uint largest(uint8 v) {
    uint4 four = max(v.lo, v.hi);
    return max(max(four.x, four.y), max(four.z, four.w));
}

void widen(local uint *range, uint value) {
    __asm__ volatile("redux.sync.max.u32 %0, %0, -1;" : "+r"(value));
    if (get_local_id(0) % 32 == 0) atomic_max(range, value);
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
pack_parts(OPERAND(x), global uint4 *restrict packed, global uint *ranges, ulong first_range,
           ulong lines, uint depth) {
    local uint range[2];
    uint id = get_local_id(0), steps = (depth + STEP - 1) / STEP, tiles = get_num_groups(0) / steps,
         block = get_group_id(0);
    /* Neighbouring groups, like neighbouring work-items, read neighbouring memory. */
    uint tile = ALONG_DEPTH ? block / steps : block % tiles,
         step = ALONG_DEPTH ? block % steps : block / tiles;
    if (id < 2) range[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    uint8 high = 0, low = 0;
#pragma unroll
    for (uint index = id; index < id + PART_SIZE; index += GROUP) {
        uint line = ALONG_DEPTH ? index / (STEP / CHUNK) : index % TILE,
             chunk = ALONG_DEPTH ? index % (STEP / CHUNK) : index / TILE;
        ulong whole_line = (ulong)tile * TILE + line;
        uint k = step * STEP + chunk * CHUNK;
        float8 values = load_chunk(x + x_offset + whole_line * x_line_stride + k * x_depth_stride,
                                   x_depth_stride, whole_line < lines ? (int)depth - (int)k : 0);
        uint8 magnitude = as_uint8(values) & 0x7fffffffu;
        high = max(high, magnitude);
        low = max(low, ~(magnitude - 1u)); /* the 1 takes zeros out, and only widens the range */
        float2 rest[] = {values.s01, values.s23, values.s45, values.s67};
#pragma unroll
        for (int part = 0; part < PARTS; part++)
            packed[(((ulong)tile * steps + step) * PARTS + part) * PART_SIZE + chunk * TILE +
                   line] = take_parts(rest);
    }
    widen(&range[0], largest(high));
    widen(&range[1], largest(low));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < 2) atomic_max(ranges + 2 * (first_range + tile) + id, range[id]);
}
