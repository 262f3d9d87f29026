/* A byte of the shadow is 0 if nothing wrote there, CK_WRITTEN if something did, and otherwise the
 * number of the record for the unwritten value that was copied there. */

#define CK_WRITTEN 255

#ifndef CK_HAS_UNSET
#define CK_HAS_UNSET 0
#endif

#define CK_SPACE __global
#include "check/probes/uninit_read/marks.cl"
#undef CK_SPACE
#define CK_SPACE __local
#include "check/probes/uninit_read/marks.cl"
#undef CK_SPACE

/* Global memory has a shadow byte for each byte, and local memory one for each granule. */
CK_CHECK uint ck_loaded(CK_ITEM, uint site, CK_OBJECT, ulong address, uint bytes, uint lanes,
                        uint alignment, uint how) {
    ulong offset = address - o->base;
    if (how & CK_STRUCT) lanes = 0;
    if (!(o->flags & CK_TRACKED)) return 0;
    if (how & CK_IN_LOCAL && (!(how & CK_IN_BUFFER) || o->flags & CK_LOCAL)) {
        CK_NEAR uchar *shadow = w->near + o->near_written + ((long)offset >> o->shift);
        if (ck_is_due(w, !ck_is_written(shadow, bytes >> o->shift, alignment >> o->shift >= 4)))
            return ck_taint(shadow, bytes >> o->shift, lanes, w->report, site, o->number, w->item,
                            offset);
    } else if (how & CK_IN_BUFFER && !(o->flags & CK_LOCAL)) {
        if (ck_is_due(w, !ck_is_written(o->written + offset, bytes, alignment >= 4)))
            return ck_taint(o->written + offset, bytes, lanes, w->report, site, o->number, w->item,
                            offset);
    }
    return 0;
}

/* Idle work-items often compute with unset variables, and store nothing. So such a use counts only
 * once the work-item writes something that others can read. */
CK_INLINE void ck_publish(CK_ITEM) {
    uint use = w->own.unset_use;
    if (CK_RARELY(use)) ck_fail(w, use >> 8, CK_UNSET, CK_NO_OBJECT, use & 255, 0);
    w->own.unset_use = 0;
}

/* `lanes`: a bit for each that the value has. A value that is only partly unwritten passes. */
CK_CHECK void ck_stored(CK_ITEM, CK_OBJECT, ulong address, uint bytes, uint alignment, uint taint,
                        uint lanes, uint how) {
    ulong offset = address - o->base;
    uchar state = (taint >> 8 & lanes) == lanes ? taint & 255 : CK_WRITTEN;
    if (CK_HAS_UNSET && !(how & CK_ASYNC)) ck_publish(w);
    if (!(o->flags & CK_TRACKED)) return;
    if (how & CK_IN_LOCAL && (!(how & CK_IN_BUFFER) || o->flags & CK_LOCAL))
        ck_mark(w->near + o->near_written + ((long)offset >> o->shift), bytes >> o->shift,
                alignment >> o->shift >= 4, state);
    else if (how & CK_IN_BUFFER && !(o->flags & CK_LOCAL))
        ck_mark(o->written + offset, bytes, alignment >= 4, CK_WRITTEN);
}

/* These lanes of a value are computed with, or leave the kernel. */
CK_CHECK void ck_use(CK_ITEM, uint site, uint taint, uint lanes) {
    uint missing = taint >> 8 & lanes & 0xffff, code = taint & 255;
    if (!ck_is_due(w, missing)) return;
    bool is_spare_lane = lanes & CK_STORED_WHOLE && missing != (lanes & 0xffff);
    if (!CK_HAS_UNSET || code < CK_FIRST_UNSET)
        ck_use_record(w, site, code);
    else if (!is_spare_lane && !w->own.unset_use)
        w->own.unset_use = site << 8 | code;
}

/* The taint of a vector that is computed from two, lane by lane. */
CK_INLINE uint ck_either(uint a, uint b) {
    return a >> 8 ? a | (b & ~255U) : b;
}

#include "check/probes/uninit_read/private.cl"

/* A load whose value is used at once. */
CK_CHECK void ck_consume(CK_ITEM, uint site, CK_OBJECT, ulong address, uint bytes, uint lanes,
                         uint alignment, uint how) {
    ck_use(w, site, ck_loaded(w, site, o, address, bytes, lanes, alignment, how), 0xffff);
}
