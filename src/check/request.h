/* What the layer and the rewriter say to each other. The layer starts the rewriter with a request
 * on its standard input, and reads the reply from its standard output. Both are a run of fields,
 * each a letter, a value and a NUL. A reply ends with REPLY_END. */
#ifndef CLEAT_CHECK_REQUEST_H
#define CLEAT_CHECK_REQUEST_H

#include "base/text.h"
#include "check/protocol.h"

#include <string.h>

typedef enum {
    REQUEST_KERNEL = 'k', /* without one, the reply is the recipe, preprocessed */
    REQUEST_RULES = 'r',  /* a bit for each rule that the twin is to check, and for each tool */
    REQUEST_ADDRESS_BITS = 'b',
    REQUEST_CACHE = 'c', /* a folder */
    REQUEST_MACRO = 'm', /* what the device's compiler says: "NAME=value", or "NAME" if undefined */

    REQUEST_HEADER_PLACE = 'w', /* a header_place, then the REPLY_HEADER_QUESTION that it answers */

    /* A recipe. A program that was linked has several units. */
    RECIPE_SOURCE = 'u', /* starts a unit */
    RECIPE_OPTIONS = 'o',
    RECIPE_HEADER_NAME = 'h',
    RECIPE_HEADER = 't',
    RECIPE_PREPROCESSED = 'p', /* then the headers are the files that it names */
    RECIPE_LINK_OPTIONS = 'l',

    REPLY_QUESTION = '?',        /* a macro to ask the device about, before asking again */
    REPLY_PROBE_OPTION = 'D',    /* an option to build that question with */
    REPLY_HEADER_QUESTION = 'H', /* the header_places that have a header, then "name" or <name> */
    REPLY_REFUSAL = '!',         /* why there is no twin */
    REPLY_RUNTIME = 'R',         /* text that goes before each unit */
    REPLY_UNIT = 'U',            /* then its RECIPE_OPTIONS */
    REPLY_FEATURES = 'F',        /* "flags site-bits log-room tool-bytes" */
    REPLY_OBJECT = 'O',          /* "parameter+1 class uses shift size name" */
    REPLY_SHAPE = 'A',     /* of that object, if it has rows: "element-size length..." of a row */
    REPLY_OWNERS = 'W',    /* of that object, if it is USE_OWNED: the numbers of its ownership */
    REPLY_SITE = 'S',      /* its SITE_NUMBERS */
    REPLY_SITE_TEXT = 's', /* one for each of its SITE_TEXTS */
    REPLY_GAP = 'G',       /* "rules reason": what the twin does not check */
    REPLY_END = '.'
} part_kind;

/* Probes that are no rules. Their bits lie above those of the rules. */
enum { TOOL_TRACE = 1 << RULE_COUNT, TOOL_LINES = TOOL_TRACE << 1 };

/* Where a header may be found. Drivers search these in different orders. */
typedef enum {
    PLACE_EMBEDDED = 'e',
    PLACE_INCLUDE_FOLDER = 'i',
    PLACE_WORKING_FOLDER = 'w'
} header_place;

#define CACHE_BYTES ((uint64_t)256 << 20)

/* The layer answers for this name as for a macro: 1 if a pointer with no address space is generic.
 */
#define GENERIC_PROBE "CLEAT_POINTERS_ARE_GENERIC"

enum {
    HAS_RACE_CHECKS = 1 << 0,
    HAS_SUB_GROUPS = 1 << 1,
    HAS_BARRIERS = 1 << 2,
    WRITES_UNKNOWN_MEMORY = 1 << 3,
    HAS_ATOMICS = 1 << 4,
    HAS_SIDE_EFFECTS = 1 << 5,     /* beyond its arguments' memory: it prints, or uses a pipe */
    HAS_UNSET_PARTS = 1 << 6,      /* of structs or vectors, which it may store */
    NEEDS_MORE_REGISTERS = 1 << 7, /* it keeps arrays in them */
    NEEDS_ALL_REGISTERS = 1 << 8,  /* it may keep very much there */
    MAY_JOURNAL = 1 << 9           /* see data_race/journal.cl */
};

