/* What the variants' programs for scores share: see scores.c. */
#define SIZES                                                                                      \
    uint chunks, uint query_count, uint query_step, uint blocks, uint block_step, uint block_rows

/* A task has `query_step` queries and `block_step` blocks. Neighbouring tasks have the same blocks,
 * and so share them in the cache. Returns the number of its queries' group, and its first block. */
uint2 task_at(size_t task, uint query_count, uint query_step, uint block_step) {
    uint groups = (query_count + query_step - 1) / query_step;
    return (uint2)((uint)(task % groups), (uint)(task / groups) * block_step);
}

/* Four bytes of a query, less 128 if `centred`. Past the last query or word, they are zeros. */
uint query_word(global const uint *queries, uint query, uint word, uint query_count, uint chunks,
                bool centred) {
    if (query >= query_count || word >= 4 * chunks) return 0;
    return queries[(ulong)query * 4 * chunks + word] ^ (centred ? 0x80808080u : 0);
}

uint packed_word(global const uint *queries, uint index, uint query_count, uint chunks);

kernel void pack_queries(global const uint *restrict queries, global uint *restrict packed,
                         uint query_count, uint chunks, uint words) {
    uint index = (uint)get_global_id(0);
    if (index < words) packed[index] = packed_word(queries, index, query_count, chunks);
}
