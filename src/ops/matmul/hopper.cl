/* float32 products on Hopper's tensor cores, from operands that hopper_pack.cl has split in three.
 *
 * Of the nine products of parts, the three smallest are below float32's rounding and are dropped.
 * The tensor cores truncate as they accumulate, so the six go smallest first, start from zero at
 * every step of 32, and join the running total by ordinary, rounding additions.
 *
 * After a survey (SURVEYED), the operands may instead have two float16 parts. Then there are three
 * products and a step of 64: see halves.cl. The kernel has the code for both.
 *
 * A work-group computes WIDTH tiles of 128 x 128, side by side. Two tiles take a quarter less from
 * the cache than two groups would. Two warpgroups have 64 rows each: while one adds up its step,
 * the other has the tensor cores. A goes to them from registers, since each of its parts is used
 * more than once and local memory has no bandwidth to spare.
 *
 * A block is one step of one tile's lines. The copy engine brings them through a ring of slots: for
 * each step A's, then those of B. The last warp to finish with a block asks for the next in that
 * slot. A further warp for this would leave the others too few registers. */
#define TILE 128
#define PACKED_STEP 32
#define WARPS (GROUP / 32)
#define STEP_BLOCKS (1 + WIDTH)
#define LINE_BYTES 16                   /* one chunk of one line */
#define CHUNK_BYTES (TILE * LINE_BYTES) /* 8 values of every line */
#define SLICE_BYTES (2 * CHUNK_BYTES)
#define PART_BYTES (2 * SLICE_BYTES) /* of one packed step */
#define RING_BYTES (224 * 1024)
#define PATIENCE (1 << 22)

/* How the values are split. A slice is the depth that one instruction takes, which is 16. */
typedef struct {
    int parts, slices;
} splitting;

#define IN_BFLOATS ((splitting){3, 2})
#define IN_HALVES ((splitting){2, 4})
enum { MOST_FRAGMENTS = 8, MOST_SLOTS = 9 };

typedef struct {
    uint slots, filled;   /* addresses in local memory, as PTX takes them: blocks, and mbarriers */
    local uint *finished; /* for each slot, how often a warp has finished with it */
} ring_memory;

typedef struct {
    global const uchar *a, *b;
    uint steps; /* of PACKED_STEP */
} packed_operands;

typedef struct {
    splitting split; /* known when the kernel is built */
    ring_memory in;
    global const uchar *a, *b, *last_b; /* the first block of each tile */
    uint steps;
} ring;

INLINE uint block_bytes(splitting split) {
    return split.slices * split.parts * SLICE_BYTES;
}

INLINE uint slots_in(ring r) {
    return RING_BYTES / block_bytes(r.split);
}

INLINE uint signal_of(ring r, uint block) {
    return r.in.filled + block % slots_in(r) * sizeof(ulong);
}

INLINE uint slot_of(ring r, uint block) {
    return r.in.slots + block % slots_in(r) * block_bytes(r.split);
}

INLINE void wait_for(ring r, uint block) {
    for (int tries = 0; tries < PATIENCE; tries++) {
        uint passed;
        __asm__ volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; "
                         "selp.u32 %0, 1, 0, p; }"
                         : "=r"(passed)
                         : "r"(signal_of(r, block)), "r"(block / slots_in(r) % 2)
                         : "memory");
        if (passed) return;
    }
    __asm__ volatile("trap;"); /* a failed launch is better than a hung card */
}

INLINE void ask_for(ring r, uint block) {
    uint step = block / STEP_BLOCKS, turn = block % STEP_BLOCKS, bytes = block_bytes(r.split);
    if (step >= r.steps) return;
    global const uchar *lines = turn == 0 ? r.a : turn == 1 ? r.b : r.last_b;
    __asm__ volatile(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(signal_of(r, block)),
        "r"(bytes)
        : "memory");
    __asm__ volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
            "r"(slot_of(r, block)),
        "l"(lines + (ulong)step * bytes), "r"(bytes), "r"(signal_of(r, block))
        : "memory");
}

