/* Race words. Each granule has one for its last plain write, and one for the reads and atomics
 * since. A word names one access; its spread says how far away the others are that it stands for.
 * Whichever of two unordered accesses comes second finds the first, so timing does not matter.
 *
 * The access that a word names need not be the one that conflicts: it may be the finder's own, or
 * of a kind that is harmless to it. So a word for reads also names the site of a second access: the
 * farthest from the first, or one of another kind. */

#define CK_SITE_AT (CK_HASH_AT - CK_SITE_BITS)
#define CK_SUB_GROUP_AT (CK_SITE_AT - (CK_SUB_GROUPS ? CK_SUB_GROUP_BITS : 0))
#define CK_FIELD(word, at, bits) ((uint)((word) >> (at)) & ((1U << (bits)) - 1))

#ifdef __ENDIAN_LITTLE__
#define CK_HIGH_HALF 1
#else
#define CK_HIGH_HALF 0
#endif
#define CK_LOCKED 1U /* a high half that no word has, since generations start at 1 */

/* Further flags of an access. */
enum {
    CK_WATCH_GLOBAL = CK_OWN_FLAG,
    CK_WATCH_LOCAL = CK_OWN_FLAG << 1,
    CK_RELEASED = CK_OWN_FLAG << 2, /* a fence and an atomic may follow it */
    CK_ACQUIRED = CK_OWN_FLAG << 3, /* it may follow an atomic */
    CK_ALIGNED = CK_OWN_FLAG << 4,  /* its offset is a multiple of its size */
    CK_SILENT = CK_OWN_FLAG << 5 /* it is a speculative read, which will be repeated if it races */
};

enum { CK_LAST_SUB_EPOCH = 15 };
enum { CK_ORDERED, CK_HANDED_OVER, CK_ONLY_MET, CK_UNORDERED };

/* An access, as the shadow sees it. */
typedef struct {
    ulong word;
    uint fenced; /* the epoch at which its address space was last fenced */
    uint shape;  /* how | item bits << 16 | lane bits << 24 */
} ck_access;

CK_INLINE uint ck_last_epoch(uint item_bits) {
    return (1U << min(CK_SUB_GROUP_AT - item_bits, 31U)) - 1;
}

CK_INLINE ulong ck_epoch_field(uint epoch, uint item_bits) {
    return (ulong)min(epoch, ck_last_epoch(item_bits)) << item_bits;
}

CK_INLINE ck_access ck_describe(CK_ITEM, uint site, bool is_local, uint hash, uint how) {
    uint item_bits = is_local ? CK_LOCAL_ITEM_BITS : w->item_bits;
    ulong lanes = (1UL << w->lane_bits) - 1;
    ulong item = (is_local ? w->seat : w->item) | (how & CK_ASYNC ? lanes : 0);
    bool changes = how & CK_WRITE && how & (CK_READ | CK_ATOMIC);
    uint kind = how & CK_ATOMIC ? 0 : CK_PLAIN;
    if (changes) kind = CK_CHANGES;
    ulong word = (ulong)(is_local ? 1 : w->generation) << CK_GENERATION_AT |
                 (ulong)kind << CK_KIND_AT | (ulong) !!(how & CK_RELEASED) << CK_RELEASED_AT |
                 (ulong)hash << CK_HASH_AT | (ulong)site << CK_SITE_AT |
                 ck_epoch_field(w->own.epoch, item_bits) | item;
#if CK_SUB_GROUPS
    word |= (ulong)((get_sub_group_id() & 255) << 4 | w->own.sub_epoch) << CK_SUB_GROUP_AT;
#endif
    ck_access a = {word, is_local ? w->own.local_epoch : w->own.global_epoch,
                   how | item_bits << 16 | w->lane_bits << 24};
    return a;
}

CK_INLINE uint ck_epoch_in(ulong word, ck_access a) {
    uint item_bits = a.shape >> 16 & 255;
    return (uint)(word >> item_bits) & ck_last_epoch(item_bits);
}

CK_INLINE bool ck_is_stale(ulong old, ck_access a) {
    return (old ^ a.word) >> CK_GENERATION_AT != 0;
}

CK_INLINE uint ck_distance(ulong old, ck_access a) {
    ulong changed = old ^ a.word, items = changed & ((1UL << (a.shape >> 16 & 255)) - 1);
    bool are_close = CK_SUB_GROUPS && !CK_FIELD(changed, CK_SUB_GROUP_AT + 4, 8);
    uint direct = are_close ? CK_SAME_SUB_GROUP : CK_SAME_GROUP;
    if (items >> (a.shape >> 24)) direct = CK_OTHER_GROUP;
    if (!items) direct = CK_SAME_ITEM;
    return max(direct, CK_FIELD(old, CK_SPREAD_AT, 2));
}

