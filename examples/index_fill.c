/* Fills 10000 rows of 1000 with each element's index. cleat_over turns that shape into the range
 * 1000x10000, and the library picks a work-group that the device can run. */
#include <cleat/cleat.h>
#include <stdio.h>

static const char source[] = "kernel void fill(global uint *out, uint columns) {\n"
                             "    size_t i = get_global_id(1) * columns + get_global_id(0);\n"
                             "    out[i] = i;\n"
                             "}\n";

int main(void) {
    enum { ROWS = 10000, COLUMNS = 1000 };
    cleat_device *device = cleat_open(NULL);
    cleat_array *grid = cleat_empty(device, CLEAT_U32, cleat_matrix(ROWS, COLUMNS));
    CLEAT_LAUNCH(cleat_compile(device, source, "fill"), cleat_over(grid), cleat_out(grid), COLUMNS);

    uint32_t row[COLUMNS];
    cleat_status status = cleat_download_u32(cleat_rows(grid, ROWS - 1, 1), row, COLUMNS);
    cleat_close(device);
    if (status == CLEAT_OK)
        printf("last row: %u to %u\n", (unsigned)row[0], (unsigned)row[COLUMNS - 1]);
    return status != CLEAT_OK;
}
