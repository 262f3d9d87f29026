#include "base/number.h"
#include "ops/operation.h"

extern const embedded_program clt_fill_program;

cleat_status cleat_fill_at(cleat_array *out, cleat_arg value, const cleat_op_desc *desc,
                           const char *where) {
    operation op = {"fill", where, {cleat_out(out)}, .count = 1};
    cleat_status status = clt_begin_op(&op, desc);
    if (status != CLEAT_OK) return status;
    number n;
    if (!clt_number_of(&value, &n))
        return clt_refuse_op(&op, CLEAT_INVALID, "the value is not a number");
    cleat_type type = cleat_array_type(out);
    uint64_t pattern = 0;
    for (size_t at = 0; at < sizeof pattern; at += cleat_type_size(type))
        if (!cleat_type_size(type) || !clt_store_exact(type, (char *)&pattern + at, n))
            return clt_refuse_op(&op, CLEAT_INVALID, "%s cannot hold %s exactly",
                                 cleat_type_name(type), clt_number_label(n, CLEAT_F64).s);
    return LAUNCH_ITEMS(&op, clt_op_kernel(&op, &clt_fill_program, "fill", "%s", ""),
                        clt_items_for(out), 0, cleat_any_type(op.args[0]), pattern,
                        clt_bytes_of(out));
}
