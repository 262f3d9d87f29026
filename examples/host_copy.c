/* A copy between two wrapped host arrays. There is no map to forget: the result is in `to` when
 * the call returns, on every vendor's device. */
#include <cleat/cleat.h>
#include <stdio.h>

int main(void) {
    float from[4] = {1, 2, 3, 4}, to[4] = {0};
    cleat_device *device = cleat_open(NULL);
    cleat_status status = cleat_copy(cleat_wrap(device, CLEAT_F32, cleat_vector(4), from),
                                     cleat_wrap(device, CLEAT_F32, cleat_vector(4), to));
    if (status == CLEAT_OK) printf("%g %g %g %g\n", to[0], to[1], to[2], to[3]);
    cleat_close(device);
    return status != CLEAT_OK;
}
