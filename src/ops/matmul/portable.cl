/* Every tile in plain float32; with LEFTOVERS, only those that Hopper's tensor cores did not take.
 */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
matmul_portable(OPERAND(a), OPERAND(b), RESULT, SPLIT
#ifdef LEFTOVERS
                ,
                global const uint *ranges
#endif
) {
    local float4 stages[2 * STAGE_QUADS];
#ifdef LEFTOVERS
    uint down = (rows + TILE_ROWS - 1) / TILE_ROWS;
    uint2 tile = tile_at(get_group_id(0), down, (columns + TILE_COLUMNS - 1) / TILE_COLUMNS);
    if (suits_tensor_cores(ranges, tile, down, depth)) return;
#endif
    task t = OWN_TASK;
    plain_tile(&t, stages);
}
