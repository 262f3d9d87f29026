#include "check/twin/plan.h"

#include <stdlib.h>

static void add_object(plan *p, const char *at) {
    planned_object *o = &p->objects[p->object_count++];
    o->parameter = clt_take_count(&at) - 1;
    o->kind = (object_class)clt_take_count(&at);
    o->uses = (unsigned)clt_take_count(&at);
    o->shift = clt_take_count(&at) & 7;
    o->size = clt_take_count(&at);
    o->name = at;
    o->shape = "";
    if (o->kind != OBJECT_DECLARED) p->argument_count = p->object_count;
}

static void take_owners(ownership *to, const char *at) {
    to->window = clt_take_count(&at);
    to->is_by_group = clt_take_count(&at);
    for (owner_stride *s = to->strides; s < to->strides + 3; s++) {
        s->bytes = clt_take_count(&at);
        s->times = clt_take_count(&at);
        s->parameter = clt_take_count(&at);
    }
}

/* Moves on to the next field if that is one of a site's texts. */
static const char *take_site_text(const text *reply, const char **at) {
    const char *next = next_part(reply, *at);
    if (!next || *next != REPLY_SITE_TEXT) return "";
    *at = next;
    return next + 1;
}

#define TAKE_NUMBER(name) s->name = clt_take_count(&numbers);
#define TAKE_TEXT(name) s->name = take_site_text(&p->reply, &at);

static void add_site(plan *p, const char *at) {
    kernel_site *s = &p->sites[p->site_count++];
    const char *numbers = at + 1;
    SITE_NUMBERS(TAKE_NUMBER)
    SITE_TEXTS(TAKE_TEXT)
}

static bool has_whole_units(const text *reply) {
    EACH_PART(at, reply) {
        const char *next = next_part(reply, at);
        if (*at == REPLY_UNIT && (!next || *next != RECIPE_OPTIONS)) return false;
    }
    return true;
}

void read_plan(plan *p) {
    if (!has_whole_units(&p->reply)) {
        p->refusal = "the rewriter's reply is cut short";
        return;
    }
    size_t objects = 0, sites = 0;
    EACH_PART(at, &p->reply) objects += *at == REPLY_OBJECT, sites += *at == REPLY_SITE;
    p->objects = calloc(objects + 1, sizeof *p->objects);
    p->sites = calloc(sites + 1, sizeof *p->sites);
    const char *features = find_part(&p->reply, REPLY_FEATURES);
    if (!*features || !p->objects || !p->sites) {
        p->refusal = find_part(&p->reply, REPLY_REFUSAL);
        if (!*p->refusal) p->refusal = "the checker ran out of memory";
        return;
    }
    p->features = (unsigned)clt_take_count(&features);
    p->site_bits = clt_take_count(&features) & 31;
    p->log_room = (uint32_t)clt_take_count(&features);
    p->tool_bytes = (uint32_t)clt_take_count(&features);
    EACH_PART(at, &p->reply) {
        if (*at == REPLY_OBJECT)
            add_object(p, at + 1);
        else if (*at == REPLY_SHAPE && p->object_count)
            p->objects[p->object_count - 1].shape = at + 1;
        else if (*at == REPLY_OWNERS && p->object_count)
            take_owners(&p->objects[p->object_count - 1].owners, at + 1);
        else if (*at == REPLY_SITE)
            add_site(p, at);
    }
}

void free_plan(plan *p) {
    clt_text_free(&p->reply);
    free(p->objects);
    free(p->sites);
}

const planned_object *object_of_parameter(const plan *p, size_t parameter) {
    for (size_t i = 0; i < p->argument_count; i++)
        if (p->objects[i].parameter == parameter) return &p->objects[i];
    return NULL;
}
