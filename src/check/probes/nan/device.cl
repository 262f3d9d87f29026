/* A float may have a birth beside it, which says where it became a NaN or an infinity if it is one:
 *
 *     0                        nowhere in this kernel: it came from the input, or is a constant
 *     1 to CK_MOST_FAULTS      the record of the operation that made a NaN from numbers
 *     CK_PARKED                it was loaded from local or private memory: see ck_park
 *     CK_ZERO_TIMES_AT + site  a product that made a NaN, and has no record yet
 *     CK_INFINITY_AT + site    the operation that made an infinity from finite numbers
 *
 * Bits are tested, since a compiler may assume that floats are finite. */

enum { CK_PARKED = 255, CK_ZERO_TIMES_AT = 256, CK_INFINITY_AT = 1 << 24 };

/* That of a value with parts from both. A NaN matters most. */
CK_INLINE uint ck_either_birth(uint a, uint b) {
    return min(a - 1, b - 1) + 1;
}

CK_INLINE uint ck_product_birth(uint site, bool is_nan, bool had_nan, uint4 given) {
    uint birth =
        ck_either_birth(ck_either_birth(given.x, given.y), ck_either_birth(given.z, given.w));
    if (is_nan) return had_nan ? birth : CK_ZERO_TIMES_AT + site;
    return birth >= CK_INFINITY_AT ? birth : CK_INFINITY_AT + site;
}

/* 0 if it has none. */
CK_APART uint ck_nan_record(__global ck_report *report, ulong item, uint birth) {
    if (birth < CK_PARKED) return birth;
    if (birth == CK_PARKED) return ((volatile __global ck_report *)report)->parked_nan;
    if (birth >= CK_INFINITY_AT) return 0;
    return ck_record(report, (birth - CK_ZERO_TIMES_AT) * CK_KINDS + CK_NEW_NAN, CK_NO_OBJECT, item,
                     0, 0);
}

CK_INLINE uint ck_record_of(CK_ITEM, uint birth) {
    return ck_is_due(w, true) ? ck_nan_record(w->report, w->item, birth) : 0;
}

/* The value is a NaN, and has reached a result. */
CK_INLINE void ck_use_birth(CK_ITEM, uint site, uint birth) {
    uint record = ck_record_of(w, birth);
    if (record) ck_use_record(w, site, record);
}

/* The same, where the program may yet replace it: see probe_repairs.c. Returns the record. */
CK_INLINE uint ck_doubt(CK_ITEM, uint site, uint birth) {
    uint record = w->is_muted ? 0 : ck_record_of(w, birth);
    if (!record) return 0;
    w->report->faults[record - 1].doubted_at = site + 1;
    atomic_inc(&w->report->faults[record - 1].doubts);
    return record;
}

/* Returns the record that is still in doubt. */
CK_INLINE uint ck_repair(CK_ITEM, uint record, bool stores_nan) {
    if (!CK_RARELY(record) || stores_nan) return record;
    atomic_dec(&w->report->faults[record - 1].doubts);
    return 0;
}

/* It goes where births are not kept. Any NaN that comes from such memory is then taken for it. */
CK_INLINE void ck_park(CK_ITEM, uint birth) {
    uint record = ck_record_of(w, birth);
    if (record) w->report->parked_nan = record;
}

/* For a struct, whose members are not known: the words that operations give as NaNs. */
CK_INLINE bool ck_holds_nan(const __private void *value, uint bytes) {
    bool holds = false;
    for (uint i = 0; i < bytes / 4; i++) {
        uint word = ((const __private uint *)value)[i];
        holds |= word << 1 == 0xff800000 || word << 1 == 0xfff00000 || word == 0x7fffffff;
    }
    return holds;
}

/* T is a float type with N lanes, U and S are the integer types of its size, E is its element, and
 * F is that of U. Without their signs, bits order as: finite, infinite, NaN. */
#define CK_SIZE_OF(U, x) (as_##U(x) << 1)
#define CK_INFINITE(E, F) (as_##F((E)INFINITY) << 1)

