/* The syntax tree of a program, and what the analyses add to it.
 *
 * A node knows its range in the preprocessed text, and its children lie inside that in order. So a
 * twin is printed by copying the text, with the nodes that need a check replaced. */
#ifndef CLEAT_CHECK_REWRITE_TREE_H
#define CLEAT_CHECK_REWRITE_TREE_H

#include "check/protocol.h"
#include "check/request.h"
#include "check/rewrite/arena.h"

/* Holds any value of any integer type. */
__extension__ typedef __int128 wide;

typedef struct {
    wide least, most;
} range;

/* In clang's order. */
typedef enum { IN_DEFAULT, IN_GLOBAL, IN_LOCAL, IN_CONSTANT, IN_PRIVATE, IN_GENERIC } space;

typedef enum {
    TYPE_OTHER,
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_INTEGER,
    TYPE_FLOAT,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_STRUCT,
    TYPE_IMAGE,
    TYPE_SAMPLER
} type_kind;

/* A vector has the kind of its elements. */
typedef struct type {
    type_kind kind;
    const char *name; /* as the program writes it, without qualifiers */
    const char *canonical_name;
    size_t size, alignment, lanes, length;
    const struct type *target; /* of a pointer or an array */
    space space;
    const void *record; /* tells one struct or union from another */
    bool is_signed, is_const, is_volatile, is_underaligned, holds_pointers;
    bool overlays_pointers; /* it is or holds a union with a pointer */
} type;

typedef struct {
    const char *name; /* "" for the text that the driver was given */
    const char *text; /* NULL if there is no such file */
    const char *path; /* as the line markers have it */
} source_file;

typedef struct {
    size_t offset, line;
    const source_file *file;
} line_start;

/* An #include that the preprocessor has met. */
typedef struct {
    const char *name;
    bool is_quoted;
    const source_file *from;
} inclusion;

/* What one call of clBuildProgram or clCompileProgram compiles. */
typedef struct {
    size_t number;
    const char *source, *options;
    list header_names, headers;
    void *chosen_headers; /* a map from a name to the path that the driver takes for it */

    const char *marked; /* preprocessed, with line markers */
    const char *text;   /* and without */
    size_t length;
    list lines, files, inclusions;
    list top; /* nodes */
} unit;

/* What a pointer may point into. */
typedef struct {
    uint64_t objects[MOST_OBJECTS / 64];
    bool is_declared; /* a private or constant variable that is not listed */
    bool is_guessed;  /* it came out of memory or an integer */
    bool is_open;     /* memory that the kernel was not given as an argument */
} origins;

/* Which ids a value depends on: a bit for each dimension of each. */
enum { BY_LOCAL = 1, BY_GLOBAL = 1 << 3, BY_GROUP = 1 << 6, VARIES = 1 << 9 };
enum { ALL_DIMENSIONS = 7 };

/* From a set of ids to a set of dimensions, and back. `kind` is BY_LOCAL, BY_GLOBAL or BY_GROUP. */
static inline unsigned dimensions_in(unsigned ids, unsigned kind) {
    return ids >> __builtin_ctz(kind) & ALL_DIMENSIONS;
}
static inline unsigned ids_in(unsigned dimensions, unsigned kind) {
    return kind ? dimensions << __builtin_ctz(kind) : 0;
}

typedef struct symbol {
    const char *name;
    size_t number;
    const type *type;
    struct node *declaration; /* the one with the body or the value, if any has */
    list parameters;
    const char *defect; /* why a function cannot be rewritten */
    bool is_function, is_parameter, is_automatic, is_inline;

    /* variables.c */
    list names;  /* the nodes that name it, in order */
    list writes; /* assignments and steps, to it or to a part of it */
    bool is_reached, is_address_taken, is_being_followed, was_followed;
    bool is_bits;     /* it is shifted or xored somewhere */
    bool is_hashed;   /* and in a way that changes it */
    bool is_compared; /* by <, <=, > or >= */

    struct kernel_object *object;
    bool may_be_unset;  /* see unset.c */
    bool is_set_unseen; /* it may be, but a pointer that cannot be followed may set it */

    origins origins;                  /* a pointer's, or those of a function's result */
    unsigned ids;                     /* a variable's, or those of a function's result */
    bool is_divergent;                /* a function that only part of a group may be running */
    bool has_exits, has_uneven_exits; /* a function: see lowering/exits.c */
    size_t weight;                    /* a function: as in the builder, once it is lowered */
    void *facts;
} symbol;

typedef enum {
    EXPRESSION, /* of no kind that matters */
    LITERAL,
    NAME,
    PARENTHESES,
    CONVERSION, /* implicit */
    CAST,
    UNARY,
    BINARY,
    ASSIGNMENT,
    STEP, /* ++ and -- */
    ADDRESS,
    DEREFERENCE,
    SUBSCRIPT,
    MEMBER,
    SWIZZLE,
    CHOICE,
    CALL,
    SIZEOF,
    INITIALIZERS,
    BLOCK_VALUE,

    STATEMENT,
    BLOCK,
    DECLARATION,
    VARIABLE,
    IF,
    FOR,
    WHILE,
    DO,
    SWITCH,
    CASE,
    DEFAULT,
    LABEL,
    GOTO,
    BREAK,
    CONTINUE,
    RETURN,
    ASSEMBLY,
    FUNCTION
} node_kind;

