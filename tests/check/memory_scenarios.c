/* Host memory, mappings, and the order of commands. */
#include "rig.h"

#include <pthread.h>
#include <semaphore.h>

static cl_mem wrapping_buffer(void) {
    return clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, host, NULL);
}

static int *map(cl_mem buffer, cl_map_flags flags) {
    return clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, 0, BYTES, NO_EVENTS, NULL);
}

static void unmap(cl_mem buffer, int *view) {
    clEnqueueUnmapMemObject(queue, buffer, view, NO_EVENTS);
}

static cl_mem part_of(cl_mem whole, size_t origin) {
    return clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                             &(cl_buffer_region){origin, BYTES / 2}, NULL);
}

SCENARIO(short_host_array) {
    /* FINDS invalid-use: 1024 bytes; 512 left */
    clEnqueueReadBuffer(queue, filled_buffer(), CL_TRUE, 0, BYTES, host + (faulty ? N / 2 : 0),
                        NO_EVENTS);
}

SCENARIO(kernel_on_mapped_buffer) {
    cl_mem buffer = filled_buffer();
    int *view = map(buffer, CL_MAP_WRITE);
    if (!faulty) unmap(buffer, view);
    /* FINDS invalid-use: `twice`; mapped for writing */
    clEnqueueNDRangeKernel(queue, kernel_on("twice", buffer), ALL_ITEMS, NO_EVENTS);
    if (faulty) unmap(buffer, view);
}

SCENARIO(never_unmapped) {
    cl_mem buffer = filled_buffer();
    /* FINDS invalid-use: never unmapped */
    int *view = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, BYTES, NO_EVENTS, NULL);
    if (!faulty) unmap(buffer, view);
}

SCENARIO(write_to_a_read_mapping) {
    cl_mem buffer = filled_buffer();
    /* FINDS invalid-use: only CL_MAP_READ */
    int *view = clEnqueueMapBuffer(queue, buffer, CL_TRUE, faulty ? CL_MAP_READ : CL_MAP_WRITE, 0,
                                   BYTES, NO_EVENTS, NULL);
    view[7] = 1;
    unmap(buffer, view);
}

SCENARIO(watched_mapping_after_unmap) {
    cl_mem buffer = filled_buffer();
    int *view = map(buffer, CL_MAP_READ);
    if (faulty) unmap(buffer, view);
    /* FINDS stale-host-ptr: after it was unmapped */
    consume(view[0]);
    if (!faulty) unmap(buffer, view);
}

SCENARIO(result_never_mapped) {
    cl_mem buffer = wrapping_buffer();
    /* FINDS stale-host-ptr: `count`; nothing maps */
    clEnqueueNDRangeKernel(queue, kernel_on("count", buffer), ALL_ITEMS, NO_EVENTS);
    if (!faulty) clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, host, NO_EVENTS);
}

SCENARIO(watched_result_read_before_its_map) {
    cl_mem buffer = wrapping_buffer();
    clEnqueueNDRangeKernel(queue, kernel_on("count", buffer), ALL_ITEMS, NO_EVENTS);
    clFinish(queue);
    int *view = faulty ? NULL : map(buffer, CL_MAP_READ);
    /* FINDS stale-host-ptr: CL_MEM_USE_HOST_PTR; no map */
    consume(host[0]);
    unmap(buffer, view ? view : map(buffer, CL_MAP_READ));
}

SCENARIO(inputs_that_are_not_declared_const) {
    static int numbers[2][N];
    cl_mem out = wrapping_buffer();
    cl_kernel k = kernel_on("gather", out);
    for (cl_uint i = 0; i < 2; i++)
        clSetKernelArg(
            k, 1 + i, sizeof(cl_mem),
            &(cl_mem){clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, numbers[i], NULL)});
    /* FINDS stale-host-ptr: `gather`; nothing maps */
    clEnqueueNDRangeKernel(queue, k, ALL_ITEMS, NO_EVENTS);
    consume(numbers[0][0] + numbers[1][0]);
    if (!faulty) unmap(out, map(out, CL_MAP_READ));
}

SCENARIO(watched_last_element_read_early) {
    clEnqueueReadBuffer(queue, filled_buffer(), !faulty, 0, BYTES, host, NO_EVENTS);
    /* FINDS pending-transfer: 1024 bytes */
    consume(host[N - 1]);
}

