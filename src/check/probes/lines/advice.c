/* What to change in a kernel. Each site has a cost in the model, about the cycles that one compute
 * unit spends on it. That serves only to put the advice in order, and to omit what is small. */
#include "check/probes/lines/counts.h"

#include "base/sizes.h"

#include <stdio.h>
#include <stdlib.h>

#define STATEMENT_COST 0.5
#define SECTOR_COST 1.5
#define PASS_COST 1.0
#define BARRIER_COST 2.0
#define TURN_COST 4.0    /* of each lane that waits for another's atomic in global memory */
#define LEAST_WASTE 0.03 /* of the kernel's cost */
#define LEAST_EXCESS 1.5 /* over the ideal. A row that starts inside a sector stays below this */

/* Advice about one object, for its loads or for its stores, is given once: for the worst line. */
typedef struct {
    line_advice advice;
    const planned_object *object; /* NULL for other advice */
    size_t deeds;                 /* the flags of the sites */
    double worst;
    size_t other_lines, last_line;
} topic;

typedef struct {
    const launch_counts *counts;
    double total; /* cost */
    text *topics;
} adviser;

static bool is_in(const site_counts *s, object_class kind) {
    return s->object && s->object->kind == kind;
}

static double unit_cost(const site_counts *s) {
    return is_in(s, OBJECT_LOCAL) ? PASS_COST : SECTOR_COST;
}

static double queueing_cost(const site_counts *s) {
    return s->crowd > 1
               ? s->requests * (s->crowd - 1) * (is_in(s, OBJECT_LOCAL) ? PASS_COST : TURN_COST)
               : 0;
}

static double cost_of(const launch_counts *c, size_t number) {
    const site_counts *s = &c->sites[number];
    size_t flags = c->plan->sites[number].flags;
    if (flags & SITE_BARRIER) return s->requests * BARRIER_COST;
    if (!s->object) return s->requests * STATEMENT_COST;
    return s->requests * s->cost * unit_cost(s) + (is_in(s, OBJECT_GLOBAL) ? queueing_cost(s) : 0);
}

static void merge_topics(topic *known, const topic *added) {
    double waste = known->advice.waste + added->worst;
    known->other_lines += added->last_line != known->last_line;
    known->last_line = added->last_line;
    if (added->worst > known->worst) known->advice = added->advice, known->worst = added->worst;
    known->advice.waste = waste;
}

/* Frees the words, which follow "line N ". `about` may be NULL. */
static void add_advice(const adviser *a, const kernel_site *at, const planned_object *about,
                       double cost, text *words) {
    topic added = {{profiled_place_of(a->counts, at), .waste = cost / a->total},
                   about,
                   at->flags & (SITE_READS | SITE_WRITES | SITE_ATOMIC),
                   .worst = cost / a->total};
    added.last_line = added.advice.place.line;
    text sentence = {0};
    if (at != a->counts->plan->sites + CK_ENTRY_SITE)
        clt_print(&sentence, "line %zu ", added.last_line);
    clt_print(&sentence, "%s", clt_string(words));
    copy_printable(added.advice.sentence, sizeof added.advice.sentence, clt_string(&sentence));
    clt_text_free(&sentence);
    clt_text_free(words);
    topic *known = (topic *)(void *)a->topics->data;
    for (size_t i = 0; about && i < a->topics->length / sizeof added; i++) {
        if (known[i].object != about || known[i].deeds != added.deeds) continue;
        merge_topics(&known[i], &added);
        return;
    }
    clt_append(a->topics, &added, sizeof added);
}

/* Neighbouring lanes have neighbouring elements, but a warp has several rows, or starts off a
 * sector. */
static bool has_short_runs(const kernel_site *at, const site_counts *s) {
    return s->irregular <= 0.5 && s->most_stride <= at->access_size;
}

static void print_pattern(const kernel_site *at, const site_counts *s, text *to) {
    const char *verb = at->flags & SITE_READS ? "updates" : "stores to";
    clt_print(to, "%s `%s` ", at->flags & SITE_WRITES ? verb : "loads from", s->object->name);
    if (s->irregular > 0.5 || has_short_runs(at, s)) {
        clt_print(to, has_short_runs(at, s) ? "in short runs" : "at scattered places");
        return;
    }
    size_t size = max_size(at->element_size, 1);
    bool is_named = !strpbrk(at->type_name, " _*0123456789") && at->access_size == size;
    if (s->least_stride % size || s->most_stride % size || !is_named) size = 1, is_named = false;
    if (s->least_stride == s->most_stride)
        clt_print(to, "with a stride of %zu", s->most_stride / size);
    else
        clt_print(to, "with strides of %zu to %zu", s->least_stride / size, s->most_stride / size);
    clt_print(to, " %ss", is_named ? at->type_name : "byte");
}

