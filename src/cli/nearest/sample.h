/* A plain CPU search that a result is compared with. It shares no code with the kernels. Where all
 * of the queries would take too long, it has an even sample of them. */
#ifndef CLEAT_CLI_NEAREST_SAMPLE_H
#define CLEAT_CLI_NEAREST_SAMPLE_H

#include "cli/nearest/neighbours.h"

#include <cleat/nearest.h>

typedef struct {
    const table *queries;
    cleat_metric metric;
    size_t k, step;     /* it has the queries whose number is a multiple of `step` */
    size_t first_query; /* the number of the table's first */
    neighbour *best;
} sample;

size_t sample_step(size_t queries, size_t base_bytes);

/* Once the fields above `best` are set. Each prints its own message when it fails. */
bool begin_sample(sample *s);
void add_to_sample(sample *s, const table *rows, uint64_t first_id);
bool matches_sample(const sample *s, const table *ids, const table *distances);
void end_sample(sample *s);

#endif
