#include "cli/run/outcome.h"

#include "base/file.h"
#include "cli/command.h"
#include "cli/run/picture.h"

#include <errno.h>
#include <string.h>

enum { MOST_PRINTED_WHEN_COMPARING = 1024 };

static bool is_standard_output(const char *path) {
    return !path || strcmp(path, "-") == 0;
}

bool check_outputs(const run_request *r) {
    for (const binding *b = r->bindings; b < r->bindings + r->binding_count; b++) {
        if (is_standard_output(b->output)) continue;
        if (!check_output(b->output)) return false;
        if (b->expected && strcmp(b->expected, b->output) == 0)
            return fail("`%s` cannot be saved as %s, which it is compared with", b->name.s,
                        b->output);
        for (const binding *other = r->bindings; other < b; other++)
            if (other->output && strcmp(other->output, b->output) == 0)
                return fail("`%s` and `%s` cannot both be saved as %s", other->name.s, b->name.s,
                            b->output);
    }
    return true;
}

static bool is_printed(const run_request *r, const binding *b, const table *result) {
    return result->values && is_standard_output(b->output) &&
           (b->output || !compares(r) ||
            layout_count(&result->layout) <= MOST_PRINTED_WHEN_COMPARING);
}

bool save_results(const experiment *e, const trial *t) {
    const run_request *r = &e->request;
    size_t results = 0, printed = 0;
    for (size_t i = 0; i < r->binding_count; i++) {
        results += t->results[i].values != NULL;
        printed += is_printed(r, &r->bindings[i], &t->results[i]);
    }
    if (!results && !t->prints)
        note("there is no result: no argument is out:SHAPE, and the kernel changed no buffer");
    bool good = true;
    for (size_t i = 0; i < r->binding_count; i++) {
        const binding *b = &r->bindings[i];
        if (is_printed(r, b, &t->results[i])) {
            if (printed > 1) printf("# %s\n", b->name.s);
            fflush(stdout);
            good &= save_table(&t->results[i], NULL);
        } else if (t->results[i].values && b->output) {
            good &= save_table(&t->results[i], b->output);
        }
    }
    return good;
}

static bool compare(const experiment *e, size_t source, const trial *t, const table *wanted,
                    const char *wanted_from, drawing *d) {
    const run_request *r = &e->request;
    const table *got = t->results[source].values ? &t->results[source] : &e->inputs[source];
    comparison c = begin_comparison(got, wanted, r->tolerance);
    bool agrees =
        report_comparison(&c, r->bindings[source].name.s, clt_string(&t->title), wanted_from);
    if (r->picture && !d->shows_difference && (!agrees || !d->png.length)) {
        draw_differences(&c, e->lanes[source], &d->png);
        d->shows_difference = !agrees;
    }
    return agrees;
}

bool compare_trials(const experiment *e, const trial *t, const trial *reference, drawing *d) {
    const char *title = clt_string(&reference->title);
    bool agrees = true, has_compared = false;
    for (size_t i = 0; i < e->request.binding_count; i++) {
        const binding *b = &e->request.bindings[i];
        const table *wanted = &reference->results[i];
        if (b->is_ignored || (!t->results[i].values && !wanted->values)) continue;
        if (!t->takes[i] || !reference->takes[i]) {
            note("`%s` is not compared, since only one of the kernels takes it", b->name.s);
            continue;
        }
        agrees &= compare(e, i, t, wanted->values ? wanted : &e->inputs[i], title, d);
        has_compared = true;
    }
    return has_compared ? agrees
                        : fail("%s and %s have no result in common, so nothing was compared",
                               clt_string(&t->title), title);
}

bool compare_with_files(const experiment *e, const trial *t, drawing *d) {
    bool agrees = true;
    for (size_t i = 0; i < e->request.binding_count; i++)
        if (e->expected[i].values)
            agrees &= compare(e, i, t, &e->expected[i], e->request.bindings[i].expected, d);
    return agrees;
}

bool save_drawing(const drawing *d, const char *path) {
    int error = d->png.failed ? ENOMEM : d->png.length ? clt_write_file(path, &d->png) : 0;
    return !error || fail("cannot write %s: %s", path, strerror(error));
}
