/* Signals: how the host and other queues learn that a queue has reached a packet. */
#include "internal.h"

static struct rc_signal *signal_insert_after(struct rc_signal *previous) {
    struct rc_signal *signal = calloc(1, sizeof *signal);
    if (!signal)
        return NULL;
    signal->references = 1; /* the ring's */
    signal->next = previous ? previous->next : signal;
    if (previous)
        previous->next = signal;
    return signal;
}

static struct rc_signal *signal_ring_create(uint32_t size) {
    struct rc_signal *first = signal_insert_after(NULL);
    for (uint32_t count = 1; first && count < size; count++) {
        if (!signal_insert_after(first)) {
            signal_ring_destroy(first);
            return NULL;
        }
    }
    return first;
}

static void signal_ring_destroy(struct rc_signal *last) {
    if (!last)
        return;
    struct rc_signal *signal = last->next;
    for (last->next = NULL; signal;) {
        struct rc_signal *next = signal->next;
        rc_signal_release(signal);
        signal = next;
    }
}

/* Returns the queue's next signal, pending, with references for a packet and for the caller.
 * The oldest is reused. If it is busy, the ring grows in front of it and nobody waits (QUEUE-3). */
static struct rc_signal *signal_take(struct rc_queue *queue) {
    struct rc_signal *oldest = queue->newest_signal->next, *signal = oldest;
    if (oldest->references > 1) {
        if (!(signal = signal_insert_after(queue->newest_signal)))
            return NULL;
        if (oldest->value == RC_SIGNAL_PENDING) {
            queue->statistics.signals++;
        } else {
            /* Finished, but still held: its holders keep it, and the new one takes its place. */
            signal->next = oldest->next;
            rc_signal_release(oldest);
        }
    }
    PUBLISH(signal->value, RC_SIGNAL_PENDING);
    PUBLISH(signal->references, 3);
    return queue->newest_signal = signal;
}

static void signal_complete(struct rc_signal *signal, struct rc_pool *pool, bool failed) {
    signal->value = failed ? RC_SIGNAL_FAILED : RC_SIGNAL_DONE;
    if (signal->sleepers)
        wake_sleepers(&signal->value, UINT32_MAX);
    if (signal->parked)
        unpark(pool, signal);
    rc_signal_release(signal);
}

/* Polling is only worth it while the host takes no core from a worker. */
static void poll_signal(struct rc_signal *signal, struct rc_pool *pool, uint64_t nanoseconds) {
    if (note_core(&pool->host_core) == RELAXED(pool->owner_core))
        return;
    for (uint64_t end = now() + nanoseconds; RELAXED(signal->value) == RC_SIGNAL_PENDING; relax()) {
        uint32_t idle =
            smaller(RELAXED(pool->sleeping) + RELAXED(pool->spinning), pool->threads - 1);
        if (pool->threads - idle >= pool->cores || now() >= end)
            return;
    }
}

int32_t rc_signal_wait(struct rc_signal *signal, struct rc_pool *pool, uint64_t nanoseconds) {
    if (nanoseconds && signal->value == RC_SIGNAL_PENDING) {
        poll_signal(signal, pool, smaller(nanoseconds, SPIN_NANOSECONDS));
        if (signal->value == RC_SIGNAL_PENDING) {
            pool->hosts_sleeping++;
            signal->sleepers++;
            sleep_on(&signal->value, RC_SIGNAL_PENDING, nanoseconds);
            signal->sleepers--;
            pool->hosts_sleeping--;
        }
    }
    return signal->value; /* also after a timeout (QUEUE-10) */
}

uint64_t rc_signal_time(struct rc_signal *signal) { return signal->time; }

void rc_signal_release(struct rc_signal *signal) {
    if (signal && --signal->references == 0)
        free(signal);
}
