/* What the files of the device share. */
#ifndef ROCCLR_DEVICE_INTERNAL_H
#define ROCCLR_DEVICE_INTERNAL_H

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "platform.h"
#include "worker.h"

#define ARGUMENT_CHUNKS 8
/* How long a thread polls before it sleeps. Waking one costs about as much. */
#define SPIN_NANOSECONDS 50000

struct rc_signal {
    _Atomic int32_t value;
    _Atomic uint32_t references;
    _Atomic uint32_t sleepers;
    struct rc_queue *_Atomic parked; /* queues that wait for it; changed under the pool's lock */
    uint64_t time;
    struct rc_signal *next; /* in its queue's ring */
};

struct packet {
    _Alignas(64) enum rc_packet_type type;
    bool timed;
    union {
        struct rc_dispatch dispatch;
        struct {
            const struct rc_dispatch *dispatches;
            uint64_t count;
        } replay;
        struct rc_signal *completion; /* of a barrier */
        struct rc_signal *dependency; /* of the vendor's barrier-value packet */
    };
};

/* The groups of fields have different writers, so each has its own cache line. */
struct rc_queue {
    struct rc_pool *pool;
    struct rc_device *device;
    struct rc_hostcalls *_Atomic hostcalls;
    struct rc_queue_settings settings;
    struct packet *ring;
    char *argument_pool;

    /* The producer's. */
    _Alignas(64) struct rc_signal *newest_signal;
    struct rc_signal *chunk_closed_by[ARGUMENT_CHUNKS];
    uint32_t chunk, chunk_used;
    uint64_t finished_at_least;
    char *staged_arguments;
    struct rc_queue_statistics statistics;

    _Alignas(64) _Atomic uint64_t written;
    _Atomic bool scheduled; /* listed in the pool, or parked on a signal */

    /* The owner's: the one worker that reads packets. */
    _Alignas(64) _Atomic uint64_t finished;
    uint64_t visible; /* `written`, when the owner last looked */
    uint64_t replayed;
    const struct rc_dispatch *running;

    /* The running dispatch. Workers may join while `active_workers` is not 0; the last out is the
     * owner. */
    _Alignas(64) _Atomic uint64_t next_block;
    _Atomic uint64_t blocks;
    _Atomic uint32_t active_workers;
    _Atomic bool helpers_woken;

    /* Under the pool's lock. */
    _Alignas(64) struct rc_queue *next; /* in the pool's list, or among a signal's parked queues */
    bool ready;                         /* has work and no owner */
    uint64_t ready_tick;
};

struct rc_pool {
    uint32_t threads, cores;
    pthread_t monitor;

    _Alignas(64) pthread_mutex_t lock;
    struct rc_queue *queues; /* the scheduled ones that are not parked, oldest first */
    struct worker *workers;
    uint64_t tick;

    /* Rises whenever there may be new work. Idle workers poll it, then sleep on it. */
    _Alignas(64) _Atomic uint32_t epoch;
    _Atomic bool closing;

    _Alignas(64) _Atomic uint32_t spinning;
    _Atomic uint32_t sleeping;
    _Atomic uint32_t hosts_sleeping;
    _Atomic uint32_t monitor_parked;

    /* Where the host, and the latest owner of a queue, last ran. On a busy machine the two may
     * share a core, and then whoever polls only keeps the other from running. */
    _Alignas(64) _Atomic int host_core, owner_core;

    _Alignas(64) _Atomic uint32_t doorbell;
    _Atomic uint32_t listeners_sleeping;
};

/* Writes only on a change, so that the cache line stays shared. */
static inline int note_core(_Atomic int *last) {
    int core = sched_getcpu();
    if (RELAXED(*last) != core)
        PUBLISH(*last, core);
    return core;
}

static inline bool delays_host(struct rc_pool *pool) {
    return !RELAXED(pool->hosts_sleeping) && sched_getcpu() == RELAXED(pool->host_core);
}

static inline struct packet *packet_at(const struct rc_queue *queue, uint64_t index) {
    return &queue->ring[index & (queue->settings.packets - 1)];
}

/* signal.c */
static struct rc_signal *signal_ring_create(uint32_t size);
static void signal_ring_destroy(struct rc_signal *);
static struct rc_signal *signal_take(struct rc_queue *);
static void signal_complete(struct rc_signal *, struct rc_pool *, bool failed);

/* scheduler.c */
static void pool_lock(struct rc_pool *);
static void pool_unlock(struct rc_pool *);
static void wake_workers(struct rc_pool *, uint32_t count);
static void schedule(struct rc_queue *);
static bool unschedule(struct rc_queue *);
static bool park(struct rc_queue *, struct rc_signal *);
static void unpark(struct rc_pool *, struct rc_signal *);
static void hand_back(struct rc_queue *);
static bool is_needed_elsewhere(struct worker *, struct rc_queue *);
static bool has_unclaimed_blocks(struct rc_queue *);
static void work(struct worker *);

/* worker.c */
static struct worker *worker_start(struct rc_pool *, void (*main)(struct worker *), bool spare,
                                   struct rc_queue *, struct grid_barrier *);
static void worker_join(struct worker *);
static void run_blocks(struct worker *, struct rc_queue *, uint64_t first, uint64_t end);

/* consumer.c */
static void serve(struct worker *, struct rc_queue *, bool owner);

/* cooperative.c */
static void run_cooperative(struct worker *, struct rc_queue *);
static void sync_grid(struct rc_context *);

/* fault.c */
static void arm_fault_handlers(void);
static void adopt_thread(struct worker *);
static void interrupt(struct worker *);
static void resume_kernel(struct worker *, sigjmp_buf *recovery);
static void record_fault(struct worker *, struct rc_queue *, enum rc_fault_kind);
static uint64_t copy_untrusted_string(struct worker *, char *to, const char *from, uint64_t room);
static bool try_copy(char *to, const char *from, uint64_t size);

/* hostcall.c */
static void print(struct rc_context *, const char *format, const rc_u64 *words, rc_u32 count);

/* memory.c */
static bool resize_mapping(struct mapping *, uint64_t size);
static bool wait_out_remap(uint32_t *seen_remaps);

#endif
