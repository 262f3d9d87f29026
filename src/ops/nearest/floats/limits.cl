/* Works out each query's limit, and lists the blocks that meet it. */

/* The offset of a query's scores: see scores.c. */
int offset_of(global const uchar *codes, ulong padded, uint norm) {
    int sum = 0;
    for (ulong i = 0; i < padded; i++)
        sum += codes[i] - 128;
    return 256 * sum + (METRIC == IP ? 0 : (int)norm);
}

#define CODED_QUERIES                                                                              \
    global const uchar *restrict codes, global const uint *restrict norms, ulong padded,           \
        uint query_count, global limit *restrict limits

/* At least one row in each of the chosen blocks meets this limit. */
kernel void first_limits(CODED_QUERIES, global const int *restrict minima, uint blocks,
                         global const uint *restrict chosen, uint chosen_count) {
    ulong query = get_global_id(0);
    if (query >= query_count) return;
    int offset = offset_of(codes + query * padded, padded, norms[query]);
    int score = minima[query * blocks + min(chosen[(query + 1) * chosen_count - 1], blocks - 1)];
    limits[query] = (limit){offset, (float)(score + offset), 0, 0, 0};
}

/* By the triangle inequality, |q - r| is at most the true distance plus the two residuals. */
limit limit_by_distance(int offset, float squared_distance, float scale, float residual) {
    float reach = (sqrt(squared_distance) * scale + residual) * (1 + 0x1p-16f);
    return (limit){offset, reach * reach, 2 * reach, 1, 0};
}

/* On the grid the query is q + a and the row r + b, where |a| and |b| are the residuals. Their
 * product is at most q . r + |a| |r| + (|a| + |q|) |b|, and lacks the query's with the centre. */
limit limit_by_product(int offset, float product, global const ELEMENT *query, ulong width,
                       global const float *grid, float scale, float2 spread) {
    total sum = NO_TOTAL;
    float reach = 0;
    for (ulong column = 0; column < width; column++) {
        sum = add_product(sum, (term)value_at(query, column), (term)grid[column]);
        reach = fmax(reach, fabs(value_at(query, column)));
    }
    results in_each_lane = rounded(sum);
    float with_centre = *(const float *)&in_each_lane;
    if (!isfinite(product) || !isfinite(with_centre)) return no_limit(offset);
    float of_roundings = fabs(product) * 0x1p-24f + fabs(with_centre) * 0x1p-24f + 4 * FLT_MIN;
    float half_least = product / 2 - with_centre / 2 - of_roundings;
    half_least -= fabs(half_least) * 0x1p-18f;
    float fixed = -4 * (half_least * (scale * scale_for(reach)));
    return (limit){offset, fixed, 2 * (spread.x + spread.y), 0, 2 * spread.x};
}

/* Every row that is as good as the last of the k in `found` meets this limit. */
kernel void final_limits(CODED_QUERIES, global const float *restrict residuals,
                         global const ELEMENT *restrict queries, ulong width,
                         global const float *restrict grid, global const float *restrict found,
                         uint k, float radius) {
    ulong query = get_global_id(0);
    if (query >= query_count) return;
    int offset = limits[query].offset;
    float last = found[(query + 1) * k - 1], scale = grid[padded], residual = residuals[query];
    if (score_of_float(radius) < score_of_float(last)) last = radius;
    if (METRIC == SSD) {
        limits[query] = limit_by_distance(offset, last + FLT_MIN, scale, residual);
    } else if (METRIC == IP) {
        float2 spread = (float2)(residual, sqrt((float)norms[query]));
        limits[query] =
            limit_by_product(offset, last, queries + query * width, width, grid, scale, spread);
    } else if (last > 0) {
        float squared_distance = 2 * (1 - fmin(last, 1) + 0x1p-23f);
        limits[query] = limit_by_distance(offset, squared_distance, scale, residual);
    } else { /* rows of zeros count now, and their codes say nothing */
        limits[query] = no_limit(offset);
    }
}

kernel void widest_spreads(global const float *restrict residuals,
                           global const uint *restrict norms, global float2 *restrict spreads,
                           uint blocks, uint block_rows) {
    uint block = (uint)get_global_id(0), norm = 0;
    if (block >= blocks) return;
    float residual = 0;
    for (uint row = block * block_rows; row < (block + 1) * block_rows; row++)
        residual = fmax(residual, residuals[row]), norm = max(norm, norms[row]);
    spreads[block] = (float2)(residual, sqrt((float)norm));
}

/* `sharers` work-items take turns among a query's blocks. A count past `capacity` is an overflow.
 */
kernel void list_blocks(global const int *restrict minima, global const float2 *restrict spreads,
                        uint blocks, global const limit *restrict limits, uint query_count,
                        uint sharers, global uint *restrict lists, global uint *restrict counts,
                        uint capacity) {
    ulong query = get_global_id(0) / sharers;
    if (query >= query_count) return;
    limit own = limits[query];
    minima += query * blocks;
    for (uint block = (uint)(get_global_id(0) % sharers); block < blocks; block += sharers) {
        if (!may_be_near(own, minima[block] + own.offset, spreads[block])) continue;
        uint slot = atomic_inc(counts + query);
        if (slot >= capacity) return;
        lists[query * capacity + slot] = block;
    }
}
