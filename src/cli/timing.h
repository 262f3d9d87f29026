/* Timing a job on random data, for `bench` and `tune`. Each prints its own message when it fails.
 */
#ifndef CLEAT_CLI_TIMING_H
#define CLEAT_CLI_TIMING_H

#include "cli/job.h"

/* `sizes` is as --shape gives it. Free the job whether or not this succeeds. */
bool make_random_job(job *j, const computation *what, const options *o, cleat_device *device,
                     const layout *sizes);

/* Verifies one result, and then takes the median for one call over about `budget` seconds. */
bool time_job(job *j, double budget, double *median);

#endif
