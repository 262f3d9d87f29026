/* The public helpers of <cleat/types.h> that need no table of element types. */
#include <cleat/types.h>

const char *cleat_version(void) {
    return CLEAT_VERSION;
}

const char *cleat_status_name(cleat_status status) {
#define NAME(name, value, text)                                                                    \
    case name: return #name;
    switch (status) { CLEAT_STATUSES(NAME) }
    return "unknown status";
}

const char *cleat_status_text(cleat_status status) {
#define TEXT(name, value, text)                                                                    \
    case name: return text;
    switch (status) { CLEAT_STATUSES(TEXT) }
    return "unknown status";
}

cleat_shape cleat_vector(size_t count) {
    return (cleat_shape){1, count};
}
cleat_shape cleat_matrix(size_t rows, size_t columns) {
    return (cleat_shape){rows, columns};
}
cleat_range cleat_range1(size_t x) {
    return (cleat_range){1, x, 1, 1};
}
cleat_range cleat_range2(size_t x, size_t y) {
    return (cleat_range){2, x, y, 1};
}
cleat_range cleat_range3(size_t x, size_t y, size_t z) {
    return (cleat_range){3, x, y, z};
}