INLINE void open_ring(ring r) {
    for (uint slot = 0; slot < slots_in(r); slot++) {
        __asm__ volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(signal_of(r, slot)));
        r.in.finished[slot] = 0;
    }
    publish_stores();
    for (uint block = 0; block < slots_in(r); block++)
        ask_for(r, block);
}

INLINE void finish_with(ring r, uint block) {
    bool is_last = atomic_inc(r.in.finished + block % slots_in(r)) % WARPS == WARPS - 1;
    if (is_last) ask_for(r, block + slots_in(r));
}

/* A warp's 16 rows by 16 values of A. Each work-item names one row of one of the four 8 x 8s. */
uint4 load_fragment(uint at) {
    uint x, y, z, w;
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                     : "r"(at)
                     : "memory");
    return (uint4)(x, y, z, w);
}

INLINE uint offset_of(splitting split, int part, int slice) {
    return (slice / 2 * split.parts + part) * PART_BYTES + slice % 2 * SLICE_BYTES;
}

/* `a` has the slices of each part in turn. */
INLINE void multiply_step(splitting split, float *sums, const uint4 *a, uint b_at) {
    ulong b = describe(b_at, CHUNK_BYTES, 8 * LINE_BYTES, UNSWIZZLED);
    BEGIN_PRODUCTS("+f", sums);
#pragma unroll
    for (int order = split.parts - 1; order >= 0; order--) {
#pragma unroll
        for (int i = 0; i < split.slices * (order + 1); i++) {
            ulong part = b + (offset_of(split, order - i / split.slices, i % split.slices) >> 4);
            bool adds = order < split.parts - 1 || i > 0;
            if (split.parts == IN_HALVES.parts)
                MULTIPLY_ASYNC("+f", "k16.f32.f16.f16", ", 1, 1, 0", sums, a[i], part, adds);
            else
                MULTIPLY_ASYNC("+f", "k16.f32.bf16.bf16", ", 1, 1, 0", sums, a[i], part, adds);
        }
    }
    END_PRODUCTS();
    AWAIT_PRODUCTS("+f", sums);
}

INLINE ring ring_for(ring_memory in, packed_operands packed, splitting split, uint2 first,
                     uint2 last) {
    uint steps = packed.steps / (16 * split.slices / PACKED_STEP);
    ulong tile_bytes = (ulong)steps * block_bytes(split);
    return (ring){split,
                  in,
                  packed.a + first.y * tile_bytes,
                  packed.b + first.x * tile_bytes,
                  packed.b + last.x * tile_bytes,
                  steps};
}

INLINE void add_products(ring r, float totals[WIDTH][TOTALS]) {
    splitting split = r.split;
    if (get_local_id(0) == 0) open_ring(r);
    barrier(CLK_LOCAL_MEM_FENCE);

    uint warp = get_local_id(0) / 32, lane = get_local_id(0) % 32;
    uint own_rows = (warp * 16 + lane % 16) * LINE_BYTES + lane / 16 * CHUNK_BYTES;
    float sums[TOTALS] = {0};
    for (uint block = 0; block < r.steps * STEP_BLOCKS; block += STEP_BLOCKS) {
        uint4 a[MOST_FRAGMENTS];
        wait_for(r, block);
#pragma unroll
        for (int i = 0; i < split.slices * split.parts; i++)
            a[i] = load_fragment(slot_of(r, block) + own_rows +
                                 offset_of(split, i / split.slices, i % split.slices));
#pragma unroll
        for (int tile = 0; tile < WIDTH; tile++) {
            wait_for(r, block + 1 + tile);
            multiply_step(split, sums, a, slot_of(r, block + 1 + tile));
            /* A's block has served too, once the first products are there. */
            if (lane < (tile ? 1 : 2)) finish_with(r, block + 1 + tile - lane);
#pragma unroll
            for (int i = 0; i < TOTALS; i++)
                totals[tile][i] += sums[i];
        }
    }
}

