/* Lists of neighbours on the host. */
#ifndef CLEAT_CLI_NEAREST_NEIGHBOURS_H
#define CLEAT_CLI_NEAREST_NEIGHBOURS_H

#include "cli/table.h"

/* Both are all ones in a place that is empty. */
typedef struct {
    uint64_t distance, id;
} neighbour;

static inline bool is_nearer(neighbour a, neighbour b) {
    return a.distance != b.distance ? a.distance < b.distance : a.id < b.id;
}

/* Tables of uint32 or uint64. Without `distances`, they are taken to be 0. */
neighbour neighbour_at(const table *ids, const table *distances, size_t index);
void set_neighbour(table *ids, table *distances, size_t index, neighbour value);

/* Puts the candidate into its place among the `k` in order, if it has one. */
bool insert_neighbour(neighbour *list, size_t k, neighbour candidate);

#endif
