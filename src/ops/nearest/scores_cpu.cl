/* SSD for CPUs. Values are widened to 16 bits, since one instruction then multiplies two pairs of
 * them and adds the products, exactly. A vector's lanes are queries, packed in strips as
 * [strip][pair][query], and a row's pair is broadcast: so the minimum needs no shuffling either.
 * A work-item widens TILE_ROWS rows at a time, and takes all of its strips past them.
 *
 * VNNI's vpdpbusd would be about twice as fast. But distributions build PoCL for processors without
 * it, so it needs inline assembly, which crashes PoCL 6.0. */
#define STRIP 32
#define AS_SHORTS(x) __builtin_astype(x, shorts)

#ifdef __AVX512BW__
#define LANES 16
#define TILE_ROWS 8
typedef int16 sums;
typedef short shorts __attribute__((vector_size(64)));
#define PRODUCTS(a, b) as_int16(__builtin_ia32_pmaddwd512(AS_SHORTS(a), AS_SHORTS(b)))
#else
#define LANES 8
#define TILE_ROWS 2
typedef int8 sums;
#ifdef __AVX2__
typedef short shorts __attribute__((vector_size(32)));
#define PRODUCTS(a, b) as_int8(__builtin_ia32_pmaddwd256(AS_SHORTS(a), AS_SHORTS(b)))
#else
#define ADD_PAIRS(x) ((x).even + (x).odd)
#define PRODUCTS(a, b) ADD_PAIRS(convert_int16(as_short16(a)) * convert_int16(as_short16(b)))
#endif
#endif
#define VECTORS (STRIP / LANES)

uint packed_word(global const uint *queries, uint index, uint query_count, uint chunks) {
    uint pairs = 8 * chunks, pair = index / STRIP % pairs;
    uint query = index / STRIP / pairs * STRIP + index % STRIP;
    short4 values =
        convert_short4(as_char4(query_word(queries, query, pair / 2, query_count, chunks, true)));
    return as_uint(pair % 2 ? values.hi : values.lo);
}

void widen_rows(int8 *wide, global const uchar16 *rows, uint chunks) {
    for (uint r = 0; r < TILE_ROWS; r++)
        for (uint chunk = 0; chunk < chunks; chunk++)
            wide[chunk * TILE_ROWS + r] = as_int8(convert_short16(rows[r * chunks + chunk]));
}

void lower(sums *least, const int *wide, global const int *norms, global const sums *strip,
           uint chunks) {
    sums totals[TILE_ROWS * VECTORS];
#pragma unroll
    for (int i = 0; i < TILE_ROWS * VECTORS; i++)
        totals[i] = 0;
    for (uint chunk = 0; chunk < chunks; chunk++, wide += 8 * TILE_ROWS) {
#pragma unroll 2
        for (int pair = 0; pair < 8; pair++, strip += VECTORS) {
#pragma unroll
            for (int i = 0; i < TILE_ROWS * VECTORS; i++) {
                sums row = wide[i / VECTORS * 8 + pair];
                totals[i] += PRODUCTS(strip[i % VECTORS], row);
            }
        }
    }
#pragma unroll
    for (int i = 0; i < TILE_ROWS * VECTORS; i++) {
        sums score = norms[i / VECTORS] - 2 * totals[i];
        least[i % VECTORS] = score < least[i % VECTORS] ? score : least[i % VECTORS];
    }
}

kernel void least_scores(global const uchar16 *restrict base, global const int *restrict norms,
                         global const sums *restrict queries, global int *restrict minima, SIZES) {
    uint2 task = task_at(get_global_id(0), query_count, query_step, block_step);
    uint first = task.x * query_step, count = min(query_step, query_count - first);
    uint strips = (count + STRIP - 1) / STRIP, strip_size = 8 * chunks * VECTORS;
    queries += (ulong)first / STRIP * strip_size;
    int8 wide[TILE_ROWS * MOST_PAIRS / 8];
    sums least[MOST_STRIPS * VECTORS];
    for (uint block = task.y; block < min(task.y + block_step, blocks); block++) {
        for (uint i = 0; i < strips * VECTORS; i++)
            least[i] = INT_MAX;
        for (uint row = block * block_rows; row < (block + 1) * block_rows; row += TILE_ROWS) {
            widen_rows(wide, base + (ulong)row * chunks, chunks);
            for (uint strip = 0; strip < strips; strip++)
                lower(least + strip * VECTORS, (const int *)wide, norms + row,
                      queries + strip * strip_size, chunks);
        }
        for (uint i = 0; i < count; i++)
            minima[(ulong)(first + i) * blocks + block] = ((const int *)least)[i];
    }
}
