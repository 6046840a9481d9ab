/* Moves 1, 2 or 4 neighbouring words at each lane's address, with a vector for each word. */
#ifndef ROCCLR_VECTOR_GATHERS_H
#define ROCCLR_VECTOR_GATHERS_H

typedef u32 rc_four_words __attribute__((ext_vector_type(4)));
typedef u32 rc_eight_words __attribute__((ext_vector_type(8)));

#define RC_PAIRS(a, b, n)                                                                          \
    __builtin_shufflevector(a, b, n, n + 8, n + 1, n + 9, n + 4, n + 12, n + 5, n + 13)
#define RC_QUADS(a, b, n)                                                                          \
    __builtin_shufflevector(a, b, n, n + 1, n + 8, n + 9, n + 4, n + 5, n + 12, n + 13)

/* Transposes each half of four rows by itself, as the cheapest shuffles stay within 16 bytes. */
RC_INLINE void rc_transpose_halves(rc_eight_words *rows) {
    const rc_eight_words a = RC_PAIRS(rows[0], rows[1], 0), b = RC_PAIRS(rows[2], rows[3], 0);
    const rc_eight_words c = RC_PAIRS(rows[0], rows[1], 2), d = RC_PAIRS(rows[2], rows[3], 2);
    rows[0] = RC_QUADS(a, b, 0), rows[1] = RC_QUADS(a, b, 2);
    rows[2] = RC_QUADS(c, d, 0), rows[3] = RC_QUADS(c, d, 2);
}

/* The lanes' addresses are `at` plus multiples of the stride. For a stride of 0, `at` lists them.
 */
#define RC_ADDRESS_OF(lane) (stride ? at + (i64)(lane) * stride : ((const ptr *)at)[lane])

RC_INLINE void rc_gather_words(u32 count, vu32 *words, ptr at, i64 stride) {
    for (u32 eight = 0; eight < LANES; eight += 8) {
        rc_eight_words rows[4];
        for (u32 lane = 0; lane < 4; lane++) {
            rc_four_words low = 0, high = 0;
            __builtin_memcpy(&low, RC_ADDRESS_OF(eight + lane), 4 * count);
            __builtin_memcpy(&high, RC_ADDRESS_OF(eight + lane + 4), 4 * count);
            rows[lane] = __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
        }
        rc_transpose_halves(rows);
        for (u32 word = 0; word < count; word++)
            ((rc_eight_words *)&words[word])[eight / 8] = rows[word];
    }
}

RC_INLINE void rc_scatter_words(u32 count, const vu32 *words, ptr at, i64 stride, mask m) {
    rc_eight_words rows[LANES / 8][4] = {};
    for (u32 eight = 0; eight < LANES / 8; eight++) {
        for (u32 word = 0; word < count; word++)
            rows[eight][word] = ((const rc_eight_words *)&words[word])[eight];
        rc_transpose_halves(rows[eight]);
    }
    RC_FOR_LANES_UNROLLED(m, __builtin_memcpy(RC_ADDRESS_OF(lane),
                                              (ptr)&rows[lane / 8][lane % 4] + lane % 8 / 4 * 16,
                                              4 * count));
}

/* Declare `name` as the fields of neighbouring records of 4 or 8 words, given the vectors in which
 * they lie in memory, and the other way round. Left to itself, LLVM moves a word at a time. */
#define RC_UNPACK(name, count, ...)                                                                \
    vu32 name[count];                                                                              \
    rc_unpack(count, name, (vu32[]){__VA_ARGS__})
#define RC_PACK(name, count, ...)                                                                  \
    vu32 name[count];                                                                              \
    rc_pack(count, name, (vu32[]){__VA_ARGS__})

#if RC_FREE_MASKS
#define RC_EVEN(lane) (2 * (lane))
#define RC_ODD(lane) (2 * (lane) + 1)
RC_INLINE void rc_unpack(u32 count, vu32 *fields, vu32 *parts) {
    _Pragma("unroll") for (u32 round = 1; round < count; round *= 2) {
        _Pragma("unroll") for (u32 i = 0; i < count / 2; i++) {
            const vu32 a = parts[2 * i], b = parts[2 * i + 1];
            fields[i] = __builtin_shufflevector(a, b, RC_EACH_LANE(RC_EVEN));
            fields[i + count / 2] = __builtin_shufflevector(a, b, RC_EACH_LANE(RC_ODD));
        }
        __builtin_memcpy(parts, fields, count * sizeof(vu32));
    }
}
RC_INLINE void rc_pack(u32 count, vu32 *parts, vu32 *fields) {
    _Pragma("unroll") for (u32 round = 1; round < count; round *= 2) {
        _Pragma("unroll") for (u32 i = 0; i < count / 2; i++) {
            const vu32 a = fields[i], b = fields[i + count / 2];
            parts[2 * i] = __builtin_shufflevector(a, b, RC_EACH_LANE(RC_LOW_HALVES));
            parts[2 * i + 1] = __builtin_shufflevector(a, b, RC_EACH_LANE(RC_HIGH_HALVES));
        }
        __builtin_memcpy(fields, parts, count * sizeof(vu32));
    }
}
#else
RC_INLINE void rc_unpack(u32 count, vu32 *fields, vu32 *parts) {
    for (u32 first = 0; first < count; first += 4)
        rc_gather_words(4, fields + first, (ptr)parts + 4 * first, 4 * count);
}
RC_INLINE void rc_pack(u32 count, vu32 *parts, vu32 *fields) {
    for (u32 first = 0; first < count; first += 4)
        rc_scatter_words(4, fields + first, (ptr)parts + 4 * first, 4 * count, ALL);
}
#endif

#define RC_WORD_ACCESSES(count)                                                                    \
    RC_OUT_OF_LINE void rc_gather_##count(vu32 *restrict words, ptr at, i64 stride, mask m) {      \
        if (m == ALL && stride)                                                                    \
            return rc_gather_words(count, words, at, stride);                                      \
        /* Inactive lanes repeat an active one's load. */                                          \
        const vu64 all = stride ? (u64)at + RC_LANE_IDS(vu64) * stride : *(const vu64 *)at;        \
        const vu64 safe = RC_SELECT(m, all, (vu64)(u64)RC_ADDRESS_OF(__builtin_ctz(m)));           \
        rc_gather_words(count, words, m == ALL ? at : (ptr) & safe, 0);                            \
    }                                                                                              \
    RC_OUT_OF_LINE void rc_scatter_##count(const vu32 *words, ptr at, i64 stride, mask m) {        \
        rc_scatter_words(count, words, at, stride, m);                                             \
    }
RC_WORD_ACCESSES(1)
RC_WORD_ACCESSES(2)
RC_WORD_ACCESSES(4)

#endif
