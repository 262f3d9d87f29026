#include "cli/nearest/neighbours.h"

static void set_element(table *t, size_t index, uint64_t value) {
    if (t->layout.type == CLEAT_U32)
        ((uint32_t *)t->values)[index] = (uint32_t)value;
    else
        ((uint64_t *)t->values)[index] = value;
}

neighbour neighbour_at(const table *ids, const table *distances, size_t index) {
    uint64_t id = value_at(ids, index).u;
    if (id == clt_largest_count(ids->layout.type)) return (neighbour){UINT64_MAX, UINT64_MAX};
    return (neighbour){distances ? value_at(distances, index).u : 0, id};
}

void set_neighbour(table *ids, table *distances, size_t index, neighbour value) {
    set_element(ids, index, value.id);
    set_element(distances, index, value.distance);
}

bool insert_neighbour(neighbour *list, size_t k, neighbour candidate) {
    size_t place = k;
    for (; place && is_nearer(candidate, list[place - 1]); place--)
        if (place < k) list[place] = list[place - 1];
    if (place < k) list[place] = candidate;
    return place < k;
}
