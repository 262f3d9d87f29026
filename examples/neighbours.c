/* The two nearest rows for each query, in a base that is prepared once. */
#include <cleat/cleat.h>
#include <stdio.h>
#include <string.h>

enum { ROWS = 256, WIDTH = 16, K = 2 };

int main(void) {
    uint8_t rows[ROWS][WIDTH];
    for (int i = 0; i < ROWS; i++)
        memset(rows[i], i, WIDTH);

    cleat_device *device = cleat_open(NULL);
    cleat_base *base =
        cleat_prepare(cleat_upload(device, CLEAT_U8, cleat_matrix(ROWS, WIDTH), rows));
    cleat_array *ids = cleat_empty(device, CLEAT_U32, cleat_matrix(1, K));
    cleat_array *distances = cleat_empty(device, cleat_ssd_type(WIDTH), cleat_matrix(1, K));
    bool failed = false;
    for (size_t i = 0; i < 2 && !failed; i++) {
        cleat_array *query = cleat_upload_u8(device, rows[200 * i], WIDTH);
        cleat_search(base, query, ids, distances, NULL);
        uint32_t id[K], ssd[K];
        failed = cleat_download_u32(ids, id, K) || cleat_download_u32(distances, ssd, K);
        if (!failed)
            printf("query %u: row %u at %u, then row %u at %u\n", (unsigned)i, (unsigned)id[0],
                   (unsigned)ssd[0], (unsigned)id[1], (unsigned)ssd[1]);
        cleat_array_free(query);
    }
    cleat_close(device);
    return failed;
}
