/* The seconds that an NVIDIA card takes for one pair of bytes, when it does nothing else. */
#include "timing.h"

#include <cleat/cleat.h>

enum { ITEMS = 1 << 21, TURNS = 256, CHAINS = 16 };

static const char source[] =
    "kernel void differences(global uint *out, uint a, int turns) {\n"
    "    uint totals[16] = {0}, b = get_global_id(0) % 2, all = 0;\n"
    "    _Pragma(\"unroll 8\") for (int turn = 0; turn < turns; turn++)\n"
    "        _Pragma(\"unroll\") for (int i = 0; i < 16; i++)\n"
    "            __asm__ volatile(\"vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;\"\n"
    "                             : \"+r\"(totals[i]) : \"r\"(a + i), \"r\"(b));\n"
    "    _Pragma(\"unroll\") for (int i = 0; i < 16; i++) all += totals[i];\n"
    "    out[get_global_id(0)] = all;\n"
    "}\n";

typedef struct {
    cleat_kernel *kernel;
    cleat_array *out;
} bench;

static void run(void *context) {
    bench *b = context;
    for (int i = 0; i < 16; i++)
        CLEAT_LAUNCH(b->kernel, cleat_each(b->out), cleat_out(b->out), 1, TURNS);
    require(cleat_array_status(b->out) == CLEAT_OK, "the launch");
}

int main(void) {
    cleat_device *device = cleat_open(NULL);
    bench b = {cleat_compile(device, source, NULL),
               cleat_empty(device, CLEAT_U32, cleat_vector(ITEMS))};
    run(&b);
    uint32_t first = 0;
    require(!cleat_download_u32(cleat_view(b.out, 0, cleat_vector(1)), &first, 1) &&
                first == TURNS * CHAINS * (CHAINS + 1) / 2,
            "the total");
    measure("vabsdiff4", run, &b, 16.0 * ITEMS * TURNS * CHAINS * 4);
    return cleat_close(device) != CLEAT_OK;
}
