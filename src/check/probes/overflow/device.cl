/* Signed arithmetic whose result does not fit is reported, and wraps. */

#define CK_DEFINE_SIGNED(T, S, U, E)                                                               \
    CK_CHECK T ck_add_##T(CK_ITEM, uint site, T a, T b) {                                          \
        T sum = as_##T(as_##U(a) + as_##U(b));                                                     \
        ck_fail_lanes_##T(w, site, CK_OVERFLOW, (a ^ sum) & (b ^ sum), a, b);                      \
        return sum;                                                                                \
    }                                                                                              \
    /* For a small `b`: see is_small_step in probe.c. `is_first` says that `a` is no such sum. */  \
    CK_INLINE T ck_step_##T(CK_ITEM, uint site, T a, T b, bool is_first) {                         \
        if (!CK_IS_SPECULATING(w)) return ck_add_##T(w, site, a, b);                               \
        ck_is_due(w, is_first &&any(as_##T(as_##U(a) + (U)(1U << 30))));                           \
        return as_##T(as_##U(a) + as_##U(b));                                                      \
    }                                                                                              \
    CK_CHECK T ck_subtract_##T(CK_ITEM, uint site, T a, T b) {                                     \
        T difference = as_##T(as_##U(a) - as_##U(b));                                              \
        ck_fail_lanes_##T(w, site, CK_OVERFLOW, (a ^ b) & (a ^ difference), a, b);                 \
        return difference;                                                                         \
    }                                                                                              \
    CK_CHECK T ck_multiply_##T(CK_ITEM, uint site, T a, T b) {                                     \
        T product = as_##T(as_##U(a) * as_##U(b));                                                 \
        T wraps = CK_WHERE(T, T, mul_hi(a, b) != product >> (8 * sizeof(E) - 1));                  \
        ck_fail_lanes_##T(w, site, CK_OVERFLOW, wraps, a, b);                                      \
        return product;                                                                            \
    }                                                                                              \
    /* The least value cannot be divided by -1, so it is divided by 1. */                          \
    CK_CHECK T ck_divisor_##T(CK_ITEM, uint site, T a, T b) {                                      \
        T wraps = CK_WHERE(T, T, b == (T)-1) & a & as_##T(-as_##U(a));                             \
        ck_fail_lanes_##T(w, site, CK_OVERFLOW, wraps, a, b);                                      \
        return wraps < (T)0 ? (T)1 : b;                                                            \
    }

/* An implicit conversion to a type that holds from `least` to `most`. */
CK_CHECK void ck_narrow(CK_ITEM, uint site, long value, long lowest_allowed, long least,
                        long most) {
    long kept = ((value - least) & (most - least)) + least;
    if (CK_RARELY(value > most || value < lowest_allowed))
        ck_fail(w, site, CK_NARROWED, CK_NO_OBJECT, value, kept);
}

/* The same for an unsigned variable whose range is tested. `wrap` is the record of the value that
 * this one is computed from, if that had wrapped, and the result is the record of this one. */
CK_CHECK uint ck_wrap(CK_ITEM, uint site, long value, long most, uint wrap) {
    if (!CK_RARELY((ulong)value > (ulong)most)) return wrap;
    if (value < 0) return ck_fail(w, site, CK_WRAPPED, CK_NO_OBJECT, value, value & most);
    if (!wrap) ck_fail(w, site, CK_NARROWED, CK_NO_OBJECT, value, value & most);
    return 0;
}

/* To a type that holds from `least` up to, but not including, `end`. Returns a record. */
#define CK_DEFINE_CONVERT(T)                                                                       \
    CK_CHECK uint ck_convert_##T(CK_ITEM, uint site, T value, T least, T end, bool allows_nan) {   \
        bool fits = (value - least > -1) & (value < end);                                          \
        if (!CK_RARELY(!fits) || (allows_nan && value != value)) return 0;                         \
        return ck_fail(w, site, CK_CONVERTED, CK_NO_OBJECT, as_uint((float)value), 0);             \
    }                                                                                              \
    /* A cast whose result is used where it stands, in one call. */                                \
    CK_CHECK void ck_cast_##T(CK_ITEM, uint site, T value, T least, T end) {                       \
        ck_use_any_record(w, site, ck_convert_##T(w, site, value, least, end, true));              \
    }
