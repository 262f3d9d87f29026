/* Adds up the parts of a split product, always in the same order. */
kernel void add_splits(global const float *restrict parts, RESULT, uint splits) {
    ulong index = get_global_id(0), count = rows * columns, row = index / columns;
    if (index >= count) return;
    float total = 0;
#pragma unroll 8
    for (uint split = 0; split < splits; split++)
        total += parts[split * count + index];
    store_result(c + c_offset + row * c_stride + (index - row * columns), total, alpha, beta);
}
