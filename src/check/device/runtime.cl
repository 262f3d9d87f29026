/* The OpenCL C that goes before every twin. The build pastes in each file that is included here.
 *
 * The contract of the ck_ functions, here and in the probes' folders:
 * - Every name starts with ck_ or CK_, and nothing here may fail to compile as OpenCL C 1.1.
 * - CK_ITEM, the work-item's state, comes first. Lowered code has it as `ck_w`.
 * - A `site` is the number that the builder gave, and `how` is a set of the access flags in
 * item.cl. Both are constants, as are sizes, so that an inlined check shrinks to what its site
 * needs.
 * - A function has no effect on the program's memory or values unless it has found a fault. One
 *   that then makes a value up, or has an access skipped, calls ck_go_astray.
 * - None has a barrier, or waits for another work-item: any may be called by part of a group. Only
 *   the macro CK_SETTLE_JOURNAL has barriers.
 * - A CK_CHECK is what lowered code calls at a site. A CK_APART is a rare path. It takes no pointer
 *   into the state, so that the state can stay in registers. A CK_INLINE is a part of either.
 * - Findings leave the device by ck_fail, ck_record, ck_lose, ck_count and ck_log alone.
 * - In a speculative run, nothing leaves the device: see speculation.cl. A rare path that reports
 *   is entered through ck_is_due, as ck_fail is.
 *
 * Before this text come the macros that describe the device and the launch (describe_target in
 * request.h), the kernel (rewrite/twin.c), and what each probe has defined. */

#define CK_INLINE static inline __attribute__((always_inline))
#define CK_APART static __attribute__((noinline))
#define CK_EITHER __attribute__((overloadable))
#define CK_RARELY(condition) __builtin_expect(!!(condition), 0)

/* A CK_APART that may be given the address of a local array. A compiler may copy that constant into
 * a static function, and PoCL, which looks for such arrays only in the kernel, then crashes. */
#ifdef POCL_DEVICE_ADDRESS_BITS
#define CK_SEALED __attribute__((weak, noinline))
#else
#define CK_SEALED CK_APART
#endif

#if CK_COMPACT
#define CK_CHECK CK_SEALED
#else
#define CK_CHECK CK_INLINE
#endif

/* Each needs those before it. */
#include "check/device/layout.h"

#include "check/device/item.cl"

#include "check/device/speculation.cl"

#include "check/device/report.cl"

#include "check/device/integers.cl"
#include "check/device/objects.cl"

#include "check/device/salvage.cl"
#include "check/device/spans.cl"

#include "check/probes/*/device.cl"
