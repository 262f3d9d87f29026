#include "check/twin/origin.h"
#include "check/twin/wording.h"

#include "base/sizes.h"

#include <stdlib.h>

enum { LONG_LINE = 200 };

static void add_place(finding *f, const run *r, const planned_site *s, const size_t *item) {
    const twin *t = r->twin;
    const char *source = "";
    size_t unit = 0, line = s->line;
    EACH_PART(at, &t->recipe) if (*at == RECIPE_SOURCE && unit++ == s->unit) source = at + 1;
    text path = {0};
    if (*s->file)
        clt_print(&path, "%s", s->file);
    else
        find_origin(source, &line, &path);
    add_field(&f->fields, FIELD_KERNEL_PLACE, "%zu %zu %s", line, s->column, clt_string(&path));
    add_field(&f->fields, FIELD_EXCERPT, "%s", s->excerpt);
    if (item)
        add_field(&f->fields, FIELD_WORK_ITEM, "%zu %zu %zu %zu", item[0], item[1], item[2],
                  r->dimensions);
    clt_text_free(&path);
}

static uint64_t line_key(const planned_site *s) {
    return clt_hash(HASH_SEED + s->line + (s->column / LONG_LINE << 32), s->file, strlen(s->file));
}

static void add_places(finding *f, const description *d) {
    const run *r = d->run;
    size_t item[3], number = d->fault->object;
    add_place(f, r, d->site, d->kind && work_item_of(r, d->fault->item, item) ? item : NULL);
    if (d->other) {
        add_field(&f->fields, FIELD_OTHER, "%s", d->other_is);
        add_place(f, r, d->other, d->has_other_item ? d->other_item : NULL);
    }
    if (!d->object || number >= r->twin->plan.argument_count) return;
    text what = {0};
    clt_print(&what, "`%s` was made", d->object->name);
    with_related(f, r->objects[number].created, clt_string(&what));
    clt_text_free(&what);
}

/* Faults of one kind, on one line and one object, are one finding; so are the two sides of a race,
 * and all that one missing fence flag causes. */
static void report_one(call *c, const run *r, const ck_fault *fault) {
    const plan *p = &r->twin->plan;
    if (fault->key / CK_KINDS >= p->site_count) return;
    description d = {r,
                     fault,
                     &p->sites[fault->key / CK_KINDS],
                     fault->object < p->object_count ? &p->objects[fault->object] : NULL,
                     fault->key % CK_KINDS,
                     .other = NULL};
    describe_fault(&d);
    const char *name = clt_string(&r->twin->name);
    finding *f = d.message.length && r->twin->rules >> d.rule & 1
                     ? report(c, d.rule, d.severity, "kernel `%s` %s", name, clt_string(&d.message))
                     : NULL;
    if (f) {
        uint64_t lines = line_key(d.site) + (d.kind == CK_RACE ? line_key(d.other) : 0);
        about(about(at_site(f, r->site), d.kind == CK_UNFENCED ? 0 : lines), fault->object);
        about(in_kernel(f, name), clt_hash(d.kind, d.site->subject, strlen(d.site->subject)));
        f->repeats = fault->count - (fault->count > 0);
        f->ordinal = r->ordinal;
        if (d.hint.length) with_hint(f, d.hint.data);
        if (!was_sent(f)) add_places(f, &d);
    }
    clt_text_free(&d.message);
    clt_text_free(&d.hint);
}

static bool is_arithmetic(unsigned kind) {
    return kind >= CK_OVERFLOW && kind <= CK_BY_ZERO;
}

/* Anything follows from a group that has split, unwritten memory from a race or a write that went
 * astray, and wrong arithmetic from the unwritten value that it is given. */
static bool follows_from(const plan *p, const ck_fault *fault, const ck_fault *cause) {
    unsigned kind = fault->key % CK_KINDS, other = cause->key % CK_KINDS;
    size_t own = fault->key / CK_KINDS, theirs = cause->key / CK_KINDS;
    if (own >= p->site_count || theirs >= p->site_count) return false;
    if (other == CK_DIVERGED) return kind != CK_DIVERGED;
    if (other == CK_RACE) return kind == CK_UNWRITTEN && cause->object == fault->object;
    if (other == CK_OUTSIDE || other == CK_SUBSCRIPT)
        return kind == CK_UNWRITTEN && p->sites[theirs].flags & (SITE_WRITES | SITE_ASYNC);
    return other == CK_UNWRITTEN && is_arithmetic(kind) && cause->used_at - 1 < p->site_count &&
           line_key(&p->sites[cause->used_at - 1]) == line_key(&p->sites[own]);
}

static bool is_worth_reporting(const run *r, const ck_fault *fault) {
    if (fault->key % CK_KINDS == CK_UNWRITTEN && (!fault->used_at || has_unseen_writes))
        return false;
    for (const ck_fault *cause = r->report.faults; cause < r->report.faults + CK_MOST_FAULTS;
         cause++)
        if (follows_from(&r->twin->plan, fault, cause)) return false;
    return true;
}

static int by_key(const void *a, const void *b) {
    ck_u32 first = ((const ck_fault *)a)->key, second = ((const ck_fault *)b)->key;
    return (first > second) - (first < second);
}

static void tell_losses(const run *r) {
    static const char *const losses[] = {
        "faults at further places: one launch has too many",
        "races within a group after its first thousands of barriers, where their count runs out",
        "races and uninit-read in the local memory of later groups: its shadow does not fit in the "
        "budget (--shadow-memory)",
        "races between accesses that a fence and an atomic may order: that order is taken on "
        "trust"};
    for (size_t i = 0; i < COUNT_OF(losses); i++)
        if (r->report.losses >> i & 1) tell_gap(r->twin, losses[i]);
}

void report_faults(call *c, const run *r) {
    const plan *p = &r->twin->plan;
    const ck_u32 *local = r->report.local_size;
    for (size_t i = 0; i < p->site_count && p->sites[i].flags & SITE_MIXUP; i++)
        if (local[p->sites[i].size % 3] > 1 && local[p->sites[i].bytes % 3] > 1)
            report_one(c, r, &(ck_fault){(ck_u32)i * CK_KINDS, 1, .object = UINT32_MAX});
    ck_fault faults[CK_MOST_FAULTS];
    size_t count = 0;
    for (size_t i = 0; i < CK_MOST_FAULTS && r->report.faults[i].key; i++)
        if (is_worth_reporting(r, &r->report.faults[i])) faults[count++] = r->report.faults[i];
    qsort(faults, count, sizeof *faults, by_key);
    for (size_t i = 0; i < count; i++)
        report_one(c, r, &faults[i]);
    tell_losses(r);
}
