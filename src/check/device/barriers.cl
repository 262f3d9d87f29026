/* Barriers, and the votes that find a divergent one.
 *
 * The rewriter knows which barriers each outcome of a condition can lead to next. Between two
 * barriers, the group keeps the set that all outcomes so far agree on. A work-item whose outcome
 * leaves none of them has diverged, and is steered after the others so that no one waits for it. */

#define CK_FENCES (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

enum { CK_MOST_STEERS = 1 << 16 };

CK_INLINE void ck_arrive(CK_ITEM) {
    if (CK_VOTES && !w->lane) w->votes[(w->epoch + 1) & 1] = ~0U;
}

CK_INLINE void ck_pass(CK_ITEM, uint flags) {
    w->epoch++;
    if (flags & CLK_LOCAL_MEM_FENCE) w->local_epoch = w->epoch;
    if (flags & CLK_GLOBAL_MEM_FENCE) w->global_epoch = w->epoch;
    w->sub_epoch = 0;
    w->own_cells = 0;
    w->steered = 0;
    w->fork = ~0U;
}

CK_INLINE void ck_pass_sub_group(CK_ITEM) {
    w->sub_epoch = min(w->sub_epoch + 1, (uint)CK_LAST_SUB_EPOCH);
}

/* Returns the group's set, less what this outcome rules out unless that is all. */
CK_APART uint ck_agree(volatile __local uint *vote, uint mine) {
    uint agreed = *vote;
    while (agreed & mine && agreed & ~mine) {
        uint seen = atomic_cmpxchg(vote, agreed, agreed & mine);
        agreed = seen == agreed ? agreed & mine : seen;
    }
    return agreed;
}

/* What is blamed is the latest condition that can differ between work-items. */
CK_INLINE bool ck_vote(CK_ITEM, uint site, bool varies, bool outcome, uint if_true, uint if_false) {
    if (varies) w->fork = site;
    uint mine = outcome ? if_true : if_false, other = outcome ? if_false : if_true;
    uint agreed = ck_agree(w->votes + (w->epoch & 1), mine);
    bool has_diverged = !(agreed & mine);
    if (!CK_RARELY(has_diverged | (w->steered != 0))) return outcome;
    if (!w->steered) ck_fail(w, w->fork == ~0U ? site : w->fork, CK_DIVERGED, ~0U, mine, agreed);
    /* Once astray it takes the surest way, or it could circle in a loop for ever. */
    bool turns = has_diverged ? (agreed & other) != 0 : mine & ~agreed && !(other & ~agreed);
    return w->steered++ < CK_MOST_STEERS && turns ? !outcome : outcome;
}