/* Whether the other direction is in order already, so that swapping the ids only moves the waste.
 */
static bool has_tidy_opposite(const launch_counts *c, const kernel_site *at,
                              const site_counts *own) {
    for (size_t i = 0; i < c->plan->site_count; i++) {
        const site_counts *s = &c->sites[i];
        bool is_opposite = (c->plan->sites[i].flags ^ at->flags) & SITE_WRITES;
        bool is_as_busy = s->runs >= own->runs / 2 && s->ideal >= own->ideal / 2;
        if (is_in(s, OBJECT_GLOBAL) && is_opposite && is_as_busy &&
            s->cost < LEAST_EXCESS * s->ideal)
            return true;
    }
    return false;
}

static void print_sector_advice(const launch_counts *c, const kernel_site *at, const site_counts *s,
                                text *to) {
    enum { WIDEST_VECTOR = 16 };
    clt_print(to, ": %.3g sectors where %.3g would do; ", s->cost, s->ideal);
    if (has_short_runs(at, s)) {
        clt_print(to, "let each warp take one long, aligned run: a wider work-group, or a vector "
                      "for each work-item");
        return;
    }
    if (at->access_size < at->element_size && s->most_stride == at->element_size) {
        clt_print(to, "keep each member in an array of its own, or move the whole struct at once");
        return;
    }
    clt_print(to, "neighbouring work-items should %s neighbouring elements",
              at->flags & SITE_WRITES ? "write" : "read");
    if (s->irregular > 0.5)
        clt_print(to, ". If the indices come from data, sort or group them");
    else if (s->most_stride <= WIDEST_VECTOR)
        clt_print(to, ", or each its own few as one vector");
    else if (s->least_stride > 2 * c->model->sector && has_tidy_opposite(c, at, s))
        clt_print(to,
                  ". If loads and stores need different orders, pass the data through a tile in "
                  "local memory");
}

/* The number of elements to add to each row that leaves the fewest passes. 0 if none helps. */
static size_t best_padding(const launch_counts *c, const site_counts *s, size_t row,
                           size_t element) {
    enum { MOST_PADDING = 8 };
    size_t best = 0, fewest = passes_of(c->model, &s->worst).actual;
    for (size_t padding = 1; row && padding <= MOST_PADDING; padding++) {
        warp_request padded = s->worst;
        for (size_t lane = 0; lane < CK_WIDEST_WARP; lane++)
            padded.addresses[lane] += (uint32_t)padded.addresses[lane] / row * padding * element;
        size_t passes = passes_of(c->model, &padded).actual;
        if (passes < fewest) best = padding, fewest = passes;
    }
    return best;
}

static bool print_padded_shape(const launch_counts *c, const site_counts *s, text *to) {
    const char *lengths = s->object->shape;
    size_t element = clt_take_count(&lengths), last = 0, bytes = element;
    text middle = {0};
    for (size_t length; (length = clt_take_count(&lengths)); last = length) {
        if (last) clt_print(&middle, "[%zu]", last);
        bytes = times(bytes, length);
    }
    size_t padding = best_padding(c, s, last * element, element);
    if (padding) {
        size_t size = c->run->objects[s->object - c->plan->objects].argument.size;
        clt_print(to, "pad `%s` to [%zu]%s[%zu]", s->object->name, size / max_size(bytes, 1),
                  clt_string(&middle), last + padding);
    }
    clt_text_free(&middle);
    return padding;
}

static void print_bank_advice(const launch_counts *c, const kernel_site *at, const site_counts *s,
                              text *to) {
    enum { SHORTEST_ROW = 8 };
    clt_print(to, ": bank conflicts take %.3g passes where %.3g would do; ", s->cost, s->ideal);
    bool has_rows = s->most_stride && s->least_stride == s->most_stride;
    if (has_rows && print_padded_shape(c, s, to)) return;
    size_t element = max_size(at->element_size, 1), row = s->most_stride / element;
    size_t padding =
        has_rows && row >= SHORTEST_ROW ? best_padding(c, s, s->most_stride, element) : 0;
    if (padding)
        clt_print(to, "pad each row of `%s` from %zu elements to %zu", s->object->name, row,
                  row + padding);
    else if (has_short_runs(at, s))
        clt_print(to, "a warp covers several rows, which start in the same banks: pad them, or "
                      "make the work-group wider");
    else
        clt_print(to, "neighbouring work-items should use neighbouring elements");
}

