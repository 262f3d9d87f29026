#include "base/number.h"

#include "base/sizes.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *short_name, *opencl_name;
    size_t size;
    int value_bits; /* without the sign; for a float, of the significand */
    bool is_signed;
} types[] = {
    [CLEAT_NO_TYPE] = {"no type", "", "", 0, 0, false},
    [CLEAT_I8] = {"int8", "i8", "char", 1, 7, true},
    [CLEAT_U8] = {"uint8", "u8", "uchar", 1, 8, false},
    [CLEAT_I16] = {"int16", "i16", "short", 2, 15, true},
    [CLEAT_U16] = {"uint16", "u16", "ushort", 2, 16, false},
    [CLEAT_I32] = {"int32", "i32", "int", 4, 31, true},
    [CLEAT_U32] = {"uint32", "u32", "uint", 4, 32, false},
    [CLEAT_I64] = {"int64", "i64", "long", 8, 63, true},
    [CLEAT_U64] = {"uint64", "u64", "ulong", 8, 64, false},
    [CLEAT_F16] = {"float16", "f16", "half", 2, 11, true},
    [CLEAT_F32] = {"float32", "f32", "float", 4, 24, true},
    [CLEAT_F64] = {"float64", "f64", "double", 8, 53, true},
};

typedef union {
    int8_t i8;
    uint8_t u8;
    int16_t i16;
    uint16_t u16;
    int32_t i32;
    uint32_t u32;
    int64_t i64;
    uint64_t u64;
    float f32;
    double f64;
} element;

static cleat_type known(cleat_type type) {
    return (size_t)type < COUNT_OF(types) ? type : CLEAT_NO_TYPE;
}

size_t cleat_type_size(cleat_type type) {
    return types[known(type)].size;
}
const char *cleat_type_name(cleat_type type) {
    return types[known(type)].name;
}
const char *clt_opencl_type_name(cleat_type type) {
    return types[known(type)].opencl_name;
}
bool clt_is_float(cleat_type type) {
    return known(type) >= CLEAT_F16;
}
bool clt_is_signed(cleat_type type) {
    return types[known(type)].is_signed;
}

cleat_type clt_type_named(const char *name) {
    for (cleat_type type = CLEAT_I8; type <= CLEAT_F64; type++)
        if (strcmp(name, types[type].name) == 0 || strcmp(name, types[type].short_name) == 0 ||
            strcmp(name, types[type].opencl_name) == 0)
            return type;
    return CLEAT_NO_TYPE;
}

uint64_t clt_largest_count(cleat_type type) {
    int bits = types[known(type)].value_bits;
    return bits == 64 ? UINT64_MAX : (UINT64_C(1) << bits) - !clt_is_float(type);
}

static double from_half(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31) size = fraction ? NAN : INFINITY;
    return bits & 0x8000 ? -size : size;
}

static uint16_t to_half(double value) {
    unsigned sign = signbit(value) ? 0x8000 : 0;
    double size = fabs(value);
    if (isnan(value)) return 0x7e00;
    if (size >= 65520) return (uint16_t)(sign | 0x7c00); /* half way past the largest, 65504 */
    int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    /* The significand's leading bit, and any carry from rounding, add to the exponent field. */
    unsigned significand = (unsigned)nearbyint(ldexp(size, 10 - exponent));
    return (uint16_t)(sign | (((unsigned)(exponent + 14) << 10) + significand));
}

number clt_load(cleat_type type, const void *at) {
    element e = {.u64 = 0};
    memcpy(&e, at, cleat_type_size(type));
    switch (type) {
    case CLEAT_I8: return (number){NUMBER_INT, .i = e.i8};
    case CLEAT_U8: return (number){NUMBER_UINT, .u = e.u8};
    case CLEAT_I16: return (number){NUMBER_INT, .i = e.i16};
    case CLEAT_U16: return (number){NUMBER_UINT, .u = e.u16};
    case CLEAT_I32: return (number){NUMBER_INT, .i = e.i32};
    case CLEAT_U32: return (number){NUMBER_UINT, .u = e.u32};
    case CLEAT_I64: return (number){NUMBER_INT, .i = e.i64};
    case CLEAT_F16: return (number){NUMBER_FLOAT, .f = from_half(e.u16)};
    case CLEAT_F32: return (number){NUMBER_FLOAT, .f = e.f32};
    case CLEAT_F64: return (number){NUMBER_FLOAT, .f = e.f64};
    default: return (number){NUMBER_UINT, .u = e.u64};
    }
}

