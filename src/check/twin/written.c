#include "check/twin/written.h"

#include "base/sizes.h"
#include "check/rules/rules.h"

static cl_mem stop_tracking(memory *root) {
    mark_all_written(root);
    if (root->shadow) remove_block(root->shadow);
    return NULL;
}

void give_up_tracking(memory *root) {
    static bool has_told;
    if (!has_told)
        send_message(RECORD_SKIPPED, "uninit-read in some buffers: their shadows do not fit in the "
                                     "budget (--shadow-memory)");
    has_told = true;
    stop_tracking(root);
}

/* Drivers fill a byte at a time if either end is odd, so the middle is done apart. */
static bool mark_range(block *b, extent e) {
    size_t begin = min_size(round_up(e.begin, 64), e.end), end = max_size(e.end / 64 * 64, begin);
    return (e.begin == begin || fill_block(b, e.begin, begin - e.begin, 255)) &&
           (begin == end || fill_block(b, begin, end - begin, 255)) &&
           (end == e.end || fill_block(b, end, e.end - end, 255));
}

cl_mem shadow_of(store *s, memory *root) {
    /* Two devices would each mark their own copy. */
    if (is_filled(root) || is_reached_unseen(root) || (root->shadow && root->shadow->store != s))
        return stop_tracking(root);
    bool is_good = true;
    if (!root->shadow) {
        root->shadow = add_block(s, FOR_WRITTEN, round_up(root->size, 64));
        if (root->shadow) root->shadow->shadowed = root;
        is_good = root->shadow && fill_block(root->shadow, 0, root->shadow->size, 0);
        root->has_new_fill = true;
    }
    for (size_t i = 0; is_good && root->has_new_fill && i < WRITTEN_RANGES; i++)
        is_good = mark_range(root->shadow, root->filled[i]);
    root->has_new_fill = false;
    if (is_good) return root->shadow->buffer;
    give_up_tracking(root);
    return NULL;
}