static void advise_on_access(const adviser *a, const kernel_site *at, const site_counts *s) {
    text words = {0};
    if (s->crowd >= 2) {
        clt_print(&words,
                  "makes %.0f work-items of a warp wait for one element of `%s`: combine their "
                  "values first, in private "
                  "%svariables, and make one atomic update for many",
                  s->crowd, s->object->name, is_in(s, OBJECT_GLOBAL) ? "and local " : "");
        add_advice(a, at, s->object, queueing_cost(s), &words);
    } else if (s->cost >= LEAST_EXCESS * s->ideal) {
        print_pattern(at, s, &words);
        (is_in(s, OBJECT_LOCAL) ? print_bank_advice : print_sector_advice)(a->counts, at, s,
                                                                           &words);
        add_advice(a, at, s->object, s->requests * (s->cost - s->ideal) * unit_cost(s), &words);
    }
}

/* A branch that splits a warp into two or three runs of lanes is an edge, which nothing removes. */
static void advise_on_branch(const adviser *a, size_t number) {
    const launch_counts *c = a->counts;
    double runs = 0, lanes = 0, cost = 0;
    for (size_t i = 0; i < c->plan->site_count; i++) {
        const kernel_site *at = &c->plan->sites[i];
        if (at->guard != number + 1) continue;
        runs += c->sites[i].runs;
        lanes += c->sites[i].requests * (double)c->model->warp;
        cost += cost_of(c, i);
    }
    const site_counts *s = &c->sites[number];
    if (lanes == 0 || s->scattered < s->divergent / 3 || s->scattered == 0) return;
    text words = {0};
    clt_print(&words,
              "splits %.0f%% of its warps, so its branches run with %.0f%% of the lanes: "
              "give neighbouring work-items the same branch, as `id < n` does and `id %% n == 0` "
              "does not",
              100 * s->divergent, 100 * runs / lanes);
    add_advice(a, &c->plan->sites[number], NULL, cost * (1 - runs / lanes), &words);
}

static bool has_local_memory(const launch_counts *c) {
    for (size_t i = 0; i < c->plan->site_count; i++)
        if (is_in(&c->sites[i], OBJECT_LOCAL)) return true;
    return false;
}

/* Caches serve part of this, so half of it counts. A small buffer stays in them. */
static void advise_on_reuse(const adviser *a, size_t index) {
    enum { LEAST_TIMES = 8, CACHED_BYTES = 64 << 10 };
    const launch_counts *c = a->counts;
    double sectors = 0, most = 0, size = (double)c->run->objects[index].argument.size;
    const kernel_site *busiest = NULL;
    for (size_t i = 0; i < c->plan->site_count; i++) {
        const site_counts *s = &c->sites[i];
        bool only_loads = !(c->plan->sites[i].flags & SITE_WRITES);
        if (s->object != &c->plan->objects[index] || !is_in(s, OBJECT_GLOBAL) || !only_loads)
            continue;
        sectors += s->requests * s->ideal;
        if (s->runs > most) most = s->runs, busiest = &c->plan->sites[i];
    }
    double repeats = size > CACHED_BYTES ? bytes_moved(c, index, SITE_READS) / size : 0;
    if (!busiest || repeats < LEAST_TIMES ||
        sectors * (double)c->model->sector < LEAST_TIMES * size)
        return;
    text words = {0};
    clt_print(&words, "is where each element of `%s` is loaded about %.0f times: %s",
              c->plan->objects[index].name, repeats,
              has_local_memory(c) ? "a larger tile for each work-group would load it less often"
                                  : "load a tile once into local memory, and let each work-item "
                                    "compute several results from it");
    add_advice(a, busiest, NULL, sectors * SECTOR_COST / 2, &words);
}

/* With few bytes in flight for each work-item, a GPU's memory is idle for about a third of the
 * time. */
