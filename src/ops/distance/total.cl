/* Adds up the segments of long rows, one work-group to a row. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
add_segments(global const uint *parts, global OUT *out, ulong segments) {
    local ulong totals[GROUP];
    size_t row = get_group_id(0), id = get_local_id(0);
    ulong total = 0;
    for (size_t i = id; i < segments; i += GROUP)
        total += parts[row * segments + i];
    totals[id] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id != 0) return;
    for (size_t i = 1; i < GROUP; i++)
        total += totals[i];
    out[row] = (OUT)total;
}
