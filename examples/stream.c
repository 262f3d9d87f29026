/* A double-buffered stream. While the device works on one chunk, the next is produced and uploaded,
 * and the one before is downloaded. The library orders the commands that share an array. */
#include <cleat/cleat.h>
#include <stdio.h>

enum { CHUNK = 1 << 20, CHUNKS = 16 };

static const char source[] = "kernel void twice(global uint *x) { x[get_global_id(0)] *= 2; }";

typedef struct {
    uint32_t *host; /* pinned, so that its transfers overlap kernels */
    cleat_array *array;
    cleat_event *done;
} slot;

static void send(slot *s, cleat_kernel *twice, uint32_t chunk) {
    for (uint32_t i = 0; i < CHUNK; i++)
        s->host[i] = chunk * CHUNK + i;
    cleat_event_free(cleat_write_async(s->array, CLEAT_U32, s->host, CHUNK));
    CLEAT_LAUNCH(twice, cleat_over(s->array), s->array);
    s->done = cleat_download_async(s->array, CLEAT_U32, s->host, CHUNK);
}

static cleat_status receive(slot *s, uint64_t *total) {
    cleat_status status = cleat_wait(s->done); /* fails if any step of this chunk did */
    cleat_event_free(s->done);
    for (uint32_t i = 0; status == CLEAT_OK && i < CHUNK; i++)
        *total += s->host[i];
    return status;
}

int main(void) {
    cleat_device *device = cleat_open(NULL);
    cleat_kernel *twice = cleat_compile(device, source, "twice");
    slot slots[2];
    for (int i = 0; i < 2; i++)
        slots[i] = (slot){.host = cleat_host_alloc(device, CHUNK * sizeof(uint32_t)),
                          .array = cleat_empty(device, CLEAT_U32, cleat_vector(CHUNK))};

    uint64_t total = 0;
    bool failed = !slots[0].host || !slots[1].host;
    for (uint32_t chunk = 0; !failed && chunk <= CHUNKS; chunk++) {
        if (chunk < CHUNKS) send(&slots[chunk % 2], twice, chunk);
        if (chunk > 0) failed = receive(&slots[(chunk - 1) % 2], &total) != CLEAT_OK;
    }
    cleat_close(device);
    if (!failed) printf("total %llu\n", (unsigned long long)total);
    return failed;
}
