/* Prepared bases. Codes depend on the metric, so each metric's are made by its first search. */
#include "core/device.h"
#include "ops/nearest/search.h"

/* A handle, so that closing the device frees it. */
struct cleat_base {
    handle handle;
    cleat_array *rows; /* padded, if that makes them their own codes */
    size_t width;
    coded_rows codes[METRIC_COUNT]; /* the device's lock guards these */
};

/* Its arrays are handles of their own, which the last close may have freed already. */
static void destroy_base(handle *h) {
    (void)h;
}

cleat_base *cleat_prepare_at(const cleat_array *rows, const char *where) {
    operation op = {"prepare", where, {cleat_in(rows)}, .count = 1};
    op.device = cleat_array_device(rows);
    if (!op.device) {
        clt_refuse_op(&op, CLEAT_INVALID, "the array is NULL");
        return NULL;
    }
    clt_lock(&op.device->lock);
    cleat_base *base = clt_new_handle(op.device, sizeof *base, destroy_base);
    clt_unlock(&op.device->lock);
    if (!base) return NULL;

    cleat_type type = cleat_array_type(rows);
    cleat_shape shape = cleat_array_shape(rows);
    base->width = shape.columns;
    if (type == CLEAT_U8) shape.columns = clt_padded_width(shape.columns);
    base->rows = cleat_empty_at(op.device, type, shape, where);
    op.args[op.count++] = cleat_out(base->rows);
    if (clt_require_search_type(&op, "the base", rows) != CLEAT_OK) return base;
    if (type == CLEAT_U8)
        clt_pad_rows(&op, rows, base->width, base->rows);
    else
        cleat_copy_at(rows, base->rows, NULL, where);
    return base;
}

const cleat_array *clt_base_rows(const cleat_base *base, size_t *width) {
    *width = base->width;
    return base->rows;
}

static bool were_made(coded_rows codes) {
    return cleat_array_status(codes.norms ? codes.norms : codes.bytes) == CLEAT_OK;
}

/* Keeps `made` unless that is empty or another thread was first. Returns what is kept. */
static coded_rows exchange(const cleat_base *base, cleat_metric metric, coded_rows made) {
    coded_rows *kept = (coded_rows *)&base->codes[metric];
    clt_lock(&base->handle.device->lock);
    if (!kept->bytes) *kept = made;
    coded_rows result = *kept;
    clt_unlock(&base->handle.device->lock);
    return result;
}

coded_rows clt_base_codes(const search *s, const cleat_base *base) {
    coded_rows kept = exchange(base, s->desc.metric, (coded_rows){0});
    if (!kept.bytes) {
        bool may_be_scored = scores_take_norms(s, s->op.can) && s->chunks * CHUNK <= WIDEST_SCORED;
        coded_rows made = clt_code_base(s, base->rows, may_be_scored, cleat_empty_at);
        if (!were_made(made)) return made; /* it spoils this search, but not the next */
        kept = exchange(base, s->desc.metric, made);
        if (kept.bytes != made.bytes) clt_free_coded(made);
    }
    return clt_coded_part(s, kept, 0, cleat_array_shape(base->rows).rows);
}

cleat_status cleat_base_status(const cleat_base *base) {
    return cleat_array_status(base ? base->rows : NULL);
}

void cleat_base_free(cleat_base *base) {
    if (!base) return;
    cleat_array_free(base->rows);
    for (size_t i = 0; i < METRIC_COUNT; i++)
        clt_free_coded(base->codes[i]);
    clt_free_handle(&base->handle);
}