SCENARIO(input_changed_without_a_map) {
    cl_mem table = wrapping_buffer();
    cl_kernel k = kernel_on("look_up", filled_buffer());
    clSetKernelArg(k, 1, sizeof(cl_mem), &table);
    clEnqueueNDRangeKernel(queue, k, ALL_ITEMS, NO_EVENTS);
    clFinish(queue);
    consume(host[0]); /* the kernel only reads it, though it does not say const */
    int *view = faulty ? NULL : map(table, CL_MAP_WRITE);
    host[9] = 1;
    if (view) unmap(table, view);
    /* FINDS stale-host-ptr: has changed */
    clEnqueueNDRangeKernel(queue, k, ALL_ITEMS, NO_EVENTS);
}

SCENARIO(host_memory_freed_under_its_buffer) {
    cl_mem buffer = wrapping_buffer();
    if (faulty) free(host);
    /* FINDS stale-host-ptr: freed before the buffer is released */
    clReleaseMemObject(buffer);
    if (!faulty) free(host);
}

SCENARIO(svm_written_without_a_map) {
    int *shared = new_svm();
    cl_kernel k = kernel_on("twice", NULL);
    clSetKernelArgSVMPointer(k, 0, shared);
    if (!faulty) clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, shared, BYTES, NO_EVENTS);
    memset(shared, 1, BYTES);
    if (!faulty) clEnqueueSVMUnmap(queue, shared, NO_EVENTS);
    /* FINDS stale-host-ptr: SVM; has changed */
    clEnqueueNDRangeKernel(queue, k, ALL_ITEMS, NO_EVENTS);
}

SCENARIO(source_changed_in_flight) {
    cl_mem buffer = filled_buffer();
    cl_event done;
    /* FINDS pending-transfer: changes the 1024 bytes */
    clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, host, 0, NULL, &done);
    clFlush(queue);
    for (cl_int state = CL_QUEUED; !faulty && state > CL_COMPLETE;)
        clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    host[200] = 1;
}

SCENARIO(a_round_trip_through_one_array) {
    cl_mem buffer = filled_buffer();
    cl_command_queue other = faulty ? new_queue(0) : queue;
    clEnqueueWriteBuffer(queue, filled_buffer(), CL_FALSE, 0, BYTES, host, NO_EVENTS);
    clEnqueueNDRangeKernel(other, kernel_on("count", buffer), ALL_ITEMS, NO_EVENTS);
    /* FINDS pending-transfer: clEnqueueWriteBuffer may still use */
    clEnqueueReadBuffer(other, buffer, CL_TRUE, 0, BYTES, host, NO_EVENTS);
}

SCENARIO(source_freed_in_flight) {
    cl_event gate = clCreateUserEvent(context, NULL);
    clSetUserEventStatus(gate, CL_COMPLETE);
    cl_mem buffer = filled_buffer();
    /* FINDS pending-transfer: freed */
    clEnqueueWriteBuffer(queue, buffer, !faulty, 0, BYTES, host, 1, &gate, NULL);
    nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL); /* so that the fault does no harm */
    free(host);
}

static void post(cl_event event, cl_int status, void *semaphore) {
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    sem_post(semaphore);
}

SCENARIO(watched_image_read_before_its_callback) {
    static sem_t arrived;
    sem_init(&arrived, 0, 0);
    cl_event done;
    clEnqueueReadImage(queue, new_image(16, 16), CL_FALSE, (size_t[]){0, 0, 0},
                       (size_t[]){16, 16, 1}, 0, 0, host, 0, NULL, &done);
    /* FINDS pending-transfer: clEnqueueReadImage */
    if (faulty) consume(host[0]);
    clSetEventCallback(done, CL_COMPLETE, post, &arrived);
    clReleaseEvent(done);
    clFlush(queue);
    sem_wait(&arrived);
    consume(host[0]);
}

SCENARIO(svm_freed_while_in_use) {
    int *shared = new_svm();
    clEnqueueSVMMemFill(queue, shared, &(int){0}, sizeof(int), BYTES, NO_EVENTS);
    if (!faulty) clFinish(queue);
    clFlush(queue);
    nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    /* FINDS pending-transfer: clSVMFree; clEnqueueSVMMemFill */
    clSVMFree(context, shared);
}

