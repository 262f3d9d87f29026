/* Rows in pinned host memory and on the device, for work that streams. While the device is busy
 * with one such buffer, the host fills or empties another. */
#ifndef CLEAT_CLI_BUFFER_H
#define CLEAT_CLI_BUFFER_H

#include "cli/command.h"
#include "cli/table.h"

/* All zero is one that is not made. The device's close frees it. */
typedef struct {
    table table; /* the rows in use */
    cleat_array *all, *used;
    cleat_event *transfer; /* the latest */
} buffer;

/* --memory, or the default for the device. */
size_t memory_budget(const options *o, const cleat_device *device);

/* How many rows of `bytes` each go into a buffer that may take `room`. It may be none. */
size_t rows_in(size_t room, size_t bytes, const cleat_device *device);

/* Says that the work needs a budget of `bytes`. Returns false. */
bool refuse_budget(const options *o, const cleat_device *device, size_t bytes);

/* For each of these, false means that a message has been printed. */
bool make_buffer(buffer *b, cleat_device *device, cleat_type type, size_t rows, size_t columns);
void use_rows(buffer *b, size_t rows);
bool wait_for_buffer(buffer *b);

/* Waits for the latest transfer, reads the file's next `rows`, and starts their upload. */
bool start_upload(buffer *b, operand_file *f, size_t rows);
void start_download(buffer *b);

#endif
