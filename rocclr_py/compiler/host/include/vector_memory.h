/* Loads and stores for LANES threads at once. `m` has at least one lane, and an inactive lane's
 * address cannot fault. Of several lanes that store to one address, the last one wins. */
#ifndef ROCCLR_VECTOR_MEMORY_H
#define ROCCLR_VECTOR_MEMORY_H

/* Whether the CPU has masks for all element sizes. Without them, a full mask gets its own path. */
#ifdef __AVX512BW__
#define RC_HAS_MASKS 1
#else
#define RC_HAS_MASKS 0
#endif
#define RC_OUT_OF_LINE static __attribute__((noinline, unused))

#ifdef __AVX2__
#define RC_HAS_WORD_MASKS(T) (sizeof(T) >= 4)
#else
#define RC_HAS_WORD_MASKS(T) 0
#endif
#define RC_HAS_GATHER(T) (RC_HAS_MASKS && sizeof(T) >= 4)
/* Whether one instruction rearranges a vector's lanes by indices that are known only at run time.
 */
#define RC_HAS_PERMUTE(T) (RC_HAS_MASKS && sizeof(T) == 4 && LANES <= 16)
/* Up to this stride, whole vectors and shuffles beat a gather. */
#define RC_LONGEST_SHUFFLED 8

#define RC_IDS RC_LANE_IDS(vi32)
#define RC_EVERY_LANE(m, comparison) (((m) & ~RC_MASK(comparison)) == 0)
#define RC_FIRST_LANE(m, vector) ((m) == ALL ? (vector)[0] : (vector)[__builtin_ctz(m)])

