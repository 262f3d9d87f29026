/* The commands, and the options that the command line gave one. */
#ifndef CLEAT_CLI_COMMAND_H
#define CLEAT_CLI_COMMAND_H

#include "formats/layout.h"

#include <cleat/cleat.h>

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2 };

typedef enum {
    OPTION_OUTPUT = 1 << 0,
    OPTION_DEVICE = 1 << 1,
    OPTION_TYPE = 1 << 2,
    OPTION_TIME = 1 << 3,
    OPTION_VERIFY = 1 << 4,
    OPTION_DECIMAL = 1 << 5,
    OPTION_SHAPE = 1 << 6,
    OPTION_REPEAT = 1 << 7,
    OPTION_JSON = 1 << 8,
    OPTION_MEMORY = 1 << 9,
    OPTION_K = 1 << 10,
    OPTION_METRIC = 1 << 11,
    OPTION_DISTANCES = 1 << 12,
    COMPUTING_OPTIONS = OPTION_OUTPUT | OPTION_DEVICE | OPTION_TYPE | OPTION_TIME | OPTION_VERIFY,
} option_set;

typedef struct {
    const struct command *command;
    char **operands;
    size_t operand_count;
    const char *output, *distances, *device, *shape;
    cleat_metric metric;
    cleat_type type;
    char decimal;
    size_t repeat, memory, k;
    bool time, verify, json;
} options;

typedef struct command {
    const char *name, *operands, *summary, *details, *example;
    size_t least_operands, most_operands;
    unsigned accepts; /* an option_set */
    int (*run)(const options *o);
    int (*run_raw)(int argc,
                   char **argv); /* in place of `run`, for one that parses its own options */
} command;

extern const command devices_command, sad_command, ssd_command, add_command, iota_command,
    copy_command, matmul_command, nearest_command, bench_command, tune_command, run_command,
    check_command;

/* argv[0] is the command's name. False if the program should now exit with `status`. */
bool parse_options(const command *c, int argc, char **argv, options *o, int *status);
void print_help(const command *c);

/* Reads sizes such as "10000x1000" into the layout. */
bool parse_sizes(const char *spec, layout *l);

char decimal_named(const char *word); /* '.', ',' or 0 */

/* A number above 0, which may end in K, M or G. */
bool parse_size(const char *at, size_t *size);

/* Each prints "cleat: ..." to stderr, or another speaker's name, which must last. */
void set_speaker(const char *name);
void note(const char *format, ...) PRINTF_LIKE(1);
bool fail(const char *format, ...) PRINTF_LIKE(1);                    /* returns false */
int misuse(const command *c, const char *format, ...) PRINTF_LIKE(2); /* returns EXIT_USAGE */

/* NULL, after a message, if it does not open. */
cleat_device *open_chosen_device(const options *o);

#endif
