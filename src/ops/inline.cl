/* For a function that takes a private array, which can stay in registers only if it is inlined. */
#define INLINE __attribute__((always_inline))
