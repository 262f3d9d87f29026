#include "cli/buffer.h"

#include "base/os.h"
#include "base/sizes.h"

#define DEFAULT_BUDGET (1024 * MIB)
#define LARGEST_BUFFER (128 * MIB) /* beyond it, a transfer gains nothing and overlaps less */

size_t memory_budget(const options *o, const cleat_device *device) {
    uint64_t on_device = cleat_info(device)->global_memory / 2, on_host = clt_physical_memory() / 4;
    uint64_t most = on_device < on_host ? on_device : on_host;
    return o->memory ? o->memory : most < DEFAULT_BUDGET ? (size_t)most : DEFAULT_BUDGET;
}

size_t rows_in(size_t room, size_t bytes, const cleat_device *device) {
    uint64_t allowed = cleat_info(device)->max_allocation;
    room = min_size(room, max_size(LARGEST_BUFFER, bytes));
    return (allowed < room ? (size_t)allowed : room) / max_size(bytes, 1);
}

bool refuse_budget(const options *o, const cleat_device *device, size_t bytes) {
    size_t budget = memory_budget(o, device);
    if (bytes <= budget)
        return fail("one row is larger than the %s that %s allows in one array",
                    clt_bytes_label(cleat_info(device)->max_allocation).s,
                    cleat_info(device)->name);
    return fail("rows this wide need --memory %zuK or more, and the budget is %s",
                divide_up(bytes, 1024), clt_bytes_label(budget).s);
}

bool make_buffer(buffer *b, cleat_device *device, cleat_type type, size_t rows, size_t columns) {
    b->table.layout = matrix_layout(type, rows, columns);
    b->all = cleat_empty_at(device, type, cleat_matrix(rows, columns), NULL);
    b->table.values =
        cleat_host_alloc_at(device, max_size(layout_bytes(&b->table.layout), 1), NULL);
    return cleat_finish(device) == CLEAT_OK;
}

void use_rows(buffer *b, size_t rows) {
    if (b->used && rows == layout_rows(&b->table.layout)) return;
    cleat_array_free(b->used);
    b->used = cleat_rows_at(b->all, 0, rows, NULL);
    b->table.layout.sizes[0] = rows;
}

bool wait_for_buffer(buffer *b) {
    bool done = !b->transfer || cleat_wait(b->transfer) == CLEAT_OK;
    cleat_event_free(b->transfer);
    b->transfer = NULL;
    return done;
}

bool start_upload(buffer *b, operand_file *f, size_t rows) {
    if (!wait_for_buffer(b)) return false;
    use_rows(b, rows);
    const layout *l = &b->table.layout;
    if (!read_operand(f, false, &b->table)) return false;
    b->transfer = cleat_write_async_at(b->used, l->type, b->table.values, layout_count(l), NULL);
    return true;
}

void start_download(buffer *b) {
    const layout *l = &b->table.layout;
    b->transfer = cleat_download_async_at(b->used, l->type, b->table.values, layout_count(l), NULL);
}
