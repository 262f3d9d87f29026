/* What the checks of integer operations share. A probe's macro defines its functions for one type,
 * scalar or vector, and the builder expands it for each type that the kernel needs.
 *
 * T is the type, S and U are its signed and unsigned forms, and E is its element. A comparison of
 * scalars gives 1 and one of vectors -1, so a fault is a lane whose top bit is set. */

#define CK_WHERE(T, S, condition) (vec_step(T) == 1 ? -(S)(condition) : (S)(condition))

/* Records the operands of the first such lane, and returns whether there is one. The search has a
 * fixed count. One that stops when it finds it can be compiled to a loop with no exit, after which
 * PoCL takes every later barrier for a conditional one. */
#define CK_DEFINE_LANES(T, S, U, E)                                                                \
    CK_INLINE bool ck_fail_lanes_##T(CK_ITEM, uint site, uint kind, S faults, T a, T b) {          \
        if (site == CK_NO_SITE) return false;                                                      \
        if (!ck_is_due(w, any(faults))) return any(faults);                                        \
        union {                                                                                    \
            T whole;                                                                               \
            E lanes[vec_step(T)];                                                                  \
        } left = {a}, right = {b}, bad = {as_##T(faults >> (8 * sizeof(E) - 1))};                  \
        uint i = 0;                                                                                \
        _Pragma("unroll") for (uint lane = vec_step(T); lane-- > 0;) {                             \
            i = bad.lanes[lane] ? lane : i;                                                        \
        }                                                                                          \
        ck_fail(w, site, kind, CK_NO_OBJECT, left.lanes[i], right.lanes[i]);                       \
        return true;                                                                               \
    }
