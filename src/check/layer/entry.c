/* The two ways into a program.
 *
 * A loader that has layers calls clInitLayer. One that has none, such as the CUDA toolkit's, loads
 * this as its first driver. This then loads the real drivers, patches their dispatch tables in
 * place, and offers no platform of its own. The loader goes on to list the real ones, in its usual
 * order, and no object is wrapped. Whichever way comes first is the only one taken. */
#include "base/file.h"
#include "base/os.h"
#include "base/sizes.h"
#include "check/layer/dispatch.h"
#include "check/protocol.h"

#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
enum { MOST_DRIVERS = 16, MOST_PLATFORMS = 16 };

static struct {
    const void *patched;
    cl_icd_dispatch original;
} drivers[MOST_DRIVERS];
static size_t driver_count;

const cl_icd_dispatch *driver_of(const void *object) {
    for (size_t i = 1; object && i < driver_count; i++)
        if (*(const void *const *)object == drivers[i].patched) return &drivers[i].original;
    return &drivers[0].original;
}

static void add_hooks(cl_icd_dispatch *table) {
    static void (*const files[])(cl_icd_dispatch *) = {
        hook_contexts, hook_lifetimes, hook_queries, hook_memory, hook_programs, hook_kernels,
        hook_launches, hook_transfers, hook_images,  hook_maps,   hook_svm,      hook_events};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        files[i](table);
}

static cl_int answer(const void *value, size_t size, size_t room, void *to, size_t *needed) {
    if (needed) *needed = size;
    if (to && room < size) return CL_INVALID_VALUE;
    if (to) memcpy(to, value, size);
    return CL_SUCCESS;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EXPORTED cl_int clGetLayerInfo(cl_layer_info what, size_t room, void *to, size_t *needed) {
    cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    return what == CL_LAYER_API_VERSION ? answer(&version, sizeof version, room, to, needed)
                                        : CL_INVALID_VALUE;
}

EXPORTED cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch *target, cl_uint *own_entries,
                            const cl_icd_dispatch **own) {
    static cl_icd_dispatch table;
    if (driver_count || !clt_env(FOLDER_VARIABLE)) return CL_INVALID_OPERATION;
    size_t bytes = min_size(entries * sizeof(void *), sizeof table);
    memcpy(&drivers[driver_count++].original, target, bytes);
    table = drivers[0].original;
    add_hooks(&table);
    *own_entries = (cl_uint)(bytes / sizeof(void *));
    *own = &table;
    return CL_SUCCESS;
}

/* An older driver's table ends early, and what follows it must not be touched. */
static size_t table_bytes(cl_platform_id platform, const cl_icd_dispatch *table) {
    char version[256] = "";
    table->clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version - 1, version, NULL);
    if (strcmp(version, "OpenCL 1.2") < 0) return offsetof(cl_icd_dispatch, clCreateSubDevices);
    if (strcmp(version, "OpenCL 2.0") < 0)
        return offsetof(cl_icd_dispatch, clGetDeviceIDsFromD3D11KHR);
    if (strcmp(version, "OpenCL 2.1") < 0)
        return offsetof(cl_icd_dispatch, clGetKernelSubGroupInfoKHR);
    if (strcmp(version, "OpenCL 2.2") < 0)
        return offsetof(cl_icd_dispatch, clSetProgramReleaseCallback);
    return strcmp(version, "OpenCL 3.0") < 0
               ? offsetof(cl_icd_dispatch, clCreateBufferWithProperties)
               : sizeof *table;
}

static void patch(cl_platform_id platform) {
    cl_icd_dispatch *table = *(cl_icd_dispatch **)platform, hooked = {0};
    for (size_t i = 0; i < driver_count; i++)
        if (drivers[i].patched == table) return;
    size_t bytes = table_bytes(platform, table),
           before = (uintptr_t)table % (size_t)sysconf(_SC_PAGESIZE);
    if (driver_count == MOST_DRIVERS ||
        mprotect((char *)table - before, before + bytes, PROT_READ | PROT_WRITE) != 0)
        return;
    memcpy(&hooked, table, bytes);
    drivers[driver_count].original = hooked;
    drivers[driver_count++].patched = table;
    add_hooks(&hooked);
    memcpy(table, &hooked, bytes);
}

static void load_driver(const char *name) {
    void *library = *name ? dlopen(name, RTLD_NOW) : NULL;
    if (!library || dlsym(library, "cleat_check_layer")) return;
    void *(*address_of)(const char *);
    cl_int (*list)(cl_uint, cl_platform_id *, cl_uint *) = NULL;
    *(void **)&address_of = dlsym(library, "clGetExtensionFunctionAddress");
    if (address_of) *(void **)&list = address_of("clIcdGetPlatformIDsKHR");
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    if (!list || list(MOST_PLATFORMS, platforms, &count) != CL_SUCCESS) return;
    for (size_t i = 0; i < min_size(count, MOST_PLATFORMS); i++)
        patch(platforms[i]);
}

static void load_listed(text *names, const char *separators) {
    char *rest;
    for (char *name = names->length ? strtok_r(names->data, separators, &rest) : NULL; name;
         name = strtok_r(NULL, separators, &rest))
        load_driver(name);
    clt_text_free(names);
}

static void load_registered(const folder_entry *entry, void *unused) {
    (void)unused;
    text names = {0};
    if (clt_ends_with_nocase(entry->path, ".icd")) clt_read_file(entry->path, 4096, &names);
    load_listed(&names, "\r\n");
}

EXPORTED const char cleat_check_layer = 1; /* how this library knows itself among the drivers */

static cl_int list_no_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    (void)room, (void)platforms;
    if (!driver_count && clt_env(FOLDER_VARIABLE)) {
        text names = {0};
        /* The loader has cut the variable at its first colon, in place. Child processes need it
         * whole. */
        if (clt_env(DRIVERS_VARIABLE)) {
            clt_print(&names, "%s", clt_env(DRIVERS_VARIABLE));
            setenv("OCL_ICD_FILENAMES", clt_string(&names), 1);
        }
        load_listed(&names, ":");
        clt_list_folder(clt_env("OCL_ICD_VENDORS") ? clt_env("OCL_ICD_VENDORS")
                                                   : "/etc/OpenCL/vendors",
                        load_registered, NULL);
    }
    if (count) *count = 0;
    return CL_PLATFORM_NOT_FOUND_KHR;
}

EXPORTED void *clGetExtensionFunctionAddress(const char *name) {
    union {
        cl_int (*function)(cl_uint, cl_platform_id *, cl_uint *);
        void *address;
    } list = {list_no_platforms};
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? list.address : NULL;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
