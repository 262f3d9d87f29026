/* A job whose result has a row for each row of its inputs, done a few rows at a time. */
#ifndef CLEAT_CLI_STREAM_H
#define CLEAT_CLI_STREAM_H

#include "cli/job.h"

/* Whether the planned job can be, and is too large for the budget or the device. */
bool must_stream(const job *j, const operand_file *files);

/* From the open files to the committed result. Prints its own message when it fails. */
bool stream_job(const job *whole, operand_file *files);

#endif
