#include "cli/nearest/sample.h"

#include "base/sizes.h"
#include "cli/verify.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MOST_PAIRS 4e9 /* of bytes: a second or two */

enum { LEAST_QUERIES = 4 };

size_t sample_step(size_t queries, size_t base_bytes) {
    size_t affordable = (size_t)(MOST_PAIRS / (double)max_size(base_bytes, 1));
    return max_size(divide_up(queries, max_size(affordable, LEAST_QUERIES)), 1);
}

/* The table's row for the sample's query `i`; past its last row if there is none. */
static size_t row_of(const sample *s, size_t i) {
    return round_up(s->first_query, s->step) - s->first_query + i * s->step;
}

bool begin_sample(sample *s) {
    size_t bytes = (layout_rows(&s->queries->layout) / s->step + 1) * s->k * sizeof *s->best;
    s->best = malloc(bytes);
    if (s->best) memset(s->best, 0xff, bytes);
    return s->best || fail("out of memory");
}

void add_to_sample(sample *s, const table *rows, uint64_t first_id) {
    size_t width = layout_columns(&rows->layout), count = layout_rows(&rows->layout);
    for (size_t i = 0; row_of(s, i) < layout_rows(&s->queries->layout); i++) {
        const uint8_t *query = (const uint8_t *)s->queries->values + row_of(s, i) * width;
        for (size_t row = 0; row < count; row++) {
            uint64_t distance = plain_distance(query, (const uint8_t *)rows->values + row * width,
                                               width, s->metric == CLEAT_SSD);
            insert_neighbour(s->best + i * s->k, s->k, (neighbour){distance, first_id + row});
        }
    }
}

bool matches_sample(const sample *s, const table *ids, const table *distances) {
    for (size_t i = 0; row_of(s, i / s->k) < layout_rows(&s->queries->layout); i++) {
        size_t row = row_of(s, i / s->k);
        neighbour got = neighbour_at(ids, distances, row * s->k + i % s->k), best = s->best[i];
        if (got.id != best.id || (distances && got.distance != best.distance))
            return fail("the result is wrong at row %zu, column %zu: the device gave id %" PRIu64
                        " at %" PRIu64 ", but the CPU gives id %" PRIu64 " at %" PRIu64,
                        s->first_query + row + 1, i % s->k + 1, got.id, got.distance, best.id,
                        best.distance);
    }
    return true;
}

void end_sample(sample *s) {
    free(s->best);
    s->best = NULL;
}
