/* Loads and stores for LANES threads at once. Only a contiguous access's mask `m` may be empty.
 * The address of an inactive lane cannot fault. Of several lanes that store to one address, the
 * last wins.
 *
 * Gathers and scatters are mostly one access for each lane. Their own instructions are slower than
 * that on AMD's CPUs, and on Intel's before Alder Lake since a fix in microcode. */
#ifndef ROCCLR_VECTOR_MEMORY_H
#define ROCCLR_VECTOR_MEMORY_H

/* Whether masks are free. Elsewhere a full mask gets its own path. */
#ifdef __AVX512BW__
#define RC_FREE_MASKS 1
#else
#define RC_FREE_MASKS 0
#endif
#ifdef __AVX2__
#define RC_HAS_MASKS(T) (RC_FREE_MASKS || sizeof(T) >= 4)
#else
#define RC_HAS_MASKS(T) 0
#endif
/* SERIALIZE marks Alder Lake, Sapphire Rapids and later, whose gathers are fast. */
#ifdef __SERIALIZE__
#define RC_HAS_GATHER(T) (sizeof(T) >= 4)
#else
#define RC_HAS_GATHER(T) 0
#endif
/* Whether a vector that reaches past either end of shared memory is safe. */
#ifndef RC_SHARED_MARGINS
#define RC_SHARED_MARGINS 0
#endif
/* Whether one instruction rearranges a vector's lanes by indices that are known only at run time.
 */
#define RC_HAS_PERMUTE(T) (RC_FREE_MASKS && sizeof(T) == 4 && LANES <= 16)

#define RC_IS_FULL(m) (!RC_FREE_MASKS && __builtin_expect((m) == ALL, 1))
#define RC_BLEND_UNLESS_FULL(m, a, b) (RC_IS_FULL(m) ? (a) : RC_BLEND(m, a, b))

/* The mask of a comparison, given tests that it holds in all lanes and that it holds in none. */
#define RC_AGREED(all, none, in_full)                                                              \
    (RC_FREE_MASKS               ? (in_full)                                                       \
     : __builtin_expect(all, 1)  ? ALL                                                             \
     : __builtin_expect(none, 1) ? 0                                                               \
                                 : (in_full))

/* Sets some lanes of a vector in memory. LLVM would make this a masked store, which takes a dozen
 * cycles on AMD's CPUs without AVX-512, and cannot be forwarded to a load. */
#define RC_MERGE(target, m, values)                                                                \
    if (!RC_FREE_MASKS && (m) == ALL)                                                              \
        target = values;                                                                           \
    else if (RC_FREE_MASKS || (m)) {                                                               \
        const auto merged = RC_BLEND(m, values, target);                                           \
        if (!RC_FREE_MASKS && !__builtin_constant_p(m))                                            \
            __asm__ volatile("");                                                                  \
        target = merged;                                                                           \
    }

#define RC_IDS RC_LANE_IDS(vi32)
#define RC_EVERY_LANE(m, comparison) (((m) & ~RC_MASK(comparison)) == 0)
#define RC_EVERY_WORD(m, comparison) (((m) & ~RC_BRANCH_MASK(32, RC_MASK(comparison))) == 0)
#define RC_FIRST_LANE(m, vector)                                                                   \
    (RC_HAS_PERMUTE((vector)[0]) ? __builtin_shufflevector(vector, (vi32)__builtin_ctz(m))[0]      \
     : (m) == ALL                ? (vector)[0]                                                     \
                                 : (vector)[__builtin_ctz(m)])
/* Whether 32-bit indices within two vectors of this one are also near it in memory. */
#define RC_CANNOT_WRAP(index) ((u32)(index) + 0x80000000u + 2 * LANES >= 4 * LANES)
#define RC_IS_RUN(m, index, start)                                                                 \
    (RC_EVERY_WORD(m, index == start + RC_IDS) && RC_CANNOT_WRAP(start))
#define RC_OUT_OF_LINE static __attribute__((noinline, unused))

