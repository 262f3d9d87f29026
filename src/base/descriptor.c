#include "base/descriptor.h"

#include "base/sizes.h"

#include <string.h>

enum { LARGEST_DESC = 4096 };

bool clt_copy_desc(void *to, size_t size, const void *desc, const char *type_name, text *why) {
    memset(to, 0, size);
    if (!desc) return true;
    size_t given = *(const size_t *)desc;
    if (given < sizeof given || given > LARGEST_DESC || given % sizeof given) {
        clt_print(why, "the descriptor's `size` is %zu: set it to sizeof(%s)", given, type_name);
        return false;
    }
    memcpy(to, desc, min_size(size, given));
    for (size_t i = size; i < given; i++) {
        if (!((const char *)desc)[i]) continue;
        clt_print(why, "the %s sets a field that only a later version of cleat has", type_name);
        return false;
    }
    return true;
}
