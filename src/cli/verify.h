/* Plain CPU computations that results are compared with. They share no code with the kernels. */
#ifndef CLEAT_CLI_VERIFY_H
#define CLEAT_CLI_VERIFY_H

#include "cli/job.h"

/* Each prints the first difference and returns false, if there is one. */
bool verify_sad(const job *j);
bool verify_ssd(const job *j);
bool verify_add(const job *j);
bool verify_iota(const job *j);
bool verify_fill(const job *j);
bool verify_copy(const job *j);
bool verify_matmul(const job *j);

uint64_t plain_distance(const uint8_t *a, const uint8_t *b, size_t width, bool squared);

enum { FILL_VALUE = 7 };

#endif
