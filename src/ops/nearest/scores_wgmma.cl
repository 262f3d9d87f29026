/* Scores on Hopper's tensor cores, for rows of at most 32 STEPS bytes. Each warp holds TILES tiles
 * of 16 queries in registers. The work-group's rows pass through a ring of STAGES in local memory,
 * STAGE_ROWS at a time. While one warpgroup takes the minima of its products, the others have the
 * tensor cores. RUN_ROWS is the smaller of a block and a stage.
 *
 * Fewer barriers, or another layout of local memory, do not raise the tensor cores' rate on an
 * H200: the integer work on each product appears to add to their time, and not to overlap it. */
#if BITS
#define TYPES "k256.s32.b1.b1.and.popc"
#else
#define TYPES "k32.s32.s8.u8"
#endif
#define STAGE_ROWS LINES
#define SEGMENT_CHUNKS 8 /* one line of the cache, and of the tensor cores' swizzled layout */
#define SEGMENTS ((2 * STEPS + SEGMENT_CHUNKS - 1) / SEGMENT_CHUNKS)
#define COPIED_ROWS (GROUP < 512 ? 32 : 64) /* at once, by the first work-items */

typedef uint4 stage_rows[SEGMENTS][STAGE_ROWS][SEGMENT_CHUNKS];
typedef int4 stage_norms[STAGE_ROWS / 4];

typedef struct {
    local stage_rows *rows;
    local stage_norms *norms;
} stage;

/* [tile][step][lane]. A lane holds two words of query lane / 4, 16 bytes apart, alternating with
 * those of the query 8 further. */
uint packed_word(global const uint *queries, uint index, uint query_count, uint chunks) {
    uint part = index % 4, lane = index / 4 % WARP, step = index / (4 * WARP) % STEPS;
    return query_word(queries, index / (4 * WARP * STEPS) * 16 + lane / 4 + part % 2 * 8,
                      8 * step + part / 2 * 4 + lane % 4, query_count, chunks, !BITS);
}

void copy_async(local void *to, global const void *from) {
    __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"((uint)(size_t)to), "l"(from)
                     : "memory");
}

/* Of each 32 rows, the order is such that a lane gets the products of 8 neighbours. Rows from `end`
 * on are never used, and past a row's last chunk the queries are zeros, so any bytes do for those.
 */
INLINE void fill_stage(stage s, global const uint4 *base, global const int4 *norms, uint first,
                       uint end, uint chunks) {
    uint id = get_local_id(0), place = id / SEGMENT_CHUNKS, chunk = id % SEGMENT_CHUNKS;
    uint row = first + place / 32 * 32 + place / 2 % 4 * 8 + place / 8 % 4 * 2 + place % 2;
#pragma unroll
    for (uint down = 0; down < STAGE_ROWS; down += COPIED_ROWS) {
        if (place >= COPIED_ROWS || row + down >= end) continue;
        global const uint4 *from = base + (ulong)(row + down) * chunks + chunk;
#pragma unroll
        for (uint i = 0; i < SEGMENTS; i++)
            if (i < SEGMENTS - 1 || i * SEGMENT_CHUNKS + chunk < chunks)
                copy_async(&(*s.rows)[i][place + down][chunk ^ place % 8],
                           from + i * SEGMENT_CHUNKS);
    }
    if (id < STAGE_ROWS / 4 && first + 4 * id < end)
        copy_async(&(*s.norms)[id], norms + first / 4 + id);
    __asm__ volatile("cp.async.commit_group;" ::: "memory");
}

INLINE void begin_products(int *sums, const uint4 *queries, stage s) {
    ulong rows = describe((uint)(size_t)s.rows, 0, 8 * 16 * SEGMENT_CHUNKS, SWIZZLE_128);
    BEGIN_PRODUCTS("+r", sums);
#pragma unroll
    for (int step = 0; step < STEPS; step++)
        MULTIPLY_ASYNC("+r", TYPES, "", sums, queries[step],
                       rows + step / 4 * STAGE_ROWS * SEGMENT_CHUNKS + step % 4 * 2, step);
    END_PRODUCTS();
}

INLINE int2 lower_by_run(int2 least, const int *sums, stage s, int run) {
#pragma unroll
    for (int n = 0; n < RUN_ROWS / 16; n++) {
        int i = run * RUN_ROWS / 16 + n;
        int4 norms = (*s.norms)[i / 2 * 8 + get_local_id(0) % 4 * 2 + i % 2];
        const int *own = sums + 8 * i;
        least = lower(least, (int4)(own[0], own[1], own[2], own[3]), norms.lo);
        least = lower(least, (int4)(own[4], own[5], own[6], own[7]), norms.hi);
    }
    return least;
}

/* Four lanes have the same two queries. The first stores one's minimum, and the second the other's.
 */
void store_minima(int2 least, global int *minima, uint first, uint query_count, uint blocks) {
    uint lane = get_local_id(0) % WARP, query = first + lane / 4 + lane % 2 * 8;
    int own = least_with_lane(lane % 2 ? least.y : least.x, lane % 2 ? least.x : least.y, 1);
    own = least_with_lane(own, own, 2);
    if (lane % 4 < 2 && query < query_count) minima[(ulong)query * blocks] = own;
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
least_scores(global const uint4 *restrict base, global const int4 *restrict norms,
             global const uint4 *restrict packed, global int *restrict minima, SIZES) {
    local stage_rows rows_of[STAGES] __attribute__((aligned(1024)));
    local stage_norms norms_of[STAGES];
#define STAGE(turn) ((stage){rows_of + (turn), norms_of + (turn)})
    uint2 task = task_at(get_group_id(0), query_count, query_step, block_step);
    uint first = task.y * block_rows, end = min(task.y + block_step, blocks) * block_rows;
    uint tile = (task.x * (GROUP / WARP) + get_local_id(0) / WARP) * TILES;
    for (uint i = 0; i < STAGES - 1; i++)
        fill_stage(STAGE(i), base, norms, first + i * STAGE_ROWS, end, chunks);
    uint4 queries[TILES * STEPS];
#pragma unroll
    for (int i = 0; i < TILES * STEPS; i++)
        queries[i] = packed[(tile * STEPS + i) * WARP + get_local_id(0) % WARP];
    int sums[TOTALS] = {0};
    int2 least[TILES];
    for (uint row = first, turn = 0; row < end; row += STAGE_ROWS, turn = (turn + 1) % STAGES) {

        __asm__ volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
        publish_stores();
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int t = 0; t < TILES; t++) {
            begin_products(sums, queries + t * STEPS, STAGE(turn));
            if (t == 0)
                fill_stage(STAGE((turn + STAGES - 1) % STAGES), base, norms,
                           row + (STAGES - 1) * STAGE_ROWS, end, chunks);
            AWAIT_PRODUCTS("+r", sums);
#pragma unroll
            for (int run = 0; run < STAGE_ROWS / RUN_ROWS; run++) {
                uint begin = row + run * RUN_ROWS, within = begin & (block_rows - 1);
                least[t] = lower_by_run(within ? least[t] : INT_MAX, sums, STAGE(turn), run);
                if (within + RUN_ROWS == block_rows && begin < end)
                    store_minima(least[t], minima + (begin >> (31 - clz(block_rows))),
                                 16 * (tile + t), query_count, blocks);
            }
        }
    }
}
