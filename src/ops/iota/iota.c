#include "base/number.h"
#include "ops/operation.h"

#include <inttypes.h>

extern const embedded_program clt_iota_program;

cleat_status cleat_iota_at(cleat_array *out, const cleat_op_desc *desc, const char *where) {
    operation op = {"iota", where, {cleat_out(out)}, .count = 1};
    cleat_status status = clt_begin_op(&op, desc);
    if (status != CLEAT_OK) return status;
    cleat_type type = cleat_array_type(out);
    size_t count = cleat_array_count(out), size = cleat_type_size(type);
    if (!size || (type == CLEAT_F64 && !op.info->has_float64))
        return clt_refuse_op(&op, CLEAT_UNSUPPORTED, "%s cannot compute in %s", op.info->name,
                             cleat_type_name(type));
    if (count && count - 1 > clt_largest_count(type))
        return clt_refuse_op(&op, CLEAT_INVALID,
                             "the last index is %zu, but %s counts exactly only to %" PRIu64
                             ": use a wider type",
                             count - 1, cleat_type_name(type), clt_largest_count(type));

    cleat_kernel *kernel =
        clt_op_kernel(&op, &clt_iota_program, "iota", "-DT=%s -DLANES=%zu -DINDEX=%s -DIS_HALF=%d",
                      clt_opencl_type_name(type), BYTES_PER_ITEM / size,
                      size == 8 ? "ulong" : "uint", type == CLEAT_F16);
    return LAUNCH_ITEMS(&op, kernel, clt_items_for(out), 0, op.args[0], count);
}
