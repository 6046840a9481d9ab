/* The host's side of a queue: its packet ring and argument pool. Calls on one never overlap. */
#include "internal.h"

#include <sys/mman.h>

#define ARGUMENT_ALIGNMENT 64
#define PATIENCE (20 * MILLISECOND)

static uint32_t chunk_bytes(const struct rc_queue *queue) {
    return queue->settings.argument_pool_bytes / ARGUMENT_CHUNKS & -ARGUMENT_ALIGNMENT;
}

static uint64_t ring_bytes(const struct rc_queue *queue) {
    return (uint64_t)queue->settings.packets * sizeof(struct packet);
}

/* One mapping holds the ring, the pool and the staging area. Only used pages cost memory. */
static uint64_t mapped_bytes(const struct rc_queue *queue) {
    return round_up(ring_bytes(queue) + (ARGUMENT_CHUNKS + 1ull) * chunk_bytes(queue),
                    getpagesize());
}

struct rc_queue *rc_queue_create(struct rc_pool *pool, struct rc_device *device,
                                 const struct rc_queue_settings *settings) {
    struct rc_queue *queue = aligned_alloc(_Alignof(struct rc_queue), sizeof *queue);
    if (!queue)
        return NULL;
    *queue = (struct rc_queue){.pool = pool, .device = device, .settings = *settings};
    queue->statistics.signals = settings->signals;
    queue->newest_signal = signal_ring_create(settings->signals);
    void *memory = mmap(NULL, mapped_bytes(queue), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    queue->ring = memory == MAP_FAILED ? NULL : memory;
    if (!queue->ring || !queue->newest_signal) {
        rc_queue_destroy(queue);
        return NULL;
    }
    queue->argument_pool = (char *)memory + ring_bytes(queue);
    queue->staged_arguments = queue->argument_pool + ARGUMENT_CHUNKS * chunk_bytes(queue);
    return queue;
}

/* Waits for its work, and then for its last owner to leave the lock. */
void rc_queue_destroy(struct rc_queue *queue) {
    for (int attempt = 0; queue->finished != queue->written || queue->scheduled; attempt++)
        attempt < 100 ? (void)sched_yield() : nap(MILLISECOND / 10);
    pool_lock(queue->pool);
    pool_unlock(queue->pool);
    for (int chunk = 0; chunk < ARGUMENT_CHUNKS; chunk++)
        rc_signal_release(queue->chunk_closed_by[chunk]);
    signal_ring_destroy(queue->newest_signal);
    if (queue->ring)
        munmap(queue->ring, mapped_bytes(queue));
    free(queue);
}

void rc_queue_attach(struct rc_queue *queue, struct rc_hostcalls *hostcalls) {
    queue->hostcalls = hostcalls;
}

void rc_queue_statistics(struct rc_queue *queue, struct rc_queue_statistics *statistics) {
    *statistics = queue->statistics;
    statistics->finished = queue->finished;
}

enum rc_packet_type rc_queue_last_packet(struct rc_queue *queue) {
    return packet_at(queue, queue->statistics.written - 1)->type;
}

/* Returns the next slot, once fewer than N - 2 packets are unfinished (QUEUE-5). */
static struct packet *reserve_packet(struct rc_queue *queue) {
    uint64_t index = queue->statistics.written, most = queue->settings.packets - 2;
    for (uint64_t waited = 0; index - queue->finished_at_least >= most;
         waited += SPIN_NANOSECONDS) {
        if (waited >= PATIENCE)
            return NULL;
        if (waited)
            nap(SPIN_NANOSECONDS);
        queue->finished_at_least = queue->finished;
    }
    return packet_at(queue, index);
}

static void submit_packet(struct rc_queue *queue) {
    note_core(&queue->pool->host_core);
    queue->written = ++queue->statistics.written;
    if (!queue->scheduled && !SWAP(queue->scheduled, true))
        schedule(queue);
}

static bool is_idle(struct rc_queue *queue) {
    return queue->finished == queue->statistics.written && !is_stopping(queue->device);
}

bool rc_copy_now(struct rc_queue *queue, uint64_t destination, uint64_t source, uint64_t size) {
    /* A worker repeats a copy that has faulted, so the source must stay as it was. */
    bool overlaps = destination < source + size && source < destination + size;
    return is_idle(queue) && !overlaps && try_copy((char *)destination, (const char *)source, size);
}

struct rc_signal *rc_record(struct rc_queue *queue, bool timed) {
    struct packet *packet = reserve_packet(queue);
    struct rc_signal *signal = packet ? signal_take(queue) : NULL;
    if (!signal)
        return NULL;
    /* An idle queue has nothing to wait for, so no worker need wake. */
    if (is_idle(queue)) {
        signal->time = timed ? now() : 0;
        signal_complete(signal, queue->pool, false);
        return signal;
    }
    *packet = (struct packet){.type = RC_PACKET_BARRIER, .timed = timed, .completion = signal};
    submit_packet(queue);
    return signal;
}

bool rc_wait_for(struct rc_queue *queue, struct rc_signal *signal) {
    if (signal->value != RC_SIGNAL_PENDING)
        return true;
    struct packet *packet = reserve_packet(queue);
    if (!packet)
        return false;
    signal->references++;
    *packet = (struct packet){.type = RC_PACKET_VENDOR, .dependency = signal}; /* QUEUE-7 */
    submit_packet(queue);
    return true;
}

/* Closes the full chunk with a barrier, and waits only if the next is still in use (QUEUE-4). */
static bool advance_chunk(struct rc_queue *queue) {
    struct rc_signal **closed_by = queue->chunk_closed_by;
    if (!closed_by[queue->chunk]) {
        if (!(closed_by[queue->chunk] = rc_record(queue, false)))
            return false;
        queue->chunk_used = chunk_bytes(queue);
        queue->statistics.chunks_closed++;
    }
    uint32_t next = (queue->chunk + 1) % ARGUMENT_CHUNKS;
    if (closed_by[next]) {
        if (rc_signal_wait(closed_by[next], queue->pool, PATIENCE) == RC_SIGNAL_PENDING)
            return false;
        rc_signal_release(closed_by[next]);
        closed_by[next] = NULL;
    }
    queue->chunk = next;
    queue->chunk_used = 0;
    return true;
}

static char *copy_arguments(struct rc_queue *queue, char *to, const char *from, uint32_t size) {
    queue->statistics.argument_bytes_copied += size;
    return memcpy(to, from, size);
}

bool rc_launch(struct rc_queue *queue, struct rc_program *program, uint32_t x, uint32_t y,
               uint32_t z, uint32_t shared_bytes, bool cooperative, const char *arguments) {
    uint32_t size = program->argument_bytes;
    if (!queue->settings.skip_argument_copy) /* QUEUE-8 */
        arguments = copy_arguments(queue, queue->staged_arguments, arguments, size);
    if (queue->chunk_used + size > chunk_bytes(queue) && !advance_chunk(queue))
        return false;
    struct packet *packet = reserve_packet(queue);
    if (!packet)
        return false;
    char *slot = queue->argument_pool + queue->chunk * chunk_bytes(queue) + queue->chunk_used;
    queue->chunk_used += round_up(size, ARGUMENT_ALIGNMENT);
    copy_arguments(queue, slot, arguments, size);
    *packet = (struct packet){.type = RC_PACKET_DISPATCH,
                              .dispatch = {program, slot, {x, y, z}, shared_bytes, cooperative}};
    submit_packet(queue);
    return true;
}

bool rc_replay(struct rc_queue *queue, const struct rc_dispatch *dispatches, uint64_t count) {
    struct packet *packet = reserve_packet(queue);
    if (!packet)
        return false;
    *packet = (struct packet){.type = RC_PACKET_REPLAY, .replay = {dispatches, count}};
    submit_packet(queue);
    return true;
}
