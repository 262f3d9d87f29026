/* A work-group finds the k least of one query's keys, in order.
 *
 * It deals the keys out among SLOTS places, at least 2k, and keeps the least in each. The k-th of
 * those is a limit that k keys meet, and seldom many more, whether the data is random, sorted or
 * constant. A second pass collects the keys that meet it. If they are more than fit, the k-th of
 * those that did is a lower limit for another pass.
 *
 * With SCORES, a key is made of a score and its place. With DISTANCE, the distances are written as
 * well as the ids, and with `merge` the ones there already take part. */
#define NO_KEY ULONG_MAX
#define IN_FLIGHT 8

#if SCORES
typedef int value;
#define KEY_AT(values, i) ((ulong)(as_uint((values)[i]) ^ 0x80000000u) << 32 | (i))
#else
typedef ulong value;
#define KEY_AT(values, i) (values)[i]
#endif

#if GROUP > 1
#define MEET() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define MEET()
#endif

/* A bitonic network, as one loop over its stages. */
void sort(local ulong *slots) {
    uint run = 2, distance = 1;
    do {
        MEET();
        for (uint pair = get_local_id(0); pair < SLOTS / 2; pair += GROUP) {
            uint low = 2 * pair - (pair & (distance - 1)), high = low + distance;
            ulong a = slots[low], b = slots[high], lesser = min(a, b), greater = max(a, b);
            slots[low] = low & run ? greater : lesser;
            slots[high] = low & run ? lesser : greater;
        }
        if (distance == 1) distance = run *= 2;
        distance /= 2;
    } while (run <= SLOTS);
    MEET();
}

void keep_least(local ulong *slots, global const value *values, uint count) {
    for (uint slot = get_local_id(0); slot < SLOTS; slot += GROUP) {
        ulong least = NO_KEY;
        for (uint first = slot; first < count; first += IN_FLIGHT * SLOTS) {
#pragma unroll
            for (uint i = 0; i < IN_FLIGHT; i++) {
                uint at = first + i * SLOTS < count ? first + i * SLOTS : first;
                least = min(least, KEY_AT(values, at));
            }
        }
        slots[slot] = least;
    }
}

void offer(local ulong *slots, local uint *taken, ulong key, ulong limit) {
    if (key > limit) return;
    uint slot = atomic_inc(taken);
    if (slot < SLOTS) slots[slot] = key;
}

void collect(local ulong *slots, local uint *taken, global const value *values, uint count,
             ulong limit) {
    for (uint first = get_local_id(0); first < count; first += IN_FLIGHT * GROUP) {
        ulong keys[IN_FLIGHT];
#pragma unroll
        for (uint i = 0; i < IN_FLIGHT; i++)
            keys[i] = KEY_AT(values, min(first + i * GROUP, count - 1));
#pragma unroll
        for (uint i = 0; i < IN_FLIGHT; i++)
            if (first + i * GROUP < count) offer(slots, taken, keys[i], limit);
    }
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
select_least(global const value *restrict values, uint count, uint k, uint id_bits, global ID *ids
#ifdef DISTANCE
             ,
             global DISTANCE *distances, ulong first_query, uint merge
#endif
) {
    local ulong slots[SLOTS];
    local uint taken;
    uint id = get_local_id(0);
    ulong out = get_group_id(0) * k;
#ifdef DISTANCE
    out += first_query * k;
#endif
    values += get_group_id(0) * count;
    keep_least(slots, values, count);
    sort(slots);
    do {
        ulong limit = min(slots[k - 1], NO_KEY - 1);
        MEET();
        for (uint slot = id; slot < SLOTS; slot += GROUP)
            slots[slot] = NO_KEY;
        if (id == 0) taken = 0;
        MEET();
        collect(slots, &taken, values, count, limit);
#ifdef DISTANCE
        for (uint i = id; i < k && merge; i += GROUP)
            if (ids[out + i] != ~(ID)0)
                offer(slots, &taken, (ulong)distances[out + i] << id_bits | ids[out + i], limit);
#endif
        sort(slots);
    } while (taken > SLOTS);

    for (uint i = id; i < k; i += GROUP) {
        ulong key = slots[i];
        ids[out + i] = (ID)(key == NO_KEY ? key : key & (((ulong)1 << id_bits) - 1));
#ifdef DISTANCE
        distances[out + i] = (DISTANCE)(key == NO_KEY ? key : key >> id_bits);
#endif
    }
}