static void advise_on_amount(const adviser *a) {
    enum { LEAST_ITEMS = 1 << 16, FEW_BYTES = 8, MANY_BARRIERS = 4, FEW_STATEMENTS = 32 };
    const launch_counts *c = a->counts;
    double items = (double)volume(c->run->global), loaded = 0, barriers = 0, statements = 0,
           traffic = 0, ideal = 0;
    for (size_t i = 0; i < c->plan->argument_count; i++)
        loaded += bytes_moved(c, i, SITE_READS) / items;
    for (size_t i = 0; i < c->plan->site_count; i++) {
        const site_counts *s = &c->sites[i];
        if (c->plan->sites[i].flags & SITE_BARRIER) barriers += s->runs / items;
        if (c->plan->sites[i].flags & SITE_STATEMENT) statements += s->runs / items;
        if (is_in(s, OBJECT_GLOBAL))
            traffic += cost_of(c, i), ideal += s->requests * s->ideal * SECTOR_COST;
    }
    if (items < LEAST_ITEMS || loaded == 0 || loaded > FEW_BYTES + 0.5) return;
    if (barriers < MANY_BARRIERS && statements > FEW_STATEMENTS) return;
    text words = {0};
    clt_print(&words, "each work-item loads only %.2g bytes", loaded);
    if (barriers >= MANY_BARRIERS)
        clt_print(&words,
                  ", and then passes %.0f barriers: launch fewer work-items, and let each first "
                  "combine many elements in a loop that steps by the global size",
                  barriers);
    else
        clt_print(&words,
                  ", too few to keep a GPU's memory busy: let each take 16 bytes or more, as "
                  "a vector or in a loop");
    add_advice(a, &c->plan->sites[CK_ENTRY_SITE], NULL,
               barriers >= MANY_BARRIERS ? a->total - traffic : ideal / 3, &words);
}

/* The same holds for a short loop that streams through a buffer: a work-item seldom has the loads
 * of several iterations in flight. Caches serve a buffer that is small, or loaded again. */
static void advise_on_loop(const adviser *a) {
    enum { LEAST_ITERATIONS = 16, FEW_BYTES = 4, FEW_STATEMENTS = 4, LEAST_BYTES = 1 << 20 };
    const launch_counts *c = a->counts;
    double loaded = 0, statements = 0, most = 0;
    size_t busiest = 0;
    for (size_t i = 0; i < c->plan->site_count; i++) {
        const site_counts *s = &c->sites[i];
        const kernel_site *at = &c->plan->sites[i];
        if (at->flags & SITE_STATEMENT) statements += s->runs;
        if (!is_in(s, OBJECT_GLOBAL) || at->flags & SITE_WRITES) continue;
        loaded += s->runs * (double)at->access_size;
        if (s->runs > most) most = s->runs, busiest = i;
    }
    if (most < LEAST_ITERATIONS * (double)volume(c->run->global)) return;
    const site_counts *s = &c->sites[busiest];
    const kernel_site *at = &c->plan->sites[busiest];
    double size = (double)c->run->objects[s->object - c->plan->objects].argument.size;
    bool is_stream = loaded >= LEAST_BYTES && loaded < 2 * size && s->crowd < 2 &&
                     s->cost < LEAST_EXCESS * s->ideal;
    if (!is_stream || loaded / most > FEW_BYTES + 0.5 || statements / most > FEW_STATEMENTS) return;
    text words = {0};
    clt_print(&words,
              "loads only %zu byte%s from `%s` in each iteration, too few to keep a GPU's memory "
              "busy: load a vector of 16 bytes",
              at->access_size, clt_plural(at->access_size), s->object->name);
    add_advice(a, at, NULL, cost_of(c, busiest) / 3, &words);
}

static int by_waste(const void *a, const void *b) {
    const line_advice *first = &((const topic *)a)->advice, *second = &((const topic *)b)->advice;
    return (first->waste < second->waste) - (first->waste > second->waste);
}

void advise(const launch_counts *c, text *to) {
    text topics = {0};
    adviser a = {c, 0, &topics};
    for (size_t i = 0; i < c->plan->site_count; i++)
        a.total += cost_of(c, i);
    for (size_t i = 0; i < c->plan->site_count; i++) {
        if (c->sites[i].object) advise_on_access(&a, &c->plan->sites[i], &c->sites[i]);
        if (c->plan->sites[i].flags & SITE_BRANCH) advise_on_branch(&a, i);
    }
    for (size_t i = 0; i < c->plan->argument_count; i++)
        advise_on_reuse(&a, i);
    advise_on_amount(&a);
    advise_on_loop(&a);
    topic *all = (topic *)(void *)topics.data;
    size_t count = topics.length / sizeof *all;
    if (count) qsort(all, count, sizeof *all, by_waste);
    for (size_t i = 0; i < count && all[i].advice.waste >= LEAST_WASTE; i++) {
        line_advice *given = &all[i].advice;
        size_t length = strlen(given->sentence), others = all[i].other_lines;
        if (others)
            snprintf(given->sentence + length, sizeof given->sentence - length,
                     " (also on %zu more line%s)", others, clt_plural(others));
        clt_append(to, given, sizeof *given);
    }
    clt_text_free(&topics);
}
