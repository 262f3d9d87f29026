/* Declarations. Each function that the kernel reaches gets the work-item's state, and the objects
 * of its pointers, as further parameters. The others lose their bodies. */
#include "check/rewrite/lowering/lowering.h"

#include "base/sizes.h"
#include "check/rewrite/front/front.h"

static void declare_companions(builder *b, const symbol *s) {
    if (!s->is_parameter && is_plain(s) && s->type->kind == TYPE_POINTER)
        declare(b, "ck_object", object_variable(s), "ck_nowhere()");
    EACH_PROBE(p, on_declaration, b) p->on_declaration(b, s);
}

/* Programs compute with an unset value, and then drop the result. But if a check takes that value,
 * a compiler may treat the whole path as unreachable and remove it. So the variable starts as 0. */
static const char *with_initial_value(builder *b, node *n) {
    const symbol *s = n->symbol;
    if (!s->may_be_unset && !s->is_set_unseen) return text_of(n);
    const char *value = is_number(s->type) ? "0" : "{}";
    EACH_PROBE(p, on_unset, b) value = p->on_unset(b, s, value);
    return format("%s = %s", text_of(n), value);
}

static const char *lower_declarator(builder *b, node *n) {
    const symbol *s = n->symbol;
    node *value = s->declaration == n ? initial_value(s) : NULL;
    if (!value) return n->first ? lower_children(b, n) : with_initial_value(b, n);
    const char *made;
    if (!s->is_automatic || s->type->kind == TYPE_SAMPLER)
        made = lower_unevaluated(b, value);
    else if (is_plain(s) && s->type->kind == TYPE_POINTER)
        made = lower_pointer_into(b, value, object_variable(s));
    else
        made = lower(b, value);
    bool is_braced = value != n->first;
    return lower_with(b, n, n->first, is_braced ? lower_with(b, n->first, value, made) : made);
}

/* A program may cast a pointer into an array of bytes to a wider type, and be lucky in where the
 * compiler puts the array. The twin makes sure of that luck. */
const char *lower_variable(builder *b, node *n) {
    const symbol *s = n->symbol;
    const char *made = lower_declarator(b, n);
    if (!s->is_address_taken || s->type->alignment >= b->program->cast_alignment ||
        *n->type->name == '(')
        return made;
    const char *start = n->unit->text + n->begin, *end = start + name_length(start);
    while (*skip_space(end) == '[')
        end = find_outside(skip_space(end) + 1, ']') + 1;
    if (*skip_space(end) == ')') return made;
    return format("%.*s __attribute__((aligned(%zu)))%s", (int)(end - start), made,
                  b->program->cast_alignment, made + (end - start));
}

static const char *extra_parameters(const source_program *p, const symbol *function) {
    if (function == p->kernel) return twin_parameters(p);
    text made = {0};
    clt_print(&made, "__private ck_item *ck_w");
    EACH(symbol, s, function->parameters) {
        if (has_object(s->type)) clt_print(&made, ", ck_object %s", object_variable(s));
    }
    return keep_text(&made);
}

/* Such pragmas as FP_CONTRACT must come before all else in their block. */
static const char *skip_pragmas(const char *at) {
    while (*skip_space(at) == '#')
        at = skip_space(at) + strcspn(skip_space(at), "\n");
    return at;
}

static const char *lower_body(builder *b, node *n) {
    const symbol *function = n->symbol;
    b->declared = (list){0};
    if (function == b->program->kernel) begin_kernel(b);
    EACH(symbol, s, function->parameters) declare_companions(b, s);
    EACH(node, inner, b->program->nodes) {
        if (inner->kind == VARIABLE && inner->function == function)
            declare_companions(b, inner->symbol);
    }
    clt_print(&b->variables, "%s", declare_exits(function));
    const char *body = lower(b, n->body), *rest = skip_pragmas(body + 1);
    text ending = {0};
    EACH_PROBE(p, on_end, b) {
        if (function == b->program->kernel) p->on_end(b, &ending);
    }
    return format("%.*s\n%s\n%.*s%s}", (int)(rest - body), body, keep_text(&b->variables),
                  (int)strlen(rest) - 1, rest, keep_text(&ending));
}