#define CK_DEFINE_NAN(T, N, U, S, E, F)                                                            \
    typedef union {                                                                                \
        T whole;                                                                                   \
        F lanes[vec_step(T)];                                                                      \
    } ck_lanes_##T;                                                                                \
    CK_INLINE bool ck_reaches_##T(CK_ITEM, T x, F least) {                                         \
        U size = CK_SIZE_OF(U, x) | (U)(CK_FINITE_MATH ? as_uint(w->zero) : 0);                    \
        return any(CK_WHERE(T, S, size >= (U)least));                                              \
    }                                                                                              \
    CK_INLINE bool ck_has_nan_##T(CK_ITEM, T x) {                                                  \
        return CK_RARELY(ck_reaches_##T(w, x, CK_INFINITE(E, F) + 1));                             \
    }                                                                                              \
    /* As written. Fast math may turn x / (x * x) into 1 / x, on one device and not on the next.   \
     */                                                                                            \
    CK_INLINE T ck_quotient_##T(CK_ITEM, T a, T b) {                                               \
        U zero = (U)as_uint(w->zero);                                                              \
        return as_##T(as_##U(a) | zero) / as_##T(as_##U(b) ^ zero);                                \
    }                                                                                              \
    CK_INLINE T ck_worse_##T(T a, T b) {                                                           \
        return as_##T(max(as_##U(a) & (U)((F)-1 >> 1), as_##U(b) & (U)((F)-1 >> 1)));              \
    }                                                                                              \
    CK_INLINE E ck_worst_##T(T x) {                                                                \
        ck_lanes_##T all = {x};                                                                    \
        F worst = all.lanes[0];                                                                    \
        for (uint i = 1; i < N; i++)                                                               \
            worst = all.lanes[i] << 1 > worst << 1 ? all.lanes[i] : worst;                         \
        return as_##E(worst);                                                                      \
    }                                                                                              \
    /* The record has the operands of the first such lane, as many as fit. */                      \
    CK_APART uint ck_find_birth_##T(__global ck_report *report, ulong item, uint site, T result,   \
                                    T a, T b, T c, T d, uint4 given) {                             \
        ck_lanes_##T own = {result}, operands[4] = {{a}, {b}, {c}, {d}};                           \
        uint births[4] = {given.x, given.y, given.z, given.w}, birth = 0;                          \
        for (uint lane = 0; lane < N; lane++) {                                                    \
            if (own.lanes[lane] << 1 < CK_INFINITE(E, F)) continue;                                \
            uint nan = 0, infinity = 0, nans = 0, infinities = 0;                                  \
            ulong packed[4] = {0};                                                                 \
            for (uint i = 0; i < 4; i++) {                                                         \
                F bits = operands[i].lanes[lane];                                                  \
                packed[i * sizeof(F) / 8] |= (ulong)bits << i * sizeof(F) % 8 * 8;                 \
                if (bits << 1 > CK_INFINITE(E, F)) nans++, nan = ck_either_birth(nan, births[i]);  \
                if (bits << 1 == CK_INFINITE(E, F))                                                \
                    infinities++, infinity = max(infinity, births[i]);                             \
            }                                                                                      \
            uint found = infinities ? infinity : CK_INFINITY_AT + site;                            \
            if (own.lanes[lane] << 1 > CK_INFINITE(E, F) && !nans) {                               \
                uint from = infinity >= CK_INFINITY_AT ? infinity - CK_INFINITY_AT : CK_NO_SITE;   \
                found = ck_record(report, site * CK_KINDS + CK_NEW_NAN, ~(from + 1), item,         \
                                  packed[0], packed[1]);                                           \
                if (CK_FINITE_MATH && found) report->faults[found - 1].used_at = site + 1;         \
            }                                                                                      \
            birth = ck_either_birth(birth, nans ? nan : found);                                    \
        }                                                                                          \
        return birth;                                                                              \
    }                                                                                              \
    /* A GPU adds the lanes' sizes in fewer steps than it tests each. If only that sum is          \
     * infinite, ck_find_birth finds nothing. */                                                   \
    CK_INLINE bool ck_may_be_infinite_##T(CK_ITEM, T x) {                                          \
        if (N == 1 || CK_CPU || CK_FINITE_MATH || sizeof(E) > 4)                                   \
            return ck_reaches_##T(w, x, CK_INFINITE(E, F));                                        \
        ck_lanes_##T all = {fabs(x)};                                                              \
        E sum = as_##E(all.lanes[0]);                                                              \
        _Pragma("unroll") for (uint i = 1; i < N; i++) sum += as_##E(all.lanes[i]);                \
        return CK_SIZE_OF(F, sum) >= CK_INFINITE(E, F);                                            \
    }                                                                                              \
    CK_CHECK uint ck_birth_##T(CK_ITEM, uint site, T result, T a, T b, T c, T d, uint4 births) {   \
        if (!ck_is_due(w, ck_may_be_infinite_##T(w, result)) || w->is_muted) return 0;             \
        return ck_find_birth_##T(w->report, w->item, site, result, a, b, c, d, births);            \
    }
