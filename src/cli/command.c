#include "cli/command.h"

#include "base/os.h"
#include "base/sizes.h"
#include "cli/progress.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

static const struct {
    option_set bit;
    const char *name, *value, *help;
} known[] = {
    {OPTION_OUTPUT, "output", "FILE",
     "write here, in the format that the name says (default: CSV on stdout)"},
    {OPTION_DEVICE, "device", "WHICH",
     "an index, cpu, gpu or part of a name (default: $CLEAT_DEVICE, else the fastest)"},
    {OPTION_TYPE, "type", "TYPE", "int8 to int64, uint8 to uint64, float16, float32 or float64"},
    {OPTION_K, "neighbours", "N", "how many for each query, from 1 to 1024 (default: 10)"},
    {OPTION_METRIC, "metric", "WHICH", "ssd or sad (default: ssd)"},
    {OPTION_DISTANCES, "distances", "FILE", "write the neighbours' distances here"},
    {OPTION_MEMORY, "memory", "SIZE",
     "the most to use for data, as in 500M or 2G (default: up to 1G)"},
    {OPTION_TIME, "time", NULL, "print the time of each step to stderr"},
    {OPTION_VERIFY, "verify", NULL, "compare the result with a plain CPU computation"},
    {OPTION_DECIMAL, "decimal", "MARK",
     "point or comma, for text in which 1,234 could mean either"},
    {OPTION_SHAPE, "shape", "SIZES",
     "ROWSxWIDTH; MxKxN for matmul; QUERIESxBASExWIDTH for nearest"},
    {OPTION_REPEAT, "repeat", "N",
     "time this many runs (default: as many as fit in half a second)"},
    {OPTION_JSON, "json", NULL, "print JSON, one object a line"},
};

enum { FIRST_LONG_OPTION = 256, DEFAULT_NEIGHBOURS = 10 };

static const char *speaker = "cleat";

void set_speaker(const char *name) {
    speaker = name;
}

/* As getopt takes it; "" for an option that has only its long name. */
static const char *letter_of(option_set which) {
    return which == OPTION_OUTPUT ? "o:" : which == OPTION_K ? "k:" : "";
}

static void say(const char *format, va_list args) {
    text message = {0};
    clt_vprint(&message, format, args);
    clear_progress();
    clt_print_stderr("%s: %s\n", speaker, clt_string(&message));
    clt_text_free(&message);
}

#define SAY(format)                                                                                \
    do {                                                                                           \
        va_list args;                                                                              \
        va_start(args, format);                                                                    \
        say(format, args);                                                                         \
        va_end(args);                                                                              \
    } while (0)

void note(const char *format, ...) {
    SAY(format);
}

bool fail(const char *format, ...) {
    SAY(format);
    return false;
}

int misuse(const command *c, const char *format, ...) {
    SAY(format);
    if (c)
        fprintf(stderr, "usage: cleat %s %s (see cleat %s --help)\n", c->name, c->operands,
                c->name);
    else
        fprintf(stderr, "see cleat --help\n");
    return EXIT_USAGE;
}

void print_help(const command *c) {
    printf("usage: cleat %s %s\n\n%s.\n%s\n%s", c->name, c->operands, c->summary, c->details,
           c->accepts ? "\noptions:\n" : "");
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (!(c->accepts & known[i].bit)) continue;
        const char *letter = letter_of(known[i].bit);
        int width = *letter ? printf("  -%c, ", *letter) : printf("  ");
        width += printf("--%s %s", known[i].name, known[i].value ? known[i].value : "");
        printf("%*s%s\n", 22 - width, "", known[i].help);
    }
    printf("\nexample:\n  %s\n", c->example);
}

bool parse_sizes(const char *spec, layout *l) {
    for (l->rank = 0; l->rank < MOST_DIMENSIONS && clt_parse_count(&spec, &l->sizes[l->rank++]);
         spec++)
        if (*spec != 'x' && *spec != 'X') return !*spec;
    return false;
}

bool parse_size(const char *at, size_t *size) {
    const char *units = "KMG";
    if (!clt_parse_count(&at, size) || !*size) return false;
    const char *unit = *at ? strchr(units, *at) : NULL;
    if (unit) *size = times(*size, (size_t)1 << 10 * (unit - units + 1));
    return !at[unit != NULL];
}

