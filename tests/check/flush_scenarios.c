/* Waits that flush no queue, or not the one that they depend on. */
#include "rig.h"

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

static cl_event launch_on(cl_command_queue q) {
    alarm(60);
    cl_event launched;
    clEnqueueNDRangeKernel(q, kernel_on("count", filled_buffer()), ALL_ITEMS, 0, NULL, &launched);
    return launched;
}

static cl_int status_of(cl_event e) {
    cl_int status;
    clGetEventInfo(e, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status;
}

SCENARIO(waiting_for_a_callback) {
    cl_event done = clCreateUserEvent(context, NULL);
    clSetEventCallback(launch_on(queue), CL_COMPLETE, announce, done);
    usleep(100000); /* so the callback may come before the flush */
    if (!faulty) clFlush(queue);
    /* FINDS hang: clWaitForEvents; the callback; nothing has flushed */
    clWaitForEvents(1, &done);
}

/* test_progress.py also runs this and polling_a_marker on a driver that holds the marker back. */
SCENARIO(waiting_for_a_marker) {
    cl_event done = clCreateUserEvent(context, NULL), marked;
    alarm(60);
    clEnqueueMarkerWithWaitList(queue, 0, NULL, &marked);
    clSetEventCallback(marked, CL_COMPLETE, announce, done);
    if (!faulty) clFlush(queue);
    /* FINDS hang: clWaitForEvents; the callback; nothing has flushed */
    clWaitForEvents(1, &done);
}

static void post(cl_event e, cl_int status, void *semaphore) {
    (void)e, (void)status;
    sem_post(semaphore);
}

static void *start_later(void *start) {
    usleep(100000);
    clSetUserEventStatus(start, CL_COMPLETE);
    return NULL;
}

/* The user event keeps the callback from coming before the sleep. On a busy machine, one sleep can
 * go unseen. */
SCENARIO(sleeping_until_a_callback) {
    static sem_t done;
    sem_init(&done, 0, 0);
    for (int i = 0; i < 4; i++) {
        cl_event start = clCreateUserEvent(context, NULL);
        clEnqueueBarrierWithWaitList(queue, 1, &start, NULL);
        cl_event launched = launch_on(queue);
        /* FINDS hang: a sleep that only the callback; nothing has flushed */
        clSetEventCallback(launched, CL_COMPLETE, post, &done);
        if (!faulty) clFlush(queue);
        pthread_t starter;
        pthread_create(&starter, NULL, start_later, start);
        sem_wait(&done);
        pthread_join(starter, NULL);
    }
}

SCENARIO(waiting_on_another_queue) {
    cl_command_queue other = new_queue(0);
    cl_event launched = launch_on(other);
    clEnqueueBarrierWithWaitList(queue, 1, &launched, NULL);
    if (!faulty) clFlush(other);
    /* FINDS hang: clEnqueueReadBuffer; another queue; nothing has flushed */
    clEnqueueReadBuffer(queue, filled_buffer(), CL_TRUE, 0, BYTES, host, NO_EVENTS);
}

SCENARIO(polling_a_marker) {
    cl_event start = clCreateUserEvent(context, NULL), marked;
    alarm(60);
    clEnqueueBarrierWithWaitList(queue, 1, &start, NULL);
    clEnqueueMarkerWithWaitList(queue, 0, NULL, &marked);
    if (!faulty) clFlush(queue);
    cl_int status = CL_QUEUED;
    for (int i = 0; status > CL_COMPLETE; i++) {
        /* FINDS hang: clGetEventInfo polls; nothing has flushed */
        clGetEventInfo(marked, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
        if (!i) clSetUserEventStatus(start, CL_COMPLETE);
        usleep(1000);
    }
    clReleaseEvent(marked);
}

/* The command cannot end before the first query. */
static void poll_after(cl_event start, cl_event marked) {
    for (int i = 0; status_of(marked) > CL_COMPLETE; i++)
        if (!i) clSetUserEventStatus(start, CL_COMPLETE);
}

SCENARIO(polling) {
    cl_event start = clCreateUserEvent(context, NULL), marked;
    alarm(60);
    clEnqueueMarkerWithWaitList(queue, 1, &start, &marked);
    if (!faulty) clFlush(queue);
    cl_int status = CL_QUEUED;
    for (int i = 0; status > CL_COMPLETE; i++) {
        /* FINDS hang: clGetEventInfo polls; nothing has flushed */
        clGetEventInfo(marked, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
        if (!i) clSetUserEventStatus(start, CL_COMPLETE);
    }
    clReleaseEvent(marked);

    /* A wait that follows shows that the program does not rely on its polling. */
    start = clCreateUserEvent(context, NULL);
    clEnqueueMarkerWithWaitList(queue, 1, &start, &marked);
    poll_after(start, marked);
    clWaitForEvents(1, &marked);
}
