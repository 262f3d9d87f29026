#include "diagnose/geometry.h"

#include "base/sizes.h"

#include <stdio.h>
#include <string.h>

/* Enough work-items to hide latency on every GPU, and few enough to fit several groups on a core.
 */
enum { GOOD_GROUP = 256 };

static const char axes[] = "xyz";

label clt_size_label(const size_t size[3], size_t dimensions) {
    label result = {""};
    for (size_t d = 0, used = 0; d < dimensions && d < 3; d++)
        used +=
            (size_t)snprintf(result.s + used, sizeof result.s - used, d ? "x%zu" : "%zu", size[d]);
    return result;
}

static size_t largest_divisor(size_t of, size_t at_most) {
    size_t divisor = max_size(min_size(of, at_most), 1);
    while (of % divisor)
        divisor--;
    return divisor;
}

/* Shrinks the longest side until the group fits, keeping each side a divisor of the global size. */
static label nearest_group(const geometry *launch, const group_limits *limits) {
    size_t local[3], most = min_size(limits->device_group, limits->kernel_group);
    for (size_t d = 0; d < 3; d++)
        local[d] =
            largest_divisor(launch->global[d], min_size(launch->local[d], limits->extent[d]));
    while (volume(local) > max_size(most, 1)) {
        size_t longest = local[1] >= local[0];
        if (local[2] >= local[longest]) longest = 2;
        local[longest] = largest_divisor(launch->global[longest], local[longest] - 1);
    }
    return clt_size_label(local, launch->dimensions);
}

static bool group_is_too_large(const geometry *launch, const group_limits *limits, text *why) {
    size_t items = volume(launch->local);
    if (items > limits->device_group || items > limits->kernel_group) {
        bool by_device = items > limits->device_group;
        return clt_fault(
            why, "local size %s makes a work-group of %zu work-items, but %s allows at most %zu",
            clt_size_label(launch->local, launch->dimensions).s, items,
            by_device ? "the device" : "this kernel's use of registers",
            by_device ? limits->device_group : limits->kernel_group);
    }
    for (size_t d = 0; d < launch->dimensions; d++) {
        if (launch->local[d] <= limits->extent[d]) continue;
        return clt_fault(why,
                         "local size %s is %zu along %c, but the device allows at most %zu there",
                         clt_size_label(launch->local, launch->dimensions).s, launch->local[d],
                         axes[d], limits->extent[d]);
    }
    return false;
}

bool clt_group_fault(const geometry *launch, const group_limits *limits, text *why) {
    if (volume(launch->local) == 0)
        return clt_fault(why, "local size %s holds no work-items: each side must be at least 1",
                         clt_size_label(launch->local, launch->dimensions).s);
    if (limits->required[0] && memcmp(limits->required, launch->local, sizeof launch->local) != 0)
        return clt_fault(
            why, "the local size is %s, but the kernel declares reqd_work_group_size %s: use that",
            clt_size_label(launch->local, 3).s, clt_size_label(limits->required, 3).s);
    if (!group_is_too_large(launch, limits, why)) return false;
    return clt_fault(why, ": the nearest legal local size is %s", nearest_group(launch, limits).s);
}

bool clt_remainder_fault(const geometry *launch, text *why) {
    size_t rounded[3], divisors[3];
    for (size_t d = 0; d < 3; d++)
        rounded[d] = round_up(launch->global[d], launch->local[d]);
    if (memcmp(rounded, launch->global, sizeof rounded) == 0) return false;
    for (size_t d = 0; d < 3; d++)
        divisors[d] = largest_divisor(launch->global[d], launch->local[d]);
    size_t n = launch->dimensions;
    return clt_fault(
        why,
        "global size %s is not a multiple of local size %s: use %s and guard the kernel, or "
        "use local size %s",
        clt_size_label(launch->global, n).s, clt_size_label(launch->local, n).s,
        clt_size_label(rounded, n).s, clt_size_label(divisors, n).s);
}

/* The largest divisor made of whole warps; failing that, the largest of any kind. */
static size_t best_width(size_t global, size_t at_most, size_t warp) {
    for (size_t width = at_most / warp * warp; width; width -= warp)
        if (global % width == 0) return width;
    return largest_divisor(global, at_most);
}

void clt_choose_group(geometry *launch, const group_limits *limits, bool may_round_up) {
    if (limits->required[0]) {
        memcpy(launch->local, limits->required, sizeof launch->local);
        return;
    }
    size_t room = min_size(GOOD_GROUP, min_size(limits->device_group, limits->kernel_group));
    for (size_t d = 0; d < 3; d++) {
        size_t global = launch->global[d], at_most = max_size(min_size(room, limits->extent[d]), 1);
        size_t warp = d == 0 ? max_size(limits->group_multiple, 1) : 1;
        /* Rounding up picks from few sizes, since CPU drivers compile a kernel anew for each. */
        size_t width = at_most;
        if (!may_round_up)
            width = best_width(global, at_most, warp);
        else if (launch->dimensions > 1 || d > 0)
            while (width > 1 && width / 2 >= global)
                width /= 2;
        launch->local[d] = width;
        room /= width;
    }
}
