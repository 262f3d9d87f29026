/* Arithmetic on sizes. */
#ifndef CLEAT_BASE_SIZES_H
#define CLEAT_BASE_SIZES_H

#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIB ((size_t)1 << 20)

static inline size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}
static inline size_t max_size(size_t a, size_t b) {
    return a > b ? a : b;
}
static inline size_t divide_up(size_t a, size_t b) {
    return a / b + (a % b != 0);
}

/* These stop at SIZE_MAX, which no limit allows, so a check against a limit also catches overflow.
 */
static inline size_t times(size_t a, size_t b) {
    return b && a > SIZE_MAX / b ? SIZE_MAX : a * b;
}
static inline size_t plus(size_t a, size_t b) {
    return a > SIZE_MAX - b ? SIZE_MAX : a + b;
}
static inline size_t round_up(size_t a, size_t step) {
    return times(divide_up(a, step), step);
}
static inline size_t volume(const size_t sizes[3]) {
    return times(times(sizes[0], sizes[1]), sizes[2]);
}

#endif
