/* Lets a block wait for a later one on a CPU, which runs each work-group to its end.
 *
 * A work-group runs its own block. If it keeps waiting while no block of the launch ends, it also
 * takes over blocks that have not started, and then runs them all in turn. Each block has a slot in
 * the launch's pool for its arrays, so that pointers into them hold in any work-group, and for its
 * variables while it is suspended.
 *
 * The blocks may also be waiting for another queue, whose work needs a core. So in the end each
 * work-group parks all its blocks and returns. The host then launches another round, in which
 * work-groups adopt them. */

#define RC_PASSES_IN_A_SLICE 8
#define RC_FREE UINT_MAX
/* An area's flag is 0, RC_USED, or RC_PARKED plus the round in which that happened. */
#define RC_USED 1
#define RC_PARKED 2

/* The host zeroes this, and the flags that follow it: one word for each area, and one bit for each
 * block, which says whether it has started. */
struct rc_pool {
    u32 ended_blocks;
    u32 round;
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

    u32 area, slot, slot_offset, used_slots, resident_blocks;
    /* The slots are visited upwards and downwards in turn, which suits a chain of either kind. */
    i32 direction;
    u32 passes, ended_blocks, idle_slices, patience, blocks_to_take;
    u32 slices_until_parking;
};

#undef RC_BLOCK_ID
#define RC_BLOCK_ID(axis) switcher.block[axis]
#undef RC_GLOBAL_ID
#define RC_GLOBAL_ID RC_COMPUTED_GLOBAL_ID

RC_INLINE u32 rc_own_block(void) {
    return get_group_id(0) +
           get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2));
}

RC_INLINE u32 rc_blocks(void) { return get_num_groups(0) * get_num_groups(1) * get_num_groups(2); }

/* Some milliseconds, and longer than it takes to start another round. */
RC_INLINE u32 rc_slices_in_a_round(void) {
    return ((1 << 19) / THREADS + rc_blocks()) / RC_PASSES_IN_A_SLICE;
}

RC_INLINE bool rc_claim(__global struct rc_pool *pool, uint4 shape, u32 block) {
    const u32 bit = 1u << block % 32;
    return !(atomic_or(pool->flags + RC_AREAS + block / 32, bit) & bit);
}

RC_INLINE u32 rc_area_offset(u32 area, uint4 shape) {
    return RC_FIRST_AREA + area * RC_SLOTS_IN_AREA * (16 + RC_SLOT_BYTES);
}

#define RC_AREA(area) ((global_ptr)pool + rc_area_offset(area, shape))
#define RC_BLOCKS_IN_SLOTS ((__global u32 *)RC_AREA(self->area))
/* Each slot starts with room for a switcher. */
#define RC_PARKED_SWITCHER(area)                                                                   \
    (*(__global struct rc_switcher *)(RC_AREA(area) + 16 * RC_SLOTS_IN_AREA))
