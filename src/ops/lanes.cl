#if NVIDIA
/* The value of the warp's lane whose number differs from this one's in the bits of `distance`. */
uint from_lane(uint value, int distance) {
    __asm__ volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(distance));
    return value;
}
#endif
