#include "check/rules/rules.h"

/* An allocator may give a block this much more than was asked, and a program may know that. */
enum { SLACK = 32 };

static void refuse_overrun(call *c) {
    c->refusal = CL_INVALID_VALUE;
    c->is_explained = true;
}

void check_host_array(call *c, host_span span) {
    uintptr_t start;
    size_t size;
    const char *verb = span.is_written ? "writes" : "reads";
    if (heap() && heap()->find(span.address, &start, &size)) {
        size_t room = size - (span.address - start);
        if (span.bytes <= room) return;
        finding *f = span.address == start
                         ? report(c, RULE_INVALID_USE, ERROR,
                                  "%s %s %zu bytes of a host array that was allocated with %zu",
                                  c->name, verb, span.bytes, size)
                         : report(c, RULE_INVALID_USE, ERROR,
                                  "%s %s %zu bytes of a host array that has %zu left of its %zu",
                                  c->name, verb, span.bytes, room, size);
        with_hint(f, "malloc and OpenCL both count bytes: multiply by the size of an element");
        if (span.is_written && span.bytes > room + SLACK) refuse_overrun(c);
        return;
    }
    /* A driver's own mappings cannot always be read this way, so the start must be readable. */
    char byte;
    if (peek(span.address + span.bytes - 1, &byte, 1) ||
        (span.address >= 4096 && !peek(span.address, &byte, 1)))
        return;
    report(c, RULE_INVALID_USE, ERROR,
           "%s %s %zu bytes at %#zx, but the program's memory ends before that", c->name, verb,
           span.bytes, (size_t)span.address);
    refuse_overrun(c);
}

void check_host_arrays(command *k) {
    for (size_t i = 0; i < k->host_count; i++)
        check_host_array(&k->call, k->hosts[i]);
}
