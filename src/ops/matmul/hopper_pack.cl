/* Splits the operands into three bfloat16 parts, whose sum is each float exactly, and stores them
 * as the tensor cores read them: [tile of 128 lines][step of 32][part][chunk of 8][line]. One step
 * of one tile is then a single block for the copy engine. A work-group packs one such block, pads
 * it with zeros, and widens its tile's range (ranges.cl).
 *
 * With SURVEYED, the parts are two float16s of the scaled value, if those suffice (halves.cl). */
#define STEP 32
#define PART_SIZE (TILE * STEP / CHUNK) /* in uint4s */

void widen(local uint *range, uint value) {
    value = largest_in_warp(value);
    if (get_local_id(0) % WARP == 0) atomic_max(range, value);
}

INLINE void store_parts(global uint4 *to, float8 values, bool as_halves) {
    float2 rest[] = {values.s01, values.s23, values.s45, values.s67};
#pragma unroll
    for (int part = 0; part < (as_halves ? 2 : PARTS); part++)
        to[part * PART_SIZE] = as_halves ? take_halves(rest) : take_parts(rest);
}

/* `s` is the survey if the parts are float16, and else NULL. */
INLINE void pack_block(operand x, uint depth, uint steps, uint block, global uint4 *restrict packed,
                       global uint *ranges, global const survey *s, local uint *range) {
    uint id = get_local_id(0), tiles = TILES_IN(x.lines);
    /* Neighbouring groups, like neighbouring work-items, read neighbouring memory. */
    uint tile = x.along_depth ? block / steps : block % tiles,
         step = x.along_depth ? block % steps : block / tiles;
    if (id < 2) range[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    uint8 high = 0, low = 0;
#pragma unroll
    for (uint i = 0; i < PART_SIZE; i += GROUP) {
        uint index = id + i;
        uint line = x.along_depth ? index / (STEP / CHUNK) : index % TILE,
             chunk = x.along_depth ? index % (STEP / CHUNK) : index / TILE;
        uint whole_line = tile * TILE + line, k = step * STEP + chunk * CHUNK;
        float8 values =
            load_chunk(x, whole_line, k, whole_line < x.lines ? (int)depth - (int)k : 0);
        uint8 magnitude = as_uint8(values) & 0x7fffffffu;
        high = max(high, magnitude);
        low = max(low, ~(magnitude - 1u)); /* the 1 takes zeros out, and only widens the range */
        ulong before = ((ulong)tile * steps + step) * (s ? 2 : PARTS) * PART_SIZE;
        global uint4 *to = packed + before + chunk * TILE + line;
        if (s) {
            int scale = scales_of(s)[x.first_tile * TILE + whole_line];
            store_parts(to, values * power_of_two(scale), true);
        } else {
            store_parts(to, values, false);
        }
    }
    widen(&range[0], largest(high));
    widen(&range[1], largest(low));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < 2) atomic_max(ranges + 2 * (x.first_tile + tile) + id, range[id]);
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
pack_parts(OPERANDS, global uint4 *restrict packed_a, global uint4 *restrict packed_b,
           global uint *ranges, uint steps) {
    local uint range[2];
    global const survey *s = survey_after(ranges, TILES_IN(a_lines) + TILES_IN(b_lines));
    if (!SURVEYED || !halves_suffice(s, depth)) s = 0;
    /* From the end, since what the survey read last is still in the cache. */
    uint block = (uint)(get_num_groups(0) - 1 - get_group_id(0)), of_a = TILES_IN(a_lines) * steps;
    if (block < of_a)
        pack_block(OPERAND_A, depth, steps, block, packed_a, ranges, s, range);
    else
        pack_block(OPERAND_B, depth, steps, block - of_a, packed_b, ranges, s, range);
}
