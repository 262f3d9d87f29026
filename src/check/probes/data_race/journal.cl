/* Where local memory's race words lie in global memory, each access would wait for that several
 * times. So a work-item only lists its accesses in a private journal. At the next barrier, a filter
 * in local memory shows whether any two of the group's could conflict. If not, the journals are
 * dropped. If so, all are replayed into the race words, which decide as they would have at once.
 *
 * The filter has a byte for each granule, which each read sets to the interval's tag, and a bit for
 * each, which each write claims. There may be a conflict if a written granule has the tag, or is
 * claimed twice. An interval runs between two barriers that fence local memory. Before it ends,
 * each work-item screens a share of the filter. A conflict raises the interval's alarm. So does a
 * journal that is replayed early, so that all the others follow. */
#if CK_JOURNAL

enum { CK_MOST_READS = 192, CK_MOST_WRITES = 64, CK_LONGEST_RUN = 1 << CK_RUN_BITS };
enum { CK_UPDATES_AT = 10, CK_READS_BEFORE_AT = 16 }; /* above a write's hash */

/* An entry has the number of a granule among all of the group's, the length - 1 of the run that
 * starts there, and the site. */
typedef struct ck_journal {
    uint reads[CK_MOST_READS + 1]; /* the last takes what a speculative run has no room for */
    uint2 writes[CK_MOST_WRITES];
    uint2 objects[CK_OBJECTS]; /* the number of the first granule, or ~0; and the shift */
    ulong own_cells;           /* as in the state, for the entries that have been replayed */

    /* Only a replay needs these, so they take no registers. */
    ck_access plain; /* at site 0 and in epoch 0 */
    __global ulong *cells;
    __global ck_report *report;
    ulong item;
} ck_journal;

CK_INLINE uint ck_first_granule(CK_OBJECT) {
    return o->near_races / (2 * sizeof(ulong));
}

CK_INLINE uint ck_granule_in(uint entry) {
    return entry >> (CK_SITE_BITS + CK_RUN_BITS);
}

CK_INLINE uint ck_length_in(uint entry) {
    return CK_FIELD(entry, CK_SITE_BITS, CK_RUN_BITS) + 1;
}

/* The filter is the alarm, the tags and the claims. The alarm is two words: the latest interval
 * that has raised it, + 1; and whether a work-item has left, and screens its share no more. */
CK_INLINE volatile __local uint *ck_alarm(CK_ITEM) {
    return (volatile __local uint *)(w->near + w->own.filter);
}

CK_INLINE __local uchar *ck_tags(CK_ITEM) {
    return w->near + w->own.filter + CK_ALARM_BYTES;
}

CK_INLINE __local uint *ck_claims(CK_ITEM) {
    return (__local uint *)(ck_tags(w) + w->own.granules);
}

/* A tag of long ago may be the same, which only costs a replay. */
CK_INLINE uint ck_tag(CK_ITEM) {
    return (w->own.local_epoch & 127) | 128;
}

CK_INLINE void ck_raise_alarm(CK_ITEM) {
    *ck_alarm(w) = w->own.local_epoch + 1;
}

CK_INLINE void ck_open_journal(CK_ITEM, __private ck_journal *journal, __global ulong *far,
                               ck_launch launch) {
    __global ulong *cells = far + 2 * (w->item >> w->lane_bits) * launch.granules;
    w->own.journal = journal;
    w->own.granules = launch.granules;
    w->own.filter = launch.filter;
    journal->own_cells = 0;
    journal->plain = ck_describe(w, 0, true, 0, CK_WATCH_LOCAL);
    journal->cells = cells;
    journal->report = w->report;
    journal->item = w->item;
    _Pragma("unroll") for (uint i = 0; i < CK_OBJECTS; i++) {
        const __private ck_object *o = &w->objects[i];
        bool is_listed = o->flags & CK_LOCAL && o->flags & CK_WATCHED;
        journal->objects[i] = (uint2)(is_listed ? ck_first_granule(o) : ~0U, o->shift);
    }
    for (uint i = w->lane; i < 2 * launch.granules; i += w->lanes)
        cells[i] = 0;
}

/* `a` describes the access, but for its site. */
CK_INLINE void ck_replay_entry(__private ck_journal *journal, uint entry, ck_access a) {
    uint granule = ck_granule_in(entry), length = ck_length_in(entry), number = 0;
    uint2 object = 0;
    for (uint i = 0; i < CK_OBJECTS; i++) {
        uint2 other = journal->objects[i];
        if (other.x <= granule && other.x >= object.x) object = other, number = i;
    }
    uint within = granule - object.x;
    bool has_written = ck_has_written(&journal->own_cells, within, length, number, a.shape);
    ck_note(journal->cells + 2 * granule, length << 8 | object.y << 2 | 2, has_written,
            a.word | (ulong)CK_FIELD(entry, 0, CK_SITE_BITS) << CK_SITE_AT, a.fenced, a.shape,
            journal->report, number, journal->item, within << object.y);
}

