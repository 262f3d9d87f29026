/* Each watched access leaves its word in the shadow, and compares it with those that are there. */
#ifdef CK_SUB_GROUPS /* the probe defines it */

#if CK_LONG_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#if CK_SUB_GROUPS && defined(cl_khr_subgroups)
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

#include "check/probes/data_race/words.cl"

#define CK_SPACE __global
#include "check/probes/data_race/cells.cl"
#undef CK_SPACE
#define CK_SPACE __local
#include "check/probes/data_race/cells.cl"
#undef CK_SPACE

#include "check/probes/data_race/journal.cl"

/* Most granules take the quick way, which is inlined. The first that does not, and those after it,
 * go to ck_note. */
#define CK_NOTE(cells)                                                                             \
    do {                                                                                           \
        uint done = 0;                                                                             \
        while (is_usual && done < count && ck_note_quickly(cells + done * words, words > 1, a))    \
            done++;                                                                                \
        if (done < count)                                                                          \
            ck_is_due(w,                                                                           \
                      ck_note(cells + done * words, (count - done) << 8 | o->shift << 2 | words,   \
                              has_written, a.word, a.fenced, a.shape, w->report, o->number,        \
                              w->item, offset + (done << o->shift)));                              \
    } while (0)

CK_CHECK void ck_touched(CK_ITEM, uint site, CK_OBJECT, ulong address, uint bytes, uint hash,
                         uint how) {
    ulong offset = address - o->base, granule = offset >> o->shift;
    if (!(o->flags & CK_WATCHED) || w->is_muted) return;
    bool is_local = o->flags & CK_LOCAL;
    if (!(how & (is_local ? CK_WATCH_LOCAL : CK_WATCH_GLOBAL))) return;
    how &= is_local ? ~CK_WATCH_GLOBAL : ~CK_WATCH_LOCAL;
    uint count = bytes >> o->shift, words = o->flags & CK_NEVER_READ ? 1 : 2;
#if CK_JOURNAL
    if (how & CK_WATCH_LOCAL) {
        ck_list_access(w, site, o, granule, count, hash, how);
        return;
    }
#endif
    if (CK_IS_SPECULATING(w)) how |= CK_SILENT;
    bool has_written = ck_has_written(&w->own.own_cells, granule, count, o->number, how);
    ck_access a = ck_describe(w, site, is_local, hash, how);
    bool is_usual = !(how & CK_ATOMIC) && w->own.epoch < ck_last_epoch(a.shape >> 16 & 255);
    if (how & CK_WATCH_LOCAL)
        CK_NOTE(((CK_NEAR ulong *)(w->near + o->near_races) + words * (uint)granule));
    else if (offset + bytes <= o->watched)
        CK_NOTE((o->races + words * granule));
}

/* The group counts the times that it goes from no async copy in flight to some, at the first copy's
 * site, and the times that a wait ends those, at that site's partner. */
CK_INLINE void ck_start_copy(CK_ITEM, uint site, uint partner) {
    if (w->lane || w->own.awaited) return;
    ck_count(w->report, site);
    w->own.awaited = partner + 1;
}

CK_INLINE void ck_end_copies(CK_ITEM) {
    if (w->own.awaited) ck_count(w->report, w->own.awaited - 1);
    w->own.awaited = 0;
}

CK_INLINE void ck_pass_barrier(CK_ITEM, uint fences) {
    w->own.epoch++;
    if (fences & CLK_LOCAL_MEM_FENCE) w->own.local_epoch = w->own.epoch;
    if (fences & CLK_GLOBAL_MEM_FENCE) w->own.global_epoch = w->own.epoch;
    w->own.sub_epoch = 0;
    w->own.own_cells = 0;
}

CK_INLINE void ck_pass_sub_group(CK_ITEM) {
    if (CK_RARELY(w->own.sub_epoch + 1 == CK_LAST_SUB_EPOCH))
        ck_lose(w->report, CK_LOST_SUB_EPOCHS);
    w->own.sub_epoch = min(w->own.sub_epoch + 1, (uint)CK_LAST_SUB_EPOCH);
}

#endif
