#include "check/twin/registers.h"

#include "base/sizes.h"
#include "check/layer/ptxas.h"

enum { REGISTERS = 65536, MOST_FOR_ONE = 255, GROUP_STEP = 128, REGISTER_STEP = 8 };

unsigned registers_allowed(const cleat_device_info *device, size_t group_size) {
    if (!device->compute_capability || !group_size || group_size > device->max_group_size) return 0;
    size_t most = REGISTERS / round_up(group_size, GROUP_STEP) / REGISTER_STEP * REGISTER_STEP;
    return most < MOST_FOR_ONE ? (unsigned)most : 0;
}

/* Checks mostly wait for memory, and their rare paths take registers that could run more groups
 * meanwhile. 64 is also what the largest group allows. For a kernel with reqd_work_group_size,
 * NVIDIA's assembler ignores the limit, and chooses one that the group can launch with. */
unsigned registers_for(const twin *t, const cleat_device_info *device, unsigned allowed) {
    enum { USUAL = 64, MORE = 128 };
    if (!device->compute_capability || t->plan.features & NEEDS_ALL_REGISTERS) return allowed;
    if (!(t->plan.features & NEEDS_MORE_REGISTERS)) return USUAL;
    return allowed && allowed < MORE ? allowed : MORE;
}

unsigned registers_needed(twin *t, const program *original) {
    if (t->has_counted_registers) return t->registers;
    t->has_counted_registers = true;
    build_job job = {t->context, t->device, .options = clt_string(&original->options)};
    register_use found = ask_ptxas(job, original->object.handle, clt_string(&t->name));
    return t->registers = (unsigned)found.registers;
}
