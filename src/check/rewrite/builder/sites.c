/* Takes a node back to its place in the user's source, and describes it to the layer. */
#include "check/rewrite/builder/builder.h"

#include "base/sizes.h"
#include "check/rewrite/front/front.h"
#include "diagnose/build.h"

enum { MOST_SHOWN = 60, LONG_LINE = 120 };

static const line_start *line_holding(const unit *u, size_t offset) {
    size_t low = 0, high = u->lines.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        const line_start *tried = u->lines.items[middle];
        if (tried->offset <= offset)
            low = middle;
        else
            high = middle;
    }
    return u->lines.items[low];
}

/* Where each token stands in a line: a map from its text to a list. One line may have thousands of
 * sites, so it is kept. */
static const list *places_of(builder *b, const char *line, const char *token) {
    void **tokens = slot_for(&b->written, format("line %p", (const void *)line));
    bool is_known = *tokens;
    for (const char *at = line; !is_known && *at && *at != '\n'; at += token_length(at))
        push(facts_in(tokens, slice(at, token_length(at)), sizeof(list)), at);
    return facts_in(tokens, slice(token, token_length(token)), sizeof(list));
}

/* Preprocessing moves what is in a line, so the token is found again by how many of its kind come
 * before it. 0 if a macro has changed their number. */
static size_t column_of(builder *b, const char *expanded, const char *token, const char *original) {
    const list *now = places_of(b, expanded, token), *before = places_of(b, original, token);
    if (now->count != before->count) return 0;
    EACH(const char, at, *now) {
        if (at == token) return (size_t)((const char *)before->items[at_index] - original) + 1;
    }
    return 0;
}

static const char *shortened(const char *whole) {
    text made = {0};
    for (const char *at = whole; *at && made.length <= MOST_SHOWN; at++) {
        bool is_space = skip_space(at) != at;
        if (is_space) at = skip_space(at) - 1;
        clt_append(&made, is_space ? " " : at, 1);
    }
    if (made.length > MOST_SHOWN) clt_truncate(&made, MOST_SHOWN - 3), clt_print(&made, "...");
    return keep_text(&made);
}

static bool has_at_most(const node *n) {
    if (is_word(n, "<=")) return true;
    EACH_CHILD(child, n) if (has_at_most(child)) return true;
    return false;
}

static bool is_under_at_most(const node *n) {
    for (const node *outer = n->parent; outer; outer = outer->parent)
        if (outer->condition && has_at_most(outer->condition)) return true;
    return false;
}

/* A number for the innermost loop around it whose iterations differ between work-items; else 0. */
static size_t uneven_loop_of(const node *n) {
    for (const node *outer = n->parent; outer; outer = outer->parent) {
        bool varies = outer->is_left_unevenly || (outer->condition && outer->condition->varies);
        if (is_loop(outer) && varies) return outer->begin;
    }
    return 0;
}

/* As the user wrote it. After a #line, it may be in the unit's source under another name or number.
 * NULL if it is not known. */
static const char *users_line(const unit *u, const line_start *at) {
    const source_file *file = at->file;
    if (*file->name && file->text) return clt_find_line(file->text, at->line);
    size_t own = clt_own_line(u->source, file->name, at->line);
    return own ? clt_find_line(u->source, own) : NULL;
}

static void locate(builder *b, const node *n, kernel_site *s) {
    const line_start *at = line_holding(n->unit, n->mark);
    const char *expanded = n->unit->text + at->offset, *token = n->unit->text + n->mark;
    const char *line = users_line(n->unit, at);
    if (!line) line = expanded;
    size_t column = column_of(b, expanded, token, line), shown = column;
    if (!column && strcspn(line, "\n") > LONG_LINE)
        line = expanded, shown = n->mark - at->offset + 1;
    text excerpt = {0};
    clt_show_source(line, 1, shown, "", &excerpt);
    size_t length = (n->kind == CASE ? n->first->end : n->end) - n->begin; /* not a case's body */
    s->unit = n->unit->number;
    s->line = at->line;
    s->column = column;
    s->file = at->file->name;
    s->excerpt = keep_text(&excerpt);
    s->expression = shortened(slice(n->unit->text + n->begin, min_size(length, 8 * MOST_SHOWN)));
    s->subject = s->subject ? shortened(s->subject) : NULL;
    s->uneven_loop = uneven_loop_of(n);
    if (is_under_at_most(n)) s->flags |= SITE_UNDER_AT_MOST;
}

