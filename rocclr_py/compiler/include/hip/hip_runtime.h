// The HIP kernel language. Every compile includes this first, so it stays clear of libc++.
// The front end adds the parts that few sources need, such as the host API, to those that do.
// Not "#pragma once": a source may define NDEBUG and then include it again.
#include <assert.h>

#include <rocclr/atomics.h>
#include <rocclr/c_library.h>
#include <rocclr/c_names.h>
#include <rocclr/conversions.h>
#include <rocclr/coordinates.h>
#include <rocclr/heap.h>
#include <rocclr/integers.h>
#include <rocclr/math_basic.h>
#include <rocclr/math_bessel.h>
#include <rocclr/math_derived.h>
#include <rocclr/math_intrinsics.h>
#include <rocclr/math_statistics.h>
#include <rocclr/shuffles.h>
#include <rocclr/sync.h>
#include <rocclr/textures.h>
#include <rocclr/vector_operators.h>
#include <rocclr/votes.h>
