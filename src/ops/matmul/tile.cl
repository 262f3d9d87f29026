/* A tile of C in plain float32, for any GPU. Each work-item has ITEM_ROWS x ITEM_COLUMNS values, in
 * runs of four that are spread over the tile, so that neighbours read neighbouring float4s. Slices
 * of A and B, STEP deep, take turns in two halves of local memory, and the next is on its way into
 * registers meanwhile: so a step needs one barrier. */
#define ITEMS_DOWN (TILE_ROWS / ITEM_ROWS)
#define ITEMS_ACROSS (TILE_COLUMNS / ITEM_COLUMNS)
#define GROUP (ITEMS_DOWN * ITEMS_ACROSS)
#define QUADS_EACH(lines) (((lines)*STEP / 4 + GROUP - 1) / GROUP)
#define PITCH(lines) ((lines) / 4 + 1) /* the 1 keeps transposing stores in different banks */
#define STAGE_QUADS (STEP * (PITCH(TILE_ROWS) + PITCH(TILE_COLUMNS)))

/* Where this is only the tensor cores' fall-back, it should build quickly. */
#ifdef WARP_COLUMNS
#define UNROLLED_DEPTH 2
#else
#define UNROLLED_DEPTH STEP
#endif

/* What a work-group computes. */
typedef struct {
    strip a, b;
    global float *c;
    ulong c_stride;
    float alpha, beta;
} task;

/* The parts of a split product lie one after the other in C. */
task task_of(OPERAND(a), OPERAND(b), RESULT, SPLIT, uint2 tile, uint split) {
    ulong top = (ulong)tile.y * TILE_ROWS, left = (ulong)tile.x * TILE_COLUMNS;
    int height = (int)min(rows - top, (ulong)TILE_ROWS),
        width = (int)min(columns - left, (ulong)TILE_COLUMNS);
    return (task){STRIP_OF(a, A_FORM, top, height, split),
                  STRIP_OF(b, B_FORM, left, width, split),
                  c + c_offset + (split * rows + top) * c_stride + left,
                  c_stride,
                  alpha,
                  beta};
}

#define PRODUCT_ARGS                                                                               \
    a, a_offset, a_line_stride, a_depth_stride, b, b_offset, b_line_stride, b_depth_stride, c,     \
        c_offset, c_stride, rows, columns, alpha, beta, depth, split_depth

task own_task(OPERAND(a), OPERAND(b), RESULT, SPLIT) {
    uint down = (rows + TILE_ROWS - 1) / TILE_ROWS,
         across = (columns + TILE_COLUMNS - 1) / TILE_COLUMNS;
    uint2 tile = tile_at((uint)get_group_id(0) % (down * across), down, across);
    return task_of(PRODUCT_ARGS, tile, (uint)get_group_id(0) / (down * across));
}

/* The (line, depth) of a quad in a slice. All sizes are powers of two, so the place of a sum of
 * GROUP's multiple and a work-item's id is the sum of their places. */
uint2 place_of(uint quad, uint lines, int form) {
    return form & ALONG_DEPTH ? (uint2)(quad / (STEP / 4), quad % (STEP / 4) * 4)
                              : (uint2)(quad % (lines / 4) * 4, quad / (lines / 4));
}

uint2 quad_place(int i, uint lines, int form) {
    return place_of(i * GROUP, lines, form) + place_of((uint)get_local_id(0), lines, form);
}

strip own_strip(strip x, uint lines) {
    uint2 at = quad_place(0, lines, x.form);
    return moved(x, at.x, at.y);
}

bool has_quad(int i, int lines) {
    return (i + 1) * GROUP <= lines * STEP / 4 || i * GROUP + get_local_id(0) < lines * STEP / 4;
}

/* Loads a work-item's quads of a slice, and moves its own strip on to the next. */
#define FETCH_QUADS(quads, own, lines)                                                             \
    do {                                                                                           \
        _Pragma("unroll") for (int i = 0; i < QUADS_EACH(lines); i++) {                            \
            uint2 at = place_of(i * GROUP, lines, (own).form);                                     \
            (quads)[i] = has_quad(i, lines) ? load_quad(own, at.x, at.y) : 0;                      \
        }                                                                                          \
        own = moved(own, 0, STEP);                                                                 \
    } while (0)

/* A work-item's share of a slice of each operand, and where the next one is. */
typedef struct {
    strip from_a, from_b;
    float4 a[QUADS_EACH(TILE_ROWS)], b[QUADS_EACH(TILE_COLUMNS)];
} share;

INLINE void fetch_share(share *s) {
    FETCH_QUADS(s->a, s->from_a, TILE_ROWS);
    FETCH_QUADS(s->b, s->from_b, TILE_COLUMNS);
}

