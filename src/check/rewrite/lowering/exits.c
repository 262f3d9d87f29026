/* For PoCL, the code after a barrier is given a single way out.
 *
 * Where that code joins a path that had no such barrier, PoCL copies all that follows, once for
 * each edge into the join. It then sends the whole group along the copy that the first work-item
 * takes. That is wrong if work-items leave by different edges, as they do here once the compiler
 * has merged the two joins:
 *
 *     if (same_for_all) { barrier(...); if (lane == 0) store; }
 *
 * So each block that has a barrier ends in ck_rejoin, which keeps its own join apart. That is no
 * barrier, and need not be reached by all. Where a jump after a barrier can differ between
 * work-items, the function's jumps go through those joins too, and on from outside the block:
 *
 *     { barrier(...); if (lane) return; store; }
 *     { barrier(...); if (lane) { ck_leaving = RETURN; goto close; } store; close: ck_rejoin(); }
 *     if (ck_leaving) goto outer_close;
 *
 * ck_leaving is volatile, or the compiler would restore the direct jump.
 *
 * A compiler may also copy the join itself, with a branch that follows it, into the path that had
 * no barrier. That branch's arms are then the edges. So ck_rejoin also follows the statement. */
#include "check/rewrite/lowering/lowering.h"

#define REJOIN "ck_rejoin(ck_w->report); "

enum { BY_BREAK = 1, BY_CONTINUE = 2, BY_RETURN = 4 };

static bool is_case(const node *n) {
    return n->kind == CASE || n->kind == DEFAULT;
}

static bool is_arm(const node *n) {
    const node *outer = n->parent;
    return (outer->kind == IF && n != outer->condition) || (is_loop(outer) && n == outer->body);
}

/* A block, or the single statement that stands for one. */
static bool is_region(const node *n) {
    if (!n->parent) return false;
    bool is_block = n->kind == BLOCK && n->parent->kind != BLOCK_VALUE;
    return (is_block || is_arm(n)) && has_meeting(n);
}

static bool is_target(const node *outer, const node *jump) {
    if (jump->kind == RETURN) return outer->kind == FUNCTION;
    return is_loop(outer) || (outer->kind == SWITCH && jump->kind == BREAK);
}

/* The last statement with a meeting, from the start of the block or the case up to `last`. */
static node *last_meeting(const node *block, const node *last) {
    node *found = NULL;
    EACH_CHILD(statement, block) {
        if (is_case(statement)) found = NULL;
        if (has_meeting(statement)) found = statement;
        if (statement == last) break;
    }
    return found;
}

/* The statement whose join a jump must pass first. NULL if it leaves no code after a meeting. */
static node *meeting_left_by(node *jump) {
    for (node *inner = jump; !is_target(inner, jump); inner = inner->parent) {
        if (inner->kind != BLOCK && is_region(inner)) return inner;
        const node *block = inner->parent;
        node *found = block->kind == BLOCK && is_region(block) ? last_meeting(block, inner) : NULL;
        if (found) return found;
    }
    return NULL;
}

void find_exits(source_program *p) {
    EACH(node, n, p->nodes) {
        if (!p->needs_single_exits || !is_jump(n) || !meeting_left_by(n)) continue;
        n->function->has_exits = true;
        n->function->has_uneven_exits |= is_divergent(n);
    }
}

const char *declare_exits(const symbol *function) {
    const char *flag = function->has_uneven_exits ? "volatile uint ck_leaving = 0; " : "";
    if (!function->has_exits || function->type->kind == TYPE_VOID) return flag;
    text arguments = {0};
    EACH(symbol, s, function->parameters) clt_print(&arguments, "%s, ", s->name);
    clt_print(&arguments, "ck_w");
    EACH(symbol, s, function->parameters) {
        if (has_object(s->type)) clt_print(&arguments, ", %s", object_variable(s));
    }
    return format("%s__typeof__(%s(%s)) ck_result; ", flag, function->name, keep_text(&arguments));
}

static const char *go_to_join(node *meeting) {
    meeting->has_join = true;
    return format("goto ck_close_%zu; ", meeting->begin);
}

static const char *join_of(const node *meeting) {
    return meeting->has_join ? format("ck_close_%zu: " REJOIN, meeting->begin) : "";
}

