/* A work-item stores 16 bytes, and the last one the bytes that are left. `pattern` is the value
 * repeated to 8 bytes, so one kernel serves every type. */
kernel void fill(global uchar *out, ulong pattern, ulong bytes) {
    size_t item = get_global_id(0), first = item * sizeof(ulong2);
    if (first + sizeof(ulong2) <= bytes) {
        ((global ulong2 *)out)[item] = (ulong2)(pattern);
        return;
    }
    for (size_t i = first; i < bytes; i++)
        out[i] = (uchar)(pattern >> (i % 8 * 8));
}
