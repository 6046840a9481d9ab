/* The frame of a generated kernel: its loops over blocks and chunks, and what happens at points. */
#ifndef ROCCLR_SCHEDULE_H
#define ROCCLR_SCHEDULE_H

#define CHUNKS ((THREADS + LANES - 1) / LANES)
#define MOST_WARPS ((MOST_THREADS + WARP_SIZE - 1) / WARP_SIZE)
#define MOST_CHUNKS (MOST_WARPS * WARP_SIZE / LANES)

/* Streaming stores are the only ones that x86 may reorder. */
#ifdef __x86_64__
#define RC_FINISH_STORES() __builtin_ia32_sfence()
#else
#define RC_FINISH_STORES()
#endif

/* Only parameters can promise that shared memory, scratch and the arguments alias nothing else. */
#define RC_RUN_BLOCKS                                                                              \
    static u32 run_blocks(struct rc_context *context, const char *restrict arguments,              \
                          RC_RESTRICT_PTR shared, RC_RESTRICT_PTR scratch, u64 first, u64 end)
#ifdef RC_CALLS_OUT
#define RC_RESTRICT_PTR ptr
#else
#define RC_RESTRICT_PTR ptr restrict
#endif
#define RC_KERNEL                                                                                  \
    RC_RUN_BLOCKS;                                                                                 \
    rc_u32 rc_kernel(struct rc_context *context, rc_u64 first, rc_u64 end) {                       \
        context->status = RC_OK;                                                                   \
        const u32 status = run_blocks(context, context->arguments, context->shared,                \
                                      context->scratch, first, end);                               \
        RC_FINISH_STORES();                                                                        \
        return status;                                                                             \
    }                                                                                              \
    __attribute__((noinline, min_vector_width(512))) RC_RUN_BLOCKS

/* A part of a kernel that is a function of its own. Pointers that it is given may lead to shared
 * memory and to scratch, so it can promise nothing about those. */
#define RC_SEPARATE static __attribute__((noinline, min_vector_width(512)))
#define RC_BLOCK_PARAMETERS                                                                        \
    struct rc_context *context, const char *restrict arguments, ptr shared, ptr scratch,           \
        const u32 *restrict block_id
#define RC_BLOCK_ARGUMENTS context, arguments, shared, scratch, block_id
#define RC_CHUNK_PARAMETERS RC_BLOCK_PARAMETERS, u32 thread, ptr own_scratch
#define RC_CHUNK_ARGUMENTS RC_BLOCK_ARGUMENTS, thread, own_scratch

#define RC_GRID_NAMES                                                                              \
    const ptr globals = context->globals;                                                          \
    const u32 grid_dim[3] = {context->grid[0], context->grid[1], context->grid[2]};                \
    const u32 block_dim[3] = {context->block[0], context->block[1], context->block[2]}
#define RC_LAUNCH_NAMES(index)                                                                     \
    RC_GRID_NAMES;                                                                                 \
    u32 block_id[3] = {(index) % grid_dim[0], (index) / grid_dim[0] % grid_dim[1],                 \
                       (index) / grid_dim[0] / grid_dim[1]}
#define RC_KERNEL_NAMES RC_LAUNCH_NAMES(first)
#define RC_CALLEE_NAMES                                                                            \
    const ptr shared = context->shared;                                                            \
    const u64 block = context->current_block;                                                      \
    RC_LAUNCH_NAMES(block)

RC_INLINE void rc_next_block(u32 *id, const u32 *grid) {
    if (++id[0] == grid[0]) {
        id[0] = 0;
        if (++id[1] == grid[1])
            id[1] = 0, id[2]++;
    }
}
#define RC_FOR_BLOCKS                                                                              \
    for (u64 block = first; block < end && (context->current_block = block, true);                 \
         block++, rc_next_block(block_id, grid_dim))
#define RC_FOR_CHUNKS                                                                              \
    _Pragma("clang loop unroll(disable) vectorize(disable)") for (u32 chunk = 0, thread = 0;       \
                                                                  chunk < CHUNKS;                  \
                                                                  chunk++, thread += LANES)

/* A GPU leaves shared memory arbitrary, so zeros would hide bugs. This pattern is a NaN in every
 * floating-point type of 16 bits or more, and a wild index. */
RC_INLINE void rc_fill_shared(ptr start, u32 bytes) {
    typedef u16 line __attribute__((ext_vector_type(32), aligned(1)));
    const line pattern = 0x7ffa;
    u32 done = 0;
    _Pragma("clang loop unroll_count(4)") for (; done + sizeof pattern <= bytes;
                                               done += sizeof pattern) *
        (line *)(start + done) = pattern;
    __builtin_memcpy(start + done, &pattern, bytes - done);
}

