/* The tensor cores. A warp multiplies 16 rows of A, of 32 bytes each, with some columns of B.
 *
 * Floats are added as measured on Hopper (Khattak and Mikaitis, arXiv 2512.07004): the 16 products
 * and the sum so far are aligned to the largest with 2 more bits than a float has, and everything
 * is rounded towards zero. */
#include "instructions.h"

#include <immintrin.h>
#include <stdlib.h>

enum { ROWS = 16, LINE_BYTES = 32, MOST_COLUMNS = 256, HALVES = LINE_BYTES / 2, KEPT_BITS = 25 };
enum { STRIP = 8 }; /* columns */

typedef enum { B1, S8, U8, BF16, F16 } element;

typedef union {
    unsigned char bytes[LINE_BYTES];
    int16_t whole[LINE_BYTES];
    float real[HALVES];
} line;

static element element_named(const char *name) {
    if (strncmp(name, ".b1", 3) == 0 && strstr(name, ".and.popc")) return B1;
    if (strncmp(name, ".s8", 3) == 0) return S8;
    if (strncmp(name, ".u8", 3) == 0) return U8;
    if (strncmp(name, ".bf16", 5) == 0) return BF16;
    if (strncmp(name, ".f16", 4) != 0) card_fail(name);
    return F16;
}

static float half_value(uint32_t bits, element type) {
    return type == BF16 ? float_of(bits << 16) : _cvtsh_ss((uint16_t)bits);
}

static void decode(line *l, element type) {
    unsigned char bytes[LINE_BYTES];
    memcpy(bytes, l->bytes, sizeof bytes);
    for (size_t k = 0; k < LINE_BYTES && type <= U8; k++)
        l->whole[k] = (int16_t)(type == S8 && bytes[k] > 127 ? bytes[k] - 256 : bytes[k]);
    for (size_t k = 0; k < HALVES && type > U8; k++)
        l->real[k] = half_value(bytes[2 * k] | (uint32_t)bytes[2 * k + 1] << 8, type);
}

static uint32_t add_bytes(uint32_t sum, const line *a, const line *b) {
    for (int k = 0; k < LINE_BYTES; k++)
        sum += (uint32_t)(a->whole[k] * b->whole[k]);
    return sum;
}

static uint32_t add_bits(uint32_t sum, const line *a, const line *b) {
    for (int k = 0; k < LINE_BYTES; k++)
        sum += (uint32_t)__builtin_popcount((unsigned)(a->whole[k] & b->whole[k]));
    return sum;
}

typedef float floats __attribute__((vector_size(STRIP * sizeof(float))));
typedef int32_t ints __attribute__((vector_size(STRIP * sizeof(int32_t))));

static ints either(ints condition, ints if_so, ints if_not) {
    return (condition & if_so) | (~condition & if_not);
}

/* `b` has the values of a strip of columns at each depth. A product of two halves is a float. */
static void add_floats(uint32_t *sums, const line *a, const floats *b) {
    enum { EXPONENT_BITS = 0xff << 23, LEAST_NORMAL = 1 << 23 };
    floats terms[HALVES + 1], plain = {0};
    memcpy(&terms[HALVES], sums, sizeof(floats));
    for (int k = 0; k < HALVES; k++)
        terms[k] = a->real[k] * b[k];
    ints largest = (ints){0} + LEAST_NORMAL, units = {0};
    for (int k = 0; k <= HALVES; k++) {
        ints exponent = (ints)terms[k] & EXPONENT_BITS;
        largest = either(exponent > largest, exponent, largest);
        plain += terms[k];
    }
    floats inverse = 1 / (floats)largest;
    for (int k = 0; k <= HALVES; k++)
        units += __builtin_convertvector(terms[k] * inverse * (1 << KEPT_BITS), ints);
    floats nearest = __builtin_convertvector(units, floats);
    ints excess = __builtin_convertvector(nearest, ints) - units;
    ints is_too_far = either(units > 0, excess > 0, excess < 0); /* -1 if so */
    floats aligned = (floats)((ints)nearest + is_too_far) / (1 << KEPT_BITS) * (floats)largest;
    ints result = either(largest == EXPONENT_BITS, (ints)plain, (ints)aligned);
    memcpy(sums, &result, sizeof result);
}

static void add_strip(uint32_t sums[ROWS][STRIP], const line *a, const line *b, element type) {
    bool are_bytes = type <= U8;
    floats by_depth[HALVES];
    for (size_t n = 0; n < (size_t)STRIP * HALVES && !are_bytes; n++)
        by_depth[n / STRIP][n % STRIP] = b[n % STRIP].real[n / STRIP];
    for (size_t row = 0; row < ROWS; row++) {
        if (!are_bytes) add_floats(sums[row], &a[row], by_depth);
        for (size_t n = 0; n < STRIP && are_bytes; n++)
            sums[row][n] = (type == B1 ? add_bits : add_bytes)(sums[row][n], &a[row], &b[n]);
    }
}

/* The operands are the sums, four for each 8 columns, and then four words of A. The sums so far
 * start at operand `from`, or are zeros if that is negative. */
