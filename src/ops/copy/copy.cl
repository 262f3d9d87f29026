/* A work-item copies 16 bytes, and the last one the bytes that are left. */
kernel void copy(global const uchar *from, global uchar *to, ulong bytes) {
    size_t item = get_global_id(0), first = item * sizeof(uint4);
    if (first + sizeof(uint4) <= bytes) {
        ((global uint4 *)to)[item] = ((global const uint4 *)from)[item];
        return;
    }
    for (size_t i = first; i < bytes; i++)
        to[i] = from[i];
}
