/* float32 products on Hopper's tensor cores in one launch, for shapes that would not repay packing.
 * The tile is 128 x 128 and STEP is 32. Each of two warpgroups loads its 64 rows of A straight into
 * the registers that the tensor cores read. B is split on its way into local memory. The two take
 * turns, half a step apart: one splits while the tensor cores multiply for the other. So B is split
 * a step ahead of A, into a ring of STAGES. */
#define STAGES 3
#define HALVES (STEP / 16) /* one instruction takes 16 */

#define PART_UNITS (TILE_COLUMNS * STEP / 8) /* of 16 bytes: 8 values that are neighbours in B */
#define STAGE_UNITS (PARTS * PART_UNITS)

/* B keeps the direction that it has in memory, in the swizzle that spreads its stores over the
 * banks: [line][4 units], or [k / 8][line / 64][k % 8][8 units]. */
#if B_FORM & ALONG_DEPTH
#define UNIT_AT(line, k) ((line)*4 + ((k) / 8 ^ (line) / 2 % 4))
#define DESCRIBE_B(at) describe(at, 0, 512, SWIZZLE_64)
#define TRANSPOSE_B "0"
#else
#define UNIT_AT(line, k) ((k) / 8 * 128 + (line) / 64 * 64 + (k) % 8 * 8 + ((line) / 8 ^ (k)) % 8)
#define DESCRIBE_B(at) describe(at, 1024, 2048, SWIZZLE_128)
#define TRANSPOSE_B "1"
#endif

typedef struct {
    strip from_a, from_b;
    float2 a[HALVES][4];
    float4 b[QUADS_EACH(TILE_COLUMNS)];
} loaded;

typedef uint4 fragments[PARTS][HALVES];

float2 load_pair(strip x, int line, int k) {
    global const float *at = moved(x, line, k).values;
    int count = line < x.lines ? x.depth - k : 0;
    if (x.form == (ALONG_DEPTH | WHOLE_QUADS))
        return line < x.lines && k < x.depth ? *(global const float2 *)at : 0;
    return (float2)(count > 0 ? at[0] : 0, count > 1 ? at[x.form & ALONG_DEPTH ? 1 : x.stride] : 0);
}

INLINE void fetch_step(loaded *next) {
    FETCH_QUADS(next->b, next->from_b, TILE_COLUMNS);
#pragma unroll
    for (int i = 0; i < 4 * HALVES; i++)
        next->a[i / 4][i % 4] = load_pair(next->from_a, i % 2 * 8, i / 2 * 8);
    next->from_a = moved(next->from_a, 0, STEP);
}

INLINE void split_b(local uint4 *stage, const float4 *quads, uint *least) {
#pragma unroll
    for (int i = 0; i < QUADS_EACH(TILE_COLUMNS); i++) {
        uint2 at = quad_place(i, TILE_COLUMNS, B_FORM);
        local uint2 *unit = (local uint2 *)(stage + UNIT_AT(at.x, at.y));
        store_parts(unit + (B_FORM & ALONG_DEPTH ? at.y : at.x) / 4 % 2, 2 * PART_UNITS, quads[i],
                    least);
    }
}

INLINE void split_a(fragments a, loaded *next, uint *least) {
#pragma unroll
    for (int h = 0; h < HALVES; h++) {
        float2 *v = next->a[h];
        *least = lower_least(lower_least(lower_least(lower_least(*least, v[0]), v[1]), v[2]), v[3]);
#pragma unroll
        for (int part = 0; part < PARTS; part++)
            a[part][h] = take_parts(v);
    }
}

INLINE void start_products(float *sums, fragments a, local const uint4 *stage) {
    ulong b = DESCRIBE_B((uint)(size_t)stage);
    BEGIN_PRODUCTS("+f", sums);
#pragma unroll
    for (int order = PARTS - 1; order >= 0; order--) {
#pragma unroll
        for (int i = 0; i < HALVES * (order + 1); i++) {
            int part = i / HALVES, h = i % HALVES;
            MULTIPLY_ASYNC("+f", "k16.f32.bf16.bf16", ", 1, 1, " TRANSPOSE_B, sums, a[part][h],
                           b + (order - part) * PART_UNITS + UNIT_AT(0, 16 * h),
                           order < PARTS - 1 || i > 0);
        }
    }
    END_PRODUCTS();
}

/* A barrier that the warpgroups may reach at different places in the code. */
void take_turn(void) {
    __asm__ volatile("barrier.sync 1;" ::: "memory");
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void matmul_wgmma(OPERAND(a), OPERAND(b),
                                                                            RESULT, SPLIT) {
    local uint4 stages[STAGES * STAGE_UNITS] __attribute__((aligned(1024)));
    task t = own_task(PRODUCT_ARGS);
    float totals[TOTALS] = {0}, sums[TOTALS] = {0};
    uint least[2] = {UINT_MAX, UINT_MAX};
    uint top = get_local_id(0) / WARP * 16, lane = get_local_id(0) % WARP;
    loaded next = {moved(t.a, top + lane / 4, lane % 4 * 2), own_strip(t.b, TILE_COLUMNS)};
    float4 first_b[QUADS_EACH(TILE_COLUMNS)];
    FETCH_QUADS(first_b, next.from_b, TILE_COLUMNS);
    fetch_step(&next);
    split_b(stages, first_b, &least[1]);
    publish_stores();
    bool is_second = get_local_id(0) >= WARPGROUP;
    if (is_second) take_turn();
    for (uint k = 0, stage = 0; k < t.a.depth; k += STEP) {
        fragments parts;
        local const uint4 *current = stages + stage * STAGE_UNITS;
        stage = stage + 1 < STAGES ? stage + 1 : 0;
        split_b(stages + stage * STAGE_UNITS, next.b, &least[1]);
        publish_stores();
        split_a(parts, &next, &least[0]);
        fetch_step(&next);
        take_turn();
        start_products(sums, parts, current);
        take_turn();
        AWAIT_PRODUCTS("+f", sums);
#pragma unroll
        for (int i = 0; i < TOTALS; i++)
            totals[i] += sums[i];
    }
    if (!is_second) take_turn();
    if (totals_hold(totals, least, stages))
        store_rows(&t, 0, top, totals);
    else
        plain_tile(&t, (local float4 *)stages);
}
