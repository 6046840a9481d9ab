// The standard headers that hipcc's hip_runtime.h brings along, and that sources come to rely on.
// They are slow to parse, so they are added only to a source that fails without them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>
