#include "check/report/collector.h"

#include "base/file.h"
#include "base/sizes.h"
#include "check/report/suppressions.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PILE = 32 }; /* unreleased objects from one place that make a leak */

typedef struct {
    const char *begin, *end, *process;
} record;

static const char *next_field(const char *at) {
    return at + strlen(at) + 1;
}

/* "" if there is none. */
static const char *field_of(const record *r, field which) {
    for (const char *at = r->begin; at < r->end; at = next_field(at))
        if (*at == (char)which) return at + 1;
    return "";
}

static size_t number_of(const record *r, field which) {
    return clt_take_count(&(const char *){field_of(r, which)});
}

static label site_key(const char *process, size_t site) {
    label key;
    snprintf(key.s, sizeof key.s, "%.40s %zu", process, site);
    return key;
}

static json_t *script_frame(const char *at) {
    json_int_t line = (json_int_t)clt_take_count(&at);
    const char *file = at + strcspn(at, " ");
    char function[256];
    snprintf(function, sizeof function, "%.*s", (int)(file - at), at);
    return json_pack("{so sI so}", "file", printable(file + (*file == ' ')), "line", line,
                     "function", printable(function));
}

/* The site's stack, from the first frame that is not the checker's or the loader's. */
static json_t *stack_of(collector *c, const char *process, size_t site) {
    const json_t *fields = json_object_get(c->sites, site_key(process, site).s);
    json_t *stack = json_array();
    const char *at = json_string_value(fields), *end = at ? at + json_string_length(fields) : NULL;
    for (; at < end; at = next_field(at)) {
        const char *value = at + 1;
        if (*at == FIELD_SCRIPT) json_array_append_new(stack, script_frame(value));
        if (*at != FIELD_FRAME) continue;
        size_t offset = clt_take_count(&value);
        if (!strstr(value, "libcleat-layer") && !strstr(value, "/libOpenCL."))
            append_frames(&c->modules, value, offset, stack);
    }
    return stack;
}

/* The first of the user's frames that has a line; failing that, the first of the user's. May be
 * NULL. */
static json_t *host_of(const json_t *stack) {
    json_t *frame, *fallback = NULL;
    size_t i;
    json_array_foreach(stack, i, frame) {
        if (is_plumbing(frame)) continue;
        if (integer_in(frame, "line")) return json_copy(frame);
        if (!fallback) fallback = frame;
    }
    return json_copy(fallback);
}

static void add_places(collector *c, const record *r, json_t *finding) {
    if (c->hides_host) return;
    json_t *stack = stack_of(c, r->process, number_of(r, FIELD_SITE)), *host = host_of(stack),
           *related = json_array();
    for (const char *at = r->begin; at < r->end; at = next_field(at)) {
        const char *what = at + 1;
        if (*at != FIELD_RELATED) continue;
        json_t *other = stack_of(c, r->process, clt_take_count(&what)), *place = host_of(other);
        /* An access inside memcpy has no frame of the user's, so the call that it wrongs stands in.
         */
        if (!host && place) host = json_copy(place), json_array_extend(stack, other);
        if (place)
            json_array_append_new(related,
                                  json_pack("{so so}", "what", printable(what), "host", place));
        json_decref(other);
    }
    if (!host) host = json_array_size(stack) ? json_copy(json_array_get(stack, 0)) : json_object();
    if (!integer_in(host, "line"))
        json_object_set_new(host, "call", json_integer((json_int_t)number_of(r, FIELD_ORDINAL)));
    json_object_set_new(finding, "host", host);
    json_object_set_new(finding, "stack", stack);
    if (json_array_size(related)) json_object_set(finding, "related", related);
    json_decref(related);
}

static void set_text(json_t *object, const char *key, const char *value) {
    if (*value) json_object_set_new(object, key, printable(value));
}

