/* A store marks its bytes in a shadow, and a load looks at the marks. */
#include "check/probes/uninit_read/probe.h"

bool is_tracked(const memory_access *a) {
    return is_in_buffer(a) || reaches(a->targets, OBJECT_LOCAL);
}

/* These objects have the shadow in any launch. A launch may ask for more: see twin/twin.h. */
static void prepare(builder *b) {
    EACH(kernel_object, o, b->program->objects) {
        bool is_needed = (o->kind == OBJECT_LOCAL && o->uses & USE_LOADS) ||
                         (o->kind == OBJECT_GLOBAL && o->uses & USE_STORES);
        if (is_needed && !(o->uses & USE_ESCAPES)) o->uses |= USE_TRACKED;
    }
    choose_marks(b);
    find_carriers(b);
}

static void on_declaration(builder *b, const symbol *s) {
    if (taint_variable(s) && !is_handed_over(s)) declare(b, "uint", taint_variable(s), "0");
}

/* A variable that is declared again, in a loop, has nothing left of its last value. */
static void on_statement(builder *b, node *statement, text *before) {
    (void)b;
    if (statement->kind != DECLARATION) return;
    EACH_CHILD(variable, statement) {
        const char *taint = taint_variable(variable->symbol);
        if (taint && variable->kind == VARIABLE) clt_print(before, "%s = 0; ", taint);
        unset_marks(variable->symbol, before);
    }
}

static bool reads_part_of_carrier(const memory_access *a) {
    return !a->writes && taint_variable(a->variable);
}

static bool wants_access(const builder *b, const memory_access *a) {
    return is_tracked(a) || has_marks(b->program, a) || reads_part_of_carrier(a);
}

static void check_load(builder *b, const access_event *e, const lane_run *run) {
    const memory_access *a = e->access;
    const char *sink = sink_of(b, a->at);
    const char *arguments =
        format("ck_w, %s, %s, %s + %zu, %zu, %zu, %zu, %s", site_of_access(b, a), e->object,
               e->address, run->offset, run->bytes, run->lanes, a->granule, access_flags(a));
    if (!sink)
        clt_print(e->steps, "ck_consume(%s); ", arguments);
    else
        clt_print(e->steps, "%s = ck_either(%s, ck_loaded(%s)); ", sink, a->is_async ? "0" : sink,
                  arguments);
}

static void mark_store(builder *b, const access_event *e, const lane_run *run) {
    const memory_access *a = e->access;
    const char *taint = taint_stored(b, a);
    clt_print(e->steps, "ck_stored(ck_w, %s, %s + %zu, %zu, %zu, %s, %u, %s); ", e->object,
              e->address, run->offset, run->bytes, a->granule, taint ? taint : "0",
              (1U << run->lanes) - 1, access_flags(a));
}

static void check_private(builder *b, const access_event *e, const lane_run *run) {
    const memory_access *a = e->access;
    const char *sink = a->reads ? sink_of(b, a->at) : NULL;
    if (sink)
        clt_print(e->steps, "%s = ck_either(%s, %s); ", sink, sink, taint_of_marks(e, run));
    else if (a->reads)
        clt_print(e->steps, "ck_use(ck_w, %s, %s, %u); ", site_of_access(b, a),
                  taint_of_marks(e, run), lanes_for_use(a->at));
    if (a->writes) store_marks(e, run, taint_stored(b, a));
}

static void on_access(builder *b, const access_event *e) {
    const memory_access *a = e->access;
    if (reads_part_of_carrier(a)) {
        clt_print(e->steps, "%s", use_of(b, root_of(a->at)));
        return;
    }
    list runs = lane_runs(a);
    EACH(lane_run, run, runs) {
        if (has_marks(b->program, a)) check_private(b, e, run);
        if (!is_tracked(a)) continue;
        if (a->reads) check_load(b, e, run);
        if (a->writes) mark_store(b, e, run);
    }
}

const probe uninit_read_probe = {.rules = RULE_BIT(UNINIT_READ),
                                 .prepare = prepare,
                                 .on_entry = open_marks,
                                 .on_declaration = on_declaration,
                                 .on_unset = unset_value,
                                 .on_statement = on_statement,
                                 .wants_access = wants_access,
                                 .on_access = on_access,
                                 .wants_call = publishes,
                                 .guard_call = publish,
                                 .wants_value = wants_taint,
                                 .on_value = with_taint};
