/* Where local memory's race words lie in global memory, each access would wait for that several
 * times. So a work-item only lists its accesses in a private journal. At the next barrier, a filter
 * in local memory shows whether any two of the group's could conflict. If not, the journals are
 * dropped. If so, all are replayed into the race words, which decide as they would have at once.
 *
 * The filter has a byte for each granule, which each read sets to the interval's tag, and a bit for
 * each, which each write claims. There may be a conflict if a written granule has the tag, or is
 * claimed twice. An interval runs between two barriers that fence local memory. A journal that is
 * replayed early raises the interval's alarm, so that all the others follow. */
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

/* The filter is the alarm, the tags and the claims. */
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

CK_INLINE void ck_open_journal(CK_ITEM, __private ck_journal *journal, ck_launch launch) {
    w->own.journal = journal;
    w->own.granules = launch.granules;
    w->own.filter = launch.filter;
    journal->own_cells = 0;
    _Pragma("unroll") for (uint i = 0; i < CK_OBJECTS; i++) {
        const __private ck_object *o = &w->objects[i];
        bool is_listed = o->flags & CK_LOCAL && o->flags & CK_WATCHED;
        journal->objects[i] = (uint2)(is_listed ? ck_first_granule(o) : ~0U, o->shift);
    }
    for (uint i = w->lane; i < 2 * launch.granules; i += w->lanes)
        ((__global ulong *)w->cells)[i] = 0;
}

/* `a` describes the access, but for its site. */
CK_INLINE void ck_replay_entry(__private ck_journal *journal, uint entry, ck_access a,
                               __global ulong *cells, __global ck_report *report, ulong item) {
    uint granule = ck_granule_in(entry), length = ck_length_in(entry), number = 0;
    uint2 object = 0;
    for (uint i = 0; i < CK_OBJECTS; i++) {
        uint2 other = journal->objects[i];
        if (other.x <= granule && other.x >= object.x) object = other, number = i;
    }
    ulong own = ck_own_cell(granule - object.x, number);
    bool has_written = journal->own_cells & own;
    if (!(a.shape & CK_READ)) journal->own_cells |= length > 1 ? ~0UL : own;
    ck_note(cells + 2 * granule, length << 8 | object.y << 2 | 2, has_written,
            a.word | (ulong)CK_FIELD(entry, 0, CK_SITE_BITS) << CK_SITE_AT, a.fenced, a.shape,
            report, number, item, (granule - object.x) << object.y);
}

/* In the order of the program. `word` and `shape` are those of a plain access at site 0. */
CK_APART void ck_replay(__private ck_journal *journal, uint reads, uint writes, ulong word,
                        uint fenced, uint shape, __global ulong *cells, __global ck_report *report,
                        ulong item) {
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
        ck_replay_entry(journal, entry, a, cells, report, item);
    }
}

CK_INLINE void ck_flush_journal(CK_ITEM) {
    ck_access a = ck_describe(w, 0, true, 0, CK_WATCH_LOCAL);
    ck_raise_alarm(w);
    ck_replay(w->own.journal, w->own.reads, w->own.writes, a.word, a.fenced, a.shape,
              (__global ulong *)w->cells, w->report, w->item);
    w->own.reads = w->own.writes = 0;
}

CK_INLINE void ck_list_run(CK_ITEM, uint site, uint granule, uint length, uint hash, uint how) {
    uint entry = (granule << CK_RUN_BITS | (length - 1)) << CK_SITE_BITS | site;
    bool is_full = how & CK_WRITE ? w->own.writes == CK_MOST_WRITES : w->own.reads >= CK_MOST_READS;
    if (ck_is_due(w, is_full)) ck_flush_journal(w);
    if (how & CK_WRITE) {
        uint facts = w->own.reads << CK_READS_BEFORE_AT | !!(how & CK_READ) << CK_UPDATES_AT | hash;
        w->own.journal->writes[w->own.writes++] = (uint2)(entry, facts);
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

/* Whether one of these writes may conflict with another access of the interval. */
CK_APART bool ck_screen(const __private ck_journal *journal, uint writes, const __local uchar *tags,
                        __local uint *claims, uint tag) {
    bool may_conflict = false;
    for (uint i = 0; i < writes; i++) {
        uint entry = journal->writes[i].x, granule = ck_granule_in(entry);
        uint length = ck_length_in(entry);
        ulong bits = ((1UL << length) - 1) << granule % 32;
        uint low = bits, high = bits >> 32;
        may_conflict |= (atomic_or(claims + granule / 32, low) & low) != 0;
        if (high) may_conflict |= (atomic_or(claims + granule / 32 + 1, high) & high) != 0;
        for (uint j = 0; j < length; j++)
            may_conflict |= tags[granule + j] == tag;
    }
    return may_conflict;
}

CK_INLINE void ck_screen_journal(CK_ITEM) {
    if (ck_screen(w->own.journal, w->own.writes, ck_tags(w), ck_claims(w), ck_tag(w)))
        ck_raise_alarm(w);
}

/* After a barrier that does not fence local memory, later accesses may still meet these. */
CK_INLINE void ck_close_journal(CK_ITEM, uint fences) {
    bool is_needed = *ck_alarm(w) == w->own.local_epoch + 1 || !(fences & CLK_LOCAL_MEM_FENCE);
    if (CK_RARELY(is_needed)) ck_flush_journal(w);
    w->own.reads = w->own.writes = 0;
    w->own.journal->own_cells = 0;
    for (uint i = w->lane; i < w->own.granules / 32; i += w->lanes)
        ck_claims(w)[i] = 0;
}

#define CK_OPEN_JOURNAL                                                                            \
    ck_journal ck_own_journal;                                                                     \
    ck_open_journal(ck_w, &ck_own_journal, ck_in)
#define CK_FLUSH_JOURNAL ck_flush_journal(ck_w)

/* Where the whole group passes: before a barrier of the program's, or at the kernel's end. */
#define CK_SETTLE_JOURNAL(fences)                                                                  \
    barrier(CK_FENCES);                                                                            \
    ck_screen_journal(ck_w);                                                                       \
    barrier(CK_FENCES);                                                                            \
    ck_close_journal(ck_w, fences)

#else
#define CK_OPEN_JOURNAL
#define CK_FLUSH_JOURNAL
#define CK_SETTLE_JOURNAL(fences)
#endif