const char *lines_from(const node *n, size_t count) {
    const char *first = users_line(n->unit, line_holding(n->unit, n->mark));
    text made = {0};
    for (const char *line = first; line && *line && count--; line = clt_find_line(line, 2))
        clt_print(&made, "%.*s\n", (int)min_size(strcspn(line, "\r\n"), 2 * (size_t)LONG_LINE),
                  line);
    return keep_text(&made);
}

#define PRINT_NUMBER(name) clt_print(&made, "%zu ", s->name);
static const char *numbers_of(const kernel_site *s) {
    text made = {0};
    SITE_NUMBERS(PRINT_NUMBER)
    return keep_text(&made);
}

#define ADD_TEXT(name) add_part(to, REPLY_SITE_TEXT, s->name ? s->name : "");
static void add_site(const kernel_site *s, text *to) {
    add_part(to, REPLY_SITE, numbers_of(s));
    SITE_TEXTS(ADD_TEXT)
}

size_t site_for(builder *b, const node *n, kernel_site facts) {
    b->weight++;
    const char *key = format("site %p %s%s", (const void *)n, numbers_of(&facts),
                             facts.subject ? facts.subject : "");
    size_t **number = (size_t **)slot_for(&b->written, key);
    if (*number) return **number;
    locate(b, n, &facts);
    add_site(&facts, &b->sites);
    *number = NEW(size_t);
    return **number = b->site_count++;
}

const char *site_text(builder *b, size_t site) {
    outlining *made = b->outlining;
    if (!made) return format("%zu", site);
    if (!made->site_name) {
        made->site_name = pass_in(b, "uint", format("%zu", site));
        made->first_site = site;
    }
    made->has_more_sites |= site != made->first_site;
    return format("%s + %td", made->site_name, (ptrdiff_t)(site - made->first_site));
}

const char *site_of_access(builder *b, const memory_access *a) {
    const type *element = without_arrays(a->element);
    unsigned flags = (a->reads ? SITE_READS : 0) | (a->writes ? SITE_WRITES : 0) |
                     (a->is_atomic ? SITE_ATOMIC : 0) | (a->is_async ? SITE_ASYNC : 0);
    kernel_site facts = {.flags = flags,
                         .element_size = element->size,
                         .access_size = a->bytes,
                         .type_name = element->name};
    return site_text(b, site_for(b, a->at, facts));
}

size_t site_of_image_access(builder *b, const node *call) {
    bool writes = is_builtin(call, BUILTIN_WRITE_IMAGE);
    return site_for(b, call, (kernel_site){.flags = writes ? SITE_WRITES : SITE_READS});
}

size_t site_of_operation(builder *b, arithmetic op) {
    const node *n = op.at;
    unsigned flags = (op.type->is_signed ? 0 : SITE_UNSIGNED) | (n->builtin ? SITE_MAY_WRAP : 0);
    return site_for(b, n,
                    (kernel_site){.flags = flags,
                                  .sign = (size_t)op.sign,
                                  .subject = is_update(n) ? text_of(n->first) : NULL,
                                  .type_name = name_of_integer(n->type)});
}

const char *site_unless_dropped(builder *b, arithmetic op) {
    return may_be_dropped(op.at) ? "CK_NO_SITE" : site_text(b, site_of_operation(b, op));
}
