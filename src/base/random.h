/* Repeatable random bits, for test data. */
#ifndef CLEAT_BASE_RANDOM_H
#define CLEAT_BASE_RANDOM_H

#include <stdint.h>

/* SplitMix64. Any state will do as a seed. */
static inline uint64_t next_random(uint64_t *state) {
    uint64_t z = *state += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

#endif
