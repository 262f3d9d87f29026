/* Scores on NVIDIA's integer tensor cores. A warp takes TILES tiles of 16 queries through its
 * blocks, 32 rows at a time. One instruction multiplies a tile by 8 rows, 32 bytes deep.
 *
 * The order of a sum's terms does not matter, so four lanes read a slab of 64 bytes of a row just
 * as it lies, and the queries are packed to match: [tile][slab][half][lane]. There is no local
 * memory and no barrier. Where the queries fit in registers, HELD_SLABS is the number of slabs,
 * else 0. */
#if BITS
#define TYPES "k256.row.col.s32.b1.b1.s32.and.popc"
#else
#define TYPES "k32.row.col.s32.s8.u8.s32"
#endif
#define STEP_ROWS 32
#define STRIPS 4 /* of 8 rows, in a step */

uint slabs_in(uint chunks) {
    return HELD_SLABS ? HELD_SLABS : (chunks + 3) / 4;
}

/* A lane holds two words of query lane / 4, alternating with those of the query 8 further. */
uint packed_word(global const uint *queries, uint index, uint query_count, uint chunks) {
    uint part = index % 4, lane = index / 4 % WARP, second = index / (4 * WARP) % 2;
    uint slab = index / (8 * WARP) % slabs_in(chunks), tile = index / (8 * WARP) / slabs_in(chunks);
    return query_word(queries, 16 * tile + lane / 4 + part % 2 * 8,
                      4 * (4 * slab + lane % 4) + 2 * second + part / 2, query_count, chunks,
                      !BITS);
}

int4 multiply(int4 sums, uint4 tile, uint2 row) {
    int x = sums.x, y = sums.y, z = sums.z, w = sums.w;
    __asm__("mma.sync.aligned.m16n8" TYPES " {%0, %1, %2, %3}, "
            "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : "+r"(x), "+r"(y), "+r"(z), "+r"(w)
            : "r"(tile.x), "r"(tile.y), "r"(tile.z), "r"(tile.w), "r"(row.x), "r"(row.y));
    return (int4)(x, y, z, w);
}

/* Past a row's end the queries are zeros, so any chunk will do. */
uint4 row_chunk(global const uint4 *row, uint slab, uint chunks) {
    return row[min(4 * slab + (uint)get_local_id(0) % 4, chunks - 1)];
}

#if HELD_SLABS
/* A lane's share of a step's rows. */
typedef struct {
    uint4 chunks[STRIPS][HELD_SLABS];
    int2 norms[STRIPS];
} share;

INLINE void fetch_strip(share *s, int strip, global const uint4 *row, global const int2 *norms,
                        uint chunks) {
#pragma unroll
    for (int slab = 0; slab < HELD_SLABS; slab++)
        s->chunks[strip][slab] = row_chunk(row + strip * 8 * chunks, slab, chunks);
    s->norms[strip] = norms[4 * strip];
}