static void multiply(const instruction *const *lanes, line *b, size_t columns, int from) {
    const char *name = lanes[0]->name,
               *sum_type = strstr(name, ".s32") ? strstr(name, ".s32") : strstr(name, ".f32");
    const char *a_name = strchr(sum_type + 1, '.');
    element a_type = element_named(a_name), b_type = element_named(strchr(a_name + 1, '.'));
    line a[ROWS];
    for (size_t lane = 0; lane < WARP; lane++)
        for (size_t n = 0; n < 4; n++)
            memcpy(a[lane / 4 + n % 2 * 8].bytes + n / 2 * 16 + lane % 4 * 4,
                   lanes[lane]->operands[columns / 2 + n], 4);
    for (size_t row = 0; row < ROWS; row++)
        decode(&a[row], a_type);
    for (size_t column = 0; column < columns; column++)
        decode(&b[column], b_type);
    for (size_t strip = 0; strip < columns / STRIP; strip++) {
        uint32_t sums[ROWS][STRIP] = {{0}};
        for (size_t lane = 0; lane < WARP && from >= 0; lane++)
            for (size_t n = 0; n < 4; n++)
                sums[lane / 4 + n / 2 * 8][lane % 4 * 2 + n % 2] =
                    word_of(lanes[lane], (size_t)from + 4 * strip + n);
        add_strip(sums, a, b + strip * STRIP, a_type);
        for (size_t lane = 0; lane < WARP; lane++)
            for (size_t n = 0; n < 4; n++)
                *lanes[lane]->operands[4 * strip + n] =
                    sums[lane / 4 + n / 2 * 8][lane % 4 * 2 + n % 2];
    }
}

static void multiply_registers(const instruction *const *lanes) {
    enum { B_OPERAND = 8, SUM_OPERAND = 10 };
    line b[8];
    for (size_t lane = 0; lane < WARP; lane++)
        for (size_t n = 0; n < 2; n++)
            memcpy(b[lane / 4].bytes + n * 16 + lane % 4 * 4, lanes[lane]->operands[B_OPERAND + n],
                   4);
    multiply(lanes, b, 8, SUM_OPERAND);
}

void ptx_mma_sync(const instruction *i) {
    card_in_warp(i, multiply_registers);
}

/* Where a matrix descriptor puts a byte of a column. */
static uint64_t place_of(uint64_t descriptor, bool transposed, size_t column, size_t byte) {
    static const uint64_t widths[] = {16, 128, 64, 32};
    uint64_t at = (descriptor & 0x3fff) << 4, width = widths[descriptor >> 62];
    uint64_t leading = (descriptor >> 16 & 0x3fff) << 4, stride = (descriptor >> 32 & 0x3fff) << 4;
    if (!transposed) {
        at += column / 8 * stride + column % 8 * width + byte / width * leading + byte % width;
    } else {
        uint64_t along = width == 16 ? stride : leading, down = width == 16 ? leading : stride;
        at += 2 * column / width * along + 2 * column % width + byte / 16 * down +
              byte / 2 % 8 * width;
    }
    return at ^ (at >> 7 & (width / 16 - 1)) << 4;
}

static void multiply_local(const instruction *const *lanes) {
    const instruction *i = lanes[0];
    size_t columns = strtoul(strstr(i->name, ".m64n") + strlen(".m64n"), NULL, 10);
    size_t descriptor = columns / 2 + 4;
    bool transposed = has_modifier(i, ".f32") && word_of(i, descriptor + 4);
    static line b[MOST_COLUMNS];
    size_t run = transposed ? 2 : 16; /* bytes of a column that are together */
    for (size_t column = 0; column < columns; column++)
        for (size_t byte = 0; byte < LINE_BYTES; byte += run)
            memcpy(b[column].bytes + byte,
                   card_local(place_of(*i->operands[descriptor], transposed, column, byte), run),
                   run);
    multiply(lanes, b, columns, word_of(i, descriptor + 1) ? 0 : -1);
}

void ptx_wgmma_mma_async(const instruction *i) {
    card_in_warp(i, multiply_local);
}

static void do_nothing(const instruction *const *lanes) {
    (void)lanes;
}

void ptx_wgmma_fence(const instruction *i) {
    card_in_warp(i, do_nothing);
}

void ptx_wgmma_commit_group(const instruction *i) {
    card_in_warp(i, do_nothing);
}

void ptx_wgmma_wait_group(const instruction *i) {
    card_in_warp(i, do_nothing);
}

/* Lanes 8 n to 8 n + 7 name the rows of matrix n, which goes to operand n. */
static void load_matrices(const instruction *const *lanes) {
    uint16_t rows[WARP][8];
    for (size_t lane = 0; lane < WARP; lane++)
        memcpy(rows[lane], card_local(*lanes[lane]->operands[4], sizeof rows[0]), sizeof rows[0]);
    bool transposed = has_modifier(lanes[0], ".trans");
    for (size_t lane = 0; lane < WARP; lane++) {
        for (size_t n = 0, x = lane % 4 * 2, y = lane / 4; n < 4; n++) {
            uint32_t first = transposed ? rows[8 * n + x][y] : rows[8 * n + y][x];
            uint32_t second = transposed ? rows[8 * n + x + 1][y] : rows[8 * n + y][x + 1];
            *lanes[lane]->operands[n] = second << 16 | first;
        }
    }
}

void ptx_ldmatrix_sync_aligned_m8n8_x4(const instruction *i) {
    card_in_warp(i, load_matrices);
}
