/* A speculative run of a loop: see rewrite/lowering/speculation.c. It has a copy of the work-item's
 * state. A check that would report something only marks that copy as suspect, which needs no
 * branch. `is_speculating` is a constant once the checks are inlined. */

#define CK_IS_SPECULATING(w) (CK_SPECULATES && (w)->is_speculating)

CK_INLINE void ck_begin_speculation(CK_ITEM) {
    w->is_speculating = true;
    w->is_suspect = false;
}

/* A probe's commit.cl copies what a run that is not suspect can change. A copy of the whole state
 * in both directions would keep it out of the registers. */
CK_INLINE void ck_commit(CK_ITEM, const __private ck_item *copy) {
    __private ck_state *to = &w->own;
    const __private ck_state *from = &copy->own;
#include "check/probes/*/commit.cl"
    w->astray = copy->astray;
}

/* Whether to take the rare path that deals with a fault. A speculative run never does. */
CK_INLINE bool ck_is_due(CK_ITEM, bool has_fault) {
    if (!CK_IS_SPECULATING(w)) return CK_RARELY(has_fault);
    w->is_suspect |= has_fault;
    return false;
}
