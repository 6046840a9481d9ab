// The fixed-width integers, with the types that they have on 64-bit Linux.
#pragma once

#define __ROCCLR_INTEGERS(bits, type, fast)                                                        \
    typedef signed type int##bits##_t, int_least##bits##_t;                                        \
    typedef unsigned type uint##bits##_t, uint_least##bits##_t;                                    \
    typedef signed fast int_fast##bits##_t;                                                        \
    typedef unsigned fast uint_fast##bits##_t;

__ROCCLR_INTEGERS(8, char, char)
__ROCCLR_INTEGERS(16, short, int)
__ROCCLR_INTEGERS(32, int, int)
__ROCCLR_INTEGERS(64, long, long)
typedef long intptr_t, intmax_t;
typedef unsigned long uintptr_t, uintmax_t;

#define INT8_MIN (-128)
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MIN (-32768)
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define INT32_MIN (-INT32_MAX - 1)
#define INT32_MAX 0x7fffffff
#define UINT32_MAX 0xffffffffu
#define INT64_MIN (-INT64_MAX - 1)
#define INT64_MAX 0x7fffffffffffffffl
#define UINT64_MAX 0xfffffffffffffffful
#define INTPTR_MIN INT64_MIN
#define INTPTR_MAX INT64_MAX
#define UINTPTR_MAX UINT64_MAX
#define INTMAX_MIN INT64_MIN
#define INTMAX_MAX INT64_MAX
#define UINTMAX_MAX UINT64_MAX
#define PTRDIFF_MIN INT64_MIN
#define PTRDIFF_MAX INT64_MAX
#define SIZE_MAX UINT64_MAX

#define INT8_C(digits) digits
#define UINT8_C(digits) digits
#define INT16_C(digits) digits
#define UINT16_C(digits) digits
#define INT32_C(digits) digits
#define UINT32_C(digits) digits##u
#define INT64_C(digits) digits##l
#define UINT64_C(digits) digits##ul
