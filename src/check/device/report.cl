/* The ways out of the device. layout.h has the report that these write. */

#define CK_NO_SITE (~0U)
#define CK_NO_OBJECT (~0U)

CK_APART void ck_lose(volatile __global ck_report *report, uint loss) {
    if (!(report->losses >> loss & 1)) atomic_or(&report->losses, 1U << loss);
}

CK_INLINE __global uint *ck_counters(__global ck_report *report) {
    return (__global uint *)((__global ck_entry *)(report + 1) + CK_LOG_ROOM);
}

/* The memory of the tracer or of the line profiler. */
CK_INLINE __global void *ck_tool_area(__global ck_report *report) {
    return ck_counters(report) + CK_SITES + CK_SITES % 2;
}

/* Adds 1 to the site's counter, and returns what that was. */
CK_INLINE uint ck_count(__global ck_report *report, uint site) {
    volatile __global uint *counter = ck_counters(report) + site;
    return *counter < CK_MOST_COUNT ? atomic_inc(counter) : CK_MOST_COUNT;
}

/* Appends to the log, if that has room. Its length counts the entries that had none too. */
CK_INLINE void ck_log(__global ck_report *report, uint key, uint object, ulong item, ulong a,
                      ulong b) {
    volatile __global uint *length = &report->log_length;
    uint place = *length < CK_MOST_COUNT ? atomic_inc(length) : CK_MOST_COUNT;
    if (place >= CK_LOG_ROOM) return;
    __global ck_entry *entry = (__global ck_entry *)(report + 1) + place;
    entry->key = key, entry->object = object, entry->item = item, entry->a = a, entry->b = b;
}

/* Returns the record's number + 1. Once the records run out it returns 0, and the first further
 * fault of each site goes to the log. */
CK_APART uint ck_record(__global ck_report *report, uint key, uint object, ulong item, ulong a,
                        ulong b) {
    for (uint i = 0; i < CK_MOST_FAULTS; i++) {
        volatile __global ck_fault *fault = &report->faults[i];
        volatile __global ck_entry *first = &fault->first;
        uint owner = first->key;
        if (!owner) owner = atomic_cmpxchg(&first->key, 0, key);
        if (owner && owner != key) continue;
        if (!owner) first->object = object, first->item = item, first->a = a, first->b = b;
        if (fault->count < CK_MOST_COUNT) atomic_inc(&fault->count);
        return i + 1;
    }
    if (!ck_count(report, key / CK_KINDS)) ck_log(report, key, object, item, a, b);
    ck_lose(report, CK_LOST_FAULTS);
    return 0;
}

#ifdef CK_TRACING
CK_INLINE void ck_trace_fault(CK_ITEM, uint site, uint kind, uint object, ulong a, ulong b);
#endif

CK_INLINE uint ck_fail(CK_ITEM, uint site, uint kind, uint object, ulong a, ulong b) {
    if (!ck_is_due(w, true) || w->is_muted) return 0;
#ifdef CK_TRACING
    ck_trace_fault(w, site, kind, object, a, b);
#endif
    return ck_record(w->report, site * CK_KINDS + kind, object, w->item, a, b);
}

/* For a kind that counts only once its value is used. `record` is what ck_fail returned. */
CK_INLINE void ck_use_record(CK_ITEM, uint site, uint record) {
    if (ck_is_due(w, true) && !w->is_muted) w->report->faults[record - 1].used_at = site + 1;
}

/* The same for a record that is mostly 0, for none. */
CK_CHECK void ck_use_any_record(CK_ITEM, uint site, uint record) {
    if (ck_is_due(w, record)) ck_use_record(w, site, record);
}