bool clt_number_of(const cleat_arg *arg, number *value) {
    switch (arg->kind) {
    case CLEAT_ARG_INT: *value = (number){NUMBER_INT, .i = arg->as.i}; return true;
    case CLEAT_ARG_UINT: *value = (number){NUMBER_UINT, .u = arg->as.u}; return true;
    case CLEAT_ARG_FLOAT: *value = (number){NUMBER_FLOAT, .f = arg->as.f}; return true;
    default: return false;
    }
}

double clt_as_double(number value) {
    if (value.kind == NUMBER_FLOAT) return value.f;
    return value.kind == NUMBER_INT ? (double)value.i : (double)value.u;
}

/* Gives a whole number one form: NUMBER_INT if it is negative, else NUMBER_UINT. */
static bool make_whole(number *value) {
    if (value->kind == NUMBER_FLOAT) {
        double f = value->f;
        if (!(f >= -0x1p63 && f < 0x1p64) || f != floor(f)) return false;
        *value =
            f < 0 ? (number){NUMBER_INT, .i = (int64_t)f} : (number){NUMBER_UINT, .u = (uint64_t)f};
    }
    if (value->kind == NUMBER_INT && value->i >= 0) value->kind = NUMBER_UINT;
    return true;
}

static bool store_integer(cleat_type type, void *at, number value) {
    if (!make_whole(&value)) return false;
    bool negative = value.kind == NUMBER_INT;
    if (negative && !clt_is_signed(type)) return false;
    if ((negative ? ~value.u : value.u) > clt_largest_count(type)) return false;
    element e;
    switch (cleat_type_size(type)) {
    case 1: e.u8 = (uint8_t)value.u; break;
    case 2: e.u16 = (uint16_t)value.u; break;
    case 4: e.u32 = (uint32_t)value.u; break;
    default: e.u64 = value.u;
    }
    memcpy(at, &e, cleat_type_size(type));
    return true;
}

bool clt_store_nearest(cleat_type type, void *at, number value) {
    if (!clt_is_float(type)) return store_integer(type, at, value);
    double exact = clt_as_double(value), stored = exact;
    if (type == CLEAT_F32) {
        float single = (float)exact;
        memcpy(at, &single, sizeof single);
        stored = single;
    } else if (type == CLEAT_F16) {
        uint16_t bits = to_half(exact);
        memcpy(at, &bits, sizeof bits);
        stored = from_half(bits);
    } else {
        memcpy(at, &exact, sizeof exact);
    }
    return isfinite(stored) || !isfinite(exact);
}

bool clt_store_exact(cleat_type type, void *at, number value) {
    if (!clt_store_nearest(type, at, value)) return false;
    if (!clt_is_float(type)) return true;
    number stored = clt_load(type, at);
    if (value.kind == NUMBER_FLOAT) return stored.f == value.f || isnan(value.f);
    return make_whole(&stored) && stored.u == value.u;
}

static label integer_label(number value) {
    bool negative = value.kind == NUMBER_INT && value.i < 0;
    char digits[24], *first = digits + sizeof digits;
    *--first = '\0';
    uint64_t size = negative ? 0 - value.u : value.u;
    do
        *--first = (char)('0' + size % 10);
    while (size /= 10);
    if (negative) *--first = '-';
    label result;
    memcpy(result.s, first, (size_t)(digits + sizeof digits - first));
    return result;
}

label clt_number_label(number value, cleat_type type) {
    if (value.kind != NUMBER_FLOAT) return integer_label(value);
    if (isnan(value.f)) return (label){"nan"};
    number whole = value;
    if (value.f != 0 && fabs(value.f) < 1e15 && make_whole(&whole)) return integer_label(whole);
    label result;
    for (int digits = type == CLEAT_F16 ? 3 : type == CLEAT_F32 ? FLT_DIG : DBL_DIG;; digits++) {
        snprintf(result.s, sizeof result.s, "%.*g", digits, value.f);
        element e;
        number read = {NUMBER_FLOAT, .f = strtod(result.s, NULL)};
        if (digits == DBL_DECIMAL_DIG ||
            (clt_store_nearest(type, &e, read) && clt_load(type, &e).f == value.f))
            return result;
    }
}
