/* The buffer in which kernels leave their output and their first fault, for the host to read. */

enum { RC_TRAP = 1, RC_ASSERT = 2, RC_OVERRUN = 3 };
#define RC_LONGEST_STRING 65535

struct rc_report {
    u32 capacity; /* in words, like the next two */
    u32 reserved;
    u32 end; /* the start of the first record that did not fit */
    u32 lost;

    u32 status;
    u32 program;
    u32 block[3];
    u32 thread[3];
    u32 expression; /* like `file`, an offset in the module's data */
    u32 file;
    u32 line; /* or the number of a fault site */
    u32 padding;

    /* A record has the number of arguments, the number of strings, the arguments, and then each
     * string as its address, its length and its padded bytes. The first string is the format. */
    u64 words[1];
};

#define RC_BLOCK (uint3)(RC_BLOCK_ID(0), RC_BLOCK_ID(1), RC_BLOCK_ID(2))

RC_INLINE void rc_stop(__global struct rc_report *report, u32 program, uint3 block, u32 status,
                       u32 expression, u32 file, u32 line) {
    if (atomic_cmpxchg(&report->status, 0, status))
        return;
    report->program = program;
    vstore3(block, 0, report->block);
    vstore3((uint3)(get_local_id(0), get_local_id(1), get_local_id(2)), 0, report->thread);
    report->expression = expression;
    report->file = file;
    report->line = line;
}

#define rc_has_stopped(report) (*(volatile __global u32 *)&report->status)

RC_INLINE char rc_character(u64 at) {
    return rc_space_of(at) == rc_local     ? *rc_to_local(at)
           : rc_space_of(at) == rc_private ? *rc_to_private(at)
                                           : *rc_to_global(at);
}

RC_INLINE bool rc_is_one_of(char character, __constant char *choices) {
    while (*choices && *choices != character)
        choices++;
    return *choices;
}

/* Returns the words that a string takes in `room`, and copies it unless `to` is null. */
static u32 rc_put_string(__global u64 *to, u32 room, u64 text) {
    u32 length = 0;
    for (; length < RC_LONGEST_STRING && 3 + (length + 1) / 8 <= room; length++) {
        const char character = rc_character(text + length);
        if (!character)
            break;
        if (to)
            ((global_ptr)(to + 2))[length] = character;
    }
    if (to)
        to[0] = text, to[1] = length;
    return 3 + length / 8;
}

/* Likewise for a record. Strings are copied, as they may be gone when the host reads it. */
static u32 rc_put_record(__global u64 *to, u32 room, u64 format, const u64 *words, u32 count) {
    u32 size = 2 + count, strings = 1;
    size += rc_put_string(to ? to + size : 0, room - size, format);
    bool converting = false;
    char character;
    for (u32 next = 0; next < count && (character = rc_character(format)); format++) {
        if (!converting) {
            converting = character == '%';
            continue;
        }
        if (character == 's' && words[next] && size + 3 <= room) {
            size += rc_put_string(to ? to + size : 0, room - size, words[next]);
            strings++;
        }
        next += rc_is_one_of(character, "*diouxXfFeEgGaAcspn");
        converting = rc_is_one_of(character, "-+ #0123456789.*hljztL");
    }
    if (to) {
        to[0] = count, to[1] = strings;
        for (u32 index = 0; index < count; index++)
            to[2 + index] = words[index];
    }
    return size;
}

static __attribute__((noinline, unused)) void rc_print(__global struct rc_report *report,
                                                       u64 format, const u64 *words, u32 count) {
    /* Once the buffer is full nothing more is reserved, so that the count cannot wrap. */
    if (*(volatile __global u32 *)&report->reserved <= report->capacity) {
        const u32 size = rc_put_record(0, UINT_MAX, format, words, count);
        const u32 start = atomic_add(&report->reserved, size);
        if (start + size <= report->capacity) {
            rc_put_record(report->words + start, size, format, words, count);
            return;
        }
        atomic_min(&report->end, start);
    }
    atomic_inc(&report->lost);
}