#define RC_VECTOR_ACCESSES(T)                                                                      \
    typedef v##T __attribute__((aligned(1))) rc_unaligned_v##T;                                    \
    RC_OUT_OF_LINE void rc_load_each_##T(v##T *values, const vu64 *at, mask m) {                   \
        *values = 0;                                                                               \
        RC_FOR_LANES(m)((T *)values)[lane] = rc_load_##T(((const ptr *)at)[lane]);                 \
    }                                                                                              \
    RC_OUT_OF_LINE void rc_store_each_##T(const v##T *values, const vu64 *at, mask m) {            \
        RC_FOR_LANES(m) rc_store_##T(((const ptr *)at)[lane], ((const T *)values)[lane]);          \
    }                                                                                              \
    RC_INLINE v##T rc_load_unaligned_v##T(vu64 at, mask m) {                                       \
        v##T values;                                                                               \
        rc_load_each_##T(&values, &at, m);                                                         \
        return values;                                                                             \
    }                                                                                              \
    RC_INLINE void rc_store_unaligned_v##T(vu64 at, mask m, v##T values) {                         \
        rc_store_each_##T(&values, &at, m);                                                        \
    }                                                                                              \
    RC_INLINE v##T rc_load_v##T(ptr at, mask m) {                                                  \
        if (!RC_HAS_MASKS && __builtin_expect(m == ALL, 1))                                        \
            return *(rc_unaligned_v##T *)at;                                                       \
        if (!RC_HAS_MASKS && !RC_HAS_WORD_MASKS(T))                                                \
            return rc_load_unaligned_v##T((u64)at + RC_LANE_IDS(vu64) * sizeof(T), m);             \
        return __builtin_masked_load(RC_LANES(m), (T *)at, (v##T)0);                               \
    }                                                                                              \
    RC_INLINE void rc_store_v##T(ptr at, mask m, v##T values) {                                    \
        if (!RC_HAS_MASKS && __builtin_expect(m == ALL, 1))                                        \
            *(rc_unaligned_v##T *)at = values;                                                     \
        else if (!RC_HAS_MASKS && !RC_HAS_WORD_MASKS(T))                                           \
            rc_store_unaligned_v##T((u64)at + RC_LANE_IDS(vu64) * sizeof(T), m, values);           \
        else                                                                                       \
            __builtin_masked_store(RC_LANES(m), values, (T *)at);                                  \
    }                                                                                              \
    RC_INLINE void rc_store_last_v##T(ptr at, mask m, v##T values) {                               \
        rc_store_##T(at, values[31 - __builtin_clz(m)]);                                           \
    }                                                                                              \
    RC_INLINE v##T rc_gather_##T(ptr base, vi32 index, mask m) {                                   \
        if (RC_HAS_GATHER(T))                                                                      \
            return __builtin_masked_gather(RC_LANES(m), index, (T *)base, (v##T)0);                \
        /* Inactive lanes repeat an active one's load, so that no lane needs a branch. */          \
        const vi32 safe = RC_SELECT(m, index, (vi32)RC_FIRST_LANE(m, index));                      \
        v##T values;                                                                               \
        _Pragma("unroll") for (u32 lane = 0; lane < LANES; lane++) values[lane] =                  \
            ((T *)base)[safe[lane]];                                                               \
        return values;                                                                             \
    }                                                                                              \
    RC_INLINE void rc_scatter_##T(ptr base, vi32 index, mask m, v##T values) {                     \
        /* clang scales a scatter's index by the index's own size, and not the element's. */       \
        if (RC_HAS_GATHER(T) && sizeof(T) == 4)                                                    \
            __builtin_masked_scatter(RC_LANES(m), index, values, (T *)base);                       \
        else if (RC_HAS_GATHER(T))                                                                 \
            __builtin_masked_scatter(RC_LANES(m), RC_CONVERT(index, vi64), values, (T *)base);     \
        else                                                                                       \
            rc_store_unaligned_v##T((u64)base + (vu64)RC_CONVERT(index, vi64) * sizeof(T), m,      \
                                    values);                                                       \
    }                                                                                              \
    /* Clamped, wrapped and exchanged indices mostly stay close, which shows only at run time. */  \
    RC_INLINE v##T rc_load_indexed_v##T(ptr base, vi32 index, mask m) {                            \
        const i32 first = RC_FIRST_LANE(m, index);                                                 \
        if (RC_HAS_PERMUTE(T)) {                                                                   \
            /* An aligned vector that holds one valid element lies wholly in a valid page. */      \
            const ptr at = base + (i64)first * sizeof(T);                                          \
            const u32 skipped = (u64)at % sizeof(v##T) / sizeof(T);                                \
            const v##T *const window = (const v##T *)(at - skipped * sizeof(T));                   \
            const vu32 place = (vu32)(index - first) + skipped;                                    \
            if (RC_EVERY_LANE(m, place < 2 * LANES)) {                                             \
                const mask later = m & RC_MASK(place >= LANES);                                    \
                return RC_SELECT(later, __builtin_shufflevector(window[later != 0], place),        \
                                 __builtin_shufflevector(window[0], place));                       \
            }                                                                                      \
        } else {                                                                                   \
            const i32 start = first - __builtin_ctz(m);                                            \
            if (RC_EVERY_LANE(m, index == start + RC_IDS))                                         \
                return rc_load_v##T(base + (i64)start * sizeof(T), m);                             \
        }                                                                                          \
        return rc_gather_##T(base, index, m);                                                      \
    }                                                                                              \
    RC_INLINE void rc_store_indexed_v##T(ptr base, vi32 index, mask m, v##T values) {              \
        const i32 lane = __builtin_ctz(m), first = RC_FIRST_LANE(m, index), start = first - lane;  \
        const i32 flipped = (first ^ lane) & (LANES - 1), group = first & -LANES;                  \
        if (RC_EVERY_LANE(m, index == start + RC_IDS)) {                                           \
            rc_store_v##T(base + (i64)start * sizeof(T), m, values);                               \
        } else if (RC_HAS_PERMUTE(T) && RC_EVERY_LANE(m, index == (group | (RC_IDS ^ flipped)))) { \
            /* Flipping bits of the lane is its own inverse. */                                    \
            const vi32 from = RC_IDS ^ flipped;                                                    \
            rc_store_v##T(base + (i64)group * sizeof(T), RC_MASK(((vi32)(i32)m >> from & 1) != 0), \
                          __builtin_shufflevector(values, from));                                  \
        } else {                                                                                   \
            rc_scatter_##T(base, index, m, values);                                                \
        }                                                                                          \
    }                                                                                              \
    RC_INLINE v##T rc_load_strided_v##T(ptr at, i32 stride, mask m) {                              \
        const i32 size = stride < 0 ? -stride : stride, last = (LANES - 1) * size;                 \
        if (size > RC_LONGEST_SHUFFLED || __builtin_expect(m != ALL, 0))                           \
            return size > RC_LONGEST_SHUFFLED                                                      \
                       ? rc_gather_##T(at, RC_IDS * stride, m)                                     \
                       : rc_load_unaligned_v##T(                                                   \
                             (u64)at + RC_LANE_IDS(vu64) * (stride * sizeof(T)), m);               \
        T *const lowest = (T *)at - (stride < 0 ? last : 0);                                       \
        v##T values;                                                                               \
        _Pragma("unroll") for (i32 lane = 0; lane < LANES; lane++) {                               \
            /* The last vector is moved back, to end at the last lane's element. */                \
            const i32 place = stride < 0 ? last - lane * size : lane * size;                       \
            const i32 part = __builtin_elementwise_min(place & -LANES, last + 1 - LANES);          \
            v##T whole = *(rc_unaligned_v##T *)(lowest + part);                                    \
            values[lane] = whole[place - part];                                                    \
        }                                                                                          \
        return values;                                                                             \
    }                                                                                              \
    RC_INLINE void rc_store_strided_v##T(ptr at, i32 stride, mask m, v##T values) {                \
        if (!RC_HAS_PERMUTE(T) || stride < -1 || stride > RC_LONGEST_SHUFFLED / 2)                 \
            return rc_scatter_##T(at, RC_IDS * stride, m, values);                                 \
        _Pragma("unroll") for (i32 part = 0; part < (stride < 0 ? 1 : stride); part++) {           \
            const i32 start = stride < 0 ? 1 - LANES : part * LANES;                               \
            const vi32 place = start + RC_IDS, from = place / stride;                              \
            const mask written =                                                                   \
                RC_MASK((place % stride == 0) & (((vi32)(i32)m >> from & 1) != 0));                \
            rc_store_v##T(at + (i64)start * sizeof(T), written,                                    \
                          __builtin_shufflevector(values, from));                                  \
        }                                                                                          \
    }                                                                                              \
    RC_INLINE v##T rc_load_scattered_v##T(vu64 at, mask m) {                                       \
        vi32 index;                                                                                \
        const ptr base = rc_index_from_first(at, m, sizeof(T), &index);                            \
        return base ? rc_load_indexed_v##T(base, index, m) : rc_load_unaligned_v##T(at, m);        \
    }                                                                                              \
    RC_INLINE void rc_store_scattered_v##T(vu64 at, mask m, v##T values) {                         \
        vi32 index;                                                                                \
        const ptr base = rc_index_from_first(at, m, sizeof(T), &index);                            \
        if (base)                                                                                  \
            rc_store_indexed_v##T(base, index, m, values);                                         \
        else                                                                                       \
            rc_store_unaligned_v##T(at, m, values);                                                \
    }

/* Expresses aligned addresses as indices from a base near the first; null if they are far apart. */
RC_INLINE ptr rc_index_from_first(vu64 at, mask m, u32 size, vi32 *index) {
    const u64 base = RC_FIRST_LANE(m, at) & -(u64)(LANES * size);
    const vu64 distance = at - base;
    *index = RC_CONVERT(distance, vi32) >> __builtin_ctz(size);
    return RC_EVERY_LANE(m, distance + 0x80000000u < 0x100000000u) ? (ptr)base : 0;
}

RC_VECTOR_ACCESSES(u8)
RC_VECTOR_ACCESSES(u16)
RC_VECTOR_ACCESSES(u32)
RC_VECTOR_ACCESSES(u64)
RC_VECTOR_ACCESSES(f32)
RC_VECTOR_ACCESSES(f64)

#endif
