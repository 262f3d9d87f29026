/* Distances between one query and the rows of one block, for each work-group. A team of LANES
 * work-items reads a row in whole chunks, and has TEAM_ROWS rows on their way at once.
 *
 * With LEAST the result is one key, of the least distance and the block's number. Otherwise there
 * is a key for each row. A query's blocks are its `chosen_count` chosen ones, and then those from
 * `first_unchosen` on, of which the last may be short. */
#define TEAMS (GROUP / LANES)
#define TEAM_ROWS (CPU ? 1 : 4)

#if CPU
/* The form that compilers turn into psadbw and pmaddwd, if they know the count. */
INLINE uint run_total(global const uchar *a, global const uchar *b, int count) {
    int total = 0;
    for (int i = 0; i < count; i++) {
        int difference = a[i] - b[i];
        total += SQUARED ? difference * difference : difference < 0 ? -difference : difference;
    }
    return (uint)total;
}

void lane_totals(TOTAL *totals, global const uint4 *query, global const uint4 *base,
                 const uint *rows, ulong chunks) {
    global const uchar *a = (global const uchar *)query;
    global const uchar *b = (global const uchar *)(base + rows[0] * chunks);
    for (; chunks >= 8; chunks -= 8, a += 128, b += 128)
        totals[0] += run_total(a, b, 128);
    for (; chunks; chunks--, a += 16, b += 16)
        totals[0] += run_total(a, b, 16);
}
#else
uint chunk_distance(uint4 a, uint4 b) {
    uint total = add_differences(0, byte_differences(a.x, b.x));
    total = add_differences(total, byte_differences(a.y, b.y));
    total = add_differences(total, byte_differences(a.z, b.z));
    return add_differences(total, byte_differences(a.w, b.w));
}

INLINE void lane_totals(TOTAL *totals, global const uint4 *query, global const uint4 *base,
                        const uint *rows, ulong chunks) {
#pragma unroll 1
    for (ulong chunk = get_local_id(0) % LANES; chunk < chunks; chunk += LANES) {
        uint4 own = query[chunk], others[TEAM_ROWS];
#pragma unroll
        for (int i = 0; i < TEAM_ROWS; i++)
            others[i] = base[rows[i] * chunks + chunk];
#pragma unroll
        for (int i = 0; i < TEAM_ROWS; i++)
            totals[i] += chunk_distance(own, others[i]);
    }
}
#endif

/* Leaves the team's totals with its first lane. */
INLINE void add_lanes(TOTAL *totals, local TOTAL *shared) {
#if NVIDIA
#pragma unroll
    for (int i = 0; i < TEAM_ROWS; i++) {
#pragma unroll
        for (int distance = 1; distance < LANES; distance *= 2) {
            ulong own = totals[i], high = sizeof(TOTAL) > 4 ? from_lane(own >> 32, distance) : 0;
            totals[i] += (TOTAL)(high << 32 | from_lane((uint)own, distance));
        }
    }
#elif LANES > 1
    uint id = get_local_id(0);
    for (int i = 0; i < TEAM_ROWS; i++)
        shared[i * GROUP + id] = totals[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < TEAM_ROWS && id % LANES == 0; i++)
        for (int lane = 1; lane < LANES; lane++)
            totals[i] += shared[i * GROUP + id + lane];
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

/* Gives the first work-item the least of what the teams' first lanes have. */
TOTAL least_of_teams(TOTAL least, local TOTAL *shared) {
#if TEAMS > 1
    uint id = get_local_id(0);
    if (id % LANES == 0) shared[id / LANES] = least;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int team = 1; team < TEAMS && id == 0; team++)
        least = min(least, shared[team]);
#endif
    return least;
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
measure(global const uint4 *restrict base, global const uint4 *restrict queries,
        global const uint *restrict chosen, global ulong *restrict keys, ulong chunks,
        uint query_count, uint row_count, uint block_rows, uint chosen_count, uint first_unchosen,
        uint keys_each, ulong first_id, uint id_bits) {
    local TOTAL shared[NVIDIA ? TEAMS : GROUP * TEAM_ROWS];
    uint query = (uint)get_group_id(0) % query_count, slot = (uint)get_group_id(0) / query_count;
    uint block = slot < chosen_count ? chosen[(ulong)query * chosen_count + slot]
                                     : first_unchosen + (slot - chosen_count);
    uint first = block * block_rows, last = min(first + block_rows, row_count) - 1;
    uint team = get_local_id(0) / LANES;
    keys += (ulong)query * keys_each;
    TOTAL least = ~(TOTAL)0;
    uint done = first;
    do {
        uint rows[TEAM_ROWS];
        TOTAL totals[TEAM_ROWS];
#pragma unroll
        for (int i = 0; i < TEAM_ROWS; i++)
            rows[i] = min(done + i * TEAMS + team, last), totals[i] = 0;
        lane_totals(totals, queries + query * chunks, base, rows, chunks);
        add_lanes(totals, shared);
#pragma unroll
        for (int i = 0; i < TEAM_ROWS; i++) {
            least = min(least, totals[i]);
            if (!LEAST && get_local_id(0) % LANES == 0 && done + i * TEAMS + team <= last)
                keys[slot * block_rows + (rows[i] - first)] =
                    (ulong)totals[i] << id_bits | (first_id + rows[i]);
        }
        done += TEAMS * TEAM_ROWS;
    } while (done <= last);
#if LEAST
    least = least_of_teams(least, shared);
    if (get_local_id(0) == 0) keys[slot] = (ulong)least << id_bits | block;
#endif
}
