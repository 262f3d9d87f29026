#include "base/number.h"
#include "ops/operation.h"

extern const embedded_program clt_add_program;

static cleat_type without_sign(cleat_type type) {
    switch (type) {
    case CLEAT_I8: return CLEAT_U8;
    case CLEAT_I16: return CLEAT_U16;
    case CLEAT_I32: return CLEAT_U32;
    case CLEAT_I64: return CLEAT_U64;
    default: return type;
    }
}

cleat_status cleat_add_at(const cleat_array *a, const cleat_array *b, cleat_array *out,
                          const cleat_op_desc *desc, const char *where) {
    operation op = {"add", where, {cleat_in(a), cleat_in(b), cleat_out(out)}, .count = 3};
    cleat_status status = clt_begin_op(&op, desc);
    if (status == CLEAT_OK) status = clt_require_alike(&op);
    if (status != CLEAT_OK) return status;
    cleat_type type = cleat_array_type(out);
    if (!cleat_type_size(type) || (type == CLEAT_F64 && !op.info->has_float64))
        return clt_refuse_op(&op, CLEAT_UNSUPPORTED, "%s cannot compute in %s", op.info->name,
                             cleat_type_name(type));

    cleat_kernel *kernel =
        clt_op_kernel(&op, &clt_add_program, "add", "-DT=%s -DLANES=%zu -DIS_HALF=%d",
                      clt_opencl_type_name(without_sign(type)),
                      BYTES_PER_ITEM / cleat_type_size(type), type == CLEAT_F16);
    return LAUNCH_ITEMS(&op, kernel, clt_items_for(out), 0, cleat_any_type(op.args[0]),
                        cleat_any_type(op.args[1]), cleat_any_type(op.args[2]),
                        cleat_array_count(out));
}