/* Inlining many irregular accesses would take seconds to compile. */
#ifdef RC_MANY_IRREGULAR
#define RC_IRREGULAR RC_OUT_OF_LINE
#else
#define RC_IRREGULAR RC_INLINE
#endif

/* Declares `name` as a vector's lanes in memory. Reading them there is faster than extracting. */
#define RC_SPILL(name, vector)                                                                     \
    const auto name##_vector = vector;                                                             \
    const typeof(name##_vector[0]) *name = (const void *)&name##_vector;                           \
    __asm__("" : "+r"(name) : "m"(name##_vector))

/* A mask for a load or store, hidden from two bugs of LLVM 22. It merges a masked load into a later
 * select with the same mask, even across a store. And it widens a truncating store whose mask it
 * knows to be one lane. */
RC_INLINE vbool rc_access_mask(mask m) {
    if (__builtin_constant_p(m) && m == ALL)
        return RC_LANES(m);
#if RC_FREE_MASKS
    __asm__("" : "+k"(m));
    return RC_LANES(m);
#else
    __asm__("" : "+r"(m));
    /* Left to itself, LLVM would move the bits into the vector one at a time. */
    return RC_CONVERT((vi32)(i32)m << (31 - RC_IDS) < 0, vbool);
#endif
}

/* Whether a whole vector can be read, given that its active lanes can. No page is smaller. */
#define RC_IN_ACTIVE_PAGE(V, at, m) ((m) && (u64)(at) % 4096 <= 4096 - sizeof(V))

/* Expresses addresses as indices from a base near the first. Null if they are far apart, or if a
 * cast has misaligned one, which GPUs allow. */
RC_INLINE ptr rc_index_from_first(vu64 at, mask m, u32 size, vi32 *index) {
    const u64 base = RC_FIRST_LANE(m, at) & -(u64)(LANES * size);
    const vu64 distance = at - base;
    *index = RC_CONVERT(distance, vi32) >> __builtin_ctz(size);
    const u64 allowed = (u32)-size;
    return RC_EVERY_LANE(m, (distance + 0x80000000u & ~allowed) == 0) ? (ptr)base : 0;
}

/* For an index that has wrapped: `address` is an expression in `lane`. A call here, though never
 * made, would slow the loop around it. */
#define RC_LOAD_WRAPPED(T, address, m)                                                             \
    ({                                                                                             \
        T loaded[LANES];                                                                           \
        RC_FOR_LANES(m) loaded[lane] = rc_load_##T(address);                                       \
        *(rc_unaligned_v##T *)loaded;                                                              \
    })
#define RC_STORE_WRAPPED(T, address, m, values)                                                    \
    {                                                                                              \
        RC_SPILL(stored, values);                                                                  \
        RC_FOR_LANES(m) rc_store_##T(address, stored[lane]);                                       \
    }

/* One access for each active lane, at any address. */
#define RC_UNALIGNED_ACCESSES(T)                                                                   \
    RC_OUT_OF_LINE void rc_load_each_##T(T *values, const ptr *at, mask m) {                       \
        *(v##T *)values = 0;                                                                       \
        RC_FOR_LANES(m) values[lane] = rc_load_##T(at[lane]);                                      \
    }                                                                                              \
    RC_OUT_OF_LINE void rc_store_each_##T(const T *values, const ptr *at, mask m) {                \
        RC_FOR_LANES(m) rc_store_##T(at[lane], values[lane]);                                      \
    }                                                                                              \
    RC_INLINE v##T rc_load_unaligned_v##T(vu64 at, mask m) {                                       \
        v##T values;                                                                               \
        rc_load_each_##T((T *)&values, (ptr *)&at, m);                                             \
        return values;                                                                             \
    }                                                                                              \
    RC_INLINE void rc_store_unaligned_v##T(vu64 at, mask m, v##T values) {                         \
        rc_store_each_##T((T *)&values, (ptr *)&at, m);                                            \
    }

/* Whether a store of whole cache lines lies so far into its array that the array will not stay in
 * the cache. Part of a line would be slow to stream. */
#ifdef __x86_64__
#define RC_CACHED_BYTES (4 << 20)
#define RC_STREAMS(array, at, bytes)                                                               \
    ((bytes) % 64 == 0 && (u64)(at) - (u64)(array) >= RC_CACHED_BYTES && (u64)(at) % 64 == 0)
#else
#define RC_STREAMS(array, at, bytes) false
#endif
#define RC_ARRAY(offset) rc_load_ptr((ptr)arguments + offset)

#define RC_CONTIGUOUS_ACCESSES(T)                                                                  \
    typedef v##T __attribute__((aligned(1))) rc_unaligned_v##T;                                    \
    RC_INLINE v##T rc_load_v##T(ptr at, mask m) {                                                  \
        if (!RC_FREE_MASKS && __builtin_expect(m == ALL || RC_IN_ACTIVE_PAGE(v##T, at, m), 1))     \
            return *(rc_unaligned_v##T *)at;                                                       \
        if (RC_HAS_MASKS(T))                                                                       \
            return __builtin_masked_load(rc_access_mask(m), (T *)at, (v##T)0);                     \
        return rc_load_unaligned_v##T((u64)at + RC_LANE_IDS(vu64) * sizeof(T), m);                 \
    }                                                                                              \
    RC_INLINE void rc_store_v##T(ptr at, mask m, v##T values) {                                    \
        if (RC_IS_FULL(m))                                                                         \
            *(rc_unaligned_v##T *)at = values;                                                     \
        else if (RC_HAS_MASKS(T))                                                                  \
            __builtin_masked_store(rc_access_mask(m), values, (T *)at);                            \
        else                                                                                       \
            rc_store_unaligned_v##T((u64)at + RC_LANE_IDS(vu64) * sizeof(T), m, values);           \
    }                                                                                              \
    RC_INLINE void rc_store_streaming_v##T(ptr array, ptr at, mask m, v##T values) {               \
        typedef v##T __attribute__((aligned(64))) lines;                                           \
        if (m == ALL && RC_STREAMS(array, at, sizeof values)) {                                    \
            __builtin_nontemporal_store(values, (lines *)at);                                      \
            /* LLVM would merge the two stores into an ordinary one. */                            \
            __asm__ volatile("");                                                                  \
        } else                                                                                     \
            rc_store_v##T(at, m, values);                                                          \
    }                                                                                              \
    /* Without masks, the optimiser can keep a local in registers, and the CPU can forward a       \
     * store. */                                                                                   \
    RC_INLINE v##T rc_load_local_v##T(ptr at, mask m) { return *(rc_unaligned_v##T *)at; }         \
    RC_INLINE void rc_store_local_v##T(ptr at, mask m, v##T values) {                              \
        RC_MERGE(*(rc_unaligned_v##T *)at, m, values);                                             \
    }                                                                                              \
    /* One host thread owns shared memory, so inactive lanes can be read and written back. */      \
    RC_INLINE v##T rc_load_shared_v##T(ptr at, mask m) {                                           \
        return RC_SHARED_MARGINS ? rc_load_local_v##T(at, m) : rc_load_v##T(at, m);                \
    }                                                                                              \
    RC_INLINE void rc_store_shared_v##T(ptr at, mask m, v##T values) {                             \
        if (!RC_FREE_MASKS && m != ALL && (RC_SHARED_MARGINS || RC_IN_ACTIVE_PAGE(v##T, at, m)))   \
            rc_store_local_v##T(at, m, values);                                                    \
        else                                                                                       \
            rc_store_v##T(at, m, values);                                                          \
    }                                                                                              \
    RC_INLINE void rc_store_last_v##T(ptr at, mask m, v##T values) {                               \
        rc_store_##T(at, values[31 - __builtin_clz(m)]);                                           \
    }

/* Clamped and wrapped indices mostly stay close, which shows only at run time. */
#define RC_GATHERED(lane) elements[safe[lane]]
#define RC_INDEXED_ACCESSES(T)                                                                     \
    RC_FUNCTION v##T rc_gather_##T(ptr base, vi32 index, mask m) {                                 \
        if (RC_HAS_GATHER(T))                                                                      \
            return __builtin_masked_gather(rc_access_mask(m), index, (T *)base, (v##T)0);          \
        /* Inactive lanes repeat an active one's load, so that no lane needs a branch. */          \
        if (RC_FREE_MASKS || __builtin_expect(m != ALL, 0))                                        \
            index = RC_BLEND(m, index, (vi32)RC_FIRST_LANE(m, index));                             \
        RC_SPILL(safe, index);                                                                     \
        const T *const elements = (T *)base;                                                       \
        return (v##T){RC_EACH_LANE(RC_GATHERED)};                                                  \
    }                                                                                              \
    RC_FUNCTION void rc_scatter_##T(ptr base, vi32 index, mask m, v##T values) {                   \
        /* clang 22 scales a scatter by the size of its index, whatever it stores. */              \
        if (RC_HAS_GATHER(T) && RC_FREE_MASKS && sizeof(T) == 4)                                   \
            return __builtin_masked_scatter(rc_access_mask(m), index, values, (T *)base);          \
        RC_SPILL(places, index);                                                                   \
        RC_SPILL(each, values);                                                                    \
        RC_FOR_LANES_UNROLLED(m, ((T *)base)[places[lane]] = each[lane]);                          \
    }                                                                                              \
    RC_IRREGULAR v##T rc_load_indexed_v##T(ptr base, vi32 index, mask m) {                         \
        const i32 first = RC_FIRST_LANE(m, index), start = first - __builtin_ctz(m);               \
        if (RC_HAS_PERMUTE(T)) {                                                                   \
            /* An aligned vector that holds one valid element lies wholly in a valid page. */      \
            const ptr at = base + (i64)first * sizeof(T);                                          \
            const u32 skipped = (u64)at % sizeof(v##T) / sizeof(T);                                \
            const v##T *const window = (const v##T *)(at - skipped * sizeof(T));                   \
            const vu32 place = (vu32)(index - first) + skipped;                                    \
            if (RC_EVERY_LANE(m, place < 2 * LANES) && (u64)base % sizeof(T) == 0 &&               \
                RC_CANNOT_WRAP(first)) {                                                           \
                const mask later = m & RC_MASK(place >= LANES);                                    \
                return RC_SELECT(later, __builtin_shufflevector(window[later != 0], place),        \
                                 __builtin_shufflevector(window[0], place));                       \
            }                                                                                      \
        } else if (RC_IS_RUN(m, index, start)) {                                                   \
            return rc_load_v##T(base + (i64)start * sizeof(T), m);                                 \
        }                                                                                          \
        return rc_gather_##T(base, index, m);                                                      \
    }                                                                                              \
    RC_IRREGULAR void rc_store_indexed_v##T(ptr base, vi32 index, mask m, v##T values) {           \
        const i32 start = RC_FIRST_LANE(m, index) - __builtin_ctz(m);                              \
        if (RC_IS_RUN(m, index, start))                                                            \
            rc_store_v##T(base + (i64)start * sizeof(T), m, values);                               \
        else                                                                                       \
            rc_scatter_##T(base, index, m, values);                                                \
    }                                                                                              \
    RC_IRREGULAR v##T rc_load_scattered_v##T(vu64 at, mask m) {                                    \
        vi32 index;                                                                                \
        const ptr base = rc_index_from_first(at, m, sizeof(T), &index);                            \
        return base ? rc_load_indexed_v##T(base, index, m) : rc_load_unaligned_v##T(at, m);        \
    }                                                                                              \
    RC_IRREGULAR void rc_store_scattered_v##T(vu64 at, mask m, v##T values) {                      \
        vi32 index;                                                                                \
        const ptr base = rc_index_from_first(at, m, sizeof(T), &index);                            \
        if (base)                                                                                  \
            rc_store_indexed_v##T(base, index, m, values);                                         \
        else                                                                                       \
            rc_store_unaligned_v##T(at, m, values);                                                \
    }

/* The elements of one vector of records that active lanes own. `owners` has a lane's bit for each.
 */
RC_INLINE mask rc_part_of(mask m, vu32 owners) { return RC_MASK((owners & m) != 0); }
/* The gaps between active lanes can be read too. That is much faster where the cache misses. */
RC_INLINE mask rc_part_to_load(mask m, vu32 owners) {
    return m == ALL ? ALL : rc_part_of(m, owners);
}

/* The stride is a constant, in elements. */
#define RC_STRIDED(lane) elements[(lane) * stride]
#define RC_STRIDED_ACCESSES(T)                                                                     \
    RC_OUT_OF_LINE v##T rc_load_some_##T(ptr at, i32 stride, mask m) {                             \
        return rc_gather_##T(at, RC_IDS * stride, m);                                              \
    }                                                                                              \
    RC_INLINE v##T rc_load_strided_v##T(ptr at, i32 stride, mask m) {                              \
        const T *const elements = (T *)at;                                                         \
        return m == ALL ? (v##T){RC_EACH_LANE(RC_STRIDED)} : rc_load_some_##T(at, stride, m);      \
    }                                                                                              \
    RC_IRREGULAR void rc_store_strided_v##T(ptr at, i32 stride, mask m, v##T values) {             \
        RC_SPILL(each, values);                                                                    \
        RC_FOR_LANES_UNROLLED(m, ((T *)at)[(i32)lane * stride] = each[lane]);                      \
    }

/* Reads up to LANES elements from each lane's address, and gives one vector for each element. A
 * transposition is log2(LANES) rounds of interleaving the first half of the rows with the second.
 */
#define RC_LOW_HALVES(lane) ((lane) / 2 + (lane) % 2 * LANES)
#define RC_HIGH_HALVES(lane) (RC_LOW_HALVES(lane) + LANES / 2)
#define RC_SHORT_ROW 4
#if RC_FREE_MASKS
#define RC_ROW_ACCESSES(T)                                                                         \
    RC_INLINE void rc_transpose_##T(v##T *columns, u32 count, v##T *rows) {                        \
        v##T mixed[LANES];                                                                         \
        _Pragma("unroll") for (u32 round = 1; round < LANES; round *= 2) {                         \
            _Pragma("unroll") for (u32 row = 0; row < LANES / 2; row++) {                          \
                const v##T a = rows[row], b = rows[row + LANES / 2];                               \
                mixed[2 * row] = __builtin_shufflevector(a, b, RC_EACH_LANE(RC_LOW_HALVES));       \
                mixed[2 * row + 1] = __builtin_shufflevector(a, b, RC_EACH_LANE(RC_HIGH_HALVES));  \
            }                                                                                      \
            _Pragma("unroll") for (u32 row = 0; row < LANES; row++) rows[row] = mixed[row];        \
        }                                                                                          \
        _Pragma("unroll") for (u32 column = 0; column < count; column++) columns[column] =         \
            rows[column];                                                                          \
    }                                                                                              \
    RC_OUT_OF_LINE void rc_read_rows_v##T(v##T *columns, vu64 addresses, vu32 counts, mask m) {    \
        RC_SPILL(at, addresses);                                                                   \
        RC_SPILL(wanted, RC_SELECT(m, (vu32)ALL >> (LANES - counts), (vu32)0));                    \
        v##T rows[LANES];                                                                          \
        _Pragma("unroll") for (u32 lane = 0; lane < LANES; lane++) rows[lane] =                    \
            rc_load_v##T((ptr)at[lane], wanted[lane]);                                             \
        if (RC_EVERY_LANE(m, counts <= RC_SHORT_ROW))                                              \
            return rc_transpose_##T(columns, RC_SHORT_ROW, rows);                                  \
        _Pragma("unroll") for (u32 lane = 0; lane < LANES; lane++)                                 \
            __builtin_prefetch((ptr)at[lane] + 256);                                               \
        rc_transpose_##T(columns, LANES, rows);                                                    \
    }
