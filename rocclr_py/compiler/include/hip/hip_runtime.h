// The HIP kernel language. Every compile includes this first, so it stays clear of libc++.
#pragma once

#include <rocclr/platform.h>

#include <rocclr/coordinates.h>
#include <rocclr/vector_types.h>

#include <rocclr/atomics.h>
#include <rocclr/sync.h>
#include <rocclr/warp.h>

#include <rocclr/math_basic.h>
