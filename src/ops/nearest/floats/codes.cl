/* Rounds rows to bytes, a team to a row, and keeps the length of what that lost: the residual.
 *
 * By SSD, a value beyond the grid is moved to its edge. That brings no two rows further apart, so
 * it need not count in the residual. By the cosine, rows are first made of length 1, and then go by
 * SSD. By the inner product, the move counts, and a query has no centre and its own scale. */
#define GROUPS 9 /* of the sample */
#define MEMBERS 32
#define MARGIN (METRIC == IP ? 1.4f : 1.05f) /* of the grid beyond a usual group's values */

#define LESSER(a, b) ((a) < (b) ? (a) : (b)) /* each gives b if either is NaN */
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

/* Defines a function that combines all lanes in the team, for each of its work-items. */
#if STEP == 16
#define TO_FOUR(combine, v) combine(combine(v.s0123, v.s4567), combine(v.s89ab, v.scdef))
#else
#define TO_FOUR(combine, v) v
#endif
#define OF_TEAM(name, type, combine)                                                               \
    INLINE type name(JOIN(type, STEP) lanes, local uint *shared) {                                 \
        type##4 four = TO_FOUR(combine, lanes);                                                    \
        type##2 two = combine(four.lo, four.hi);                                                   \
        type result = combine(two.x, two.y);                                                       \
        if (TEAM == 1) return result;                                                              \
        uint id = get_local_id(0);                                                                 \
        shared[id] = as_uint(result);                                                              \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        result = 0;                                                                                \
        for (uint other = 0; other < TEAM; other++)                                                \
            result = combine(as_##type(shared[id / TEAM * TEAM + other]), result);                 \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        return result;                                                                             \
    }
#define PLUS(a, b) ((a) + (b))
OF_TEAM(largest_of_team, float, GREATER)
OF_TEAM(sum_of_team, float, PLUS)
OF_TEAM(count_of_team, int, PLUS)

INLINE float reach_of(global const ELEMENT *row, ulong width, local uint *shared) {
    values most = 0;
    for (ulong column = FIRST_COLUMN; column < width; column += TEAM_STEP) {
        values x = values_at(row, column, width);
        most = GREATER(GREATER(x, -x), most);
    }
    return largest_of_team(most, shared);
}

/* Two factors, since their product may be out of range. For the cosine they give the row a length
 * of 1; the second is 0 if the row has no direction. */
INLINE float2 factors_of(global const ELEMENT *row, ulong width, local uint *shared) {
#if METRIC == COSINE
    float first = 1 / clamp(reach_of(row, width, shared), 0x1p-100f, 0x1p100f);
    values squares = 0;
    for (ulong column = FIRST_COLUMN; column < width; column += TEAM_STEP) {
        values x = values_at(row, column, width) * first;
        squares += x * x;
    }
    float sum = sum_of_team(squares, shared);
    return (float2)(first, sum > 0 && isfinite(sum) ? rsqrt(sum) : 0);
#else
    return 1;
#endif
}

#define TEAMWORK kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

/* GROUPS times MEMBERS rows, from all over the base. The grid ignores what is not finite. */
TEAMWORK take_sample(global const ELEMENT *restrict base, ulong stride, ulong width, ulong count,
                     global values *restrict sample, ulong padded) {
    local uint shared[GROUP];
    ulong index = get_global_id(0) / TEAM, golden_fraction = index * 40503 % 65536;
    global const ELEMENT *row = base + golden_fraction * count / 65536 * stride;
    float2 factors = factors_of(row, width, shared);
    for (ulong column = FIRST_COLUMN; index < GROUPS * MEMBERS && column < padded;
         column += TEAM_STEP)
        sample[(index * padded + column) / STEP] =
            factors.y == 0 ? NAN : values_at(row, column, width) * factors.x * factors.y;
}

/* The least and the largest of some values of a column that are within `reach` of `centre`. */
float2 range_of(global const float *column, ulong padded, uint count, float centre, float reach) {
    float low = FLT_MAX, high = -FLT_MAX;
    for (uint i = 0; i < count; i++) {
        float x = column[i * padded];
        if (fabs(x - centre) <= reach) low = LESSER(x, low), high = GREATER(x, high);
    }
    return low <= high ? (float2)(low, high) : centre;
}

float median_of_groups(const float *of_groups) {
    float median = -FLT_MAX;
    for (int i = 0; i < GROUPS; i++) {
        int below = 0;
        for (int j = 0; j < GROUPS; j++)
            below += of_groups[j] < of_groups[i];
        if (below <= GROUPS / 2) median = GREATER(of_groups[i], median);
    }
    return median;
}

/* One work-group. Medians over the sample's groups keep outliers from stretching the grid. */
TEAMWORK choose_grid(global const float *restrict sample, ulong padded, global float *grid) {
    local float shared[GROUP * GROUPS];
    uint id = get_local_id(0);
    float reaches[GROUPS] = {0}, middles[GROUPS];
    for (ulong column = id; column < padded; column += GROUP) {
        for (int g = 0; g < GROUPS; g++) {
            float2 range =
                range_of(sample + g * MEMBERS * padded + column, padded, MEMBERS, 0, FLT_MAX) / 2;
            middles[g] = range.x + range.y;
            reaches[g] = GREATER(range.y - range.x, reaches[g]);
        }
        grid[column] = median_of_groups(middles);
    }
    for (int g = 0; g < GROUPS; g++)
        shared[id * GROUPS + g] = reaches[g];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < GROUP * GROUPS; i++)
        reaches[i % GROUPS] = GREATER(shared[i], reaches[i % GROUPS]);
    float reach = fmin(median_of_groups(reaches), FLT_MAX / 4) * MARGIN;
    for (ulong column = id; column < padded; column += GROUP) {
        float2 range =
            range_of(sample + column, padded, GROUPS * MEMBERS, grid[column], 2 * reach) / 2;
        grid[column] = range.x + range.y;
    }
    if (id == 0) grid[padded] = scale_for(reach);
}