/* An array of the running block. On a CPU, all of OpenCL's spaces are one. */
#define RC_IN_SLOT(space, offset, align)                                                           \
    ((space##_ptr)(((size_t)pool + switcher.slot_offset + (offset) + align - 1) & -(size_t)align))
#define RC_AREA_FLAG(area) (*(volatile __global u32 *)(pool->flags + (area)))

RC_INLINE void rc_enter_slot(__local struct rc_switcher *self, uint4 shape, u32 slot, u32 block) {
    self->slot = slot;
    self->slot_offset =
        rc_area_offset(self->area, shape) + 16 * RC_SLOTS_IN_AREA + slot * RC_SLOT_BYTES;
    self->block[0] = block % get_num_groups(0);
    self->block[1] = block / get_num_groups(0) % get_num_groups(1);
    self->block[2] = block / get_num_groups(0) / get_num_groups(1);
}

RC_INLINE bool rc_has_parked_since(__global struct rc_pool *pool, uint4 shape, u32 round) {
    for (u32 area = 0; area < RC_AREAS; area++)
        if (RC_AREA_FLAG(area) >= RC_PARKED + round)
            return true;
    return false;
}

/* A work-group leaves its own block alone if that has been taken over, or while any is parked. */
RC_INLINE void rc_start(__local struct rc_switcher *self, __global struct rc_pool *pool,
                        uint4 shape) {
    *self = (struct rc_switcher){.used_slots = 1,
                                 .resident_blocks = 1,
                                 .direction = 1,
                                 .patience = 32768 / THREADS,
                                 .slices_until_parking = rc_slices_in_a_round()};
    if (rc_has_parked_since(pool, shape, 0))
        return;
    while (self->area < RC_AREAS &&
           (RC_AREA_FLAG(self->area) || atomic_cmpxchg(pool->flags + self->area, 0, RC_USED)))
        self->area++;
    if (self->area == RC_AREAS)
        return;
    self->running = self->starts = rc_claim(pool, shape, rc_own_block());
    if (self->running)
        rc_enter_slot(self, shape, 0, RC_BLOCKS_IN_SLOTS[0] = rc_own_block());
    else
        atomic_xchg(pool->flags + self->area, 0);
}

/* Once one work-group has parked, the round is over for all. */
RC_INLINE bool rc_park(__local struct rc_switcher *self, __global struct rc_pool *pool,
                       uint4 shape) {
    self->slices_until_parking -= self->slices_until_parking != 0;
    if (self->slices_until_parking && !rc_has_parked_since(pool, shape, pool->round))
        return false;
    RC_PARKED_SWITCHER(self->area) = *self;
    atomic_xchg(pool->flags + self->area, RC_PARKED + pool->round);
    self->save_to = self->slot_offset, self->running = 0;
    return true;
}

/* Each round looks at another area first, so that all get a turn even on one core. */
RC_INLINE void rc_adopt(__local struct rc_switcher *self, __global struct rc_pool *pool,
                        uint4 shape) {
    for (u32 step = 0; step < RC_AREAS && !rc_has_parked_since(pool, shape, pool->round); step++) {
        const u32 area = (pool->round + step) % RC_AREAS, flag = RC_AREA_FLAG(area);
        if (flag >= RC_PARKED && flag < RC_PARKED + pool->round &&
            atomic_cmpxchg(pool->flags + area, flag, RC_USED) == flag) {
            *self = RC_PARKED_SWITCHER(area);
            self->slices_until_parking = rc_slices_in_a_round();
            self->load_from = self->slot_offset;
            return;
        }
    }
}

/* Suspends the running block for one that has not started, if there is one and it has room. */
RC_INLINE bool rc_take_block(__local struct rc_switcher *self, __global struct rc_pool *pool,
                             uint4 shape) {
    if (self->resident_blocks >= RC_SLOTS_IN_AREA)
        return false;
    while (*(volatile __global u32 *)&pool->next_block < rc_blocks()) {
        const u32 block = atomic_inc(&pool->next_block);
        if (block >= rc_blocks() || !rc_claim(pool, shape, block))
            continue;
        u32 slot = 0;
        while (slot < self->used_slots && RC_BLOCKS_IN_SLOTS[slot] != RC_FREE)
            slot++;
        self->used_slots = max(self->used_slots, slot + 1);
        self->resident_blocks++;
        self->save_to = self->slot_offset, self->starts = 1;
        rc_enter_slot(self, shape, slot, RC_BLOCKS_IN_SLOTS[slot] = block);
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
        self->slices_until_parking = rc_slices_in_a_round();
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
    if (!self->running) {
        if (pool->round)
            rc_adopt(self, pool, shape);
        return;
    }
    if (busy) {
        if (++self->passes % RC_PASSES_IN_A_SLICE || rc_park(self, pool, shape) ||
            (rc_is_stalled(self, pool) && rc_take_block(self, pool, shape)) ||
            self->resident_blocks == 1)
            return;
        self->save_to = self->slot_offset;
    } else {
        atomic_inc(&pool->ended_blocks);
        self->running = --self->resident_blocks;
        if (!self->running) {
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
    rc_enter_slot(self, shape, slot, RC_BLOCKS_IN_SLOTS[slot]);
    self->load_from = self->slot_offset;
}

/* These move a variable or an array between its place and `state`, and step past it. */
#define RC_SAVE(T, variable) (*(__global T *)state = variable, state += 16)
#define RC_LOAD(T, variable) (variable = *(__global T *)state, state += 16)
#define RC_SAVE_BYTES(array, bytes)                                                                \
    for (u32 at = 0; at < (bytes); at++)                                                           \
    *state++ = (array)[at]
#define RC_LOAD_BYTES(array, bytes)                                                                \
    for (u32 at = 0; at < (bytes); at++)                                                           \
    (array)[at] = *state++
