/* SAD and SSD of rows of bytes against one row, with the tuned operations. */
#include <cleat/cleat.h>
#include <stdio.h>

enum { ROWS = 3, WIDTH = 5 };

int main(void) {
    const uint8_t rows[ROWS][WIDTH] = {{1, 2, 3, 4, 5}, {0, 0, 0, 0, 0}, {255, 255, 255, 255, 255}};
    const uint8_t query[WIDTH] = {1, 2, 3, 4, 5};

    cleat_device *device = cleat_open(NULL);
    cleat_array *a = cleat_upload(device, CLEAT_U8, cleat_matrix(ROWS, WIDTH), rows);
    cleat_array *b = cleat_upload_u8(device, query, WIDTH);
    cleat_array *sad = cleat_empty(device, cleat_sad_type(WIDTH), cleat_vector(ROWS));
    cleat_array *ssd = cleat_empty(device, cleat_ssd_type(WIDTH), cleat_vector(ROWS));
    cleat_sad(a, b, sad);
    cleat_ssd(a, b, ssd);

    uint32_t sads[ROWS], ssds[ROWS];
    bool failed = cleat_download_u32(sad, sads, ROWS) || cleat_download_u32(ssd, ssds, ROWS);
    cleat_close(device);
    for (int i = 0; !failed && i < ROWS; i++)
        printf("row %d: sad %u, ssd %u\n", i, (unsigned)sads[i], (unsigned)ssds[i]);
    return failed;
}
