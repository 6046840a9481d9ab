// Shuffles.
#pragma once

#include <rocclr/sync.h>

__ROCCLR_COLLECTIVE __attribute__((const)) int __rocclr_read_lane(int value, int lane);

__ROCCLR_DEVICE float __shfl_down(float value, unsigned delta, int width = warpSize) {
    int lane = __lane_id();
    float other =
        __builtin_bit_cast(float, __rocclr_read_lane(__builtin_bit_cast(int, value), lane + delta));
    return (lane & (width - 1)) + delta < width ? other : value;
}