static const char **body_of(builder *b, const symbol *function) {
    return (const char **)slot_for(&b->written, format("body %zu", function->number));
}

static void lower_callees(builder *b, const node *n) {
    if (n->symbol && is_user_call(n)) lower_bodies(b, n->symbol);
    EACH_CHILD(child, n) lower_callees(b, child);
}

void lower_bodies(builder *b, symbol *function) {
    if (*body_of(b, function)) return;
    lower_callees(b, function->declaration->body);
    b->weight = 0;
    *body_of(b, function) = lower_body(b, function->declaration);
    function->weight = b->weight;
}

/* From its name on. */
const char *lower_function(builder *b, node *n) {
    const char *source = n->unit->text, *name = source + n->mark;
    const char *end = source + (n->body ? n->body->begin : n->end);
    if (!n->symbol->is_reached)
        return format("%.*s%s", (int)(end - name), name, n->body ? ";" : "");
    const char *open = strchr(name, '(') + 1, *close = find_outside(open, ')');
    bool has_own = n->symbol->parameters.count;
    return format("%.*s%s%s%.*s%s", (int)((has_own ? close : open) - name), name,
                  has_own ? ", " : "", extra_parameters(b->program, n->symbol), (int)(end - close),
                  close, n->body ? *body_of(b, n->symbol) : "");
}

/* With its checks, a function may be too large for a compiler to inline by choice. The work-item's
 * state then leaves the registers, which only a compact twin accepts. Even there, an inline
 * function may have no other definition, and Mesa cannot pass an image or a sampler to a real
 * function. */
static bool must_be_inlined(const builder *b, const symbol *function) {
    EACH(symbol, s, function->parameters) {
        if (s->type->kind == TYPE_IMAGE || s->type->kind == TYPE_SAMPLER) return true;
    }
    return function->is_inline || !b->is_compact;
}

/* A kernel that is called becomes a function, and those take no kernel's attributes. */
static void copy_head(const builder *b, const symbol *function, const char *at, const char *end,
                      text *to) {
    bool is_called = function->is_reached && function != b->program->kernel;
    while (at < end) {
        size_t length = token_length(at);
        const char *word = slice(at, length);
        if (strcmp(word, "__attribute__") == 0) {
            length = (size_t)(find_outside(strchr(at, '(') + 1, ')') + 1 - at);
            word = slice(at, length);
        }
        bool is_of_kernel = strcmp(word, "kernel") == 0 || strcmp(word, "__kernel") == 0 ||
                            (*word == '_' && strchr(word, '(') &&
                             (strstr(word, "_group_size") || strstr(word, "vec_type_hint")));
        if (!is_called || !is_of_kernel) clt_append(to, at, length);
        at += length;
    }
    if (!is_called || !must_be_inlined(b, function)) return;
    /* A function that others could link with is also compiled on its own, with all that it calls.
     */
    bool is_alone = b->program->units.count == 1;
    clt_print(to, " __attribute__((always_inline%s)) ", is_alone ? ", internal_linkage" : "");
}

const char *lower_unit(builder *b, const unit *u) {
    text made = {0};
    const char *at = u->text;
    EACH(node, n, u->top) {
        if (n->kind != FUNCTION) continue;
        const char *name = u->text + n->mark, *head = name;
        while (head > at && !strchr(";}", head[-1]))
            head--;
        clt_append(&made, at, (size_t)(head - at));
        copy_head(b, n->symbol, head, name, &made);
        clt_print(&made, "%s", lower_function(b, n));
        at = u->text + max_size(n->end, n->mark);
    }
    clt_print(&made, "%s", at);
    return keep_text(&made);
}
