/* Loads and stores for LANES threads at once. None touches the address of an inactive lane, and a
 * load gives such a lane 0. Of several lanes that store to one address, the last one wins. */
#ifndef ROCCLR_VECTOR_MEMORY_H
#define ROCCLR_VECTOR_MEMORY_H

/* Whether the CPU has masks for all element sizes. Without them, a full mask gets its own path. */
#ifdef __AVX512BW__
#define RC_HAS_MASKS 1
#else
#define RC_HAS_MASKS 0
#endif
#define RC_OUT_OF_LINE static __attribute__((noinline, unused))

/* A null that the optimiser cannot see through, from which an index reaches any address. */
RC_INLINE ptr rc_origin(void) {
    ptr origin = 0;
    __asm__("" : "+r"(origin));
    return origin;
}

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
    RC_INLINE v##T rc_load_indexed_v##T(ptr base, vi32 index, mask m) {                            \
        if (RC_HAS_GATHER(T))                                                                      \
            return __builtin_masked_gather(RC_LANES(m), index, (T *)base, (v##T)0);                \
        if (m != ALL)                                                                              \
            return rc_load_unaligned_v##T((u64)base + (vu64)RC_CONVERT(index, vi64) * sizeof(T),   \
                                          m);                                                      \
        v##T values;                                                                               \
        _Pragma("unroll") for (u32 lane = 0; lane < LANES; lane++) values[lane] =                  \
            ((T *)base)[index[lane]];                                                              \
        return values;                                                                             \
    }                                                                                              \
    RC_INLINE void rc_store_indexed_v##T(ptr base, vi32 index, mask m, v##T values) {              \
        if (RC_HAS_GATHER(T))                                                                      \
            __builtin_masked_scatter(RC_LANES(m), index, values, (T *)base);                       \
        else                                                                                       \
            rc_store_unaligned_v##T((u64)base + (vu64)RC_CONVERT(index, vi64) * sizeof(T), m,      \
                                    values);                                                       \
    }                                                                                              \
    RC_INLINE v##T rc_load_strided_v##T(ptr at, i32 stride, mask m) {                              \
        return rc_load_indexed_v##T(at, RC_LANE_IDS(vi32) * stride, m);                            \
    }                                                                                              \
    RC_INLINE void rc_store_strided_v##T(ptr at, i32 stride, mask m, v##T values) {                \
        rc_store_indexed_v##T(at, RC_LANE_IDS(vi32) * stride, m, values);                          \
    }                                                                                              \
    RC_INLINE v##T rc_load_scattered_v##T(vu64 at, mask m) {                                       \
        if (RC_HAS_GATHER(T))                                                                      \
            return __builtin_masked_gather(RC_LANES(m), at / sizeof(T), (T *)rc_origin(),          \
                                           (v##T)0);                                               \
        return rc_load_unaligned_v##T(at, m);                                                      \
    }                                                                                              \
    RC_INLINE void rc_store_scattered_v##T(vu64 at, mask m, v##T values) {                         \
        if (RC_HAS_GATHER(T))                                                                      \
            __builtin_masked_scatter(RC_LANES(m), at / sizeof(T), values, (T *)rc_origin());       \
        else                                                                                       \
            rc_store_unaligned_v##T(at, m, values);                                                \
    }

#ifdef __AVX2__
#define RC_HAS_WORD_MASKS(T) (sizeof(T) >= 4)
#else
#define RC_HAS_WORD_MASKS(T) 0
#endif
#define RC_HAS_GATHER(T) (RC_HAS_MASKS && sizeof(T) >= 4)

RC_VECTOR_ACCESSES(u8)
RC_VECTOR_ACCESSES(u16)
RC_VECTOR_ACCESSES(u32)
RC_VECTOR_ACCESSES(u64)
RC_VECTOR_ACCESSES(f32)
RC_VECTOR_ACCESSES(f64)

#endif
