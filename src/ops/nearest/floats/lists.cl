/* The queries and rows that are measured directly. */

/* A query is hard if one of its lists overflowed. It then has all `blocks` to select from, and any
 * other query has none. */
kernel void list_hard(global const uint *restrict block_counts,
                      global const uint *restrict row_counts, uint capacity, uint query_count,
                      global uint *restrict hard, global uint *restrict hard_count, uint blocks,
                      global uint *restrict blocks_of_hard) {
    uint query = (uint)get_global_id(0);
    if (query >= query_count) return;
    bool is_hard = block_counts[query] > capacity || row_counts[query] > capacity;
    if (is_hard) hard[min(atomic_inc(hard_count), query_count - 1)] = query;
    blocks_of_hard[query] = is_hard ? blocks : 0;
}

/* Lists all `count` rows that lie in a query's chosen blocks or after the last block, `run` of them
 * in a work-item. It leaves the lists of the queries for which `wanted` is 0. */
kernel void list_chosen(global const uint *restrict chosen, uint chosen_count,
                        global const uint *restrict wanted, uint query_count, uint blocks,
                        uint block_rows, global uint *restrict lists, global uint *restrict counts,
                        uint capacity, uint count, uint run) {
    uint runs = (count + run - 1) / run, first = (uint)(get_global_id(0) % runs) * run;
    ulong query = get_global_id(0) / runs;
    if (query >= query_count || !wanted[query]) return;
    if (first == 0) counts[query] = count;
    for (uint i = first; i < min(first + run, count); i++) {
        uint slot = i / block_rows;
        uint block = slot < chosen_count ? chosen[query * chosen_count + slot]
                                         : blocks + (slot - chosen_count);
        lists[query * capacity + i] = block * block_rows + i % block_rows;
    }
}