static void add_to_kernel(json_t *kernel, field which, const char *value) {
    if (which == FIELD_EXCERPT) set_text(kernel, "source", value);
    if (which == FIELD_WORK_ITEM) {
        json_t *item = json_array();
        while (*value && json_array_size(item) < 3)
            json_array_append_new(item, json_integer((json_int_t)clt_take_count(&value)));
        json_object_set_new(kernel, "work_item", item);
        json_object_set_new(kernel, "dimensions",
                            json_integer((json_int_t)min_size(clt_take_count(&value), 3)));
    }
    if (which != FIELD_KERNEL_PLACE) return;
    size_t line = clt_take_count(&value), column = clt_take_count(&value);
    set_text(kernel, "file", value);
    if (line) json_object_set_new(kernel, "line", json_integer((json_int_t)line));
    if (column) json_object_set_new(kernel, "column", json_integer((json_int_t)column));
}

/* The finding's own place in the kernel, and any other, which goes first among the related ones. */
static void add_kernel_places(const record *r, json_t *finding) {
    json_t *own = json_object(), *kernel = own;
    set_text(own, "name", field_of(r, FIELD_KERNEL));
    for (const char *at = r->begin; at < r->end; at = next_field(at)) {
        add_to_kernel(kernel, (field)*at, at + (*at != '\0'));
        if (*at != FIELD_OTHER) continue;
        if (!json_object_get(finding, "related"))
            json_object_set_new(finding, "related", json_array());
        set_text(kernel = json_object(), "name", field_of(r, FIELD_KERNEL));
        json_array_insert_new(json_object_get(finding, "related"), 0,
                              json_pack("{so so}", "what", printable(at + 1), "kernel", kernel));
    }
    if (json_object_size(own)) json_object_set(finding, "kernel", own);
    json_decref(own);
}

static json_t *finding_of(collector *c, const record *r) {
    json_t *finding =
        json_pack("{ss ss}", "rule", rule_infos[number_of(r, FIELD_RULE) % RULE_COUNT].id,
                  "severity", severity_names[number_of(r, FIELD_SEVERITY) % 3]);
    set_text(finding, "message", field_of(r, FIELD_MESSAGE));
    set_text(finding, "hint", field_of(r, FIELD_HINT));
    json_object_set_new(finding, "count", json_integer(1));
    add_places(c, r, finding);
    add_kernel_places(r, finding);
    set_text(finding, "log", field_of(r, FIELD_LOG));
    return finding;
}

/* Repeats share their kind and their line. What is owed at exit is kept apart by its whole stack,
 * or a wrapper that many callers share would look like one place that leaks. */
static void add_finding(collector *c, const record *r) {
    json_t *finding = finding_of(c, r);
    const json_t *host = json_object_get(finding, "host");
    bool at_exit = *field_of(r, FIELD_AT_EXIT), is_leak = number_of(r, FIELD_RULE) == RULE_LEAK;
    char *place =
        json_dumps(integer_in(host, "line") && !is_leak ? host : json_object_get(finding, "stack"),
                   JSON_COMPACT);
    text key = {0};
    clt_print(&key, "%zu %s", number_of(r, FIELD_KIND), place ? place : "");
    if (!json_object_get(c->groups, clt_string(&key)))
        json_object_set_new(
            c->groups, clt_string(&key),
            json_pack("{sO s[] sb}", "finding", finding, "sources", "at_exit", at_exit));
    json_array_append_new(json_object_get(json_object_get(c->groups, clt_string(&key)), "sources"),
                          json_pack("{so sI}", "process", printable(r->process), "tally",
                                    (json_int_t)number_of(r, RECORD_FINDING)));
    json_decref(finding);
    free(place);
    clt_text_free(&key);
}

static void add_once(json_t *strings, const char *value) {
    json_t *string = printable(value);
    size_t i = 0;
    while (i < json_array_size(strings) && !json_equal(json_array_get(strings, i), string))
        i++;
    if (i == json_array_size(strings)) json_array_append(strings, string);
    json_decref(string);
}

