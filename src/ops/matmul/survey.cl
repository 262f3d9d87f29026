/* Makes the survey that halves.cl describes. A team of work-items reads a span of one line. It is a
 * warp if the line's values are neighbours in memory. If not, it is one work-item, and a warp reads
 * neighbouring lines. */
#define ITEM_CHUNKS 8
#define COUNT_SHIFT 20 /* a span's count of long values is added up above their exponents */

uint sum_in_warp(uint value) {
    __asm__ volatile("redux.sync.add.u32 %0, %0, -1;" : "+r"(value));
    return value;
}

INLINE void survey_span(operand x, uint depth, uint item, global survey *s) {
    uint members = x.along_depth ? WARP : 1, team = item / members, lane = item % members;
    uint line = team % x.lines, first = (team / x.lines * ITEM_CHUNKS * members + lane) * CHUNK;
    float8 chunks[ITEM_CHUNKS];
#pragma unroll
    for (uint i = 0; i < ITEM_CHUNKS; i++) {
        uint k = first + i * members * CHUNK;
        chunks[i] = load_chunk(x, line, k, (int)depth - (int)k);
    }
    uint8 top = 0, sums = 0;
#pragma unroll
    for (uint i = 0; i < ITEM_CHUNKS; i++) {
        uint8 bits = as_uint8(chunks[i]), exponents = bits >> 23 & 0xffu;
        top = max(top, exponents);
        sums += (bits & LONG_BITS) != 0u ? exponents + (1u << COUNT_SHIFT) : (uint8)0;
    }
    uint4 four = sums.lo + sums.hi;
    uint sum = four.x + four.y + four.z + four.w, top_exponent = largest(top);
    if (x.along_depth) {
        sum = sum_in_warp(sum);
        top_exponent = largest_in_warp(top_exponent);
    }
    if (lane || !(sum | top_exponent)) return;
    global line_survey *own = lines_of(s) + x.first_tile * TILE + line;
    atomic_max(&own->top_exponent, top_exponent);
    atomic_add(&own->long_values, sum >> COUNT_SHIFT);
    atomic_add(&own->long_exponents, sum % (1u << COUNT_SHIFT));
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
survey_lines(OPERANDS, global uint *ranges, uint a_items) {
    global survey *s = survey_after(ranges, TILES_IN(a_lines) + TILES_IN(b_lines));
    uint item = (uint)get_global_id(0);
    if (item < a_items)
        survey_span(OPERAND_A, depth, item, s);
    else
        survey_span(OPERAND_B, depth, item - a_items, s);
}

/* A work-group has one tile. Lines of zeros, and those that tensor cores never get, do not count.
 */
kernel __attribute__((reqd_work_group_size(TILE, 1, 1))) void
find_worst_lines(global uint *ranges, uint tile_rows, uint depth) {
    global survey *s = survey_after(ranges, get_num_groups(0));
    line_survey own = lines_of(s)[get_global_id(0)];
    bool counts = own.top_exponent >= LEAST_EXPONENT && own.top_exponent <= 2 * BIAS;
    uint short_values = largest_in_warp(counts ? depth - own.long_values : 0);
    uint deficit =
        largest_in_warp(counts ? own.long_values * own.top_exponent - own.long_exponents : 0);
    if (get_local_id(0) % WARP) return;
    global worst_line *worst = &s->worst[get_group_id(0) >= tile_rows];
    atomic_max(&worst->short_values, short_values);
    atomic_max(&worst->deficit, deficit);
}
