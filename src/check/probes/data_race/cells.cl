/* The race words of one granule, where they lie in the address space CK_SPACE. */

#if CK_LONG_ATOMICS
CK_INLINE CK_EITHER ulong ck_fetch(volatile CK_SPACE ulong *cell) {
    return *cell;
}

CK_INLINE CK_EITHER bool ck_replace(volatile CK_SPACE ulong *cell, ulong old, ulong word) {
    return old == word || atom_cmpxchg(cell, old, word) == old;
}
#else
/* A word that is being changed reads as empty. */
CK_INLINE CK_EITHER ulong ck_fetch(volatile CK_SPACE ulong *cell) {
    volatile CK_SPACE uint *halves = (volatile CK_SPACE uint *)cell;
    uint high = halves[CK_HIGH_HALF], low = halves[!CK_HIGH_HALF];
    return high != CK_LOCKED && halves[CK_HIGH_HALF] == high ? upsample(high, low) : 0;
}

/* The high half is also the lock. This has no branch, so work-items that run in lockstep cannot be
 * made to wait for each other: one that does not get the lock swaps a value for itself. */
CK_INLINE CK_EITHER bool ck_replace(volatile CK_SPACE ulong *cell, ulong old, ulong word) {
    volatile CK_SPACE uint *high = (volatile CK_SPACE uint *)cell + CK_HIGH_HALF,
                           *low = (volatile CK_SPACE uint *)cell + !CK_HIGH_HALF;
    uint old_high = old >> 32, old_low = old;
    bool has_lock = atomic_cmpxchg(high, old_high, CK_LOCKED) == old_high;
    uint found = atomic_cmpxchg(low, old_low, has_lock ? (uint)word : old_low);
    bool is_replaced = has_lock & (found == old_low);
    uint new_high = is_replaced ? word >> 32 : old_high;
    atomic_cmpxchg(high, CK_LOCKED, has_lock ? new_high : CK_LOCKED);
    return is_replaced;
}
#endif

/* Each returns how the access is ordered, and sets `other` to the word that it conflicts with. */
CK_INLINE CK_EITHER uint ck_note_write(volatile CK_SPACE ulong *cell, bool has_reads, ck_access a,
                                       __private ulong *other) {
    uint order;
    bool is_same_value;
    do {
        *other = ck_fetch(cell);
        order = ck_order(*other, a);
        is_same_value = order >= CK_ONLY_MET &&
                        !CK_FIELD(*other ^ a.word, CK_HASH_AT, CK_HASH_BITS) &&
                        CK_FIELD(*other | a.word, CK_KIND_AT, 2) == CK_PLAIN;
    } while (!ck_replace(cell, *other, is_same_value ? ck_merge(*other, a) : a.word));
    if (is_same_value) return CK_ORDERED;
    if (order >= CK_ONLY_MET || !has_reads) return order;
    *other = ck_fetch(cell + 1);
    return max(order, ck_order(*other, a));
}

CK_INLINE CK_EITHER uint ck_note_read(volatile CK_SPACE ulong *cell, bool has_written, ck_access a,
                                      __private ulong *other) {
    uint order;
    ulong word;
    do {
        *other = ck_fetch(cell + 1);
        order = ck_order(*other, a);
        if (a.shape & CK_SILENT && order >= CK_ONLY_MET && ck_has_new_kind(*other, a.word))
            return order;
        word = order >= CK_ONLY_MET ? ck_merge_reads(*other, a) : a.word;
        if (order == CK_ORDERED && !ck_is_stale(*other, a) &&
            ck_distance(*other, a) == CK_SAME_ITEM && ck_epoch_in(*other, a) >= a.fenced)
            word = ck_follow_own(*other, a);
    } while (!ck_replace(cell + 1, *other, word));
    uint mine = CK_FIELD(a.word, CK_KIND_AT, 2), theirs = CK_FIELD(*other, CK_KIND_AT, 2);
    if (!mine || !(theirs & ~mine)) order = CK_ORDERED;
    if (order >= CK_ONLY_MET) return order;
    *other = ck_fetch(cell);
    /* Work-items that all wrote one value may each read it back. */
    if (has_written && CK_FIELD(*other, CK_SPREAD_AT, 2)) return order;
    return max(order, ck_order(*other, a));
}

/* `span`: granules << 8 | log2 of a granule's bytes << 2 | words for each. Returns whether it
 * races. */
CK_APART CK_EITHER bool ck_note(volatile CK_SPACE ulong *cell, uint span, bool has_written,
                                ulong word, uint fenced, uint shape, __global ck_report *report,
                                uint object, ulong item, ulong offset) {
    ck_access a = {word, fenced, shape};
    if (CK_RARELY(ck_epoch_in(word, a) == ck_last_epoch(shape >> 16 & 255))) {
        ck_lose(report, CK_LOST_EPOCHS);
        a.fenced = ~0U;
    }
    for (uint i = 0; i < span >> 8; i++, cell += span & 3) {
        ulong other;
        uint order = (shape & (CK_WRITE | CK_ATOMIC)) == CK_WRITE
                         ? ck_note_write(cell, (span & 3) > 1, a, &other)
                         : ck_note_read(cell, has_written, a, &other);
        if (!CK_RARELY(order != CK_ORDERED)) continue;
        if (order == CK_HANDED_OVER) {
            ck_lose(report, CK_ASSUMED_ORDER);
            continue;
        }
        if (shape & CK_SILENT) return true;
        uint key = CK_FIELD(word, CK_SITE_AT, CK_SITE_BITS) * CK_KINDS;
        ck_record(report, key + (order == CK_UNORDERED ? CK_RACE : CK_UNFENCED), object, item,
                  offset + (i << (span >> 2 & 63)), other);
        return true;
    }
    return false;
}

/* The usual cases of ck_note, for a plain access to one granule. Returns whether it was one. */
CK_INLINE CK_EITHER bool ck_note_quickly(volatile CK_SPACE ulong *cell, bool has_reads,
                                         ck_access a) {
    bool writes = a.shape & CK_WRITE;
    volatile CK_SPACE ulong *own = cell + !writes;
    ulong old = ck_fetch(own);
    if (ck_is_past(old, a)) {
        if (!ck_replace(own, old, a.word)) return false;
    } else if (writes || !ck_stands_for_read(old, a)) {
        return false;
    }
    return !has_reads || ck_is_past(ck_fetch(cell + writes), a);
}