#else
/* Narrow registers shuffle fast only within 16 bytes, so this transposes small squares. */
#define RC_ROW_ACCESSES(T)                                                                         \
    RC_OUT_OF_LINE void rc_read_rows_v##T(v##T *columns, vu64 addresses, vu32 counts, mask m) {    \
        enum { SIDE = 4 };                                                                         \
        typedef T __attribute__((ext_vector_type(SIDE), aligned(1))) piece;                        \
        typedef T __attribute__((ext_vector_type(2 * SIDE))) pieces;                               \
        const T *rows[LANES];                                                                      \
        T copies[LANES][LANES];                                                                    \
        __builtin_memcpy(rows, &addresses, sizeof rows);                                           \
        /* A short row at the end of a page, and an inactive lane's, must not be read in whole. */ \
        const vu32 place = RC_CONVERT(addresses, vu32) % 4096;                                     \
        RC_FOR_LANES((mask)~m | RC_MASK((counts < LANES) & (place > 4096 - sizeof(v##T)))) {       \
            for (u32 column = 0; m >> lane & 1 && column < counts[lane]; column++)                 \
                copies[lane][column] = rc_load_##T((ptr)(rows[lane] + column));                    \
            rows[lane] = copies[lane];                                                             \
        }                                                                                          \
        const u32 longest = __builtin_reduce_max(RC_SELECT(m, counts, (vu32)0));                   \
        for (u32 first = 0; first < LANES; first += 2 * SIDE) {                                    \
            const T *const *const row = rows + first;                                              \
            for (u32 column = 0; column < longest; column += SIDE) {                               \
                pieces square[SIDE], mixed[SIDE];                                                  \
                for (u32 i = 0; i < SIDE; i++)                                                     \
                    square[i] = __builtin_shufflevector(*(const piece *)(row[i] + column),         \
                                                        *(const piece *)(row[i + SIDE] + column),  \
                                                        RC_EIGHT(RC_SAME, 0));                     \
                _Pragma("unroll") for (u32 round = 1; round < SIDE; round *= 2) {                  \
                    for (u32 i = 0; i < SIDE / 2; i++) {                                           \
                        const pieces a = square[i], b = square[i + SIDE / 2];                      \
                        mixed[2 * i] = __builtin_shufflevector(a, b, 0, 8, 1, 9, 4, 12, 5, 13);    \
                        mixed[2 * i + 1] =                                                         \
                            __builtin_shufflevector(a, b, 2, 10, 3, 11, 6, 14, 7, 15);             \
                    }                                                                              \
                    __builtin_memcpy(square, mixed, sizeof square);                                \
                }                                                                                  \
                for (u32 i = 0; i < SIDE; i++)                                                     \
                    *(pieces *)((T *)&columns[column + i] + first) = square[i];                    \
            }                                                                                      \
            for (u32 i = 0; i < 2 * SIDE && longest == LANES; i++)                                 \
                __builtin_prefetch((ptr)row[i] + 128);                                             \
        }                                                                                          \
    }
#endif

#define RC_VECTOR_ACCESSES(T)                                                                      \
    RC_UNALIGNED_ACCESSES(T)                                                                       \
    RC_CONTIGUOUS_ACCESSES(T) RC_INDEXED_ACCESSES(T) RC_STRIDED_ACCESSES(T) RC_ROW_ACCESSES(T)
RC_VECTOR_ACCESSES(u8)
RC_VECTOR_ACCESSES(u16)
RC_VECTOR_ACCESSES(u32)
RC_VECTOR_ACCESSES(u64)
RC_VECTOR_ACCESSES(f32)
RC_VECTOR_ACCESSES(f64)

#endif
