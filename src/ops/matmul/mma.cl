/* float32 products on the tensor cores of any NVIDIA card from Ampere on, in one launch. A slice of
 * each operand is split on its way into local memory. A warp has 8 ITEM_ROWS x 4 ITEM_COLUMNS
 * values of the tile, and STEP is 16. */
#define WARPS_ACROSS (ITEMS_ACROSS / 4)
#define SQUARES_DOWN (ITEM_ROWS / 2)      /* of 16 lines by 16 values, in a warp's share of A */
#define SQUARES_ACROSS (ITEM_COLUMNS / 4) /* and of B */
#define PART_UNITS(lines) (2 * (lines))   /* of 16 bytes */
#define B_UNITS (PARTS * PART_UNITS(TILE_ROWS))
#define STAGE_UNITS (B_UNITS + PARTS * PART_UNITS(TILE_COLUMNS))

/* Eight neighbouring values make a unit, whichever way they lie. The XOR spreads the work-items'
 * stores over the banks, and leaves each eight units that ldmatrix reads together. */
uint unit_at(uint line, uint k, uint lines, int form) {
    return form & ALONG_DEPTH ? k / 8 * lines + (line ^ k / 8 * 4)
                              : line / 8 * 16 + (k ^ line / 8 % 8);
}

INLINE void put_parts(local uint4 *slice, float4 quad, int i, int lines, int form, uint *least) {
    if (!has_quad(i, lines)) return;
    uint2 at = quad_place(i, lines, form);
    local uint2 *unit = (local uint2 *)(slice + unit_at(at.x, at.y, lines, form));
    store_parts(unit + (form & ALONG_DEPTH ? at.y : at.x) / 4 % 2, 2 * PART_UNITS(lines), quad,
                least);
}

INLINE void put_split_share(local uint4 *stage, const share *s, uint *least) {
#pragma unroll
    for (int i = 0; i < QUADS_EACH(TILE_ROWS); i++)
        put_parts(stage, s->a[i], i, TILE_ROWS, A_FORM, &least[0]);
#pragma unroll
    for (int i = 0; i < QUADS_EACH(TILE_COLUMNS); i++)
        put_parts(stage + B_UNITS, s->b[i], i, TILE_COLUMNS, B_FORM, &least[1]);
}

/* The parts of 16 lines from `first`, as four 8 x 8s: lines change first for A, and depth for B. */
INLINE void load_square(uint4 *parts, local const uint4 *slice, uint first, uint lines, int form,
                        bool is_a) {
    uint lane = get_local_id(0) % WARP, inner = lane / 8 % 2 * 8, outer = lane / 16 * 8;
    uint line = first + (is_a ? inner : outer) + (form & ALONG_DEPTH ? lane % 8 : 0);
    uint k = (is_a ? outer : inner) + (form & ALONG_DEPTH ? 0 : lane % 8);
#pragma unroll
    for (int part = 0; part < PARTS; part++) {
        uint at =
            (uint)(size_t)slice + 16 * (part * PART_UNITS(lines) + unit_at(line, k, lines, form));
        uint x, y, z, w;
#define LOAD_MATRICES(how)                                                                         \
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0, %1, %2, %3}, [%4];"     \
                     : "=r"(x), "=r"(y), "=r"(z), "=r"(w)                                          \
                     : "r"(at)                                                                     \
                     : "memory")
        if (form & ALONG_DEPTH)
            LOAD_MATRICES("");
        else
            LOAD_MATRICES(".trans");
        parts[part] = (uint4)(x, y, z, w);
    }
}

float4 multiply_parts(float4 sums, uint4 a, uint2 b) {
    float x = sums.x, y = sums.y, z = sums.z, w = sums.w;
    __asm__("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, "
            "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : "+f"(x), "+f"(y), "+f"(z), "+f"(w)
            : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
    return (float4)(x, y, z, w);
}

INLINE void multiply_split_stage(float *totals, local const uint4 *stage, uint2 corner) {
    uint4 a[PARTS], b[SQUARES_ACROSS][PARTS];
#pragma unroll
    for (int j = 0; j < SQUARES_ACROSS; j++)
        load_square(b[j], stage + B_UNITS, corner.x + 16 * j, TILE_COLUMNS, B_FORM, false);
#pragma unroll
    for (int i = 0; i < SQUARES_DOWN; i++) {
        load_square(a, stage, corner.y + 16 * i, TILE_ROWS, A_FORM, true);
        float4 sums[2 * SQUARES_ACROSS] = {0};
#pragma unroll
        for (int order = PARTS - 1; order >= 0; order--) {
#pragma unroll
            for (int part = 0; part <= order; part++) {
#pragma unroll
                for (int j = 0; j < 2 * SQUARES_ACROSS; j++) {
                    uint4 both = b[j / 2][order - part];
                    sums[j] = multiply_parts(sums[j], a[part], j % 2 ? both.hi : both.lo);
                }
            }
        }
#pragma unroll
        for (int j = 0; j < 2 * SQUARES_ACROSS; j++) {
            float *own = totals + i * ROW_TOTALS + 4 * j;
            own[0] += sums[j].x, own[1] += sums[j].y, own[2] += sums[j].z, own[3] += sums[j].w;
        }
    }
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void matmul_mma(OPERAND(a), OPERAND(b),
                                                                          RESULT, SPLIT) {
    local uint4 stages[2 * STAGE_UNITS] __attribute__((aligned(128)));
    task t = own_task(PRODUCT_ARGS);
    uint warp = get_local_id(0) / WARP;
    uint2 corner =
        (uint2)(warp % WARPS_ACROSS * SQUARES_ACROSS, warp / WARPS_ACROSS * SQUARES_DOWN) * 16;
    float totals[SQUARES_DOWN * ROW_TOTALS] = {0};
    uint least[2] = {UINT_MAX, UINT_MAX};
    share next;
    fetch_first_share(&next, &t);
    put_split_share(stages, &next, least);
    fetch_share(&next);
    for (uint k = 0; k < t.a.depth; k += STEP) {
        barrier(CLK_LOCAL_MEM_FENCE);
        multiply_split_stage(totals, stages + k / STEP % 2 * STAGE_UNITS, corner);
        put_split_share(stages + (k / STEP + 1) % 2 * STAGE_UNITS, &next, least);
        fetch_share(&next);
    }
    if (!totals_hold(totals, least, stages)) {
        plain_tile(&t, (local float4 *)stages);
        return;
    }
#pragma unroll
    for (int i = 0; i < SQUARES_DOWN; i++)
        store_rows(&t, corner.x, corner.y + 16 * i, totals + i * ROW_TOTALS);
}