typedef struct node {
    node_kind kind;
    const type *type;
    const unit *unit;
    size_t begin, end;
    size_t mark; /* where its operator or its name is */
    struct node *parent, *first, *last, *next;
    struct node *start, *condition, *step, *body; /* those children that it has */
    const char *word; /* the operator, member, label or callee; "" for none */
    symbol *symbol;
    symbol *function;                    /* that it is in */
    size_t alignment;                    /* that a member's offset allows */
    bool is_arrow, is_postfix, is_value; /* the last: an lvalue that is read */

    /* Analyses. */
    size_t number; /* among the program's nodes */
    range range;
    bool has_range;
    bool was_searched, holds_meeting; /* the answer of has_meeting */
    bool is_group_loop;    /* a loop with barriers, whose iterations a whole group takes alike */
    bool varies;           /* a condition, between the work-items of a group */
    bool skips_unevenly;   /* a loop, the rest of whose iteration only some may run */
    bool is_left_unevenly; /* a loop or a switch, by a jump that only some take */
    const struct builtin *builtin;
    struct memory_access *access, *source; /* the second is that of an async copy */
    void *facts;

    /* Lowering. */
    const struct node *forecast_by; /* where that loop is proven, its value fits its type */
    bool has_join; /* a jump goes to the end of the code that follows this meeting */
} node;

typedef struct kernel_object {
    size_t number;
    object_class kind;
    symbol *symbol;
    int parameter; /* -1 for none */
    unsigned uses;
    size_t granule, element;
    ownership owners; /* if it is USE_OWNED */
    bool is_listed;   /* in the work-item's state, and in origins */
} kernel_object;

/* One place in the text that reads or writes memory, or subscripts an array. */
typedef struct memory_access {
    node *at;      /* the whole lvalue, or the call */
    node *pointer; /* that it goes through; else `variable` is its root */
    symbol *variable;
    node *value; /* that is stored */
    origins targets;
    const type *element; /* in which its indices count */
    size_t bytes, lanes, alignment, granule;
    size_t stride;      /* the bytes that a vload's or vstore's offset counts in */
    uint32_t lane_mask; /* of a swizzle; 0 for the whole */
    bool reads, writes, is_atomic, is_async;
    void *facts;
} memory_access;

typedef struct {
    const char *kernel_name;
    unsigned rules;
    size_t address_bits;
    bool has_device; /* that can answer questions */
    bool needs_single_exits, is_for_nvidia;
    void *header_places; /* a map from each REPLY_HEADER_QUESTION to its answer */
    void *macros;        /* a map to "" if undefined, and else to "=value" */
    void *seen_names;    /* a map of those that conditionals test */
    list asked;          /* the same, in order */
    list units, symbols;

    symbol *kernel;
    list functions; /* those that it reaches, itself first */
    list nodes;     /* that they evaluate, parents first */
    list objects, accesses;
    size_t cast_alignment;   /* the largest that a cast gives to a pointer */
    size_t argument_objects; /* those that are not OBJECT_DECLARED */
    size_t listed_objects;
    unsigned features; /* as in request.h */
    bool syncs_unseen; /* in inline assembly */
    bool
        puns_pointers; /* a pointer may come out of memory with a type that it did not go in with */
    text gaps;         /* REPLY_GAP fields */
    void *facts;
} source_program;

#define EACH_CHILD(child, of) for (node * (child) = (of)->first; (child); (child) = (child)->next)

static inline bool checks(const source_program *p, rule r) {
    return p->rules >> r & 1;
}

const char *text_of(const node *n);
bool is_one_of(const char *word, const char *words); /* with spaces between */
bool is_word(const node *n, const char *words);
bool takes_semicolon(const node *n); /* a statement whose own `;` lies past its end */
bool is_expression(const node *n);
bool is_loop(const node *n);
const node *loop_in(const node *statement); /* itself, or behind its attributes; else NULL */
const node *loop_around(const node *n);     /* the innermost that repeats it; NULL for none */
bool is_branch_test(const node *n);         /* of an `if`, or of a choice that is no vector's */
bool is_jump(const node *n);                /* break, continue or return */
bool is_lazy(const node *n);                /* && or || */
bool is_update(const node *n);              /* an assignment or a step */
bool is_within(const node *n, const node *outer);
node *child_at(const node *n, size_t index); /* NULL past the last */

node *bare(const node *n);        /* without parentheses */
node *unconverted(const node *n); /* nor conversions */
node *unwrapped(const node *n);   /* nor casts */
node *user_of(const node *n);     /* the nearest ancestor that is not parentheses */

/* The operand of a subscript or a sum that is the pointer, array or vector, and the other one. */
node *base_of(const node *n);
node *index_of(const node *n);

/* The lvalue that this one is a part of; NULL if it is a variable or is reached by a pointer. */
node *container_of(const node *place);
node *root_of(const node *place);

bool is_number(const type *t);
bool is_scalar_integer(const type *t);
bool is_pointer_like(const type *t); /* a pointer or an array */
bool has_object(const type *t);      /* a pointer, an image or a sampler */
size_t element_size(const type *t);
const type *without_arrays(const type *t); /* `float4` for `float4[2][3]`, and for `float4` */

/* The only way to leave a check out of a twin. The layer passes it on to the summary. */
void stand_down(source_program *p, unsigned rules, const char *reason);

#endif