SCENARIO(two_queues) {
    cl_mem buffer = filled_buffer();
    cl_command_queue other = new_queue(0);
    cl_event done;
    clEnqueueNDRangeKernel(queue, kernel_on("count", buffer), ALL_ITEMS, NO_EVENTS);
    clEnqueueMarkerWithWaitList(queue, 0, NULL, &done);
    clFlush(queue);
    if (!faulty) clEnqueueBarrierWithWaitList(other, 1, &done, NULL);
    /* FINDS queue-race: `twice`; `count`; another queue */
    clEnqueueNDRangeKernel(other, kernel_on("twice", buffer), ALL_ITEMS, NO_EVENTS);
    clFinish(other);
}

SCENARIO(two_queues_that_read_one_table) {
    cl_mem table = filled_buffer(), first = filled_buffer(),
           second = faulty ? first : filled_buffer();
    cl_kernel a = kernel_on("look_up", first), b = kernel_on("look_up", second);
    cl_command_queue other = new_queue(0);
    clSetKernelArg(a, 1, sizeof(cl_mem), &table);
    clSetKernelArg(b, 1, sizeof(cl_mem), &table);
    clEnqueueNDRangeKernel(queue, a, ALL_ITEMS, NO_EVENTS);
    /* FINDS queue-race: `out` */
    clEnqueueNDRangeKernel(other, b, ALL_ITEMS, NO_EVENTS);
    clFinish(other);
}

SCENARIO(sub_buffers_out_of_order) {
    cl_mem whole = filled_buffer();
    cl_command_queue loose = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem low = part_of(whole, 0), high = part_of(whole, faulty ? 0 : BYTES / 2);
    clEnqueueFillBuffer(loose, low, &(int){1}, sizeof(int), 0, BYTES / 2, NO_EVENTS);
    /* FINDS queue-race: out-of-order */
    clEnqueueFillBuffer(loose, high, &(int){2}, sizeof(int), 0, BYTES / 2, NO_EVENTS);
    clFinish(loose);
}

SCENARIO(rectangles_side_by_side) {
    cl_mem from = filled_buffer(), to = filled_buffer();
    cl_command_queue other = new_queue(0);
    size_t left[3] = {0}, right[3] = {faulty ? 16 : 32}, region[3] = {32, 8, 1};
    clEnqueueCopyBufferRect(queue, from, to, left, left, region, 64, 0, 64, 0, NO_EVENTS);
    /* FINDS queue-race: clEnqueueCopyBufferRect */
    clEnqueueCopyBufferRect(other, from, to, left, right, region, 64, 0, 64, 0, NO_EVENTS);
    clFinish(other);
}

SCENARIO(ordered_by_a_user_event) {
    cl_mem buffer = filled_buffer();
    cl_command_queue other = new_queue(0);
    cl_event gate = clCreateUserEvent(context, NULL);
    clEnqueueNDRangeKernel(other, kernel_on("twice", buffer), ALL_ITEMS, !faulty,
                           faulty ? NULL : &gate, NULL);
    /* FINDS queue-race: clEnqueueWriteBuffer; `twice` */
    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, BYTES, host, NO_EVENTS);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clFinish(other);
}

static void *work_alone(void *shared);

SCENARIO(threads) {
    pthread_t workers[4];
    void *queues[4], *shared = faulty ? filled_buffer() : NULL;
    for (int i = 0; i < 4; i++)
        pthread_create(&workers[i], NULL, work_alone, shared);
    for (int i = 0; i < 4; i++)
        pthread_join(workers[i], &queues[i]);
    for (int i = 0; i < 4; i++)
        clFinish(queues[i]);
}

static void *work_alone(void *shared) {
    cl_command_queue own = new_queue(0);
    cl_mem buffer = shared ? shared : filled_buffer();
    for (int i = 0; i < 200; i++)
        /* FINDS queue-race: clEnqueueFillBuffer */
        clEnqueueFillBuffer(own, buffer, &i, sizeof i, 0, BYTES, NO_EVENTS);
    return own;
}

SCENARIO(wrong_buffer_read_back) {
    cl_mem whole = clCreateBuffer(context, 0, BYTES, NULL, NULL);
    clEnqueueNDRangeKernel(queue, kernel_on("count", part_of(whole, 0)), 1, NULL, (size_t[]){N / 2},
                           NULL, NO_EVENTS);
    /* FINDS uninit-read: 512 bytes at offset 512 */
    clEnqueueReadBuffer(queue, whole, CL_TRUE, faulty ? BYTES / 2 : 0, BYTES / 2, host, NO_EVENTS);
}
