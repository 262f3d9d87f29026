/* When two float16 parts of each float, and three products, can replace three bfloat16 and six.
 *
 * Each line is scaled by a power of two, so that its largest magnitude lies in [2^14, 2^15). With
 * u = 2^-24, the two parts of a scaled x then miss it by at most 2 u |x|, or by 2^-25 where float16
 * underflows. The product of the two small parts, which is dropped, is at most 4 u |a b|. So a sum
 * of K terms loses at most 8 u S + K 2^-9, where S is the sum of the terms' magnitudes.
 *
 * A survey of the lines gives a lower bound for S. A value is long if its significand has 16 bits
 * or more. Its deficit is the amount by which its exponent is below its line's largest. Any row and
 * column have at least m = K - (short values in the row) - (those in the column) terms with two
 * long factors. If the deficits of their long values add up to D, then S >= m 2^(28 - D / m), since
 * an arithmetic mean is at least the geometric one. With m >= K / 8 and D <= 12 m, K 2^-9 is at
 * most 4 u S.
 *
 * A term with two long factors is not exact in float32. So a product that could be exact, as with
 * an identity or with whole numbers, always keeps its six products. */
#define LONG_BITS 0x1ffu /* a long value has one of these set */
#define LEAST_SHARE 8
#define MOST_MEAN_DEFICIT 12
#define SCALED_EXPONENT 14
#define BIAS 127
/* Biased. Below it, and at 255, ranges.cl leaves out the line's tiles. */
#define LEAST_EXPONENT 24

typedef struct {
    uint short_values, deficit;
} worst_line;

/* Each line's scale follows. The lines of A, in whole tiles, come before those of B. */
typedef struct {
    worst_line worst[2];
} survey;

/* It shares an array with the ranges of all tiles (ranges.cl), which come first. */
global survey *survey_after(global const uint *ranges, uint tiles) {
    return (global survey *)(ranges + 2 * tiles);
}

global int *scales_of(global const survey *s) {
    return (global int *)(s + 1);
}

bool halves_suffice(global const survey *s, uint depth) {
    int long_terms = (int)(depth - s->worst[0].short_values - s->worst[1].short_values);
    int deficit = (int)(s->worst[0].deficit + s->worst[1].deficit);
    return LEAST_SHARE * long_terms >= (int)depth && deficit <= MOST_MEAN_DEFICIT * long_terms;
}

/* A line with this largest exponent, which is biased, is multiplied by 2 to this power. */
int scale_for(uint top_exponent) {
    return top_exponent < LEAST_EXPONENT ? 0 : SCALED_EXPONENT + BIAS - (int)top_exponent;
}

float power_of_two(int exponent) {
    return as_float((uint)(BIAS + exponent) << 23);
}

float half_value(ushort bits) {
    float value;
    __asm__("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

/* Takes the nearest float16s away from `rest`, and returns them in one word. */
uint take_half(float2 *rest) {
    uint part;
    __asm__("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(part) : "f"(rest->y), "f"(rest->x));
    *rest -= (float2)(half_value((ushort)part), half_value((ushort)(part >> 16)));
    return part;
}

INLINE uint4 take_halves(float2 *rest) {
    return (uint4)(take_half(rest), take_half(rest + 1), take_half(rest + 2), take_half(rest + 3));
}
