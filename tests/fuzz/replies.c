/* What comes back to the layer: a fault from a twin, the group's size, the output of the probe for
 * macros up to PART_END, and the rewriter's reply. */
#include "fuzz.h"

#include "check/twin/probe.h"
#include "check/twin/wording.h"

static void describe(const run *r, const ck_fault *fault) {
    const plan *p = &r->twin->plan;
    description d = {r,
                     fault,
                     &p->sites[fault->key / CK_KINDS % p->site_count],
                     fault->object < p->object_count ? &p->objects[fault->object] : NULL,
                     fault->key % CK_KINDS,
                     .other = NULL};
    describe_fault(&d);
    work_item_of(r, fault->item, d.other_item);
    clt_text_free(&d.message);
    clt_text_free(&d.hint);
}

void fuzz(feed in) {
    twin t = {.next = NULL};
    run r = {.twin = &t, .dimensions = 3, .global = {64, 3, 1}, .launch.item_bits = 12};
    take_bytes(&in, r.report.faults, sizeof(ck_fault));
    take_bytes(&in, r.report.local_size, sizeof r.report.local_size);
    text output = take_text(&in, PART_END), made = {0};
    take_answers(output.data, &made);

    plan *p = &t.plan;
    p->reply = take_text(&in, REST);
    write_probe(&p->reply, &made);
    read_plan(p);
    REQUIRE(p->argument_count <= p->object_count && (!p->refusal || !p->site_count));
    /* A twin is built from each unit and the options that follow it. */
    EACH_PART(at, &p->reply) {
        const char *options = next_part(&p->reply, at);
        REQUIRE(p->refusal || *at != REPLY_UNIT || (options && *options == RECIPE_OPTIONS));
    }
    if (p->site_count) describe(&r, r.report.faults);
    free_plan(p);
    clt_text_free(&output);
    clt_text_free(&made);
}
