/* The state of one work-item. */

/* Where local memory's shadow is: beside it if there is room, else in global memory. */
#if CK_FAR
#define CK_NEAR __global
#else
#define CK_NEAR __local
#endif

#if CK_UNEVEN
#define CK_LOCAL_SIZE get_enqueued_local_size
#else
#define CK_LOCAL_SIZE get_local_size
#endif

/* PoCL 7.0 and 7.1 give a group's first work-item a wrong global id before a conditional barrier,
 * and a twin has barriers where its kernel had none. */
#if CK_CPU && defined(POCL_DEVICE_ADDRESS_BITS)
CK_INLINE size_t ck_global_id(uint d) {
    return get_global_offset(d) + get_group_id(d) * CK_LOCAL_SIZE(d) + get_local_id(d);
}
#undef get_global_id
#define get_global_id ck_global_id
#endif

#define CK_FENCES (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

/* What an access does, and where it may land. A probe may add flags from CK_OWN_FLAG up to 1 << 15.
 */
enum {
    CK_READ = CK_NO_READ,
    CK_WRITE = CK_NO_WRITE,
    CK_ATOMIC = 1 << 2,
    CK_IN_BUFFER = 1 << 3,
    CK_IN_LOCAL = 1 << 4,
    CK_STRUCT = 1 << 5,
    CK_SCALAR = 1 << 6,
    CK_ASYNC = 1 << 7,
    CK_OWN_FLAG = 1 << 8
};

typedef struct {
    ulong base, size, watched;
    __global uchar *written;
    __global ulong *races;
    uint near_written, near_races;
    uint flags, shift, number;
} ck_object;

/* The members that the probes keep. They start as 0. */
typedef struct {
#include "check/probes/*/state.cl"
} ck_state;

typedef struct {
    __global ck_report *report;
    CK_NEAR uchar *near;
    ulong item;
    uint seat; /* the low bits of that: its place in a whole group */
    uint lane, lanes, lane_bits, item_bits, generation;
    uint astray; /* it grows with each value that the checker makes up */
    float zero;
    bool has_near;
    bool
        is_muted; /* its loops were cut short, so nothing that it does now is the program's fault */
    uint is_speculating, is_suspect; /* see speculation.cl */
    ck_state own;
    ck_object returned; /* of the pointer that a function returns */
    ck_object objects[CK_OBJECTS];
} ck_item;

#define CK_ITEM __private ck_item *w
#define CK_OBJECT const __private ck_object *o

enum { CK_ASTRAY_STEP = 256 };

CK_INLINE void ck_go_astray(CK_ITEM) {
    w->astray = add_sat(w->astray, (uint)CK_ASTRAY_STEP);
}

/* A place where paths meet, which a compiler can neither remove, merge with another, nor copy.
 * Without optnone, it would drop `convergent`. See rewrite/lowering/exits.c. */
#if CK_SINGLE_EXITS
CK_APART __attribute__((nomerge, convergent, optnone)) void
ck_rejoin(volatile __global ck_report *report) {
    (void)report->local_size[0];
}
#endif

CK_APART void ck_lose(volatile __global ck_report *report, uint loss);

/* The state has been declared as zeros. To assign those here would be a copy. NVIDIA's compiler
 * turns a copy of more than 128 bytes into a loop, and all of the state then stays in memory. */
CK_INLINE void ck_begin(CK_ITEM, __global ck_report *report, __local ulong *near,
                        __global ulong *far, ck_launch launch) {
    uint width = CK_LOCAL_SIZE(0), height = CK_LOCAL_SIZE(1), depth = CK_LOCAL_SIZE(2);
    ulong group = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) +
                  get_group_id(0);
    w->report = report;
    w->lane = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
              get_local_id(0);
    w->lanes = get_local_size(0) * get_local_size(1) * get_local_size(2);
    w->lane_bits = 32 - clz(width * height * depth); /* one more lane stands for async copies */
    w->seat = (get_local_id(2) * height + get_local_id(1)) * width + get_local_id(0);
    w->item = group << w->lane_bits | w->seat;
    w->item_bits = launch.item_bits;
    w->generation = launch.generation;
    w->zero = launch.zero;
    w->has_near = !CK_FAR || group < launch.groups;
#if CK_FAR
    w->near = (__global uchar *)far + (w->has_near ? group * launch.local_bytes : 0);
#else
    w->near = (__local uchar *)near;
#endif
    if (CK_RARELY(!(w->seat | get_group_id(0) | get_group_id(1) | get_group_id(2))))
        report->local_size[0] = width, report->local_size[1] = height,
        report->local_size[2] = depth;
    if (CK_FAR && !w->has_near && !w->lane) ck_lose(report, CK_LOST_GROUPS);
}

/* A barrier must follow. */
CK_INLINE void ck_clear_near(CK_ITEM, uint bytes) {
    for (uint i = w->lane; w->has_near && i < bytes / 8; i += w->lanes)
        ((CK_NEAR ulong *)w->near)[i] = 0;
}
