#include "check/rewrite/builder/builder.h"

#include "base/sizes.h"

const char *new_name(builder *b) {
    return format("ck_%zu", ++b->name_count);
}

const char *hold_as(builder *b, text *steps, const char *type_name, const char *value) {
    const char *name = new_name(b);
    clt_print(steps, "%s %s = %s; ", type_name, name, value);
    return name;
}

const char *hold(builder *b, text *steps, const char *value) {
    return hold_as(b, steps, "__auto_type", value);
}

/* Returns whether the line is new. */
static bool write_once(builder *b, text *to, const char *line) {
    void **seen = slot_for(&b->written, line);
    if (*seen) return false;
    clt_print(to, "%s", line);
    *seen = b;
    return true;
}

const char *declare(builder *b, const char *type_name, const char *name, const char *value) {
    if (write_once(b, &b->variables, format("%s %s = %s; ", type_name, name, value)))
        push(&b->declared, name);
    return borrow(b, type_name, name);
}

const char *pass_in(builder *b, const char *type_name, const char *argument) {
    const char *name = new_name(b);
    clt_print(&b->outlining->parameters, ", %s %s", type_name, name);
    clt_print(&b->outlining->arguments, ", %s", argument);
    return name;
}

const char *borrow(builder *b, const char *type_name, const char *variable) {
    if (!b->outlining || !variable) return variable;
    return format("(*%s)",
                  pass_in(b, format("__private %s *", type_name), format("&%s", variable)));
}

const char *block_value(text *steps, const char *result) {
    return format("({ %s%s; })", keep_text(steps), result);
}

const char *both(const char *test, const char *other) {
    if (test && other) return format("%s && %s", test, other);
    return test ? test : other;
}

const char *integer_text(wide value) {
    if (value > INT64_MAX) return format("%lluUL", (unsigned long long)value);
    return value == INT64_MIN ? "LONG_MIN" : format("%lldL", (long long)value);
}

/* Given a constant, a compiler moves a product into the branch that loads, and no longer fuses it.
 */
const char *zero_of(const type *t) {
    if (t->kind == TYPE_FLOAT) return element_size(t) == 2 ? "(half)ck_w->zero" : "ck_w->zero";
    return t->kind == TYPE_STRUCT ? "{}" : "0";
}

const char *integer_name(const type *t, bool is_signed, size_t lanes) {
    static const char *const names[] = {[1] = "char", [2] = "short", [4] = "int", [8] = "long"};
    return format("%s%s%.0zu", is_signed ? "" : "u", names[element_size(t)], lanes > 1 ? lanes : 0);
}

const char *name_of_integer(const type *t) {
    return integer_name(t, t->is_signed, t->lanes);
}

void add_instance(builder *b, const char *line) {
    write_once(b, &b->instances, line);
}

const char *name_of_float(const type *t, size_t lanes) {
    return format("%s%.0zu", element_size(t) == 8 ? "double" : "float", lanes > 1 ? lanes : 0);
}

void enable_float(builder *b, const type *t) {
    if (element_size(t) == 8) add_instance(b, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
}

bool is_handed_over(const symbol *s) {
    return s->is_parameter || s->is_function;
}

void instantiate(builder *b, const char *macro, const type *t) {
    const char *forms =
        format("(%s, %s, %s, %s)\n", name_of_integer(t), integer_name(t, true, t->lanes),
               integer_name(t, false, t->lanes), integer_name(t, t->is_signed, 1));
    add_instance(b, format("CK_DEFINE_LANES%s", forms));
    add_instance(b, format("%s%s", macro, forms));
}

const char *object_variable(const symbol *s) {
    return format("ck_of_%s_%zu", s->name, s->number);
}

const char *access_flags(const memory_access *a) {
    bool is_call = a->at->kind == CALL;
    const type *t = is_call ? a->element : type_reached(a);
    const struct {
        bool is_set;
        const char *name;
    } flags[] = {{a->reads, "READ"},
                 {a->writes, "WRITE"},
                 {a->is_atomic, "ATOMIC"},
                 {is_in_buffer(a), "IN_BUFFER"},
                 {reaches(a->targets, OBJECT_LOCAL), "IN_LOCAL"},
                 {t->kind == TYPE_STRUCT, "STRUCT"},
                 {a->is_async, "ASYNC"},
                 {!is_call && a->alignment <= 8, "SCALAR"}};
    text made = {0};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (flags[i].is_set) clt_print(&made, "%sCK_%s", made.length ? "|" : "", flags[i].name);
    return keep_text(&made);
}

static void add_run(list *runs, lane_run values) {
    lane_run *added = NEW(lane_run);
    *added = values;
    push(runs, added);
}

list lane_runs(const memory_access *a) {
    list runs = {0};
    if (!a->lane_mask) add_run(&runs, (lane_run){0, a->bytes, a->lanes});
    size_t lane_bytes = a->bytes / (a->lanes == 3 ? 4 : a->lanes);
    for (uint32_t left = a->lane_mask; left;) {
        unsigned first = (unsigned)__builtin_ctz(left);
        unsigned count = (unsigned)__builtin_ctz(~(left >> first));
        add_run(&runs, (lane_run){first * lane_bytes, count * lane_bytes, count});
        left &= ~0U << (first + count);
    }
    return runs;
}
