/* The sum of one group's 32 values. The loop lacks a barrier, so it is right only on a device that
 * runs those work-items in lockstep. */
kernel void sum(global const int *values, global int *total) {
    local volatile int partial[32];
    size_t i = get_local_id(0);
    partial[i] = values[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t step = 16; step > 0; step /= 2)
        if (i < step) partial[i] += partial[i + step];
    if (i == 0) *total = partial[0];
}
