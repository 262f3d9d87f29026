/* Every tile in plain float32. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
matmul_portable(OPERAND(a), OPERAND(b), RESULT, SPLIT) {
    local float4 stages[2 * STAGE_QUADS];
    task t = own_task(PRODUCT_ARGS);
    plain_tile(&t, stages);
}
