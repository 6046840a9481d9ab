#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <hip/hip_runtime.h>
#include <limits>
#include <type_traits>
#include <utility>

#include "emit.h"

template <class T> __device__ std::enable_if_t<std::is_integral_v<T>, T> halve(T x) {
    return x >> 1;
}
template <class T> __device__ std::enable_if_t<!std::is_integral_v<T>, T> halve(T x) {
    return x / 2;
}

static_assert(sizeof(std::int_least16_t) == 2 && sizeof(std::uintptr_t) == sizeof(std::size_t));
static_assert(std::is_same_v<decltype(std::make_unsigned_t<std::int8_t>()), std::uint8_t>);

extern "C" __global__ void standard(int n, float *rows, const float *xs, const std::int32_t *ks) {
    THREAD_INDEX(i);
    float x = xs[i];
    std::int32_t k = ks[i];
    std::array<float, 3> table = {x, 2 * x, 5};
    std::pair<int, float> pair(k, x);
    assert(k >= 0);
    EMIT(std::sqrt(std::abs(x)));
    EMIT(std::pow(x, 2.0f) + std::exp(x));
    EMIT(std::floor(x) + std::fmod(x, 0.5f));
    EMIT(std::isnan(std::log(x)));
    EMIT(std::min(x, 0.5f) + std::max(k, 3));
    EMIT(std::clamp(x, -0.25f, 0.25f));
    EMIT(table[k % table.size()]);
    EMIT(pair.first * pair.second);
    EMIT(halve(k) + halve(x));
    EMIT(std::numeric_limits<float>::lowest() == -FLT_MAX);
    EMIT(std::numeric_limits<float>::epsilon() / FLT_EPSILON);
    EMIT(std::numeric_limits<float>::infinity());
    EMIT(std::numeric_limits<std::int16_t>::max() + INT8_MIN + CHAR_BIT);
    EMIT(std::uint8_t(k));
}