CK_INLINE uint ck_order(ulong old, ck_access a) {
    if (ck_is_stale(old, a)) return CK_ORDERED;
    uint distance = ck_distance(old, a), then = ck_epoch_in(old, a), now = ck_epoch_in(a.word, a);
    bool in_group = distance != CK_OTHER_GROUP;
    if (distance == CK_SAME_ITEM || (in_group && then < a.fenced)) return CK_ORDERED;
    if (CK_SUB_GROUPS && distance == CK_SAME_SUB_GROUP &&
        (then < now || CK_FIELD(old ^ a.word, CK_SUB_GROUP_AT, 4) ||
         CK_FIELD(old, CK_SUB_GROUP_AT, 4) == CK_LAST_SUB_EPOCH))
        return CK_ORDERED;
    if (a.shape & CK_ACQUIRED && CK_FIELD(old, CK_RELEASED_AT, 1)) return CK_HANDED_OVER;
    return in_group && then < now ? CK_ONLY_MET : CK_UNORDERED;
}

/* The word is of another launch, or a barrier has ordered it with this access. */
CK_INLINE bool ck_is_past(ulong old, ck_access a) {
    if (!(a.shape & CK_WATCH_GLOBAL)) return ck_epoch_in(old, a) < a.fenced || !(old >> 32);
    return ck_is_stale(old, a);
}

/* The word stands for plain reads from so far apart that one more adds nothing to it. */
CK_INLINE bool ck_stands_for_read(ulong old, ck_access a) {
    bool is_local = !(a.shape & CK_WATCH_GLOBAL);
    uint farthest = is_local ? CK_SAME_GROUP : CK_OTHER_GROUP;
    bool is_current = !is_local || ck_epoch_in(old, a) == ck_epoch_in(a.word, a);
    uint spread_kind_and_release = CK_FIELD(old, CK_RELEASED_AT, 5);
    return is_current && spread_kind_and_release == (farthest << 2 | CK_PLAIN) << 1;
}

/* One word for both of two accesses that nothing orders. */
CK_INLINE ulong ck_merge(ulong old, ck_access a) {
    uint distance = ck_distance(old, a);
    ulong kept =
        distance != CK_OTHER_GROUP && ck_epoch_in(old, a) < ck_epoch_in(a.word, a) ? a.word : old;
    kept &= ~(3UL << CK_SPREAD_AT | 1UL << CK_RELEASED_AT);
    return kept | (ulong)distance << CK_SPREAD_AT | (old & a.word & 1UL << CK_RELEASED_AT) |
           ((old | a.word) & 3UL << CK_KIND_AT);
}

CK_INLINE ulong ck_with_second_site(ulong word, uint site) {
    ulong field = (1U << CK_HASH_BITS) - 1;
    return (word & ~(field << CK_HASH_AT)) | (site & field) << CK_HASH_AT;
}

CK_INLINE bool ck_has_new_kind(ulong word, ulong known) {
    return CK_FIELD(word & ~known, CK_KIND_AT, 2);
}

/* The word for the reads that `old` stands for and for this one, which nothing orders with them. */
CK_INLINE ulong ck_merge_reads(ulong old, ck_access a) {
    ulong merged = ck_merge(old, a);
    uint apart = ck_distance(old & ~(3UL << CK_SPREAD_AT), a);
    uint spread = CK_FIELD(old, CK_SPREAD_AT, 2), second = CK_FIELD(old, CK_HASH_AT, CK_HASH_BITS);
    if (ck_epoch_in(merged, a) != ck_epoch_in(old, a)) { /* it names this access */
        if (apart >= spread || ck_has_new_kind(old, a.word))
            second = CK_FIELD(old, CK_SITE_AT, CK_SITE_BITS);
    } else if (apart > spread || ck_has_new_kind(a.word, old)) {
        second = CK_FIELD(a.word, CK_SITE_AT, CK_SITE_BITS);
    }
    return ck_with_second_site(merged, second);
}

/* The word for a work-item's own earlier reads and atomics, and for this one. */
CK_INLINE ulong ck_follow_own(ulong old, ck_access a) {
    ulong kinds = 3UL << CK_KIND_AT, sites = ((1UL << (CK_SITE_BITS + CK_HASH_BITS)) - 1)
                                             << CK_SITE_AT;
    if (!ck_has_new_kind(old, a.word)) return a.word;
    if (!ck_has_new_kind(a.word, old)) return (a.word & ~(kinds | sites)) | (old & (kinds | sites));
    return ck_with_second_site(a.word | (old & kinds), CK_FIELD(old, CK_SITE_AT, CK_SITE_BITS));
}

/* Whether a work-item's `own_cells` had the first of these granules. A plain write adds them. */
CK_INLINE bool ck_has_written(__private ulong *own_cells, ulong granule, uint count, uint object,
                              uint how) {
    ulong own = 1UL << ((granule + 13 * object) & 63), before = *own_cells;
    if ((how & (CK_READ | CK_WRITE | CK_ATOMIC)) == CK_WRITE) *own_cells |= count > 1 ? ~0UL : own;
    return before & own;
}

/* Two writes of one value are no race, so a word has room for a hash of what was written. */
enum { CK_HASHES = 1021 };

CK_INLINE uint ck_mix(uint hash, uint word) {
    return hash * 0x9e3779b1U + word;
}

CK_INLINE uint ck_hash_bytes(const __private void *value, uint bytes) {
    uint hash = 0;
    for (uint i = 0; i < bytes; i += 4) {
        uint part = 0;
        for (uint j = 0; j < 4 && i + j < bytes; j++)
            part |= (uint)((const __private uchar *)value)[i + j] << 8 * j;
        hash = ck_mix(hash, part);
    }
    return hash;
}
