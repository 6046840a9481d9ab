/* Cooperative launches: a thread for each block, so that all are resident, and their barrier. */
#include "internal.h"

struct grid_barrier {
    /* Blocks that have not exited in the high half, and those that wait in the low half. */
    _Atomic uint64_t counts;
    _Atomic uint32_t generation;
    _Atomic uint64_t next_block;
};

#define ONE_PRESENT (1ull << 32)

/* Takes no lock, so a block can be stopped at any point in here. Returns whether it opened. */
static bool update_barrier(struct grid_barrier *barrier, uint64_t change) {
    uint64_t counts = barrier->counts += change, waiting = (uint32_t)counts;
    if (!waiting || waiting != counts / ONE_PRESENT)
        return false;
    barrier->counts -= waiting;
    barrier->generation++;
    wake_sleepers(&barrier->generation, UINT32_MAX);
    return true;
}

static void sync_grid(struct rc_context *context) {
    struct worker *worker = context->host;
    struct grid_barrier *barrier = worker->barrier;
    uint32_t generation = barrier->generation;
    if (!update_barrier(barrier, 1)) {
        bool has_own_core = RELAXED(barrier->counts) / ONE_PRESENT <= worker->pool->cores;
        for (uint64_t end = now() + SPIN_NANOSECONDS; barrier->generation == generation;) {
            if (has_own_core && now() < end)
                relax();
            else
                sleep_on(&barrier->generation, generation, FOREVER);
        }
    }
    resume_kernel(worker, worker->recovery);
}

static void run_next_block(struct worker *worker) {
    uint64_t block = worker->barrier->next_block++;
    if (!is_stopping(worker->queue->device))
        run_blocks(worker, worker->queue, block, block + 1);
    update_barrier(worker->barrier, -ONE_PRESENT);
}

static void run_cooperative(struct worker *owner, struct rc_queue *queue) {
    const uint32_t *grid = queue->running->grid;
    uint64_t blocks = (uint64_t)grid[0] * grid[1] * grid[2], started = 0;
    struct grid_barrier barrier = {.counts = blocks * ONE_PRESENT};
    struct worker **others = calloc(blocks, sizeof *others);
    while (others && started < blocks - 1 &&
           (others[started] = worker_start(owner->pool, run_next_block, false, queue, &barrier)))
        started++;
    if (started < blocks - 1)
        record_fault(owner, queue, RC_FAULT_RESOURCES);

    owner->queue = queue;
    owner->barrier = &barrier;
    run_next_block(owner);
    /* They stay listed until they end, so that the monitor can stop them. */
    for (uint64_t index = 0; index < started; index++)
        while (!others[index]->ended)
            nap(SPIN_NANOSECONDS);
    while (started)
        worker_join(others[--started]);
    free(others);
}
