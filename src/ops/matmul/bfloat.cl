/* A float is exactly the sum of three bfloat16 parts, within the limits that ranges.cl gives. */
#define PARTS 3

/* Takes the nearest bfloat16s away from `rest`, and returns them in one word. */
uint take_part(float2 *rest) {
    uint part;
    __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(part) : "f"(rest->y), "f"(rest->x));
    *rest -= as_float2((uint2)(part << 16, part & 0xffff0000u));
    return part;
}

INLINE uint4 take_parts(float2 *rest) {
    return (uint4)(take_part(rest), take_part(rest + 1), take_part(rest + 2), take_part(rest + 3));
}
