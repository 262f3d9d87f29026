/* Distances between bytes, four to a word. SQUARED chooses SSD over SAD, and NVIDIA the two PTX
 * instructions that each do a word at once. */

uint byte_differences(uint a, uint b) {
#if NVIDIA
    uint result;
    __asm__("vabsdiff4.u32.u32.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(0));
    return result;
#else
    return as_uint(abs_diff(as_uchar4(a), as_uchar4(b)));
#endif
}

uint add_differences(uint total, uint differences) {
#if NVIDIA
    __asm__("dp4a.u32.u32 %0, %1, %2, %0;"
            : "+r"(total)
            : "r"(differences), "r"(SQUARED ? differences : 0x01010101u));
    return total;
#else
    uint4 d = convert_uint4(as_uchar4(differences));
    if (SQUARED) d *= d;
    return total + d.x + d.y + d.z + d.w;
#endif
}

uint low_bytes(int count) {
    return count <= 0 ? 0 : count >= 4 ? ~0u : (1u << 8 * count) - 1;
}

/* The mask of the bytes from `begin` to `end`, counted from the start of a word. */
uint bytes_between(int begin, int end) {
    return low_bytes(end) & ~low_bytes(begin);
}