/* Where the shadows of local memory lie: see twin/local_shadow.c. */
typedef enum { SHADOW_NEAR, SHADOW_JOURNALED, SHADOW_FAR } shadow_place;

/* What goes before a twin's runtime, to describe the device and the launch. */
typedef struct {
    bool tracks_all, watches_all, watches_owned; /* as in a variant_key */
    shadow_place local_shadow;
    bool is_cpu, has_long_atomics;
    bool may_be_uneven; /* the last groups may be smaller */
} twin_target;

static inline void describe_target(twin_target t, text *to) {
    clt_print(to,
              "#define CK_TRACK_ALL %d\n#define CK_WATCH_ALL %d\n#define CK_WATCH_OWNED %d\n"
              "#define CK_FAR %d\n#define CK_JOURNAL %d\n"
              "#define CK_CPU %d\n#define CK_LONG_ATOMICS %d\n#define CK_UNEVEN %d\n",
              t.tracks_all, t.watches_all, t.watches_owned, t.local_shadow == SHADOW_FAR,
              t.local_shadow == SHADOW_JOURNALED, t.is_cpu, t.has_long_atomics, t.may_be_uneven);
}

enum { MOST_OBJECTS = 256 }; /* that pointers are matched with; these include all arguments */

typedef enum {
    OBJECT_GLOBAL,
    OBJECT_CONSTANT,
    OBJECT_LOCAL,
    OBJECT_IMAGE,
    OBJECT_SAMPLER,
    OBJECT_DECLARED /* a private or constant variable. The others are numbered first */
} object_class;

static inline bool is_buffer(object_class kind) {
    return kind == OBJECT_GLOBAL || kind == OBJECT_CONSTANT;
}

/* A twin's parameters, after the kernel's own. The rewriter declares them from this table, and the
 * layer sets them from it. Those of the launch come first. Then come those of each object that is
 * not OBJECT_DECLARED, whose number ends their names. */
#define TWIN_PARAMETERS(X)                                                                         \
    X(REPORT, OF_LAUNCH, "__global ck_report *ck_out")                                             \
    X(ARENA, OF_LAUNCH, "__global uchar *ck_arena")                                                \
    X(NEAR, OF_LAUNCH, "__local ulong *ck_near")                                                   \
    X(FAR, OF_LAUNCH, "__global ulong *ck_far")                                                    \
    X(LAUNCH, OF_LAUNCH, "ck_launch ck_in")                                                        \
    X(CLOCK, OF_LAUNCH, "const volatile __global uint *ck_clock")                                  \
    X(ARGUMENT, OF_OBJECT, "ck_argument ck_argument_")                                             \
    X(WRITTEN, OF_BUFFER, "__global uchar *ck_written_")

#define PARAMETER_ENUMERATOR(name, owner, declaration) PARAMETER_##name,
typedef enum { TWIN_PARAMETERS(PARAMETER_ENUMERATOR) PARAMETER_COUNT } twin_parameter;

/* `kind` is NULL for the launch. */
static inline bool has_parameter(const object_class *kind, twin_parameter which) {
#define PARAMETER_OWNER(name, owner, declaration) owner,
    static const enum {
        OF_LAUNCH,
        OF_OBJECT,
        OF_BUFFER
    } owners[] = {TWIN_PARAMETERS(PARAMETER_OWNER)};
    if (!kind) return owners[which] == OF_LAUNCH;
    return owners[which] == OF_OBJECT || (owners[which] == OF_BUFFER && is_buffer(*kind));
}

enum {
    USE_READS = 1 << 0, /* not counting atomics */
    USE_WRITES = 1 << 1,
    USE_ATOMIC_READS = 1 << 2,
    USE_ATOMIC_WRITES = 1 << 3,
    USE_ESCAPES = 1 << 4,     /* to code that is not checked */
    USE_OWN_ELEMENT = 1 << 5, /* only as p[get_global_id(0)]; `size` is then the element's */
    USE_TRACKED = 1 << 6,     /* the twin can look at a shadow of written bytes */
    USE_WATCHED = 1 << 7,     /* and at a race shadow */
    USE_SHARED = 1 << 8,      /* which needs the second word, for reads and atomics */
    USE_COMPUTED = 1 << 9,    /* its values are computed with, and never taken as bits */
    USE_OWNED = 1 << 10       /* it has an `ownership`, and is watched only where that fails */
};
enum { USE_LOADS = USE_READS | USE_ATOMIC_READS, USE_STORES = USE_WRITES | USE_ATOMIC_WRITES };