const char *lower_jump(builder *b, node *n, const char *value) {
    static const unsigned ways[] = {
        [BREAK] = BY_BREAK, [CONTINUE] = BY_CONTINUE, [RETURN] = BY_RETURN};
    node *meeting = n->function->has_exits ? meeting_left_by(n) : NULL;
    if (!meeting) return value ? lower_with(b, n, n->first, value) : text_of(n);
    bool has_result = value && n->function->type->kind != TYPE_VOID;
    text steps = {0};
    if (value) clt_print(&steps, "%s%s; ", has_result ? "ck_result = " : "", value);
    if (n->function->has_uneven_exits) {
        b->leaving |= ways[n->kind];
        clt_print(&steps, "ck_leaving = %u; %s", ways[n->kind], go_to_join(meeting));
    } else if (value) {
        clt_print(&steps, REJOIN "return%s; ", has_result ? " ck_result" : "");
    } else {
        clt_print(&steps, REJOIN "%s; ", text_of(n));
    }
    return block_value(&steps, "(void)0");
}

/* What sends the jumps that have passed a region's joins on their way. */
static const char *go_on_from(builder *b, const node *region) {
    const node *outer = region->parent;
    if (outer->kind == FUNCTION) {
        bool has_result = b->leaving && outer->symbol->type->kind != TYPE_VOID;
        b->leaving = 0;
        return has_result ? "return ck_result; " : "";
    }
    if (!b->leaving || !(is_loop(outer) || outer->kind == SWITCH)) return "";
    unsigned ending = is_loop(outer) ? BY_BREAK | BY_CONTINUE : BY_BREAK;
    unsigned breaking = is_loop(outer) ? BY_BREAK | BY_RETURN : ~0U;
    b->leaving &= ~ending;
    return format(
        "{ uint ck_way = ck_leaving; ck_leaving = ck_way & ~%uU; if (ck_way & %uU) break; } ",
        ending, breaking);
}

static void close_statements(builder *b, const node *block, list *meetings, text *to) {
    if (meetings->count) clt_print(to, REJOIN);
    while (meetings->count)
        clt_print(to, "%s", join_of(meetings->items[--meetings->count]));
    clt_print(to, "%s", go_on_from(b, block));
}

static bool may_skip_meeting(const node *statement) {
    return has_meeting(statement) && !is_builtin(statement, BUILTIN_BARRIER);
}

static const char *lower_block(builder *b, node *block) {
    text made = {0};
    list meetings = {0};
    const char *source = block->unit->text, *onward = "";
    size_t at = block->begin;
    EACH_CHILD(statement, block) {
        clt_print(&made, "%.*s%s", (int)(statement->begin - at), source + at, onward);
        if (is_case(statement) && meetings.count) close_statements(b, block, &meetings, &made);
        unsigned earlier = b->leaving;
        b->leaving = 0;
        clt_print(&made, "%s", lower(b, statement));
        bool goes_on = has_meeting(statement) && b->leaving;
        onward = goes_on ? format("if (ck_leaving) %s", go_to_join(statement)) : "";
        if (may_skip_meeting(statement)) onward = format(REJOIN "%s", onward);
        if (has_meeting(statement)) push(&meetings, statement);
        b->leaving |= earlier;
        at = statement->end;
    }
    clt_print(&made, "%.*s%s", (int)(block->end - 1 - at), source + at, onward);
    close_statements(b, block, &meetings, &made);
    return format("%s}", keep_text(&made));
}

static const char *lower_arm(builder *b, node *arm) {
    const char *statement = lower_by_kind(b, arm), *join = join_of(arm);
    const char *whole =
        format("{ %s; " REJOIN "%s%s(void)0; }", statement, join, go_on_from(b, arm));
    return takes_semicolon(arm) ? format("(%s)", whole) : whole;
}

const char *lower_region(builder *b, node *n) {
    if (!b->program->needs_single_exits || !is_region(n)) return lower_by_kind(b, n);
    unsigned earlier = b->leaving;
    b->leaving = 0;
    const char *made = n->kind == BLOCK ? lower_block(b, n) : lower_arm(b, n);
    b->leaving |= earlier;
    return made;
}
