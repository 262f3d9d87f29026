/* Puts in the steps that journal.cl needs. They are macros, which are empty unless a launch asks
 * for journals. */
#include "check/probes/data_race/probe.h"

static bool has_journal(const builder *b) {
    return b->program->features & MAY_JOURNAL;
}

/* on_statement does not see one that is a switch's whole body, and a value may have accesses. */
static bool is_plain_return(const node *n) {
    const node *outer = n->parent;
    while (outer->kind == CASE || outer->kind == DEFAULT || outer->kind == LABEL)
        outer = outer->parent;
    return !n->first && outer->kind != SWITCH;
}

static bool leaves_kernel(const source_program *p, const node *n) {
    return n->kind == RETURN && n->function == p->kernel;
}

/* An entry describes only a plain access, which only whole barriers order. */
void allow_journal(source_program *p) {
    bool has_use = false;
    EACH(memory_access, a, p->accesses) {
        const access_order *order = FACTS(access_order, a);
        if (!order->may_race_locally) continue;
        if (a->is_atomic || a->is_async || order->is_acquired) return;
        has_use = true;
    }
    EACH(node, n, p->nodes) {
        if (leaves_kernel(p, n) && !is_plain_return(n)) return;
    }
    if (has_use && !(p->features & HAS_SUB_GROUPS)) p->features |= MAY_JOURNAL;
}

void open_journal(builder *b, entry_event *e) {
    if (has_journal(b)) clt_print(e->steps, "CK_OPEN_JOURNAL;\n");
}

void settle_journal(const builder *b, barrier_event *e) {
    if (has_journal(b)) clt_print(&e->before, "CK_SETTLE_JOURNAL(%s); ", e->fences);
}

void flush_at_return(builder *b, node *statement, text *before) {
    if (has_journal(b) && leaves_kernel(b->program, statement))
        clt_print(before, "CK_LEAVE_JOURNAL; ");
}

/* For PoCL, a barrier that a return can skip would need a single exit. */
static bool ends_together(const source_program *p) {
    EACH(node, n, p->nodes) {
        if (leaves_kernel(p, n) && (is_divergent(n) || p->needs_single_exits)) return false;
    }
    return true;
}

void end_journal(builder *b, text *steps) {
    if (!has_journal(b)) return;
    bool is_together = ends_together(b->program);
    clt_print(steps, "%s; ", is_together ? "CK_SETTLE_JOURNAL(CK_FENCES)" : "CK_LEAVE_JOURNAL");
}
