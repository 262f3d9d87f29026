#include "ops/operation.h"

extern const embedded_program clt_copy_program;

cleat_status cleat_copy_at(const cleat_array *from, cleat_array *to, const cleat_op_desc *desc,
                           const char *where) {
    operation op = {"copy", where, {cleat_in(from), cleat_out(to)}, .count = 2};
    cleat_status status = clt_begin_op(&op, desc);
    if (status == CLEAT_OK) status = clt_require_alike(&op);
    if (status != CLEAT_OK) return status;
    return LAUNCH_ITEMS(&op, clt_op_kernel(&op, &clt_copy_program, "copy", "%s", ""),
                        clt_items_for(to), 0, cleat_any_type(op.args[0]),
                        cleat_any_type(op.args[1]), clt_bytes_of(to));
}