static void take_record(collector *c, const record *r) {
    const char *kind = next_field(r->begin);
    if (kind >= r->end) return;
    if (*kind == RECORD_SITE)
        json_object_set_new(c->sites, site_key(r->process, number_of(r, RECORD_SITE)).s,
                            json_stringn_nocheck(r->begin, (size_t)(r->end - r->begin)));
    if (*kind == RECORD_FINDING) add_finding(c, r);
    if (*kind == RECORD_DEVICE) add_once(c->results.devices, field_of(r, FIELD_MESSAGE));
    if (*kind == RECORD_SKIPPED) add_once(c->results.skipped, field_of(r, FIELD_MESSAGE));
}

/* Whatever cannot be read stays as it is. */
static bool read_at(const collector *c, const char *name, size_t offset, void *to, size_t count) {
    text path = {0};
    clt_print(&path, "%s/%s", c->folder, name);
    int file = open(clt_string(&path), O_RDONLY | O_CLOEXEC);
    bool whole = file >= 0 && pread(file, to, count, (off_t)offset) == (ssize_t)count;
    if (file >= 0) close(file);
    clt_text_free(&path);
    return whole;
}

static void read_log(collector *c) {
    for (uint32_t length;
         read_at(c, LOG_NAME, c->log_position, &length, sizeof length) && length < 256 * MIB;) {
        /* Its last byte first, so that a false length costs no memory. */
        if (!read_at(c, LOG_NAME, c->log_position + sizeof length + length - 1, &(char){0}, 1))
            return;
        char *fields = calloc((size_t)length + 2, 1);
        bool whole =
            fields && read_at(c, LOG_NAME, c->log_position + sizeof length, fields, length);
        if (whole) take_record(c, &(record){fields, fields + length, fields + 1});
        free(fields);
        if (!whole) return;
        c->log_position += sizeof length + length;
    }
}

/* The counters are in the program's memory, where a wild write can make them anything. */
static uint64_t add_counts(uint64_t a, uint64_t b) {
    return min_size(plus(a, b), INT64_MAX);
}

/* Brings the finding's count and severity up to date. False if it does not hold. */
static bool update(const collector *c, json_t *group) {
    json_t *finding = json_object_get(group, "finding"), *source;
    bool at_exit = json_is_true(json_object_get(group, "at_exit"));
    uint64_t count = 0, excused = 0, most = 0;
    size_t i;
    json_array_foreach(json_object_get(group, "sources"), i, source) {
        tally t = {0, 0};
        uint32_t exited = 0;
        read_at(c, string_in(source, "process"),
                offsetof(process_state, tallies) + (size_t)integer_in(source, "tally") * sizeof t,
                &t, sizeof t);
        read_at(c, string_in(source, "process"), offsetof(process_state, exited), &exited,
                sizeof exited);
        if (at_exit && !exited) continue;
        count = add_counts(count, t.count), excused = add_counts(excused, t.excused);
        if (t.count > most) most = t.count;
    }
    json_object_set_new(finding, "count", json_integer((json_int_t)(count ? count : 1)));
    bool is_leak = strcmp(string_in(finding, "rule"), rule_infos[RULE_LEAK].id) == 0;
    if ((excused && excused >= count) || (is_leak && most < PILE))
        json_object_set_new(finding, "severity", json_string(severity_names[NOTE]));
    return count || !at_exit;
}

static void show(const collector *c, json_t *group) {
    json_t *finding = json_object_get(group, "finding");
    if (json_object_get(group, "shown")) return;
    json_object_set(group, "shown", json_object_get(finding, "count"));
    if (!is_suppressed(c->suppressions, finding)) print_finding(finding, c->in_colour, stderr);
}

void collect(collector *c) {
    const char *key;
    json_t *group;
    json_object_foreach(c->groups, key, group) {
        if (json_is_true(json_object_get(group, "at_exit")) || json_object_get(group, "shown"))
            continue;
        update(c, group);
        if (severity_of(json_object_get(group, "finding")) != NOTE) show(c, group);
    }
    read_log(c);
}