/* Also covers the roundings in the row's place on the grid, and in this sum. A row with a NaN is
 * last by any query, so its place does not matter. */
float residual_of(float squares, float scale, ulong padded) {
    float of_length = METRIC == COSINE ? (float)(padded + 32) * 0x1p-24f * scale : 0;
    return isnan(squares) ? 0 : sqrt(squares) * 1.002f + sqrt((float)padded) * 1e-4f + of_length;
}

TEAMWORK encode(global const ELEMENT *restrict rows, ulong stride, ulong width, ulong count,
                global const float *restrict grid, ulong padded, uint are_queries,
                global JOIN(uchar, STEP) *restrict codes, global uint *restrict norms,
                global float *restrict residuals) {
    local uint shared[GROUP];
    ulong index = get_global_id(0) / TEAM;
    global const ELEMENT *row = rows + min(index, count - 1) * stride;
    float2 factors = factors_of(row, width, shared);
    bool is_free = METRIC == IP && are_queries;
    float scale = grid[padded];
#if METRIC == IP
    float reach = reach_of(row, is_free ? width : 0, shared);
    if (is_free) scale = scale_for(reach);
#endif
    values squares = 0;
    JOIN(int, STEP) code_squares = 0;
    for (ulong column = FIRST_COLUMN; index < count && column < padded; column += TEAM_STEP) {
        values x = values_at(row, column, width) * factors.x * factors.y;
        values centre = is_free ? 0 : JOIN(vload, STEP)(0, grid + column);
        values place = factors.y == 0 ? LOWEST_CODE : (x - centre) * scale;
        values within = LESSER(GREATER(place, LOWEST_CODE), HIGHEST_CODE);
        JOIN(int, STEP) code = JOIN(convert_int, STEP)(within + 128.5f);
        values lost = (METRIC == IP ? place : within) - TO_VALUES(code - 128);
        squares += lost * lost;
        code_squares += (code - 128) * (code - 128);
        codes[(index * padded + column) / STEP] = JOIN(convert_uchar, STEP)(code);
    }
    float sum = sum_of_team(squares, shared);
    int norm = count_of_team(code_squares, shared);
    if (index >= count || get_local_id(0) % TEAM) return;
    norms[index] = (uint)norm;
    residuals[index] = residual_of(sum, scale, padded);
}
