#include "cli/command.h"
#include "cli/json.h"

#include <stdio.h>
#include <string.h>

static const char *kind_name(cleat_device_kind kind) {
    return kind == CLEAT_GPU ? "gpu" : kind == CLEAT_CPU ? "cpu" : "other";
}

static void print_text(const cleat_device_list *list, size_t index) {
    const cleat_device_info *d = list->devices[index];
    const size_t *extent = d->max_group_extent;
    printf("%s%zu: %s (%s, %u compute units)\n", index ? "\n" : "", index, d->name,
           kind_name(d->kind), (unsigned)d->compute_units);
    if (index == list->preferred) printf("   default          %s\n", list->reason);
    printf("   platform         %s, driver %s\n", d->platform, d->driver);
    printf("   version          %s\n", d->version);
    printf("   work-group       at most %zu work-items, and %zux%zux%zu along x, y and z\n",
           d->max_group_size, extent[0], extent[1], extent[2]);
    printf("   local memory     %s\n", clt_bytes_label(d->local_memory).s);
    printf("   constant buffer  %s\n", clt_bytes_label(d->constant_memory).s);
    printf("   memory           %s, %s; at most %s in one array\n",
           clt_bytes_label(d->global_memory).s,
           d->shares_host_memory ? "shared with the host" : "separate from the host's",
           clt_bytes_label(d->max_allocation).s);
    printf("   sub-buffers      start at multiples of %u bytes\n", (unsigned)d->base_alignment);
    printf("   float64          %s\n", d->has_float64 ? "yes" : "no");
}

static bool print_json(const cleat_device_list *list, size_t index) {
    const cleat_device_info *d = list->devices[index];
    const size_t *extent = d->max_group_extent;
    bool is_default = index == list->preferred;
    text line = {0};
    add_count_field(&line, "index", index);
    add_string_field(&line, "name", d->name);
    add_string_field(&line, "kind", kind_name(d->kind));
    add_string_field(&line, "vendor", d->vendor);
    add_string_field(&line, "platform", d->platform);
    add_string_field(&line, "version", d->version);
    add_string_field(&line, "driver", d->driver);
    add_flag_field(&line, "default", is_default);
    if (is_default) add_string_field(&line, "reason", list->reason);
    add_count_field(&line, "compute_units", d->compute_units);
    add_count_field(&line, "max_group_size", d->max_group_size);
    add_field(&line, "max_group_extent", "[%zu,%zu,%zu]", extent[0], extent[1], extent[2]);
    add_count_field(&line, "local_memory", d->local_memory);
    add_count_field(&line, "constant_memory", d->constant_memory);
    add_count_field(&line, "global_memory", d->global_memory);
    add_count_field(&line, "max_allocation", d->max_allocation);
    add_count_field(&line, "base_alignment", d->base_alignment);
    add_flag_field(&line, "shares_host_memory", d->shares_host_memory);
    add_flag_field(&line, "float64", d->has_float64);
    return print_json_line(&line);
}

static int run(const options *o) {
    cleat_device_list *list = cleat_list_devices();
    if (!list) return !fail("out of memory");
    bool done = true;
    for (size_t i = 0; i < list->count; i++) {
        if (o->json)
            done &= print_json(list, i);
        else
            print_text(list, i);
    }
    fflush(stdout);
    if (list->preferred == list->count) done = fail("%s", list->reason);
    for (const char *line = list->advice; *line; line += strspn(line, "\n")) {
        note("%.*s", (int)strcspn(line, "\n"), line);
        line += strcspn(line, "\n");
    }
    cleat_device_list_free(list);
    return done ? EXIT_DONE : EXIT_FAILED;
}

const command devices_command = {
    "devices",
    "[--json]",
    "List the OpenCL devices and their limits",
    "Also says which is the default and why, and names drivers that are installed but unusable.",
    "cleat devices",
    0,
    0,
    OPTION_JSON,
    .run = run};
