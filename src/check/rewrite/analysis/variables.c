#include "check/rewrite/analysis/analysis.h"

bool is_plain(const symbol *s) {
    return s && s->is_automatic && !s->is_address_taken && s->type->kind != TYPE_ARRAY;
}

bool is_fixed(const symbol *s) {
    return is_plain(s) && !s->writes.count;
}

node *initial_value(const symbol *s) {
    node *value = s->declaration && !s->is_function ? s->declaration->first : NULL;
    bool is_braced = value && value->kind == INITIALIZERS && value->first && s->type->lanes == 1 &&
                     s->type->kind != TYPE_ARRAY && s->type->kind != TYPE_STRUCT;
    return is_braced ? value->first : value;
}

node *initial_value_at(const node *name) {
    return is_within(name, name->symbol->declaration) ? NULL : initial_value(name->symbol);
}

node *fixed_value(const node *n) {
    return n->kind == NAME && is_fixed(n->symbol) ? initial_value_at(n) : NULL;
}

symbol *variable_in(const node *place) {
    const node *root = root_of(place);
    return root->kind == NAME ? root->symbol : NULL;
}

symbol *parameter_for(const node *argument) {
    const node *given = argument->parent->first;
    EACH(symbol, parameter, argument->parent->symbol->parameters) {
        if (given == argument) return parameter;
        given = given->next;
    }
    return NULL;
}

list arguments_for(const source_program *p, const symbol *parameter) {
    list found = {0};
    EACH(node, call, p->nodes) {
        if (!is_user_call(call)) continue;
        EACH_CHILD(argument, call) if (parameter_for(argument) == parameter) push(&found, argument);
    }
    return found;
}

bool is_pure(const node *n) {
    if (n->kind == SIZEOF) return true;
    if (n->kind == ASSIGNMENT || n->kind == STEP || n->kind == BLOCK_VALUE ||
        (n->kind == CALL && !is_builtin(n, BUILTIN_PURE) && !is_builtin(n, BUILTIN_ID)))
        return false;
    EACH_CHILD(child, n) if (!is_pure(child)) return false;
    return true;
}

bool has_only_constants(const node *n) {
    if (n->kind == NAME || (n->kind == CALL && !n->first)) return false;
    EACH_CHILD(child, n) if (!has_only_constants(child)) return false;
    return true;
}

static void reach(source_program *p, symbol *function) {
    if (function->defect) refuse("%s", function->defect);
    if (!function->is_reached) push(&p->functions, function);
    function->is_reached = true;
}

static void note_name(const node *n) {
    symbol *s = n->symbol;
    /* Each twin is a program of its own, so it would have its own copy. */
    if (!s->is_automatic && !s->is_function && s->type->space == IN_GLOBAL)
        refuse("it uses `%s`, a variable that keeps its value between kernels", s->name);
    push(&s->names, n);
    const node *user = n->parent;
    while (user->kind == PARENTHESES || user->kind == CONVERSION)
        user = user->parent;
    bool is_first = is_within(n, user->first);
    s->is_bits |= is_word(user, "^ ^=") || (is_first && is_word(user, "<< >> <<= >>="));
    s->is_compared |= is_word(user, "< <= > >=");
    s->is_hashed |= is_plain(s) && is_first && is_word(user, "^= <<= *=");
}

static void note_node(source_program *p, node *n) {
    if (n->kind == NAME) note_name(n);
    if (is_word(n, "enqueue_kernel")) refuse("it enqueues kernels");
    if (n->kind == VARIABLE && !n->symbol->is_automatic && n->function != p->kernel &&
        n->type->space == IN_LOCAL)
        refuse("it calls kernel `%s`, which declares `%s`", n->function->name, n->symbol->name);
    symbol *s = n->first && is_expression(n->first) ? variable_in(n->first) : NULL;
    if (s && (n->kind == ASSIGNMENT || n->kind == STEP)) push(&s->writes, n);
    if (s && n->kind == ADDRESS) s->is_address_taken = true;

    bool is_output = n->parent && n->parent->kind == ASSEMBLY && !n->is_value;
    bool decays = is_expression(n) && n->type->kind == TYPE_ARRAY && user_of(n)->kind != SUBSCRIPT;
    if ((is_output || decays) && variable_in(n)) variable_in(n)->is_address_taken = true;
}

/* What is in sizeof is never evaluated, but the functions that it names must be there. */
static void visit(source_program *p, node *n, bool is_evaluated) {
    if (is_user_call(n))
        reach(p, n->symbol);
    else if (n->kind == CALL)
        n->builtin = builtin_named(n->word);
    if (is_evaluated) {
        n->number = p->nodes.count;
        push(&p->nodes, n);
        note_node(p, n);
    }
    bool is_static = n->kind == VARIABLE && !n->symbol->is_automatic;
    EACH_CHILD(child, n) visit(p, child, is_evaluated && n->kind != SIZEOF && !is_static);
}

/* Later passes follow calls. */
static void refuse_recursion(const node *n) {
    symbol *s = n->kind == FUNCTION && n->body ? n->symbol : NULL;
    if (s && s->is_being_followed) refuse("`%s` calls itself", s->name);
    if (s && s->was_followed) return;
    if (s) s->is_being_followed = s->was_followed = true;
    if (n->symbol && is_user_call(n)) refuse_recursion(n->symbol->declaration);
    EACH_CHILD(child, n) refuse_recursion(child);
    if (s) s->is_being_followed = false;
}

void find_variables(source_program *p) {
    EACH(symbol, s, p->symbols) {
        if (s->is_function && s->declaration && strcmp(s->name, p->kernel_name) == 0) p->kernel = s;
    }
    if (!p->kernel) refuse("its source does not define it");
    reach(p, p->kernel);
    EACH(symbol, function, p->functions) visit(p, function->declaration->body, true);
    EACH(symbol, function, p->functions) refuse_recursion(function->declaration);
}

bool has_label(const node *n) {
    if (n->kind == LABEL || n->kind == CASE || n->kind == DEFAULT) return true;
    EACH_CHILD(child, n) if (child->kind != SWITCH && has_label(child)) return true;
    return false;
}

bool has_jump(const node *n) {
    if (is_jump(n) || n->kind == GOTO) return true;
    EACH_CHILD(child, n) if (has_jump(child)) return true;
    return false;
}

static bool take_test(const node *test, counting *c) {
    if (test->kind != BINARY || !is_word(test, "< <= > >=")) return false;
    c->tested = test->word[0] == '<' ? test->first : test->last;
    c->limit = test->word[0] == '<' ? test->last : test->first;
    c->includes_limit = test->word[1] == '=';
    const node *name = unconverted(c->tested);
    c->counter = name->kind == NAME ? name->symbol : NULL;
    return is_plain(c->counter) && is_scalar_integer(name->type) &&
           is_scalar_integer(c->tested->type);
}

bool is_counting(const node *loop, counting *c) {
    if (loop->kind != FOR || !loop->condition || !loop->step ||
        !take_test(bare(loop->condition), c))
        return false;
    size_t steps = 0;
    EACH(node, write, c->counter->writes) {
        if (is_within(write, loop->body) || is_within(write, loop->condition)) return false;
        if (!is_within(write, loop->step)) continue;
        if (!is_word(write, "++ +=") || steps++) return false;
        c->step = write->kind == STEP ? NULL : write->last;
    }
    return steps && (!c->step || is_scalar_integer(c->step->type)) && !has_label(loop->body);
}
