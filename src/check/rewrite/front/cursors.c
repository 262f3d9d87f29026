/* It keeps to the C API of libclang 15. There an operator is known only by its text, an implicit
 * conversion is an unexposed expression with its child's extent, and a swizzle is one with more. */
#include "check/rewrite/front/cursors.h"

#include "check/rewrite/front/front.h"

typedef struct {
    source_program *program;
    unit *unit;
    symbol *function;
    node *parent;
} tree_place;

static node *build(tree_place b, CXCursor cursor);

static size_t offset_of(CXSourceLocation location) {
    unsigned offset = 0;
    clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

static node_kind kind_of(enum CXCursorKind kind) {
    static const node_kind kinds[CXCursor_LastStmt + 1] = {
        [CXCursor_DeclRefExpr] = NAME,
        [CXCursor_ParenExpr] = PARENTHESES,
        [CXCursor_CStyleCastExpr] = CAST,
        [CXCursor_UnaryOperator] = UNARY,
        [CXCursor_BinaryOperator] = BINARY,
        [CXCursor_CompoundAssignOperator] = ASSIGNMENT,
        [CXCursor_ArraySubscriptExpr] = SUBSCRIPT,
        [CXCursor_MemberRefExpr] = MEMBER,
        [CXCursor_ConditionalOperator] = CHOICE,
        [CXCursor_CallExpr] = CALL,
        [CXCursor_UnaryExpr] = SIZEOF,
        [CXCursor_InitListExpr] = INITIALIZERS,
        [CXCursor_StmtExpr] = BLOCK_VALUE,
        [CXCursor_IntegerLiteral] = LITERAL,
        [CXCursor_FloatingLiteral] = LITERAL,
        [CXCursor_CharacterLiteral] = LITERAL,
        [CXCursor_StringLiteral] = LITERAL,
        [CXCursor_CXXBoolLiteralExpr] = LITERAL,
        [CXCursor_CompoundStmt] = BLOCK,
        [CXCursor_DeclStmt] = DECLARATION,
        [CXCursor_VarDecl] = VARIABLE,
        [CXCursor_IfStmt] = IF,
        [CXCursor_ForStmt] = FOR,
        [CXCursor_WhileStmt] = WHILE,
        [CXCursor_DoStmt] = DO,
        [CXCursor_SwitchStmt] = SWITCH,
        [CXCursor_CaseStmt] = CASE,
        [CXCursor_DefaultStmt] = DEFAULT,
        [CXCursor_LabelStmt] = LABEL,
        [CXCursor_GotoStmt] = GOTO,
        [CXCursor_BreakStmt] = BREAK,
        [CXCursor_ContinueStmt] = CONTINUE,
        [CXCursor_ReturnStmt] = RETURN,
        [CXCursor_GCCAsmStmt] = ASSEMBLY,
        [CXCursor_FunctionDecl] = FUNCTION};
    node_kind known = kind <= CXCursor_LastStmt ? kinds[kind] : EXPRESSION;
    return known == EXPRESSION && clang_isStatement(kind) ? STATEMENT : known;
}

/* What has linkage is one symbol in all units. */
static symbol *symbol_for(tree_place b, CXCursor declaration) {
    static void *known;
    bool is_linked = clang_getCursorLinkage(declaration) > CXLinkage_NoLinkage;
    void **slot =
        slot_for(&known, is_linked ? keep_string(clang_getCursorUSR(declaration))
                                   : format("%zu %zu", b.unit->number,
                                            offset_of(clang_getCursorLocation(declaration))));
    if (*slot) return *slot;
    symbol *s = *slot = NEW(symbol);
    s->name = keep_string(clang_getCursorSpelling(declaration));
    if (clt_starts_with(s->name, RENAMED_BUILTIN)) s->name += strlen(RENAMED_BUILTIN);
    s->number = b.program->symbols.count;
    s->is_function = declaration.kind == CXCursor_FunctionDecl;
    s->is_parameter = declaration.kind == CXCursor_ParmDecl;
    s->type = type_from(s->is_function ? clang_getCursorResultType(declaration)
                                       : clang_getCursorType(declaration));
    if (s->is_parameter) s->type = decayed(s->type);
    s->is_automatic =
        s->is_parameter ||
        (!is_linked && (s->type->space == IN_PRIVATE || s->type->space == IN_DEFAULT));
    push(&b.program->symbols, s);
    return s;
}

/* It matters only if the kernel reaches the function. */
static void note_defect(node *n, const char *what) {
    if (n->function && !n->function->defect)
        n->function->defect = format("%s `%.60s`", what, text_of(n));
}

/* For a sampler that is a constant of the program's, clang passes its initial value. */
static node *sampler_argument(const node *call, node *value) {
    const char *source = call->unit->text;
    const char *at = skip_space(
        find_outside(source + call->last->end, call->last == call->first ? '(' : ',') + 1);
    const char *comma = find_outside(at, ','), *close = find_outside(at, ')');
    node *n = NEW(node);
    *n = (node){LITERAL,
                value->type,
                call->unit,
                (size_t)(at - source),
                (size_t)((comma < close ? comma : close) - source),
                .word = "",
                .function = call->function,
                .start = value};
    return n;
}

static void adopt(node *parent, node *child) {
    if (!child) return;
    if (parent->kind == CALL && parent->last && child->type->kind == TYPE_SAMPLER &&
        !is_within(child, parent))
        child = sampler_argument(parent, child);
    if (child->begin < (parent->last ? parent->last->end : parent->begin))
        note_defect(parent, "the rewriter cannot take apart");
    child->parent = parent;
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    if (child->end > parent->end) parent->end = child->end;
}

static enum CXChildVisitResult visit_child(CXCursor cursor, CXCursor parent, CXClientData data) {
    const tree_place *b = data;
    (void)parent;
    if (clang_isExpression(cursor.kind) || clang_isStatement(cursor.kind) ||
        (b->parent->kind == DECLARATION &&
         (cursor.kind == CXCursor_VarDecl || cursor.kind == CXCursor_FunctionDecl)))
        adopt(b->parent, build(*b, cursor));
    return CXChildVisit_Continue;
}

static void evaluate(node *n, CXCursor cursor) {
    bool has_value = is_scalar_integer(n->type) || n->type->kind == TYPE_BOOL;
    CXEvalResult result = has_value ? clang_Cursor_Evaluate(cursor) : NULL;
    if (!result) return;
    if (clang_EvalResult_getKind(result) == CXEval_Int) {
        wide value = clang_EvalResult_isUnsignedInt(result)
                         ? (wide)clang_EvalResult_getAsUnsigned(result)
                         : (wide)clang_EvalResult_getAsLongLong(result);
        n->range = (range){value, value};
        n->has_range = true;
    }
    clang_EvalResult_dispose(result);
}

static void take_operator(node *n, size_t from, size_t end) {
    const char *source = n->unit->text, *at = skip_space(source + from);
    size_t length = name_length(at) ? name_length(at) : strspn(at, "+-*/%&|^~!<>=,");
    n->mark = (size_t)(at - source);
    n->word = slice(at, n->mark + length > end ? end - n->mark : length);
}

static void finish_unary(node *n) {
    n->is_postfix = n->first->begin == n->begin;
    take_operator(n, n->is_postfix ? n->first->end : n->begin,
                  n->is_postfix ? n->end : n->first->begin);
    n->kind = is_word(n, "++ --")           ? STEP
              : is_word(n, "&")             ? ADDRESS
              : is_word(n, "*")             ? DEREFERENCE
              : is_word(n, "__extension__") ? PARENTHESES
                                            : UNARY;
}

static void take_member(node *n) {
    const char *at = skip_space(n->unit->text + n->first->end);
    n->is_arrow = *at == '-';
    at = skip_space(at + 1 + n->is_arrow);
    n->word = slice(at, name_length(at));
}

/* libclang leaves out the member that is an unnamed struct or union, and with it the arrow. */
static void finish_member(node *n, CXCursor cursor) {
    long long bits = clang_Cursor_getOffsetOfField(clang_getCursorReferenced(cursor));
    n->alignment = bits < 0 ? 1 : bits ? (size_t)(bits & -bits) / 8 : SIZE_MAX;
    n->is_arrow = n->first->type->kind != TYPE_STRUCT;
    n->word = keep_string(clang_getCursorSpelling(cursor));
}

static node *finish_unexposed(node *n) {
    node *child = n->first;
    if (!child || child != n->last || child->begin != n->begin) return n;
    if (child->end < n->end) {
        n->kind = SWIZZLE;
        take_member(n);
        return n;
    }
    const type *from = child->type, *to = n->type;
    bool is_same = from->kind == to->kind && from->size == to->size && from->lanes == to->lanes &&
                   from->is_signed == to->is_signed;
    bool changes_space = is_pointer_like(from) && to->kind == TYPE_POINTER &&
                         from->target->space != to->target->space;
    child->is_value = true;
    n->kind = CONVERSION;
    if (is_pointer_like(from) && is_pointer_like(to))
        is_same = !changes_space && from->target->size == to->target->size;
    return is_same || (child->symbol && child->symbol->is_function) ? child : n;
}

/* A cast of one value to a vector ends, for clang, before its closing parenthesis. */
static void finish_cast(node *n) {
    const char *source = n->unit->text;
    n->first = n->last;
    size_t open = 0;
    for (const char *at = source + n->begin; at < source + n->first->begin; at++)
        open += (size_t)(*at == '(') - (size_t)(*at == ')');
    for (n->end = n->first->end; open; open--)
        n->end = (size_t)(find_outside(source + n->end, ')') - source) + 1;
}

static void finish_for(node *n) {
    const char *source = n->unit->text,
               *first = find_outside(strchr(source + n->begin, '(') + 1, ';'),
               *second = find_outside(first + 1, ';');
    for (node *child = n->first; child != n->last; child = child->next)
        *(source + child->begin < first    ? &n->start
          : source + child->begin < second ? &n->condition
                                           : &n->step) = child;
    n->body = n->last;
}

static void finish_call(node *n) {
    node *callee = bare(n->first);
    n->first = n->first->next;
    if (!n->first) n->last = NULL;
    if (!callee->symbol || !callee->symbol->is_function) {
        note_defect(n, "it calls through a pointer in");
        return;
    }
    n->symbol = callee->symbol;
    n->word = n->symbol->name;
}

static void finish_name(tree_place b, node *n, CXCursor cursor) {
    CXCursor declaration = clang_getCursorReferenced(cursor);
    if (declaration.kind == CXCursor_EnumConstantDecl) {
        n->kind = LITERAL;
        evaluate(n, cursor);
        return;
    }
    n->symbol = symbol_for(b, declaration);
    if (n->symbol->is_parameter) n->type = n->symbol->type;
}

/* Here, since the tree keeps no implicit conversion that leaves a pointer's size and space. */
static void note_puns(source_program *p, const node *n, CXCursor cursor) {
    const type *to = n->type;
    p->puns_pointers |= to->overlays_pointers || (to->target && to->target->overlays_pointers);
    bool is_implicit = cursor.kind == CXCursor_UnexposedExpr && n->first && n->first == n->last;
    if ((!is_implicit && n->kind != CAST) || !n->last) return;
    const type *from = n->last->type;
    bool loses_const = is_implicit && from->target && to->target && from->target->is_const &&
                       !to->target->is_const;
    p->puns_pointers |= loses_const || is_pun(from, to);
}

static node *finish(tree_place b, node *n, CXCursor cursor) {
    note_puns(b.program, n, cursor);
    switch (n->kind) {
    case EXPRESSION: return cursor.kind == CXCursor_UnexposedExpr ? finish_unexposed(n) : n;
    case NAME: finish_name(b, n, cursor); break;
    case SIZEOF: evaluate(n, cursor); break;
    case CAST: finish_cast(n); break;
    case UNARY: finish_unary(n); break;
    case MEMBER: finish_member(n, cursor); break;
    case CALL: finish_call(n); break;
    case FOR: finish_for(n); break;
    case BINARY:
    case ASSIGNMENT:
        take_operator(n, n->first->end, n->last->begin);
        if (is_word(n, "=")) n->kind = ASSIGNMENT;
        break;
    case IF:
    case CHOICE:
    case WHILE:
    case SWITCH: n->condition = n->first, n->body = n->first->next; break;
    case DO: n->body = n->first, n->condition = n->last; break;
    case LABEL:
    case GOTO: {
        const char *name = n->unit->text + n->begin;
        if (n->kind == GOTO) name = skip_space(name + strlen("goto"));
        n->word = slice(name, name_length(name));
    } break;
    default: break;
    }
    if (n->kind == PARENTHESES) n->type = n->first->type;
    if (n->kind == BINARY || n->kind == ASSIGNMENT || n->kind == STEP || n->kind == CHOICE)
        n->type = decayed(n->type);
    return n;
}

static enum CXChildVisitResult visit_body(CXCursor cursor, CXCursor parent, CXClientData data) {
    return cursor.kind == CXCursor_CompoundStmt ? visit_child(cursor, parent, data)
                                                : CXChildVisit_Continue;
}

/* For clang, `int x __attribute__((unused))` ends with its name. */
static void take_attributes(node *n) {
    const char *source = n->unit->text, *at;
    while (clt_starts_with(at = skip_space(source + n->end), "__attribute"))
        n->end = (size_t)(find_outside(strchr(at, '(') + 1, ')') - source) + 1;
}

static void build_declaration(tree_place b, node *n, CXCursor cursor) {
    symbol *s = n->symbol = symbol_for(b, cursor);
    n->mark = offset_of(clang_getCursorLocation(cursor));
    if (n->kind == VARIABLE) {
        n->begin = n->mark; /* the variables of one declaration share what comes before */
        adopt(n, build(b, clang_Cursor_getVarDeclInitializer(cursor)));
        take_attributes(n);
        if (n->type->size > s->type->size) s->type = n->type;
    } else {
        if (n->parent) n->begin = n->mark;
        s->is_inline |= clang_Cursor_isFunctionInlined(cursor);
        b.function = n->function = s;
        clang_visitChildren(cursor, visit_body, &b);
        n->body = n->first;
    }
    if (n->body) s->parameters = (list){0};
    for (int i = 0; n->body && i < clang_Cursor_getNumArguments(cursor); i++)
        push(&s->parameters, symbol_for(b, clang_Cursor_getArgument(cursor, (unsigned)i)));
    if (n->first || (!s->declaration && n->kind == VARIABLE)) s->declaration = n;
}

static node *build(tree_place b, CXCursor cursor) {
    if (clang_Cursor_isNull(cursor)) return NULL;
    CXSourceRange extent = clang_getCursorExtent(cursor);
    node *n = NEW(node);
    *n = (node){kind_of(cursor.kind),
                type_from(clang_getCursorType(cursor)),
                b.unit,
                offset_of(clang_getRangeStart(extent)),
                offset_of(clang_getRangeEnd(extent)),
                .parent = b.parent,
                .word = "",
                .function = b.function};
    if (n->end <= n->begin || n->end > b.unit->length) return NULL;
    n->mark = n->begin;
    b.parent = n;
    /* One name that stands for more is a macro of OpenCL's. */
    bool is_macro = is_expression(n) && n->kind != NAME && cursor.kind != CXCursor_UnexposedExpr &&
                    name_length(b.unit->text + n->begin) == n->end - n->begin;
    if (is_macro || n->kind == LITERAL) {
        n->kind = LITERAL;
        evaluate(n, cursor);
    } else if (n->kind == VARIABLE || n->kind == FUNCTION) {
        build_declaration(b, n, cursor);
    } else {
        clang_visitChildren(cursor, visit_child, &b);
        return finish(b, n, cursor);
    }
    return n;
}

static enum CXChildVisitResult visit_top(CXCursor cursor, CXCursor parent, CXClientData data) {
    const tree_place *b = data;
    (void)parent;
    bool matters = cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_VarDecl;
    node *n = matters && clang_Location_isFromMainFile(clang_getCursorLocation(cursor))
                  ? build(*b, cursor)
                  : NULL;
    if (n) push(&b->unit->top, n);
    return CXChildVisit_Continue;
}

void build_tree(source_program *p, unit *u, CXCursor whole) {
    clang_visitChildren(whole, visit_top, &(tree_place){p, u, NULL, NULL});
}
