/* A work-group finds the k least of one query's keys, in order.
 *
 * It deals the keys out among SLOTS places, about 2k, and keeps the least in each. The k-th of
 * those is a limit that k keys meet, and seldom many more, whether the data is random, sorted or
 * constant. A second pass collects the keys that meet it. If they are more than fit, the k-th of
 * those that did is a lower limit for another pass. Keys are distinct, unless the kernel that made
 * them has failed; then the passes end when the limit no longer falls.
 *
 * With SCORES, a key is made of a score and its place. With `is_counted`, each query has its own
 * number of values. With SPILLED, the slots are in global memory. With DISTANCE, the distances are
 * written as well as the ids, no key past `worst` is taken, and with `merge` the ones there take
 * part. */
#define IN_FLIGHT 8

#if SPILLED
#define SLOT_SPACE global
#else
#define SLOT_SPACE local
#endif

#ifdef LARGEST_FIRST
#define KEY_OF(distance, id) key_of_score(score_of_float(distance), id)
#define DISTANCE_OF(key) float_of_key(key)
#else
#define KEY_OF(distance, id) ((ulong)(distance) << id_bits | (id))
#define DISTANCE_OF(key) (DISTANCE)((key) == NO_KEY ? (key) : (key) >> id_bits)
#endif

#if SCORES
typedef int value;
#define KEY_AT(values, i) key_of_score((values)[i], i)
#else
typedef ulong value;
#define KEY_AT(values, i) (values)[i]
#endif

#if GROUP > 1
#define MEET() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define MEET()
#endif

#if GROUP == 1
/* Each lane takes the lesser of itself and its partner, or the greater where `is_upper`. */
INLINE ulong8 exchange(ulong8 own, ulong8 partners, long8 is_upper) {
    return (own < partners) != is_upper ? own : partners;
}

/* A bitonic network, eight keys at a time. */
void sort(SLOT_SPACE ulong *slots) {
    const long8 lanes = (long8)(0, 1, 2, 3, 4, 5, 6, 7);
#pragma unroll 1
    for (uint run = 2; run <= SLOTS; run *= 2) {
        for (uint distance = run / 2; distance >= 8; distance /= 2) {
            for (uint pair = 0; pair < SLOTS / 2; pair += 8) {
                uint low = 2 * pair - (pair & (distance - 1)), high = low + distance;
                ulong8 a = vload8(0, slots + low), b = vload8(0, slots + high);
                vstore8(a < b ? a : b, 0, slots + (low & run ? high : low));
                vstore8(a < b ? b : a, 0, slots + (low & run ? low : high));
            }
        }
        for (uint first = 0; first < SLOTS; first += 8) {
            ulong8 keys = vload8(0, slots + first);
            long8 falls = ((lanes + first) & run) != 0;
            if (run > 4) keys = exchange(keys, keys.s45670123, falls != ((lanes & 4) != 0));
            if (run > 2) keys = exchange(keys, keys.s23016745, falls != ((lanes & 2) != 0));
            keys = exchange(keys, keys.s10325476, falls != ((lanes & 1) != 0));
            vstore8(keys, 0, slots + first);
        }
    }
}
#else
/* A bitonic network, as one loop over its stages. */
void sort(SLOT_SPACE ulong *slots) {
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
#endif

void keep_least(SLOT_SPACE ulong *slots, global const value *values, uint count) {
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

void offer(SLOT_SPACE ulong *slots, local uint *taken, ulong key, ulong limit) {
    if (key > limit) return;
    uint slot = GROUP > 1 ? atomic_inc(taken) : (*taken)++;
    if (slot < SLOTS) slots[slot] = key;
}

void collect(SLOT_SPACE ulong *slots, local uint *taken, global const value *values, uint count,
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
select_least(global const value *restrict values, uint count, uint k, uint id_bits, global ID *ids,
             global const uint *counts, uint is_counted
#if SPILLED
             ,
             global ulong *slots
#endif
#ifdef DISTANCE
             ,
             global DISTANCE *distances, ulong first_query, uint merge, ulong worst
#endif
) {
#if SPILLED
    slots += get_group_id(0) * SLOTS;
#else
    local ulong slots[SLOTS];
#endif
    local uint taken;
    uint id = get_local_id(0);
    ulong out = get_group_id(0) * k;
#ifdef DISTANCE
    out += first_query * k;
#else
    ulong worst = NO_KEY - 1;
#endif
    values += get_group_id(0) * count;
    if (is_counted) count = min(count, counts[get_group_id(0)]);
    keep_least(slots, values, count);
    sort(slots);
    ulong limit;
    do {
        limit = min(slots[k - 1], worst);
        MEET();
        for (uint slot = id; slot < SLOTS; slot += GROUP)
            slots[slot] = NO_KEY;
        if (id == 0) taken = 0;
        MEET();
        collect(slots, &taken, values, count, limit);
#ifdef DISTANCE
        for (uint i = id; i < k && merge; i += GROUP)
            if (ids[out + i] != ~(ID)0)
                offer(slots, &taken, KEY_OF(distances[out + i], ids[out + i]), limit);
#endif
        sort(slots);
    } while ((taken > SLOTS) & (slots[k - 1] < limit));

    for (uint i = id; i < k; i += GROUP) {
        ulong key = slots[i];
        ids[out + i] = (ID)(key == NO_KEY ? key : key & (((ulong)1 << id_bits) - 1));
#ifdef DISTANCE
        distances[out + i] = DISTANCE_OF(key);
#endif
    }
}