RC_INLINE mask rc_threads_of(u32 chunk, u32 threads) {
    return threads % LANES && chunk == threads / LANES ? ((mask)1 << threads % LANES) - 1 : ALL;
}
#define RC_ALL_THREADS rc_threads_of(chunk, THREADS)

/* What threads leave at a point for their neighbours. In the functions below, null for `lanes`
 * stands for all threads. A shuffle may read up to a warp before or after its own. */
#define PADDED_THREADS ((MOST_WARPS + 4) * WARP_SIZE)
#define RC_UNPADDED(array) ((array) + 2 * WARP_SIZE)
#define RC_VECTOR_ALIGNED __attribute__((aligned(4 * LANES)))

RC_INLINE u32 rc_count_votes(u64 *ballots, const mask *votes, const mask *lanes, u32 threads) {
    u32 count = 0;
    for (u32 first = 0; first < threads; first += WARP_SIZE) {
        u64 ballot = 0;
        for (u32 lane = 0; lane < WARP_SIZE && first + lane < threads; lane += LANES) {
            const u32 chunk = (first + lane) / LANES;
            ballot |= (u64)(votes[chunk] & (lanes ? lanes[chunk] : rc_threads_of(chunk, threads)))
                      << lane;
        }
        ballots[first / WARP_SIZE] = ballot;
        count += __builtin_popcountll(ballot);
    }
    return count;
}

RC_INLINE bool rc_any(const mask *lanes, u32 chunks) {
    mask any = 0;
    for (u32 chunk = 0; chunk < chunks; chunk++)
        any |= lanes[chunk];
    return any;
}

/* A lane that is inactive, or beyond the block's end, offers 0. */
RC_FUNCTION void rc_copy_active(u32 *to, const u32 *from, const mask *lanes, u32 threads) {
    _Pragma("clang loop unroll(disable)") for (u32 chunk = 0;
                                               chunk < (threads + WARP_SIZE - 1) / WARP_SIZE *
                                                           WARP_SIZE / LANES;
                                               chunk++) {
        if (lanes && chunk * LANES % WARP_SIZE == 0 && !rc_any(lanes + chunk, WARP_SIZE / LANES)) {
            /* Nobody reads from this warp. */
            chunk += WARP_SIZE / LANES - 1;
            continue;
        }
        const mask active = lanes                     ? lanes[chunk]
                            : chunk * LANES < threads ? rc_threads_of(chunk, threads)
                                                      : 0;
#if LANES > 1
        ((vu32 *)to)[chunk] = RC_SELECT(active, ((const vu32 *)from)[chunk], (vu32)0);
#else
        to[chunk] = active ? from[chunk] : 0;
#endif
    }
}
#define RC_COPY_ACTIVE(name, offers, lanes)                                                        \
    u32 name##_padded[PADDED_THREADS] RC_VECTOR_ALIGNED, *const name = RC_UNPADDED(name##_padded); \
    rc_copy_active(name, offers, lanes, THREADS)

#ifdef RC_MAY_WAIT
/* The host may set this, to hear of blocks that seem to be waiting. See kernel_abi.h. */
void (*rc_on_wait)(struct rc_context *);
#define RC_GIVE_WAY() (rc_on_wait ? rc_on_wait(context) : (void)0)
#define RC_TURNS_PER_NOTICE 16

/* The warps at each point, and the turns that each waiting loop has had since a thread left it.
 * When a turn ends, its loop does not start again until the pass over all points is over. The
 * warps are then `apart`, and no barrier opens until a pass finds that all have come to one. */
#define RC_WAITING_NAMES(points)                                                                   \
    u32 warps[points] = {}, turns[points] = {}, admitted;                                          \
    bool apart = 0, turn_ended = 0
#define RC_END_TURN(point)                                                                         \
    {                                                                                              \
        apart = turn_ended = 1;                                                                    \
        if (++turns[point] % RC_TURNS_PER_NOTICE == 0)                                             \
            RC_GIVE_WAY();                                                                         \
    }
#define RC_NEEDS_ANOTHER_PASS (apart && (apart = turn_ended, turn_ended = 0, true))

#define RC_FOR_CHUNKS_OF(warps)                                                                    \
    for (u32 later = (warps); later; later &= later - 1)                                           \
    _Pragma("clang loop unroll(disable)") for (u32 thread = __builtin_ctz(later) * WARP_SIZE,      \
                                               chunk = thread / LANES, end = thread + WARP_SIZE;   \
                                               thread < end; chunk++, thread += LANES)

RC_FUNCTION u32 rc_warps_at(const u32 *warps, u32 first, u32 end) {
    u32 found = 0;
    while (first < end)
        found |= warps[first++];
    return found;
}
#endif

#endif
