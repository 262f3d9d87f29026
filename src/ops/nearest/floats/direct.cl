/* True distances, for one query in each work-group. A team has TEAM_ROWS rows on their way at once,
 * and widens the query's values once for all of them. */
#define TURN_ROWS (TEAMS * TEAM_ROWS)
#define ROWS_AHEAD 2
#define PARTS (METRIC == COSINE ? 3 : 1)

/* `sums` has the arguments of distance_of. */
INLINE void add_pair(total *sums, term query, term row) {
    sums[0] = add_term(sums[0], query, row);
    if (METRIC != COSINE) return;
    sums[1] = add_product(sums[1], query, query);
    sums[2] = add_product(sums[2], row, row);
}

#if SUMS > 1
INLINE void add_step(total *sums, values query, values row) {
    add_pair(sums, convert_double8(query.lo), convert_double8(row.lo));
    add_pair(sums, convert_double8(query.hi), convert_double8(row.hi));
}

INLINE double add_lanes(total lanes) {
    double4 four = lanes.lo + lanes.hi;
    return (four.x + four.y) + (four.z + four.w);
}

INLINE float distance_of_pair(const total *parts) {
    if (METRIC != COSINE) return (float)add_lanes(parts[0]);
    return (float)COSINE_OF(add_lanes(parts[0]), add_lanes(parts[1]) * add_lanes(parts[2]));
}
#else
INLINE void add_step(total *sums, values query, values row) {
#pragma unroll 4
    for (int i = 0; i < STEP; i++)
        add_pair(sums, ((const float *)&query)[i], ((const float *)&row)[i]);
}

INLINE float distance_of_pair(const total *parts) {
    return distance_of(parts[0], parts[1], parts[2]);
}
#endif

/* The team's first work-item gets the result. */
INLINE total total_of_team(total own, local total *shared) {
#if NVIDIA && FLOAT64
#pragma unroll
    for (int distance = 1; distance < TEAM; distance *= 2) {
        uint2 halves = as_uint2(own);
        own += as_double((uint2)(from_lane(halves.x, distance), from_lane(halves.y, distance)));
    }
#elif TEAM > 1
    uint id = get_local_id(0);
    shared[id] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int other = 1; other < TEAM && id % TEAM == 0; other++)
        own = add_totals(own, shared[id + other]);
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    return own;
}

/* The team's first work-item gets the results. */
INLINE void score_rows(int *scores, global const ELEMENT *query, global const ELEMENT *base,
                       const uint *rows, ulong stride, ulong width, local total *shared) {
    total sums[TEAM_ROWS][3];
#pragma unroll
    for (int i = 0; i < TEAM_ROWS; i++)
        sums[i][0] = sums[i][1] = sums[i][2] = NO_TOTAL;
    for (ulong column = FIRST_COLUMN; column < width; column += TEAM_STEP) {
        values own = values_at(query, column, width), others[TEAM_ROWS];
#pragma unroll
        for (int i = 0; i < TEAM_ROWS; i++)
            others[i] = values_at(base + rows[i] * stride, column, width);
#pragma unroll
        for (int i = 0; i < TEAM_ROWS; i++)
            add_step(sums[i], own, others[i]);
    }
#pragma unroll
    for (int i = 0; i < TEAM_ROWS; i++) {
#pragma unroll
        for (int part = 0; part < PARTS; part++)
            sums[i][part] = total_of_team(sums[i][part], shared);
        scores[i] = score_of_float(distance_of_pair(sums[i]));
    }
}

#define ROWS_AND_QUERIES                                                                           \
    global const ELEMENT *restrict base, ulong stride, global const ELEMENT *restrict queries,     \
        ulong width, uint query_count

/* A work-group for each query and block. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
least_in_passes(ROWS_AND_QUERIES, global int *restrict minima, uint blocks, uint block_rows) {
    local total shared[GROUP];
    uint query = (uint)get_group_id(0) % query_count, block = (uint)get_group_id(0) / query_count;
    uint id = get_local_id(0), done = 0;
    int least = INT_MAX;
    do {
        uint rows[TEAM_ROWS];
        int scores[TEAM_ROWS];
#pragma unroll
        for (int i = 0; i < TEAM_ROWS; i++)
            rows[i] = block * block_rows + min(done + i * TEAMS + id / TEAM, block_rows - 1);
        score_rows(scores, queries + query * width, base, rows, stride, width, shared);
#pragma unroll
        for (int i = 0; i < TEAM_ROWS; i++)
            least = min(least, scores[i]);
        done += TURN_ROWS;
    } while (done < block_rows);
#if TEAMS > 1
    local int of_teams[TEAMS];
    if (id % TEAM == 0) of_teams[id / TEAM] = least;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int team = 1; team < TEAMS && id == 0; team++)
        least = min(least, of_teams[team]);
#endif
    if (id == 0) minima[(ulong)query * blocks + block] = least;
}

/* A key for each row in a query's list. Each query has the same number of work-groups. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
measure_listed(ROWS_AND_QUERIES, uint row_count, global const uint *restrict lists,
               global const uint *restrict counts, uint capacity, global ulong *restrict keys,
               ulong first_id, ulong first_self) {
    local total shared[GROUP];
    uint query = (uint)get_group_id(0) % query_count;
    uint2 part = own_part(min(counts[query], capacity), TURN_ROWS, query_count);
    uint done = part.x, end = part.y;
    lists += (ulong)query * capacity, keys += (ulong)query * capacity;
    do {
        uint slot = done + get_local_id(0) / TEAM * TEAM_ROWS, rows[TEAM_ROWS];
        int scores[TEAM_ROWS];
        if (CPU && slot + ROWS_AHEAD < end)
            fetch_ahead(base + lists[slot + ROWS_AHEAD] * stride, width * sizeof(ELEMENT));
#pragma unroll
        for (int i = 0; i < TEAM_ROWS; i++)
            rows[i] = slot + i < end ? min(lists[slot + i], row_count - 1) : 0;
        score_rows(scores, queries + query * width, base, rows, stride, slot < end ? width : 0,
                   shared);
#pragma unroll
        for (int i = 0; i < TEAM_ROWS; i++) {
            ulong id = first_id + rows[i];
            if (slot + i < end && get_local_id(0) % TEAM == 0)
                keys[slot + i] = id == first_self + query ? NO_KEY : key_of_score(scores[i], id);
        }
        done += TURN_ROWS;
    } while (done < end);
}
