/* Copies and fills are kernels, so large ones spread over the workers and bad addresses fault.
 * The grid is (pieces in a row, rows, slices). Python finds these kernels by name. */
#include "internal.h"

struct blit {
    char *destination;
    union {
        const char *source;
        uint64_t pattern; /* repeated to fill the word */
    };
    uint64_t row_bytes, piece_bytes;
    uint64_t destination_pitch[2], source_pitch[2];
};

typedef void (*span_function)(char *destination, const char *source, uint64_t pattern,
                              uint64_t size);

/* Calls `function` once for each run of adjacent pieces. */
static inline rc_u32 for_each_span(struct rc_context *context, uint64_t first, uint64_t end,
                                   span_function function) {
    const struct blit *blit = (const struct blit *)context->arguments;
    uint64_t pieces = context->grid[0], rows = context->grid[1];
    uint64_t x = first % pieces, y = first / pieces % rows, z = first / pieces / rows;
    for (uint64_t count; first < end; first += count, x = 0) {
        count = smaller(end - first, pieces - x);
        uint64_t offset = x * blit->piece_bytes;
        uint64_t to = offset + y * blit->destination_pitch[0] + z * blit->destination_pitch[1];
        uint64_t from = offset + y * blit->source_pitch[0] + z * blit->source_pitch[1];
        function(blit->destination + to, (const char *)((uint64_t)blit->source + from),
                 blit->pattern, smaller(count * blit->piece_bytes, blit->row_bytes - offset));
        if (++y == rows)
            y = 0, z++;
    }
    return RC_OK;
}

static void copy_span(char *destination, const char *source, uint64_t pattern, uint64_t size) {
    memmove(destination, source, size);
}

static void fill_span(char *destination, const char *source, uint64_t pattern, uint64_t size) {
    if (pattern == (uint8_t)pattern * (UINT64_MAX / 255)) {
        memset(destination, (uint8_t)pattern, size);
        return;
    }
    uint64_t words[8] = {pattern, pattern, pattern, pattern, pattern, pattern, pattern, pattern};
    for (; size >= sizeof words; destination += sizeof words, size -= sizeof words)
        memcpy(destination, words, sizeof words);
    memcpy(destination, words, size);
}

rc_u32 rc_blit_copy(struct rc_context *context, rc_u64 first, rc_u64 end) {
    return for_each_span(context, first, end, copy_span);
}

rc_u32 rc_blit_fill(struct rc_context *context, rc_u64 first, rc_u64 end) {
    return for_each_span(context, first, end, fill_span);
}

/* Optional: for copies larger than the cache, stores that bypass it save reading the destination.
 * memmove would use them too, but sees only one chunk. */
#ifdef __x86_64__
typedef char line_part __attribute__((vector_size(16)));

static void stream_span(char *destination, const char *source, uint64_t pattern, uint64_t size) {
    uint64_t done = smaller(-(uint64_t)destination % 64, size);
    memmove(destination, source, done);
    for (; done + 64 <= size; done += 64) {
        line_part line[4];
        memcpy(line, source + done, sizeof line);
        for (int part = 0; part < 4; part++)
            __builtin_nontemporal_store(line[part], (line_part *)(destination + done) + part);
    }
    memmove(destination + done, source + done, size - done);
    __builtin_ia32_sfence();
}

rc_u32 rc_blit_copy_streaming(struct rc_context *context, rc_u64 first, rc_u64 end) {
    return for_each_span(context, first, end, stream_span);
}
#endif
