/* `cleat nearest`, from its files to its results, in bounded memory. The queries come in batches,
 * and for each batch the base streams past, unless all of it fits on the device. */
#ifndef CLEAT_CLI_NEAREST_SEARCH_H
#define CLEAT_CLI_NEAREST_SEARCH_H

#include "cli/command.h"
#include "cli/table.h"

/* Processes that search a shard of the base each. All of them call each function together. */
typedef struct {
    size_t rank, size;
    size_t (*least_of)(size_t own); /* or 2^31 - 1, if that is less */
    /* Leaves the best of all with rank 0, which writes the results. False after a message. */
    bool (*merge)(table *ids, table *distances);
} team;

/* Returns the exit status. A process that is alone passes NULL. */
int run_search(const options *o, const team *members);

/* As for a computation's plan: makes matrices of the two, or says why they do not go together. */
bool plan_search(const options *o, const char *const names[2], layout *base, layout *queries);

#endif