/* As each strip is used, the one that follows it by a step is asked for. */
INLINE void take_step(int2 *least, share *s, global const uint4 *next_row,
                      global const int2 *next_norms, const uint4 *queries, uint chunks) {
#pragma unroll
    for (int strip = 0; strip < STRIPS; strip++) {
        int4 sums[TILES] = {0};
#pragma unroll
        for (int i = 0; i < HELD_SLABS * 2 * TILES; i++) {
            int tile = i % TILES, second = i / TILES % 2, slab = i / TILES / 2;
            uint4 chunk = s->chunks[strip][slab];
            sums[tile] = multiply(sums[tile], queries[(tile * HELD_SLABS + slab) * 2 + second],
                                  second ? chunk.hi : chunk.lo);
        }
#pragma unroll
        for (int tile = 0; tile < TILES; tile++)
            least[tile] = lower(least[tile], sums[tile], s->norms[strip]);
        fetch_strip(s, strip, next_row, next_norms, chunks);
    }
}
#else
INLINE void take_step(int2 *least, global const uint4 *row, global const int2 *norms,
                      global const uint4 *queries, uint chunks) {
    int4 sums[TILES][STRIPS] = {{0}};
    for (uint slab = 0, slabs = slabs_in(chunks); slab < slabs; slab++) {
        uint4 chunk[STRIPS];
#pragma unroll
        for (int strip = 0; strip < STRIPS; strip++)
            chunk[strip] = row_chunk(row + strip * 8 * chunks, slab, chunks);
#pragma unroll
        for (int i = 0; i < 2 * TILES; i++) {
            uint4 tile = queries[((i % TILES * slabs + slab) * 2 + i / TILES) * WARP];
#pragma unroll
            for (int strip = 0; strip < STRIPS; strip++)
                sums[i % TILES][strip] = multiply(sums[i % TILES][strip], tile,
                                                  i < TILES ? chunk[strip].lo : chunk[strip].hi);
        }
    }
#pragma unroll
    for (int i = 0; i < TILES * STRIPS; i++)
        least[i % TILES] =
            lower(least[i % TILES], sums[i % TILES][i / TILES], norms[4 * (i / TILES)]);
}
#endif

int least_of_four_lanes(int value) {
    value = least_with_lane(value, value, 1);
    return least_with_lane(value, value, 2);
}

/* Of four lanes with the same queries, each stores those of one tile. */
INLINE void store_minima(const int2 *least, global int *minima, uint first, uint query_count,
                         uint blocks) {
    uint lane = get_local_id(0) % WARP, query = first + lane % 4 * 16 + lane / 4;
    int2 own = 0;
#pragma unroll
    for (int tile = 0; tile < TILES; tile++) {
        int2 all = (int2)(least_of_four_lanes(least[tile].x), least_of_four_lanes(least[tile].y));
        if (tile == lane % 4) own = all;
    }
    if (lane % 4 >= TILES) return;
    if (query < query_count) minima[(ulong)query * blocks] = own.x;
    if (query + 8 < query_count) minima[(ulong)(query + 8) * blocks] = own.y;
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
least_scores(global const uint4 *restrict base, global const int2 *restrict norms,
             global const uint4 *restrict packed, global int *restrict minima, SIZES) {
    uint2 task = task_at(get_global_id(0) / WARP, query_count, 16 * TILES, block_step);
    uint lane = get_local_id(0) % WARP;
    packed += task.x * TILES * slabs_in(chunks) * 2 * WARP + lane;
    uint end = min(task.y + block_step, blocks);
    if (task.y >= end) return;
    base += lane / 4 * chunks, norms += lane % 4;
#if HELD_SLABS
    uint4 queries[TILES * HELD_SLABS * 2];
#pragma unroll
    for (int i = 0; i < TILES * HELD_SLABS * 2; i++)
        queries[i] = packed[i * WARP];
    share held;
#pragma unroll
    for (int strip = 0; strip < STRIPS; strip++)
        fetch_strip(&held, strip, base + (ulong)task.y * block_rows * chunks,
                    norms + task.y * block_rows / 2, chunks);
#endif
    for (uint block = task.y; block < end; block++) {
        int2 least[TILES];
#pragma unroll
        for (int tile = 0; tile < TILES; tile++)
            least[tile] = INT_MAX;
#pragma unroll 1
        for (uint row = block * block_rows; row < (block + 1) * block_rows; row += STEP_ROWS) {
#if HELD_SLABS
            uint next = min(row + STEP_ROWS, end * block_rows - STEP_ROWS);
            take_step(least, &held, base + (ulong)next * chunks, norms + next / 2, queries, chunks);
#else
            take_step(least, base + (ulong)row * chunks, norms + row / 2, packed, chunks);
#endif
        }
        store_minima(least, minima + block, task.x * 16 * TILES, query_count, blocks);
    }
}
