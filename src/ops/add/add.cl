/* out = a + b. A work-item adds one 16-byte vector, the widest load that a GPU has, and the last
 * one adds the elements that are left. T is the element type and LANES the number in a vector;
 * signed integers come as their unsigned type, whose wrapping is defined. */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define VECTOR JOIN(T, LANES)

kernel void add(global const T *a, global const T *b, global T *out, ulong count) {
    size_t item = get_global_id(0), first = item * LANES;
#if IS_HALF /* float holds the sum of two halves closely enough that rounding twice is harmless */
    if (first + LANES <= count) {
        vstorea_half8_rte(vloada_half8(item, a) + vloada_half8(item, b), item, out);
        return;
    }
    for (size_t i = first; i < count; i++)
        vstore_half_rte(vload_half(i, a) + vload_half(i, b), i, out);
#else
    if (first + LANES <= count) {
        ((global VECTOR *)out)[item] =
            ((global const VECTOR *)a)[item] + ((global const VECTOR *)b)[item];
        return;
    }
    for (size_t i = first; i < count; i++)
        out[i] = (T)(a[i] + b[i]);
#endif
}
