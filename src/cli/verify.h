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

enum { FILL_VALUE = 7 };

#endif
