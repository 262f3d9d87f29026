/* A copy of 40 MB from one wrapped host array to another. */
#include "timing.h"

#include <cleat/cleat.h>

enum { COUNT = 10000000 };

static void copy(void *context) {
    cleat_array **arrays = context;
    require(cleat_copy(arrays[0], arrays[1]) == CLEAT_OK, "the copy");
}

int main(void) {
    static _Alignas(16) uint32_t from[COUNT], to[COUNT];
    cleat_device *device = cleat_open(NULL);
    cleat_array *arrays[] = {cleat_wrap(device, CLEAT_U32, cleat_vector(COUNT), from),
                             cleat_wrap(device, CLEAT_U32, cleat_vector(COUNT), to)};
    for (uint32_t i = 0; i < COUNT; i++)
        from[i] = i;
    copy(arrays);
    for (uint32_t i = 0; i < COUNT; i++)
        require(to[i] == i, "the copy's result");
    measure("wrapped_copy", copy, arrays, 1);
    return cleat_close(device) != CLEAT_OK;
}
