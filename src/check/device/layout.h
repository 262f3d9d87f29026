/* What a twin kernel and the layer both read. This file is C and OpenCL C. */
#ifndef CLEAT_CHECK_DEVICE_LAYOUT_H
#define CLEAT_CHECK_DEVICE_LAYOUT_H

#include "check/probes/tables.h"

#ifdef CK_ON_DEVICE
typedef uint ck_u32;
typedef ulong ck_u64;
#else
#include <stdint.h>
typedef uint32_t ck_u32;
typedef uint64_t ck_u64;
#endif

/* The flags of an object: a buffer, an array, an image or a sampler. */
enum {
    CK_NO_READ = 1 << 0,
    CK_NO_WRITE = 1 << 1,
    CK_LOCAL = 1 << 2,
    CK_TRACKED = 1 << 3,    /* a shadow says which bytes are written */
    CK_WATCHED = 1 << 4,    /* a shadow says who touched each granule */
    CK_NEVER_READ = 1 << 5, /* so that shadow has one word for a granule, and not two */
    CK_DECLARED = 1 << 6,   /* the compiler places it, so alignment counts from its start */
    CK_PADDED = 1 << 7,     /* CK_PADDING more bytes follow it, where an overrun does no harm */
    CK_GUESSED = 1 << 8,    /* found from the value of a pointer that came out of memory */
    CK_LOOSE = 1 << 9,      /* and the pointer was not inside it */
    CK_OPEN = 1 << 10,      /* and may be to memory that is not known */
    CK_UNCLAMPED = 1 << 11, /* a sampler with CLK_ADDRESS_NONE */
    CK_NORMALIZED = 1 << 12,
    CK_LINEAR = 1 << 13,
    CK_REPEATING = 1 << 14,
    CK_OF_FLOATS = 1 << 15, /* an image, by its channel type. It has none if that is not known */
    CK_OF_INTS = 1 << 16,
    CK_OF_UINTS = 1 << 17,
    CK_IS_READ_TOO = 1 << 18 /* an image that another argument reads */
};

enum { CK_PADDING = 64 };

/* These two are among a twin's parameters: see TWIN_PARAMETERS in request.h. */
typedef struct {
    ck_u32 generation, item_bits;
    ck_u32 local_bytes; /* of shadow, for one group */
    ck_u32 groups;      /* that have such a shadow, where it is in global memory */
    ck_u32 filter;      /* its offset in that shadow: see data_race/journal.cl */
    ck_u32 granules;    /* that the filter covers */
    ck_u32 timeout;     /* milliseconds */
    float zero;         /* that the compiler cannot see */
    ck_u64 traced[3];   /* the global id that --trace gives */
} ck_launch;

typedef struct {
    ck_u64 size, before;   /* `before`: how far into the object the argument points */
    ck_u64 written, races; /* offsets into the shadows */
    ck_u64 watched;        /* how many of its bytes the race shadow covers */
    ck_u32 flags, shift;   /* a granule has 1 << shift bytes */
} ck_argument;

/* OpenCL C has no variadic macros. */
#define CK_KIND_NAME(name, rule, severity, counts, explain, follows, causes) CK_##name,
#define CK_LOSS_NAME(name, rules, reason) CK_##name,
enum { CK_NO_KIND, CK_VALUE /* of a variable, in the log */, CK_FAULT_KINDS(CK_KIND_NAME) };
enum { CK_KINDS = 32 };
enum { CK_LOSSES(CK_LOSS_NAME) };

/* Something that happened at a site. Its kind says what `a` and `b` hold. */
typedef struct {
    ck_u32 key; /* site * CK_KINDS + kind; 0 while it is free */
    ck_u32 object;
    ck_u64 item; /* the group's number << lane bits | the linear local id */
    ck_u64 a, b;
} ck_entry;

/* All faults with one key. */
typedef struct {
    ck_entry first;
    ck_u32 count;
    ck_u32 used_at; /* a site + 1 */
    ck_u32 doubts,
        doubted_at; /* uses that the program could have undone, but did not; a site + 1 */
} ck_fault;

enum { CK_MOST_FAULTS = 96, CK_MOST_COUNT = 1 << 30 };

/* It starts as zeros. After it come the log, which has room for a number of ck_entry that the
 * rewriter chooses, a ck_u32 counter for each of an even number of sites, and the tool area. */
typedef struct {
    ck_u32 local_size[3];
    ck_u32 losses; /* a bit for each */
    ck_u32 log_length;
    ck_u32 unfinished; /* see uninit_read/survey.cl */
    ck_u32 started;    /* see hang/device.cl */
    ck_u32 parked_nan; /* see nan/device.cl */
    ck_fault faults[CK_MOST_FAULTS];
} ck_report;

/* A race word, from its top bit down. Below these come the site, the sub-group where the kernel has
 * sub-group barriers, the count of barriers passed, and the work-item. */
enum {
    CK_GENERATION_AT = 58, /* words of another launch are stale */
    CK_SPREAD_AT = 56,     /* how far apart the work-items are that the word stands for */
    CK_KIND_AT = 54,       /* CK_PLAIN, CK_CHANGES, both or neither */
    CK_RELEASED_AT = 53,
    CK_HASH_AT = 43, /* of a write's value. A word for reads has the low bits of a second site */
    CK_HASH_BITS = 10,
    CK_SUB_GROUP_BITS = 12,
    CK_LOCAL_ITEM_BITS = 16,
    CK_LAST_GENERATION = 63
};
enum { CK_SAME_ITEM, CK_SAME_SUB_GROUP, CK_SAME_GROUP, CK_OTHER_GROUP };
enum { CK_PLAIN = 1, CK_CHANGES = 2 };

/* See data_race/journal.cl. */
enum { CK_RUN_BITS = 4, CK_ALARM_BYTES = 8 };

/* A taint that names an unset variable has this plus its object's number, in place of a record's.
 */
enum { CK_FIRST_UNSET = CK_MOST_FAULTS + 1, CK_LAST_UNSET = 254 };

/* Beside the lanes of a taint's use: the vector is only stored, and may have a spare lane unset. */
enum { CK_STORED_WHOLE = 1 << 16 };

/* Barriers are told apart by a bit each; the last bit is the end of the kernel. */
enum { CK_END_BIT = 31 };

/* What can come first: a barrier, or the end of the kernel or of this iteration of a loop. */
enum { CK_MAY_MEET = 1, CK_MAY_PASS = 2 };

#endif
