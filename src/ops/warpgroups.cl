/* Hopper's wgmma, by which four warps multiply 64 rows from their registers with LINES lines in
 * local memory. The driver's compiler refuses it, so it hides in comments: see
 * cleat_program_desc.ptx_target. */
#ifndef LINES
#define LINES 128
#endif
#define SM_90A "//@sm_90a "
#define WARPGROUP 128
/* In each work-item: two neighbours in every 8 columns, of two rows 8 apart. */
#define TOTALS (LINES / 2)

/* An operand in local memory: its address, the two strides between its pieces that PTX calls the
 * leading and the stride offset, and its swizzle. Unswizzled, a piece is 8 by 16 bytes, and the
 * strides are along the depth and along the lines.  */
enum { UNSWIZZLED = 0, SWIZZLE_128 = 1, SWIZZLE_64 = 2 };

ulong describe(uint at, uint leading, uint stride, uint swizzle) {
    return (at & 0x3ffff) >> 4 | (ulong)(leading >> 4) << 16 | (ulong)(stride >> 4) << 32 |
           (ulong)swizzle << 62;
}

/* `kind` is the constraint for the sums' registers. */
#define FOUR(kind, v, i) kind(v[i]), kind(v[i + 1]), kind(v[i + 2]), kind(v[i + 3])
#define SIXTEEN(kind, v, i)                                                                        \
    FOUR(kind, v, i), FOUR(kind, v, i + 4), FOUR(kind, v, i + 8), FOUR(kind, v, i + 12)
#define FIRST_NAMES                                                                                \
    "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, "        \
    "%19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#if LINES == 64
#define ALL_OF(kind, v) SIXTEEN(kind, v, 0), SIXTEEN(kind, v, 16)
#define SHAPE "m64n64"
#define OPERAND_NAMES "{" FIRST_NAMES "}, {%32, %33, %34, %35}, %36"
#define LAST_NAME "%37"
#else
#define ALL_OF(kind, v)                                                                            \
    SIXTEEN(kind, v, 0), SIXTEEN(kind, v, 16), SIXTEEN(kind, v, 32), SIXTEEN(kind, v, 48)
#define SHAPE "m64n128"
#define OPERAND_NAMES                                                                              \
    "{" FIRST_NAMES ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, "     \
    "%46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, "  \
    "{%64, %65, %66, %67}, %68"
#define LAST_NAME "%69"
#endif

#define BEGIN_PRODUCTS(kind, sums)                                                                 \
    __asm__ volatile(SM_90A "wgmma.fence.sync.aligned;" : ALL_OF(kind, sums)::"memory")
#define MULTIPLY_ASYNC(kind, types, options, sums, a, b, accumulate)                               \
    __asm__ volatile(                                                                              \
        SM_90A "{ .reg .pred p; setp.ne.b32 p, " LAST_NAME ", 0; "                                 \
               "wgmma.mma_async.sync.aligned." SHAPE types " " OPERAND_NAMES ", p" options "; }"   \
        : ALL_OF(kind, sums)                                                                       \
        : "r"((a).x), "r"((a).y), "r"((a).z), "r"((a).w), "l"(b), "r"((uint)(accumulate)))
#define END_PRODUCTS() __asm__ volatile(SM_90A "wgmma.commit_group.sync.aligned;" ::: "memory")
#define AWAIT_PRODUCTS(kind, sums)                                                                 \
    __asm__ volatile(SM_90A "wgmma.wait_group.sync.aligned 0;" : ALL_OF(kind, sums)::"memory")

/* Makes a work-item's stores to local memory visible to the tensor cores and the copy engine. */
void publish_stores(void) {
    __asm__ volatile("fence.proxy.async.shared::cta;" ::: "memory");
}
