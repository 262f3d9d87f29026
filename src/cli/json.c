#include "cli/json.h"

#include "cli/command.h"

bool print_json_line(json_t *object) {
    if (!object) return fail("cannot make JSON: a name is not UTF-8, or memory is exhausted");
    json_dumpf(object, stdout, JSON_COMPACT | JSON_REAL_PRECISION(6));
    putchar('\n');
    json_decref(object);
    return true;
}