INLINE void fetch_first_share(share *s, const task *t) {
    s->from_a = own_strip(t->a, TILE_ROWS), s->from_b = own_strip(t->b, TILE_COLUMNS);
    fetch_share(s);
}

INLINE void put_quad(local float4 *slice, float4 quad, int i, int lines, int form) {
    if (!has_quad(i, lines)) return;
    uint2 at = quad_place(i, lines, form);
    if (form & ALONG_DEPTH) {
        local float *to = (local float *)(slice + at.y * PITCH(lines)) + at.x;
        to[0] = quad.x, to[4 * PITCH(lines)] = quad.y;
        to[8 * PITCH(lines)] = quad.z, to[12 * PITCH(lines)] = quad.w;
    } else {
        slice[at.y * PITCH(lines) + at.x / 4] = quad;
    }
}

INLINE void put_share(local float4 *stage, const share *s) {
#pragma unroll
    for (int i = 0; i < QUADS_EACH(TILE_ROWS); i++)
        put_quad(stage, s->a[i], i, TILE_ROWS, A_FORM);
#pragma unroll
    for (int i = 0; i < QUADS_EACH(TILE_COLUMNS); i++)
        put_quad(stage + STEP * PITCH(TILE_ROWS), s->b[i], i, TILE_COLUMNS, B_FORM);
}

/* 32 neighbouring work-items lie 8 across and 4 down, which asks least of local memory. */
int2 item_place(void) {
    uint id = get_local_id(0);
    if (ITEMS_ACROSS % 8 != 0 | ITEMS_DOWN % 4 != 0)
        return (int2)(id % ITEMS_ACROSS, id / ITEMS_ACROSS);
    return (int2)(id / 32 * 8 % ITEMS_ACROSS + id % 8, id / 32 * 8 / ITEMS_ACROSS * 4 + id / 8 % 4);
}

typedef float4 item_row[ITEM_COLUMNS / 4];

INLINE void multiply_stage(item_row *totals, local const float4 *stage, int2 item) {
#pragma unroll UNROLLED_DEPTH
    for (int k = 0; k < STEP; k++) {
#pragma unroll
        for (int i = 0; i < ITEM_ROWS / 4; i++) {
            float4 a = stage[k * PITCH(TILE_ROWS) + i * ITEMS_DOWN + item.y];
#pragma unroll
            for (int j = 0; j < ITEM_COLUMNS / 4; j++) {
                float4 b = stage[STEP * PITCH(TILE_ROWS) + k * PITCH(TILE_COLUMNS) +
                                 j * ITEMS_ACROSS + item.x];
                totals[4 * i][j] += a.x * b, totals[4 * i + 1][j] += a.y * b;
                totals[4 * i + 2][j] += a.z * b, totals[4 * i + 3][j] += a.w * b;
            }
        }
    }
}

INLINE void store_quad(const task *t, int row, int column, float4 totals) {
    if (row >= t->a.lines || column >= t->b.lines) return;
    global float *at = t->c + row * t->c_stride + column;
    if (C_FORM & WHOLE_QUADS) {
        global float4 *quad = (global float4 *)at;
        *quad = t->beta == 0 ? t->alpha * totals : t->alpha * totals + t->beta * *quad;
        return;
    }
    store_result(at, totals.x, t->alpha, t->beta);
    if (column + 1 < t->b.lines) store_result(at + 1, totals.y, t->alpha, t->beta);
    if (column + 2 < t->b.lines) store_result(at + 2, totals.z, t->alpha, t->beta);
    if (column + 3 < t->b.lines) store_result(at + 3, totals.w, t->alpha, t->beta);
}

INLINE void plain_tile(const task *t, local float4 *stages) {
    int2 item = item_place();
    item_row totals[ITEM_ROWS] = {{0}};
    share next;
    fetch_first_share(&next, t);
    uint k = 0;
    do {
        local float4 *stage = stages + k / STEP % 2 * STAGE_QUADS;
        put_share(stage, &next);
        barrier(CLK_LOCAL_MEM_FENCE);
        fetch_share(&next);
        multiply_stage(totals, stage, item);
    } while ((k += STEP) < t->a.depth);
#pragma unroll
    for (int i = 0; i < ITEM_ROWS; i++) {
#pragma unroll
        for (int j = 0; j < ITEM_COLUMNS / 4; j++)
            store_quad(t, 4 * (i / 4 * ITEMS_DOWN + item.y) + i % 4,
                       4 * (j * ITEMS_ACROSS + item.x), totals[i][j]);
    }
}
