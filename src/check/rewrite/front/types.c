#include "check/rewrite/front/types.h"

#include "base/sizes.h"
#include "check/rewrite/front/front.h"

#include <stdio.h>

const char *keep_string(CXString string) {
    const char *kept = format("%s", clang_getCString(string) ? clang_getCString(string) : "");
    clang_disposeString(string);
    return kept;
}

static const char *without_qualifiers(const char *name) {
    static const char *const qualifiers[] = {"const ",     "volatile ",   "__global ", "__local ",
                                             "__private ", "__constant ", "__generic "};
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
        if (clt_starts_with(name, qualifiers[i]))
            return without_qualifiers(name + strlen(qualifiers[i]));
    return strchr(name, '(') ? "element" : name;
}

/* Looks through typedefs, but keeps those of what it points to, which may set an alignment. */
static CXType resolved(CXType t) {
    for (;;) {
        if (t.kind == CXType_Typedef)
            t = clang_getTypedefDeclUnderlyingType(clang_getTypeDeclaration(t));
        else if (t.kind == CXType_Elaborated)
            t = clang_Type_getNamedType(t);
        else
            return t.kind == CXType_Pointer ? t : clang_getCanonicalType(t);
    }
}

static enum CXVisitorResult visit_field(CXCursor member, CXClientData owner) {
    CXType t = clang_getCursorType(member);
    if (clang_getCanonicalType(t).kind == CXType_Pointer || type_from(t)->holds_pointers)
        ((type *)owner)->holds_pointers = true;
    if (clang_getCanonicalType(t).kind != CXType_Pointer)
        ((type *)owner)->overlays_pointers |= type_from(t)->overlays_pointers;
    return CXVisit_Continue;
}

static type_kind kind_of(enum CXTypeKind kind) {
    if (kind == CXType_Void) return TYPE_VOID;
    if (kind == CXType_Bool) return TYPE_BOOL;
    if (kind >= CXType_Char_U && kind <= CXType_Int128) return TYPE_INTEGER;
    if (kind == CXType_Float || kind == CXType_Double || kind == CXType_Half) return TYPE_FLOAT;
    if (kind >= CXType_OCLImage1dRO && kind <= CXType_OCLImage3dRW) return TYPE_IMAGE;
    if (kind == CXType_ConstantArray || kind == CXType_IncompleteArray) return TYPE_ARRAY;
    return kind == CXType_Pointer      ? TYPE_POINTER
           : kind == CXType_Record     ? TYPE_STRUCT
           : kind == CXType_OCLSampler ? TYPE_SAMPLER
                                       : TYPE_OTHER;
}

static void describe_record(type *t, CXType canonical) {
    CXCursor declaration = clang_getTypeDeclaration(canonical);
    t->record = declaration.data[0];
    clang_Type_visitFields(canonical, visit_field, t);
    t->overlays_pointers |= declaration.kind == CXCursor_UnionDecl && t->holds_pointers;
}

static void describe(type *t, CXType given, CXType canonical) {
    CXType scalar = canonical;
    if (scalar.kind == CXType_Atomic)
        scalar = clang_getCanonicalType(clang_Type_getValueType(scalar));
    if (scalar.kind == CXType_Enum)
        scalar =
            clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(scalar)));
    if (scalar.kind == CXType_ExtVector || scalar.kind == CXType_Vector) {
        t->lanes = (size_t)clang_getNumElements(scalar);
        scalar = clang_getCanonicalType(clang_getElementType(scalar));
    }
    t->kind = kind_of(scalar.kind);
    t->is_signed = scalar.kind >= CXType_Char_S && scalar.kind <= CXType_Int128;
    if (t->kind == TYPE_INTEGER && element_size(t) > 8) t->kind = TYPE_OTHER;
    if (canonical.kind == CXType_BlockPointer) refuse("it uses blocks");
    if (t->kind == TYPE_STRUCT) describe_record(t, canonical);
    if (t->kind == TYPE_POINTER) {
        t->holds_pointers = true;
        t->target = type_from(clang_getPointeeType(resolved(given)));
    } else if (t->kind == TYPE_ARRAY) {
        type *element = memcpy(
            NEW(type),
            type_from(clang_getArrayElementType(given.kind == canonical.kind ? given : canonical)),
            sizeof *element);
        if (t->space) element->space = t->space;
        t->space = element->space;
        t->target = element;
        t->holds_pointers = element->holds_pointers;
        t->overlays_pointers = element->overlays_pointers;
        t->length = element->size ? t->size / element->size : 0;
    }
}

const type *type_from(CXType given) {
    static void *known;
    char key[32];
    snprintf(key, sizeof key, "%p", given.data[0]);
    void **slot = slot_for(&known, key);
    if (*slot) return *slot;
    type *t = *slot = NEW(type);
    *t = (type){.name = "", .lanes = 1, .alignment = 1};
    if (given.kind == CXType_Invalid) return t;
    CXType canonical = clang_getCanonicalType(given);
    bool has_layout = canonical.kind != CXType_Unexposed && canonical.kind != CXType_Void;
    long long size = has_layout ? clang_Type_getSizeOf(given) : 0,
              alignment = has_layout ? clang_Type_getAlignOf(given) : 0;
    t->name = without_qualifiers(keep_string(clang_getTypeSpelling(given)));
    t->canonical_name = keep_string(clang_getTypeSpelling(canonical));
    t->size = size > 0 ? (size_t)size : 0;
    t->alignment = alignment > 0 ? (size_t)alignment : 1;
    t->is_underaligned = alignment > 0 && alignment < clang_Type_getAlignOf(canonical);
    t->space = (space)clang_getAddressSpace(canonical);
    t->is_const = clang_isConstQualifiedType(canonical);
    t->is_volatile = clang_isVolatileQualifiedType(canonical);
    describe(t, given, canonical);
    return t;
}

static bool are_laid_out_alike(const type *a, const type *b) {
    if (a->kind != b->kind) return false;
    if (a->kind == TYPE_POINTER)
        return a->target->is_const == b->target->is_const &&
               are_laid_out_alike(a->target, b->target);
    return a->kind == TYPE_ARRAY ? are_laid_out_alike(a->target, b->target)
                                 : a->record == b->record;
}

bool is_pun(const type *from, const type *to) {
    const type *before = is_pointer_like(from) ? from->target : NULL;
    const type *after = is_pointer_like(to) ? to->target : NULL;
    bool has_pointers = (before && before->holds_pointers) || (after && after->holds_pointers);
    return has_pointers && to->kind != TYPE_VOID &&
           !(before && after && are_laid_out_alike(before, after));
}

const type *decayed(const type *t) {
    if (t->kind != TYPE_ARRAY) return t;
    type *pointer = NEW(type);
    *pointer = (type){TYPE_POINTER,   t->name,    t->canonical_name,   .size = 8,
                      .alignment = 8, .lanes = 1, .target = t->target, .holds_pointers = true};
    return pointer;
}
