/* Makes the survey that halves.cl describes. The first kernel surveys spans of the lines, and the
 * second joins those. A work-group has 32 lines of one span, and MEMBERS work-items for each. */
#define MEMBERS (GROUP / WARP)
#define ITEM_CHUNKS 8
#define SPAN (MEMBERS * ITEM_CHUNKS * CHUNK)

typedef struct {
    uint top_exponent;
    uint long_ones; /* their number above COUNT_SHIFT, and the sum of their exponents below */
} span_survey;
#define COUNT_SHIFT 20

/* From value `first` of the line, which has `count` more. */
INLINE span_survey survey_share(operand x, uint line, uint first, int count) {
    float8 chunks[ITEM_CHUNKS];
#pragma unroll
    for (int i = 0; i < ITEM_CHUNKS; i++)
        chunks[i] = load_chunk(x, line, first + i * MEMBERS * CHUNK, count - i * MEMBERS * CHUNK);
    uint8 top = 0, sums = 0;
#pragma unroll
    for (int i = 0; i < ITEM_CHUNKS; i++) {
        uint8 bits = as_uint8(chunks[i]), exponents = bits >> 23 & 0xffu;
        top = max(top, exponents);
        sums += (bits & LONG_BITS) != 0u ? exponents + (1u << COUNT_SHIFT) : (uint8)0;
    }
    uint4 four = sums.lo + sums.hi;
    return (span_survey){largest(top), four.x + four.y + four.z + four.w};
}

/* `to` has a row of `all_lines` for each span. */
INLINE void survey_group(operand x, uint depth, uint group, global span_survey *to, uint all_lines,
                         local span_survey shares[MEMBERS][WARP]) {
    uint id = get_local_id(0), spans = (depth + SPAN - 1) / SPAN;
    uint bands = TILES_IN(x.lines) * (TILE / WARP);
    /* Neighbouring groups, like neighbouring work-items, read neighbouring memory. */
    uint top = (x.along_depth ? group / spans : group % bands) * WARP;
    uint span = x.along_depth ? group % spans : group / bands;
    uint line = x.along_depth ? id / MEMBERS : id % WARP;
    uint member = x.along_depth ? id % MEMBERS : id / WARP, first = span * SPAN + member * CHUNK;
    shares[member][line] =
        survey_share(x, top + line, first, top + line < x.lines ? (int)depth - (int)first : 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id >= WARP) return;
    span_survey whole = {0, 0};
    for (int i = 0; i < MEMBERS; i++) {
        whole.top_exponent = max(whole.top_exponent, shares[i][id].top_exponent);
        whole.long_ones += shares[i][id].long_ones;
    }
    to[span * all_lines + x.first_tile * TILE + top + id] = whole;
}

/* It also clears the ranges and the worst lines, which saves a launch. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
survey_spans(OPERANDS, global uint2 *found, global uint *ranges) {
    local span_survey shares[MEMBERS][WARP];
    global span_survey *to = (global span_survey *)found;
    uint tiles = TILES_IN(a_lines) + TILES_IN(b_lines), group = (uint)get_group_id(0);
    if (get_global_id(0) < 2 * tiles + sizeof(survey) / sizeof(uint)) ranges[get_global_id(0)] = 0;
    uint of_a = (uint)get_num_groups(0) / tiles * TILES_IN(a_lines);
    if (group < of_a)
        survey_group(OPERAND_A, depth, group, to, tiles * TILE, shares);
    else
        survey_group(OPERAND_B, depth, group - of_a, to, tiles * TILE, shares);
}

/* A work-group has one tile. Lines of zeros, and those that tensor cores never get, are never the
 * worst. */
kernel __attribute__((reqd_work_group_size(TILE, 1, 1))) void
survey_lines(global const uint2 *restrict found, global uint *ranges, uint tile_rows, uint depth) {
    global const span_survey *spans = (global const span_survey *)found + get_global_id(0);
    uint top_exponent = 0, long_values = 0, long_exponents = 0;
#pragma unroll 8
    for (uint i = 0; i < (depth + SPAN - 1) / SPAN; i++) {
        span_survey span = spans[i * get_global_size(0)];
        top_exponent = max(top_exponent, span.top_exponent);
        long_values += span.long_ones >> COUNT_SHIFT;
        long_exponents += span.long_ones % (1u << COUNT_SHIFT);
    }
    global survey *s = survey_after(ranges, get_num_groups(0));
    scales_of(s)[get_global_id(0)] = scale_for(top_exponent);
    bool counts = top_exponent >= LEAST_EXPONENT && top_exponent <= 2 * BIAS;
    uint short_values = largest_in_warp(counts ? depth - long_values : 0);
    uint deficit = largest_in_warp(counts ? long_values * top_exponent - long_exponents : 0);
    if (get_local_id(0) % WARP) return;
    global worst_line *worst = &s->worst[get_group_id(0) >= tile_rows];
    atomic_max(&worst->short_values, short_values);
    atomic_max(&worst->deficit, deficit);
}