char decimal_named(const char *word) {
    if (strcmp(word, "point") == 0 || strcmp(word, ".") == 0) return '.';
    return strcmp(word, "comma") == 0 || strcmp(word, ",") == 0 ? ',' : 0;
}

/* False if the value is not one that the option takes. */
static bool set_option(options *o, option_set which, const char *value) {
    switch (which) {
    case OPTION_OUTPUT: o->output = strcmp(value, "-") == 0 ? NULL : value; return *value;
    case OPTION_DEVICE: o->device = value; return *value;
    case OPTION_SHAPE: o->shape = value; return true;
    case OPTION_TYPE: return (o->type = clt_type_named(value)) != CLEAT_NO_TYPE;
    case OPTION_REPEAT: return clt_parse_count(&value, &o->repeat) && !*value && o->repeat;
    case OPTION_DISTANCES: o->distances = value; return *value;
    case OPTION_MEMORY: return parse_size(value, &o->memory);
    case OPTION_K:
        return clt_parse_count(&value, &o->k) && !*value && o->k && o->k <= CLEAT_MOST_NEIGHBOURS;
    case OPTION_METRIC:
        o->metric = strcmp(value, "sad") == 0 ? CLEAT_SAD : CLEAT_SSD;
        return o->metric == CLEAT_SAD || strcmp(value, "ssd") == 0;
    case OPTION_DECIMAL: return (o->decimal = decimal_named(value)) != 0;
    case OPTION_TIME: return o->time = true;
    case OPTION_VERIFY: return o->verify = true;
    default: return o->json = true;
    }
}

static int take_option(options *o, int found, char **argv) {
    const command *c = o->command;
    if (found == ':') return misuse(c, "%s needs a value", argv[optind - 1]);
    if (found == '?' && optopt > 0 && optopt < FIRST_LONG_OPTION)
        return misuse(c, "`cleat %s` has no option -%c", c->name, optopt);
    if (found == '?') return misuse(c, "`cleat %s` has no option %s", c->name, argv[optind - 1]);
    size_t i = 0;
    while (found != FIRST_LONG_OPTION + (int)i && found != *letter_of(known[i].bit))
        i++;
    if (set_option(o, known[i].bit, optarg)) return EXIT_DONE;
    return misuse(c, "--%s cannot be \"%s\": %s", known[i].name, optarg, known[i].help);
}

bool parse_options(const command *c, int argc, char **argv, options *o, int *status) {
    struct option table[COUNT_OF(known) + 2] = {{"help", no_argument, NULL, 'h'}};
    char letters[16] = ":h";
    for (size_t i = 0, count = 1, length = 2; i < COUNT_OF(known); i++) {
        if (!(c->accepts & known[i].bit)) continue;
        table[count++] =
            (struct option){known[i].name, known[i].value ? required_argument : no_argument, NULL,
                            FIRST_LONG_OPTION + (int)i};
        length += (size_t)snprintf(letters + length, sizeof letters - length, "%s",
                                   letter_of(known[i].bit));
    }
    *o = (options){.command = c, .k = DEFAULT_NEIGHBOURS};
    *status = EXIT_DONE;
    for (int found;
         *status == EXIT_DONE && (found = getopt_long(argc, argv, letters, table, NULL)) != -1;) {
        if (found == 'h') {
            print_help(c);
            return false;
        }
        *status = take_option(o, found, argv);
    }
    o->operands = argv + optind;
    o->operand_count = (size_t)(argc - optind);
    if (*status == EXIT_DONE &&
        (o->operand_count < c->least_operands || o->operand_count > c->most_operands))
        *status = misuse(c, "`cleat %s` takes %s%zu argument%s, but got %zu", c->name,
                         c->least_operands < c->most_operands ? "at most " : "", c->most_operands,
                         clt_plural(c->most_operands), o->operand_count);
    return *status == EXIT_DONE;
}

/* A user has no use for the line of this program that made the call. */
static void print_message(const cleat_message *message, void *user) {
    (void)user;
    note("%s", message->text);
}

cleat_device *open_chosen_device(const options *o) {
    cleat_device *device = cleat_open_with_at(
        &(cleat_device_desc){sizeof(cleat_device_desc), o->device, .handler = print_message}, NULL);
    if (cleat_device_status(device) == CLEAT_OK) return device;
    cleat_close(device);
    return NULL;
}