static void add_process(const folder_entry *entry, void *context) {
    collector *c = context;
    const char *name = entry->path + clt_folder_length(entry->path);
    static process_state s; /* too large for the stack; only its head is read */
    if (!clt_starts_with(name, STATE_PREFIX) ||
        !read_at(c, name, 0, &s, offsetof(process_state, tallies)))
        return;
    c->results.calls += s.calls;
    c->results.launches += s.launches;
    c->results.checked += s.checked - min_size(s.uncollected, s.checked);
    if (s.uncollected)
        add_once(c->results.skipped, "some launches: the program ended without waiting for them");
    if (s.lost_records)
        add_once(c->results.skipped,
                 "some findings: they could not be written to the temporary folder");
    if (s.exited || !s.calls || c->results.last_call) return;
    s.last_call[CALL_NAME_SIZE - 1] = '\0';
    json_t *stack = stack_of(c, name, s.last_site);
    c->results.last_call = json_pack("{so sb so*}", "name", printable(s.last_call), "inside",
                                     s.inside_call > 0, "host", host_of(stack));
    json_decref(stack);
}

/* The few objects that most programs leave at exit make one note between them. */
static void add_leftovers(collector *c, json_t *first, json_int_t count) {
    if (!first) return;
    json_object_set_new(
        first, "message",
        json_sprintf(
            "%lld object%s not released before the exit, too few from any one place to be a leak",
            count, count == 1 ? " was" : "s were"));
    json_object_set_new(first, "count", json_integer(1));
    json_object_del(first, "hint");
    json_array_append(c->results.findings, first);
    c->results.counts[NOTE]++;
    print_finding(first, c->in_colour, stderr);
}

static void conclude(collector *c, json_t *group) {
    json_t *finding = json_object_get(group, "finding");
    json_int_t count = integer_in(finding, "count"), shown = integer_in(group, "shown");
    if (strcmp(string_in(finding, "rule"), rule_infos[RULE_LEAK].id) == 0)
        json_object_set_new(finding, "message",
                            json_sprintf("%lld %s", count, string_in(finding, "message")));
    show(c, group);
    if (shown && count > shown) {
        const json_t *host = json_object_get(finding, "host");
        fprintf(stderr, "cleat: the %s %s", string_in(finding, "rule"), host ? "at " : "above");
        if (host) print_place(host, stderr);
        fprintf(stderr, " happened %lld times in all\n", count);
    }
    json_array_append(c->results.findings, finding);
    c->results.counts[severity_of(finding)]++;
}

void finish_collecting(collector *c) {
    read_log(c);
    const char *key;
    json_t *group, *first_leftover = NULL;
    uint64_t leftovers = 0;
    json_object_foreach(c->groups, key, group) {
        json_t *finding = json_object_get(group, "finding");
        if (!update(c, group)) continue;
        bool is_leftover =
            severity_of(finding) == NOTE && json_is_true(json_object_get(group, "at_exit"));
        if (is_suppressed(c->suppressions, finding)) {
            c->results.suppressed += severity_of(finding) != NOTE;
        } else if (is_leftover) {
            leftovers = add_counts(leftovers, (uint64_t)integer_in(finding, "count"));
            if (!first_leftover) first_leftover = finding;
        } else {
            conclude(c, group);
        }
    }
    add_leftovers(c, first_leftover, (json_int_t)leftovers);
    clt_list_folder(c->folder, add_process, c);
}

void open_collector(collector *c) {
    c->sites = json_object();
    c->groups = json_object();
    c->results = (results){json_array(), json_array(), .skipped = json_array()};
}

void close_collector(collector *c) {
    json_t *all[] = {c->sites,           c->groups,          c->results.findings,
                     c->results.devices, c->results.skipped, c->results.last_call};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        json_decref(all[i]);
    close_modules(c->modules);
}
