/* Each element's index. A work-item stores one 16-byte vector of LANES elements of type T, and the
 * last one the elements that are left. INDEX is wide enough for every index that T can hold. */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

kernel void iota(global T *out, ulong count) {
    size_t item = get_global_id(0), first = item * LANES;
#if IS_HALF /* at most 2049 elements */
    for (size_t i = first; i < first + LANES && i < count; i++)
        vstore_half((float)i, i, out);
#else
    if (first + LANES <= count) {
        union {
            T lanes[LANES];
            uint4 whole;
        } vector;
#pragma unroll
        for (uint lane = 0; lane < LANES; lane++)
            vector.lanes[lane] = (T)((INDEX)first + lane);
        ((global uint4 *)out)[item] = vector.whole;
        return;
    }
    for (size_t i = first; i < count; i++)
        out[i] = (T)i;
#endif
}