/* The two are the scales of the first total's row and column. */
INLINE void unscale(float *totals, global const int *row, global const int *column) {
#pragma unroll
    for (int i = 0; i < TOTALS; i++)
        totals[i] *= power_of_two(-row[i / 2 % 2 * 8]) * power_of_two(-column[i / 4 * 8 + i % 2]);
}

INLINE void store_totals(const float *totals, global float *c, ulong stride, int rows, int columns,
                         float alpha, float beta) {
    bool in_pairs = beta == 0 && stride % 2 == 0 && (size_t)c % sizeof(float2) == 0;
#pragma unroll
    for (int i = 0; i < TOTALS; i += 2) {
        int row = i / 2 % 2 * 8, column = i / 4 * 8;
        global float *at = c + row * stride + column;
        if (row >= rows || column >= columns) continue;
        bool has_second = column + 1 < columns;
        store_pair(at, (float2)(totals[i], totals[i + 1]), in_pairs && has_second, has_second,
                   alpha, beta);
    }
}

/* The tiles from `first` to `last`. It stores those that are wanted. */
INLINE void on_tensor_cores(ring_memory in, packed_operands packed, global const survey *s,
                            uint2 first, uint2 last, const bool *is_wanted, RESULT, uint depth) {
    bool in_halves = SURVEYED && halves_suffice(s, depth);
    float totals[WIDTH][TOTALS] = {{0}};
    if (in_halves)
        add_products(ring_for(in, packed, IN_HALVES, first, last), totals);
    else
        add_products(ring_for(in, packed, IN_BFLOATS, first, last), totals);

    uint warp = get_local_id(0) / 32, lane = get_local_id(0) % 32;
    ulong row = (ulong)first.y * TILE + warp * 16 + lane / 4;
    global const int *of_rows = scales_of(s), *of_columns = of_rows + TILES_IN(rows) * TILE;
#pragma unroll
    for (int tile = 0; tile < WIDTH; tile++) {
        ulong column = (ulong)(first.x + tile) * TILE + lane % 4 * 2;
        if (!is_wanted[tile]) continue;
        if (in_halves) unscale(totals[tile], of_rows + row, of_columns + column);
        store_totals(totals[tile], c + c_offset + row * c_stride + column, c_stride,
                     (int)min((long)(rows - row), (long)TILE),
                     (int)min((long)(columns - column), (long)TILE), alpha, beta);
    }
}

/* A tile that does not suit the tensor cores (ranges.cl) is computed from `a` and `b` themselves.
 */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
matmul_hopper(OPERAND(a), OPERAND(b), RESULT, SPLIT, global const uchar *packed_a,
              global const uchar *packed_b, global const uint *ranges, uint packed_steps) {
    local float4 slots[RING_BYTES / sizeof(float4)] __attribute__((aligned(128)));
    local ulong filled[MOST_SLOTS];
    local uint finished[MOST_SLOTS];
    uint tile_rows = TILES_IN(rows), tile_columns = TILES_IN(columns);
    uint2 first =
        tile_in_band(get_group_id(0), tile_rows, (tile_columns + WIDTH - 1) / WIDTH, BAND * WIDTH);
    first.x *= WIDTH;
    uint2 last = (uint2)(min(first.x + WIDTH, tile_columns) - 1, first.y);
    bool suits[] = {suits_tensor_cores(ranges, first, tile_rows, depth),
                    last.x > first.x && suits_tensor_cores(ranges, last, tile_rows, depth)};
    if (suits[0] || suits[1]) {
        ring_memory in = {(uint)(size_t)slots, (uint)(size_t)filled, finished};
        packed_operands packed = {packed_a, packed_b, packed_steps};
        on_tensor_cores(in, packed, survey_after(ranges, tile_rows + tile_columns), first, last,
                        suits, c, c_offset, c_stride, rows, columns, alpha, beta, (uint)depth);
    }
#pragma unroll 1
    for (uint2 tile = first; tile.x <= last.x; tile.x++) {
        if (tile.x == first.x ? suits[0] : suits[1]) continue;
        barrier(CLK_LOCAL_MEM_FENCE);
        task t = task_of(PRODUCT_ARGS, tile, 0);
        plain_tile(&t, slots);
    }
}
