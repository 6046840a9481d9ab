/* Loads and stores of words at an index such as `t ^ distance`, as in a sorting network or in a
 * swizzled tile. The lanes then share one vector in memory, in another order. */
#ifndef ROCCLR_VECTOR_BUTTERFLIES_H
#define ROCCLR_VECTOR_BUTTERFLIES_H

/* Gives each lane the word of lane `lane ^ bits`. That is its own inverse. */
RC_INLINE vu32 rc_flip(vu32 words, u32 bits) {
    const vu32 places = RC_LANE_IDS(vu32) ^ bits;
#if LANES == 16 && defined(__AVX2__) && !defined(__AVX512F__)
    const auto low = __builtin_ia32_permvarsi256(words.lo, places.lo);
    const auto high = __builtin_ia32_permvarsi256(words.hi, places.lo);
    return (vu32)__builtin_shufflevector(bits & 8 ? high : low, bits & 8 ? low : high,
                                         RC_EACH_LANE(RC_SAME));
#else
    return rc_permute(words, places);
#endif
}
RC_INLINE mask rc_flip_mask(mask m, u32 bits) {
    return RC_MASK((vi32)((vu32)m << (31 - (RC_LANE_IDS(vu32) ^ bits))) < 0);
}

/* `at` is the address that lane 0 would have if `bits`, which is below LANES, were 0. */
#define RC_BUTTERFLY_ACCESSES(space)                                                               \
    RC_INLINE vu32 rc_load_flipped##space(ptr at, u32 bits, mask m) {                              \
        return rc_flip(rc_load##space##_vu32(at, rc_flip_mask(m, bits)), bits);                    \
    }                                                                                              \
    RC_INLINE void rc_store_flipped##space(ptr at, u32 bits, mask m, vu32 words) {                 \
        rc_store##space##_vu32(at, rc_flip_mask(m, bits), rc_flip(words, bits));                   \
    }
RC_BUTTERFLY_ACCESSES()
RC_BUTTERFLY_ACCESSES(_shared)

#endif
