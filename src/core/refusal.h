/* A call that is refused must still mark what it would have written, on whatever device that is. */
#ifndef CLEAT_CORE_REFUSAL_H
#define CLEAT_CORE_REFUSAL_H

#include <cleat/launch.h>

/* Refuses work on the device of each array in turn, apart from `done`. Only the first reports it.
 * It takes each device's lock itself. */
cleat_status clt_refuse_everywhere(const cleat_message *why, const cleat_arg *args, size_t count,
                                   const cleat_device *done);

#endif
