/* The buffer through which a queue's kernels ask the host to print.
 * `format_records` in rocclr_py/backend/printf.py describes its records. */
#include "internal.h"

#define HOSTCALL_BYTES (1 * MIB)
#define RECORD_BYTES (256 * KIB)
#define STRING_BYTES (64 * KIB)
#define MOST_ARGUMENTS 1024

/* Kernels fill one half while the host reads the other. */
struct rc_hostcalls {
    pthread_mutex_t lock;
    uint32_t filling;
    uint64_t used;
    _Atomic uint32_t takes;
    char halves[2][HOSTCALL_BYTES];
};

struct record {
    uint64_t *words;
    uint64_t length;
};

struct rc_hostcalls *rc_hostcalls_create(void) {
    struct rc_hostcalls *hostcalls = (void *)rc_memory_map(round_up(sizeof *hostcalls, 64 * KIB));
    if (hostcalls)
        pthread_mutex_init(&hostcalls->lock, NULL);
    return hostcalls;
}

void rc_hostcalls_destroy(struct rc_hostcalls *hostcalls) {
    rc_memory_unmap((uint64_t)hostcalls, round_up(sizeof *hostcalls, 64 * KIB));
}

uint64_t rc_hostcalls_take(struct rc_hostcalls *hostcalls, const char **records) {
    pthread_mutex_lock(&hostcalls->lock);
    uint64_t size = hostcalls->used;
    *records = hostcalls->halves[hostcalls->filling];
    hostcalls->filling ^= 1;
    hostcalls->used = 0;
    hostcalls->takes++;
    pthread_mutex_unlock(&hostcalls->lock);
    if (size > HOSTCALL_BYTES - RECORD_BYTES)
        wake_sleepers(&hostcalls->takes, UINT32_MAX);
    return size;
}

uint32_t rc_doorbell_wait(struct rc_pool *pool, uint32_t seen) {
    pool->listeners_sleeping++;
    sleep_on(&pool->doorbell, seen, FOREVER);
    pool->listeners_sleeping--;
    return pool->doorbell;
}

void rc_doorbell_ring(struct rc_pool *pool) {
    pool->doorbell++;
    if (pool->listeners_sleeping)
        wake_sleepers(&pool->doorbell, UINT32_MAX);
}

/* Strings are copied now, as they may be local to the block. An unreadable one is left out. */
static const char *add_string(struct worker *worker, struct record *record, uint64_t address,
                              uint64_t longest) {
    uint64_t *header = record->words + record->length, used = (record->length + 2) * 8;
    if (used + 8 > RECORD_BYTES)
        return NULL;
    char *text = (char *)(header + 2);
    uint64_t room = smaller(RECORD_BYTES - used, smaller(longest + 1, STRING_BYTES));
    uint64_t length = copy_untrusted_string(worker, text, (const char *)address, room);
    if (length == UINT64_MAX)
        return NULL;
    header[0] = address;
    header[1] = length;
    record->length += 2 + length / 8 + 1;
    record->words[1]++;
    return text;
}

/* The host finds a string by its address, so a second copy must be no shorter than the first. */
static uint64_t length_copied(const struct record *record, uint64_t address) {
    const uint64_t *header = record->words + 2 + record->words[0];
    uint64_t length = 0;
    for (; header < record->words + record->length; header += 2 + header[1] / 8 + 1)
        if (header[0] == address)
            length = header[1];
    return length;
}

/* How much of a string the conversion from `start` to `end` prints. A `*` takes the word before
 * the string's. With a precision, the text may be part of a large buffer that has no end. */
static uint64_t precision(const char *start, const char *end, const uint64_t *string) {
    const char *dot = memchr(start, '.', end - start);
    if (!dot)
        return STRING_BYTES;
    return smaller(dot[1] == '*' ? (uint32_t)string[-1] : strtoull(dot + 1, NULL, 10),
                   STRING_BYTES);
}

static void add_string_arguments(struct worker *worker, struct record *record, const char *format) {
    uint64_t count = record->words[0];
    for (uint64_t next = 0; next < count && (format = strchr(format, '%'));) {
        const char *start = format,
                   *end = format + 1 + strspn(format + 1, "-+ #0123456789.*hljztL");
        while (++format < end)
            next += *format == '*';
        if (*end == 's' && next < count) {
            const uint64_t *string = record->words + 2 + next;
            add_string(worker, record, *string,
                       larger(precision(start, end, string), length_copied(record, *string)));
        }
        next += *end && strchr("diouxXfFeEgGaAcspn", *end);
        format += *end != 0;
    }
}

/* Waits for the listener while the buffer is full. */
static void post(struct worker *worker, struct rc_hostcalls *hostcalls, struct record *record) {
    for (uint64_t size = record->length * 8; !is_stopping(worker->device);) {
        pthread_mutex_lock(&hostcalls->lock);
        uint64_t used = hostcalls->used;
        uint32_t takes = hostcalls->takes;
        bool fits = used + size <= HOSTCALL_BYTES;
        if (fits) {
            memcpy(hostcalls->halves[hostcalls->filling] + used, record->words, size);
            hostcalls->used += size;
        }
        pthread_mutex_unlock(&hostcalls->lock);
        if (!used)
            rc_doorbell_ring(worker->pool);
        if (fits)
            return;
        sleep_on(&hostcalls->takes, takes, 10 * MILLISECOND);
    }
}

static void print(struct rc_context *context, const char *format, const rc_u64 *words,
                  rc_u32 count) {
    struct worker *worker = context->host;
    uint64_t storage[RECORD_BYTES / 8];
    storage[0] = count = smaller(count, MOST_ARGUMENTS);
    storage[1] = 0;
    memcpy(storage + 2, words, count * sizeof *words);
    struct record record = {storage, 2 + count};

    sigjmp_buf *recovery = worker->recovery;
    worker->recovery = NULL;
    if ((format = add_string(worker, &record, (uint64_t)format, STRING_BYTES)))
        add_string_arguments(worker, &record, format);
    struct rc_hostcalls *hostcalls = worker->queue->hostcalls;
    if (hostcalls)
        post(worker, hostcalls, &record);
    resume_kernel(worker, recovery);
}