/* In the order of the program. */
CK_APART void ck_replay(__private ck_journal *journal, uint reads, uint writes, uint epoch,
                        uint fenced) {
    ulong word = journal->plain.word | ck_epoch_field(epoch, CK_LOCAL_ITEM_BITS);
    uint shape = journal->plain.shape;
    for (uint step = 0, read = 0; step < reads + writes; step++) {
        uint2 write = step - read < writes ? journal->writes[step - read] : (uint2)~0U;
        ck_access a = {word, fenced, shape | CK_READ};
        uint entry = write.x;
        if (read < write.y >> CK_READS_BEFORE_AT) {
            entry = journal->reads[read++];
        } else {
            bool updates = CK_FIELD(write.y, CK_UPDATES_AT, 1);
            a.shape = shape | CK_WRITE | (updates ? CK_READ : 0);
            a.word |= (ulong)CK_FIELD(write.y, 0, CK_HASH_BITS) << CK_HASH_AT;
            if (updates) a.word ^= (ulong)(CK_PLAIN | CK_CHANGES) << CK_KIND_AT;
        }
        ck_replay_entry(journal, entry, a);
    }
}

CK_INLINE void ck_flush_journal(CK_ITEM) {
    ck_raise_alarm(w);
    ck_replay(w->own.journal, w->own.reads, w->own.writes, w->own.epoch, w->own.local_epoch);
    w->own.reads = w->own.writes = 0;
}

CK_INLINE void ck_leave_journal(CK_ITEM) {
    ck_alarm(w)[1] = true;
    ck_flush_journal(w);
}

CK_INLINE void ck_claim(CK_ITEM, uint granule, uint length) {
    __local uint *claims = ck_claims(w) + granule / 32;
    ulong bits = ((1UL << length) - 1) << granule % 32;
    uint low = bits, high = length > 1 ? bits >> 32 : 0;
    uint twice = atomic_or(claims, low) & low;
    if (high) twice |= atomic_or(claims + 1, high) & high;
    if (twice) ck_raise_alarm(w);
}

CK_INLINE void ck_list_run(CK_ITEM, uint site, uint granule, uint length, uint hash, uint how) {
    uint entry = (granule << CK_RUN_BITS | (length - 1)) << CK_SITE_BITS | site;
    bool is_full = how & CK_WRITE ? w->own.writes == CK_MOST_WRITES : w->own.reads >= CK_MOST_READS;
    if (ck_is_due(w, is_full)) ck_flush_journal(w);
    if (how & CK_WRITE) {
        uint facts = w->own.reads << CK_READS_BEFORE_AT | !!(how & CK_READ) << CK_UPDATES_AT | hash;
        w->own.journal->writes[w->own.writes++] = (uint2)(entry, facts);
        ck_claim(w, granule, length);
        return;
    }
    w->own.journal->reads[min(w->own.reads++, (uint)CK_MOST_READS)] = entry;
    __local uchar *tags = ck_tags(w) + granule;
    bool in_words = how & CK_ALIGNED && length % 4 == 0;
    for (uint i = 0; in_words && i < length / 4; i++)
        ((__local uint *)tags)[i] = ck_tag(w) * 0x01010101U;
    for (uint i = 0; !in_words && i < length; i++)
        tags[i] = ck_tag(w);
}

CK_INLINE void ck_list_access(CK_ITEM, uint site, CK_OBJECT, uint granule, uint count, uint hash,
                              uint how) {
    for (uint done = 0; done < count; done += CK_LONGEST_RUN)
        ck_list_run(w, site, ck_first_granule(o) + granule + done,
                    min(count - done, (uint)CK_LONGEST_RUN), hash, how);
}

/* Whether one of 32 granules is claimed and has the tag. Four are tested at once, in the top bits
 * of a word's bytes. */
CK_INLINE bool ck_may_conflict(uint claims, const __local uint *tags, uint tag) {
    uint found = 0;
    _Pragma("unroll") for (uint i = 0; i < 8; i++) {
        uint difference = tags[i] ^ tag * 0x01010101U;
        uint differs = ((difference & 0x7f7f7f7fU) + 0x7f7f7f7fU) | difference;
        uint is_claimed = (claims >> 4 * i & 15) * 0x10204080U;
        found |= is_claimed & ~differs;
    }
    return found & 0x80808080U;
}

/* It also clears the claims for the next interval. */
CK_INLINE void ck_screen_filter(CK_ITEM) {
    for (uint i = w->lane; i < w->own.granules / 32; i += w->lanes) {
        uint claims = ck_claims(w)[i];
        if (!claims) continue;
        ck_claims(w)[i] = 0;
        if (ck_may_conflict(claims, (__local uint *)ck_tags(w) + 8 * i, ck_tag(w)))
            ck_raise_alarm(w);
    }
}

/* After a barrier that does not fence local memory, later accesses may still meet these. */
CK_INLINE void ck_close_journal(CK_ITEM, uint fences) {
    bool is_alarmed = (ck_alarm(w)[0] == w->own.local_epoch + 1) | ck_alarm(w)[1];
    if (CK_RARELY(is_alarmed || !(fences & CLK_LOCAL_MEM_FENCE))) ck_flush_journal(w);
    w->own.reads = w->own.writes = 0;
    w->own.journal->own_cells = 0;
}

#define CK_OPEN_JOURNAL                                                                            \
    ck_journal ck_own_journal;                                                                     \
    ck_open_journal(ck_w, &ck_own_journal, ck_far, ck_in)
#define CK_LEAVE_JOURNAL ck_leave_journal(ck_w)

/* Where the whole group passes: before a barrier of the program's, or at the kernel's end. */
#define CK_SETTLE_JOURNAL(fences)                                                                  \
    barrier(CK_FENCES);                                                                            \
    ck_screen_filter(ck_w);                                                                        \
    barrier(CK_FENCES);                                                                            \
    ck_close_journal(ck_w, fences)

#else
#define CK_OPEN_JOURNAL
#define CK_LEAVE_JOURNAL
#define CK_SETTLE_JOURNAL(fences)
#endif
