/* The same search in random, sorted and constant rows. */
#include "timing.h"

#include "base/text.h"

#include <cleat/cleat.h>

enum { ROWS = 1000000, QUERIES = 2000, WIDTH = 128, K = 10, RUNS = 8 };
enum { RANDOM, RISING, FALLING, CONSTANT, KINDS };

typedef struct {
    cleat_array *base, *queries, *ids, *distances;
} bench;

static void search(void *context) {
    bench *b = context;
    for (int i = 0; i < RUNS; i++)
        cleat_nearest(b->base, b->queries, b->ids, b->distances, NULL);
    require(cleat_array_status(b->ids) == CLEAT_OK, "the search");
}

static uint8_t value_at(int kind, size_t index) {
    size_t row = kind == FALLING ? ROWS - 1 - index / WIDTH : index / WIDTH;
    if (kind == RANDOM) return (uint8_t)(clt_hash(HASH_SEED, &index, sizeof index) >> 32);
    return kind == CONSTANT ? 7 : (uint8_t)((row * 255 * WIDTH / ROWS + index % WIDTH) / WIDTH);
}

int main(void) {
    static const char *const names[] = {"random", "rising", "falling", "constant"};
    static uint32_t distances[QUERIES * K];
    uint8_t *values = malloc((size_t)ROWS * WIDTH);
    require(values, "malloc");
    cleat_device *device = cleat_open(NULL);
    for (int kind = 0; kind < KINDS; kind++) {
        for (size_t i = 0; i < (size_t)ROWS * WIDTH; i++)
            values[i] = value_at(kind, i);
        bench b = {cleat_upload(device, CLEAT_U8, cleat_matrix(ROWS, WIDTH), values),
                   .ids = cleat_empty(device, CLEAT_U32, cleat_matrix(QUERIES, K))};
        /* The last rows, so that in sorted data each row is nearer than all before it. */
        b.queries = cleat_rows(b.base, ROWS - QUERIES, QUERIES);
        b.distances = cleat_empty_like(b.ids);
        search(&b);
        require(!cleat_download_u32(b.distances, distances, (size_t)QUERIES * K), "the download");
        for (size_t query = 0; query < QUERIES; query++)
            require(distances[query * K] == 0, "each query finds itself");
        measure(names[kind], search, &b, RUNS);
        cleat_array_free(b.queries);
        cleat_array_free(b.base);
    }
    free(values);
    return cleat_close(device) != CLEAT_OK;
}
