/* Reads, writes, copies and fills of images, which are followed as if packed in a buffer. */
#include "check/hooks/memory.h"

extent touch_pixels(command *k, memory *m, const size_t *origin, const size_t *region,
                    likelihood reads, likelihood writes) {
    extent bytes = {0, SIZE_MAX, 0};
    if (m && !k->call.why.length &&
        !clt_image_region_fault(origin, region, m->sizes, &k->call.why)) {
        size_t pixel = m->pixel_size, row = pixel * m->sizes[0];
        clt_rectangle_fault("image", (size_t[]){origin[0] * pixel, origin[1], origin[2]},
                            (size_t[]){region[0] * pixel, region[1], region[2]}, row,
                            row * m->sizes[1], &bytes, &k->call.why);
    }
    add_touch(k, m, bytes, reads, writes);
    return bytes;
}

static size_t packed_bytes(const command *k, const memory *m, const size_t *region) {
    return m && !k->call.why.length ? m->pixel_size * region[0] * region[1] * region[2] : 0;
}

static void describe_transfer(command *k, cl_mem image, cl_bool blocks, const size_t *origin,
                              const size_t *region, size_t row_pitch, size_t slice_pitch,
                              const void *host, bool to_device) {
    memory *m = use_memory(k, image, true);
    k->blocks = blocks;
    require_host_access(k, m, !to_device, to_device);
    touch_pixels(k, m, origin, region, to_device ? NEVER : SURELY, to_device ? SURELY : NEVER);
    if (!packed_bytes(k, m, region)) return;
    /* Only with several slices does their pitch count. An array of 1-D images has it between rows.
     */
    if (region[2] == 1 && slice_pitch) {
        cl_mem_object_type type = 0;
        REAL(clGetMemObjectInfo, image, CL_MEM_TYPE, sizeof type, &type, NULL);
        if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) row_pitch = slice_pitch;
        slice_pitch = 0;
    }
    extent bytes;
    if (!clt_rectangle_fault("host", (size_t[]){0, 0, 0},
                             (size_t[]){region[0] * m->pixel_size, region[1], region[2]}, row_pitch,
                             slice_pitch, &bytes, &k->call.why))
        add_host(k, host, bytes, !to_device);
}

static cl_int hook_clEnqueueReadImage(cl_command_queue q, cl_mem image, cl_bool blocks,
                                      const size_t *origin, const size_t *region, size_t row_pitch,
                                      size_t slice_pitch, void *host, WAITS) {
    BEGIN_COMMAND(clEnqueueReadImage);
    describe_transfer(&k, image, blocks, origin, region, row_pitch, slice_pitch, host, false);
    return END_COMMAND(clEnqueueReadImage, image, blocks, origin, region, row_pitch, slice_pitch,
                       host);
}

static cl_int hook_clEnqueueWriteImage(cl_command_queue q, cl_mem image, cl_bool blocks,
                                       const size_t *origin, const size_t *region, size_t row_pitch,
                                       size_t slice_pitch, const void *host, WAITS) {
    BEGIN_COMMAND(clEnqueueWriteImage);
    describe_transfer(&k, image, blocks, origin, region, row_pitch, slice_pitch, host, true);
    return END_COMMAND(clEnqueueWriteImage, image, blocks, origin, region, row_pitch, slice_pitch,
                       host);
}

static cl_int hook_clEnqueueFillImage(cl_command_queue q, cl_mem image, const void *colour,
                                      const size_t origin[3], const size_t region[3], WAITS) {
    BEGIN_COMMAND(clEnqueueFillImage);
    touch_pixels(&k, use_memory(&k, image, true), origin, region, NEVER, SURELY);
    return END_COMMAND(clEnqueueFillImage, image, colour, origin, region);
}

static cl_int hook_clEnqueueCopyImage(cl_command_queue q, cl_mem from, cl_mem to,
                                      const size_t *from_origin, const size_t *to_origin,
                                      const size_t *region, WAITS) {
    BEGIN_COMMAND(clEnqueueCopyImage);
    touch_pixels(&k, use_memory(&k, from, true), from_origin, region, SURELY, NEVER);
    touch_pixels(&k, use_memory(&k, to, true), to_origin, region, NEVER, SURELY);
    check_overlap(&k);
    return END_COMMAND(clEnqueueCopyImage, from, to, from_origin, to_origin, region);
}

static void describe_conversion(command *k, cl_mem image, cl_mem buffer, const size_t *origin,
                                const size_t *region, size_t offset, bool to_image) {
    memory *m = use_memory(k, image, true);
    touch_pixels(k, m, origin, region, to_image ? NEVER : SURELY, to_image ? SURELY : NEVER);
    memory *linear = use_memory(k, buffer, false);
    size_t bytes = packed_bytes(k, m, region);
    if (bytes)
        touch_range(k, linear, "the buffer", offset, bytes, !to_image);
    else if (linear && !to_image)
        mark_all_written(linear->root);
}

static cl_int hook_clEnqueueCopyImageToBuffer(cl_command_queue q, cl_mem image, cl_mem buffer,
                                              const size_t *origin, const size_t *region,
                                              size_t offset, WAITS) {
    BEGIN_COMMAND(clEnqueueCopyImageToBuffer);
    describe_conversion(&k, image, buffer, origin, region, offset, false);
    return END_COMMAND(clEnqueueCopyImageToBuffer, image, buffer, origin, region, offset);
}

static cl_int hook_clEnqueueCopyBufferToImage(cl_command_queue q, cl_mem buffer, cl_mem image,
                                              size_t offset, const size_t *origin,
                                              const size_t *region, WAITS) {
    BEGIN_COMMAND(clEnqueueCopyBufferToImage);
    describe_conversion(&k, image, buffer, origin, region, offset, true);
    return END_COMMAND(clEnqueueCopyBufferToImage, buffer, image, offset, origin, region);
}

void hook_images(cl_icd_dispatch *table) {
    HOOK(clEnqueueReadImage), HOOK(clEnqueueWriteImage), HOOK(clEnqueueFillImage),
        HOOK(clEnqueueCopyImage);
    HOOK(clEnqueueCopyImageToBuffer), HOOK(clEnqueueCopyBufferToImage);
}