/* bytes + times * the value of the kernel's parameter with that number */
typedef struct {
    size_t bytes, times, parameter;
} owner_stride;

/* Each work-item keeps to a window of bytes, which moves by a stride with each of its ids. */
typedef struct {
    size_t window;
    bool is_by_group; /* those are its group's, and only work-items with local id 0 take part */
    owner_stride strides[3];
} ownership;

static inline bool may_conflict(unsigned uses) {
    return uses & USE_WRITES || (uses & USE_ATOMIC_WRITES && uses & USE_READS);
}

enum {
    SITE_READS = 1 << 0,
    SITE_WRITES = 1 << 1,
    SITE_ATOMIC = 1 << 2,
    SITE_ASYNC = 1 << 3,
    SITE_UNSIGNED = 1 << 4,      /* its operands */
    SITE_MAY_WRAP = 1 << 5,      /* an overflow there is defined */
    SITE_UNDER_AT_MOST = 1 << 6, /* a condition around it has a <= */
    SITE_FLOAT = 1 << 7,         /* its value */
    SITE_FINITE_MATH = 1 << 8,   /* the compiler may assume that there is no NaN */
    SITE_STATEMENT = 1 << 9,
    SITE_BRANCH = 1 << 10,
    SITE_BARRIER = 1 << 11
};

#define SITE_NUMBERS(X)                                                                            \
    X(unit)                                                                                        \
    X(line)                                                                                        \
    X(column)                                                                                      \
    X(flags)                                                                                       \
    X(uneven_loop)  /* a number for the loop around it, if its iterations vary in a group */       \
    X(found)        /* a kind of fault that the source shows, to be judged at each launch */       \
    X(element_size) /* of an access */                                                             \
    X(access_size)                                                                                 \
    X(sign)     /* of an operation */                                                              \
    X(barriers) /* the bits that stand for a barrier */                                            \
    X(repeated_dimension)                                                                          \
    X(missing_dimension)                                                                           \
    X(parameter)  /* of the kernel, that a launch's shape is compared with */                      \
    X(declares)   /* the number + 1 of a variable's object */                                      \
    X(operands)   /* of a formula: how many */                                                     \
    X(operations) /* on floats, in a statement */                                                  \
    X(guard)      /* the site + 1 of the innermost `if` around a statement */                      \
    X(partner)    /* a site that belongs to this one */

#define SITE_TEXTS(X)                                                                              \
    X(file) /* empty for the unit's own text */                                                    \
    X(excerpt)                                                                                     \
    X(expression)                                                                                  \
    X(subject) /* the array or the variable */                                                     \
    X(type_name)                                                                                   \
    X(detail) /* words for a message that only the source can give */

/* A place in a kernel's source, and the facts that its faults need for their explanation. */
typedef struct {
#define SITE_NUMBER(name) size_t name;
#define SITE_TEXT(name) const char *name;
    SITE_NUMBERS(SITE_NUMBER)
    SITE_TEXTS(SITE_TEXT)
} kernel_site;

static inline void add_part(text *to, part_kind which, const char *value) {
    clt_print(to, "%c%s%c", (char)which, value, '\0');
}

/* Text always ends in a NUL, so a field that is cut short is still a string.
 * The first field if `at` is NULL. NULL after the last. */
static inline const char *next_part(const text *parts, const char *at) {
    at = at ? at + strlen(at) + 1 : parts->data;
    return at && at < parts->data + parts->length ? at : NULL;
}

#define EACH_PART(at, parts)                                                                       \
    for (const char *(at) = next_part(parts, NULL); (at); (at) = next_part(parts, at))

/* The value of the first such field, or "". */
static inline const char *find_part(const text *parts, part_kind which) {
    EACH_PART(at, parts) if (*at == (char)which) return at + 1;
    return "";
}

#endif
