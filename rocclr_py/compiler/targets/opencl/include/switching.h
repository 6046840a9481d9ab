/* Lets a block wait for a later one on a CPU, which runs each work-group to its end.
 *
 * A work-group runs its own block. If it keeps waiting while no block of the launch ends, it also
 * takes over blocks that have not started, and then runs them all in turn. The state of a suspended
 * block lies in a slot of the launch's pool. */

#define RC_PASSES_IN_A_SLICE 8
#define RC_FREE UINT_MAX

/* The host zeroes this, and the flags that follow it: one word for each area, which says whether a
 * work-group uses it, and one bit for each block, which says whether it has started. */
struct rc_pool {
    u32 ended_blocks;
    u32 next_block; /* all earlier ones have started */
    u32 flags[1];
};

/* Of the pool. An area has the number of the block in each of its slots, and then the slots. */
#define RC_AREAS shape.s0
#define RC_SLOTS_IN_AREA shape.s1
#define RC_SLOT_BYTES shape.s2
#define RC_FIRST_AREA shape.s3

struct rc_switcher {
    u32 block[3];
    u32 running;
    /* What the work-items are to do now. The first two are offsets in the pool, or 0. */
    u32 save_to, load_from, starts;

    u32 area, slot, used_slots, resident_blocks;
    /* The slots are visited upwards and downwards in turn, which suits a chain of either kind. */
    i32 direction;
    u32 passes, ended_blocks, idle_slices, patience, blocks_to_take;
};

#undef RC_BLOCK_ID
#define RC_BLOCK_ID(axis) switcher.block[axis]
#undef RC_GLOBAL_ID
#define RC_GLOBAL_ID RC_COMPUTED_GLOBAL_ID

RC_INLINE u32 rc_own_block(void) {
    return get_group_id(0) +
           get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2));
}

RC_INLINE bool rc_claim(__global struct rc_pool *pool, uint4 shape, u32 block) {
    const u32 bit = 1u << block % 32;
    return !(atomic_or(pool->flags + RC_AREAS + block / 32, bit) & bit);
}

RC_INLINE u32 rc_area_offset(__local struct rc_switcher *self, uint4 shape) {
    return RC_FIRST_AREA + self->area * RC_SLOTS_IN_AREA * (16 + RC_SLOT_BYTES);
}

RC_INLINE u32 rc_slot_offset(__local struct rc_switcher *self, uint4 shape) {
    return rc_area_offset(self, shape) + 16 * RC_SLOTS_IN_AREA + self->slot * RC_SLOT_BYTES;
}

#define RC_BLOCKS_IN_SLOTS ((__global u32 *)((global_ptr)pool + rc_area_offset(self, shape)))

RC_INLINE void rc_enter_slot(__local struct rc_switcher *self, u32 slot, u32 block) {
    self->slot = slot;
    self->block[0] = block % get_num_groups(0);
    self->block[1] = block / get_num_groups(0) % get_num_groups(1);
    self->block[2] = block / get_num_groups(0) / get_num_groups(1);
}

/* Suspends the running block for one that has not started, if there is one and it has room. */
RC_INLINE bool rc_take_block(__local struct rc_switcher *self, __global struct rc_pool *pool,
                             uint4 shape) {
    if (self->resident_blocks >= RC_SLOTS_IN_AREA)
        return false;
    for (u32 area = 0; !self->used_slots && area < RC_AREAS; area++) {
        if (!atomic_xchg(pool->flags + area, 1)) {
            self->area = area, self->used_slots = 1;
            RC_BLOCKS_IN_SLOTS[0] = rc_own_block();
        }
    }
    const u32 blocks = get_num_groups(0) * get_num_groups(1) * get_num_groups(2);
    while (self->used_slots && *(volatile __global u32 *)&pool->next_block < blocks) {
        const u32 block = atomic_inc(&pool->next_block);
        if (block >= blocks || !rc_claim(pool, shape, block))
            continue;
        u32 slot = 0;
        while (slot < self->used_slots && RC_BLOCKS_IN_SLOTS[slot] != RC_FREE)
            slot++;
        self->used_slots = max(self->used_slots, slot + 1);
        self->resident_blocks++;
        self->save_to = rc_slot_offset(self, shape), self->starts = 1;
        rc_enter_slot(self, slot, RC_BLOCKS_IN_SLOTS[slot] = block);
        return true;
    }
    return false;
}

/* Whether to take another block. Their number doubles, with a turn for all between, so that the
 * time stays in proportion to it. The first wait is long, as another core may just be slow. */
RC_INLINE bool rc_is_stalled(__local struct rc_switcher *self, __global struct rc_pool *pool) {
    const u32 ended = *(volatile __global u32 *)&pool->ended_blocks;
    if (ended != self->ended_blocks) {
        self->ended_blocks = ended, self->idle_slices = self->blocks_to_take = 0;
    } else if (!self->blocks_to_take &&
               ++self->idle_slices > self->patience + 2 * self->resident_blocks) {
        self->blocks_to_take = self->resident_blocks, self->idle_slices = 0;
        self->patience /= 2;
    }
    return self->blocks_to_take && self->blocks_to_take--;
}

/* One work-item calls this after each pass, with whether the running block has more to do. */
RC_INLINE void rc_choose_block(__local struct rc_switcher *self, __global struct rc_pool *pool,
                               uint4 shape, bool busy) {
    self->save_to = self->load_from = self->starts = 0;
    if (busy) {
        if (++self->passes % RC_PASSES_IN_A_SLICE ||
            (rc_is_stalled(self, pool) && rc_take_block(self, pool, shape)) ||
            self->resident_blocks == 1)
            return;
        self->save_to = rc_slot_offset(self, shape);
    } else {
        atomic_inc(&pool->ended_blocks);
        self->running = --self->resident_blocks;
        if (!self->running) {
            if (self->used_slots)
                atomic_xchg(pool->flags + self->area, 0);
            return;
        }
        RC_BLOCKS_IN_SLOTS[self->slot] = RC_FREE;
    }
    u32 slot = self->slot;
    do {
        if (slot + self->direction >= self->used_slots)
            self->direction = -self->direction;
        slot += self->direction;
    } while (slot == self->slot || RC_BLOCKS_IN_SLOTS[slot] == RC_FREE);
    rc_enter_slot(self, slot, RC_BLOCKS_IN_SLOTS[slot]);
    self->load_from = rc_slot_offset(self, shape);
}

/* A work-group whose block has been taken over has nothing to do. */
#define RC_START_SWITCHER                                                                          \
    __local struct rc_switcher switcher;                                                           \
    if (RC_THREAD == 0)                                                                            \
        switcher = (struct rc_switcher){                                                           \
            .block = {get_group_id(0), get_group_id(1), get_group_id(2)},                          \
            .running = !RC_SLOTS_IN_AREA || rc_claim(pool, shape, rc_own_block()),                 \
            .resident_blocks = 1,                                                                  \
            .direction = 1,                                                                        \
            .patience = 32768 / THREADS};                                                          \
    RC_BARRIER()

/* These move a variable or an array between its place and `state`, and step past it. */
#define RC_SAVE(T, variable) (*(__global T *)state = variable, state += 16)
#define RC_LOAD(T, variable) (variable = *(__global T *)state, state += 16)
#define RC_SAVE_BYTES(array, bytes)                                                                \
    for (u32 at = 0; at < (bytes); at++)                                                           \
    *state++ = (array)[at]
#define RC_LOAD_BYTES(array, bytes)                                                                \
    for (u32 at = 0; at < (bytes); at++)                                                           \
    (array)[at] = *state++
