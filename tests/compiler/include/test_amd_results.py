"""Where AMD's headers give a surprising result, ours give the same, and warn if NVIDIA's differ.

The values are those of HIP 7.2's headers with clang 22.
"""

import re

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py.testing.conformance.kernels.support import assert_rows, launch

NAN, INF = np.nan, np.inf
t = np.arange(64)

PREAMBLE = """#include <hip/hip_bfloat16.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp8.h>
namespace cg = cooperative_groups;
using B = __hip_bfloat16;
using B2 = __hip_bfloat162;
enum { TILE = 16 };
template <class T> __device__ T bits(unsigned x) { T made; made.__x = x; return made; }
#define IS(T, ...) __is_same(T, decltype(__VA_ARGS__))
#define STORED(call, before, ...) (cells[t] = before, call(cells + t, __VA_ARGS__), cells[t])
__global__ void k(double* o, float* cells, float one) {
    const int t = threadIdx.x, minus_one = -one;
    const float nan = (one - one) / (one - one), inf = one / (one - one);
    int flag;
"""


def check(warned, quiet, *, threads=64, options=(), **device):
    """Evaluate expressions of ``t`` and of ``one``, which the compiler cannot see."""
    expected = warned | quiet
    lines = [f"o[{threads * row} + t] = ({text});\n" for row, text in enumerate(expected)]
    rows = np.zeros((len(expected), threads))
    with rc.Runtime("cpu", **device):
        source = PREAMBLE + "".join(lines) + "(void)minus_one, (void)nan, (void)inf, (void)flag; }"
        program = rc.Program(source, ["-Werror", *options], name="mine.hip")
        launch(program.kernel("k"), 1, threads, rows, np.zeros(threads, np.float32), 1)
    assert_rows(dict(zip(expected, rows, strict=True)), expected)
    places = re.findall(r"(?m)^(\S+):(\d+):\d+: warning: ", program.log)
    first = PREAMBLE.count("\n") + 1
    assert {name for name, _ in places} <= {"mine.hip"}
    assert {[*expected][int(line) - first] for _, line in places} == set(warned)


def test_half():
    warned = {
        "__half2int_rn(2.75f * one)": 2,
        "__half2short_rd(-2.25f * one)": -2,
        "__half2ull_ru(2.25f * one)": 2,
        "__int2half_rz(2051 * one)": 2052,
        "__ushort2half_ru(2049 * one)": 2048,
        "__hne(half(nan), half(1))": 1,
        "__hbne2(half2(nan, 2), half2(1, 1))": 1,
        "half(nan) <= half(1)": 1,
        "half(1) >= half(nan)": 1,
        "half2(one, 3) <= half2(2, 2)": 1,
        "half2(one, 3) >= half2(2, 2)": 1,
        "half2(one, 3) != half2(1, 2)": 1,
        "__hbequ2(half2(nan, 1), half2(1, 1))": 0,
        "__hbltu2(half2(nan, 1), half2(2, 2))": 0,
        "__hadd_sat(half(nan), half(1))": NAN,
        "__hfma2_sat(half2(1, nan), half2(1, 1), half2(1, 1)).y": NAN,
        "__hisinf(half(-inf))": 1,
        "max(half(2.5f * one), 0)": 2,
    }
    quiet = {
        "__half2int_rz(2.75f * one)": 2,
        "__half2short_rz(40000 * one)": 32767,
        "__int2half_rn(2051 * one)": 2052,
        "__float2half_rz(2051 * one)": 2050,
        "__hle(half(nan), half(1)) || half(nan) < half(1) || half(nan) == half(nan)": 0,
        "__hequ2(half2(nan, 1), half2(1, 1)).x": 1,
        "__hisinf2(half2(inf, 1)).x": -1,
        "signbit(float(__hmax(half(0 * one), half(-0.0f))))": 1,
        "signbit(float(__hmin(half(0 * one), half(-0.0f))))": 0,
        "min(half(nan), half(one))": 1,
        "min(half(one), half(nan))": NAN,
        "half(241 * one) * half(2.75f) - half(241)": 421.75,
        "(half2(1, 241 * one) * half2(one, 2.75f) - half2(1, 241)).y": 421.75,
        "__hmul_rn(half(243 * one), half(2.75f)) - half(243)": 425,
    }
    check(warned, quiet)


def test_bfloat16():
    warned = {
        "__hgt2(B2(one, 1), B2(2, 2)).y": 1,
        "__hisnan2(B2(one, 1)).y": 1,
        "__hbneu2(B2(one, 1), B2(1, 2))": 1,
        "B2(one, 9) < B2(2, 2)": 1,
        "B2(3 * one, 1) >= B2(2, 2)": 1,
        "__hne(B(nan), B(1))": 1,
        "__hisinf(B(-inf))": 1,
    }
    quiet = {
        "B(nan) <= B(1)": 0,
        "__hbequ2(B2(nan, 1), B2(1, 1))": 1,
        "__int2bfloat16_rn(16842752 - minus_one)": 2**24,
        "B(129 * one) * B(131) - B(16896)": 3,
        "(B2(1, 129 * one) * B2(one, 133) - B2(1, 17152)).y": 5,
        "hip_bfloat16(nan) <= hip_bfloat16(1)": 1,
        "hip_bfloat16(__int_as_float(0x7f800000 - minus_one)).data": 0x7F81,
        "std::isnan(hip_bfloat16(nan)) + 2 * std::isinf(hip_bfloat16(-inf))": 3,
    }
    check(warned, quiet)


def test_overloads_and_vectors():
    doubles = ["rsqrt", "exp10", "sinpi", "cospi", "rcbrt", "erfinv", "erfcx", "normcdf", "j0"]
    warned = {
        "IS(double, min(one, 2))": 1,
        "max(t, 5u) / 2": np.maximum(t, 5) / 2,
        "min(short(7), t) / 2": np.minimum(t, 7) / 2,
        "min(minus_one, 2u)": -1,
        "min(~0u - t, 5) + max(short(minus_one), -2)": 4,
        "max(minus_one, ~0u - t) + max(-5, 0u)": 2**32 - 1 - t,
        "max((1ll << 60) + t, 0) == 1ll << 60": 1,
        **{f"IS(double, {name}(one))": 1 for name in doubles},
        "float4(one).x + float4(one).w": 1,
        "int2{3}.y": 0,
    }
    quiet = {
        "IS(int, min(warpSize, 5u)) && IS(int, max(size_t(5), warpSize))": 1,
        "IS(int, min(TILE, blockDim.x)) && IS(float, fmin(one, TILE))": 1,
        "IS(short, min(short(1), short(2))) && IS(double, max(one, 2.0))": 1,
        "IS(double, rhypot(one, one)) && IS(double, pow(half(one), 2.0))": 1,
        "IS(float, pow(one, 2)) && IS(double, pow(one, 2u)) && IS(long long, clock())": 1,
        "float4(0).w + (float4(1, 2, 3, 4) + one).w": 5,
        "__fns64(1ull << 40, 31, 0) + 100 * __fns64(1ull << 40, 40, 0)": -60,
    }
    check(warned, quiet)


def test_maths():
    warned = {
        "__saturatef(nan)": NAN,
        "__fadd_rn(__fmul_rn(one + 0x1p-12f, one + 0x1p-12f), -1 - 0x1p-11f)": 2**-24,
        "__dsub_rn(__dmul_rn(one + 0x1p-27, one + 0x1p-27), 1 + 0x1p-26)": 2**-54,
        "fabsf(jnf(12, one / 2)) > 1": 1,
    }
    quiet = {
        "__expf(-95 * one)": 0,
        "__log2f(1e-40f * one)": -INF,
        "__builtin_amdgcn_exp2f(-130 * one) + __builtin_amdgcn_rcpf(3e38f * one)": 0,
        "__builtin_amdgcn_rsqf(1e-40f * one)": INF,
        "__sinf(1e10f * one)": 0,
        "(cells[t] = 1e30f * one, normf(1, cells + t))": INF,
        '__float_as_uint(nanf("017"))': 0x7FC0000F,
        "STORED(atomicMax, nan, one)": 1,
        "STORED(safeAtomicMax, nan, one)": NAN,
        "STORED(unsafeAtomicMin, 3, one)": 1,
        "STORED(unsafeAtomicMin, 3, nan)": 3,
        "signbit(STORED(safeAtomicMax, -0.0f, 0 * one))": 1,
    }
    check(warned, quiet)


def test_names_that_only_amds_headers_have():
    quiet = {
        "__bitextract_u32(0x12345678, 8 * one, 12)": 0x456,
        "__bitextract_u32(0x12345678, 24 * one, 12)": 0x800,
        "__bitinsert_u32(0x12345678, 0xabc, 8 * one, 8)": 0x1234BC78,
        "float(__clamp_01(half(2 * one)))": 1,
        "operator<(hip_bfloat16(one), hip_bfloat16(2))": 1,
        "std::floorf(2.5f * one)": 2,
    }
    check({}, quiet)


def test_a_macro_asks_for_unfused_arithmetic():
    square = "__fadd_rn(__fmul_rn(one + 0x1p-12f, one + 0x1p-12f), -1 - 0x1p-11f)"
    check({}, {square: 0}, options=["-DOCML_BASIC_ROUNDED_OPERATIONS"])


@pytest.mark.parametrize("lanes", [64, 32])
def test_warps(lanes):
    lane, first = t % lanes, t - t % lanes
    odd = f"{int('10' * (lanes // 2), 2)}ull"
    tile = "cg::tiled_partition<8>(cg::this_thread_block())"
    warned = {
        "__popcll(__match_any(t % 2 ? 0.0f : -0.0f))": lanes,
        "__match_all(nan, &flag)": 0,
        f"t % 2 ? __reduce_or_sync({odd}, 6) : 1": 1,
        f"t % 2 ? __reduce_xor_sync({odd}, t) : 0": 0,
        "__reduce_or_sync(~0ull, 1ull << t)": np.where(first < 32, 2**32 - 1, 0),
        f"cg::binary_partition({tile}, t % 2).meta_group_size()": 1,
    }
    beyond = (lane & 11) + 3 >= 12
    quiet = {
        "__shfl_up(t, minus_one)": first + (lane + 1) % lanes,
        "__shfl_down(t, -1, 16)": first + (lane - 1) % lanes,
        "__shfl_down(t, 5, 64)": np.where(lane + 5 < 64, first + (lane + 5) % lanes, t),
        "__shfl_down(t, 3, 12)": np.where(beyond, t, first + (lane + 3) % lanes),
        "__shfl_xor(t, minus_one, 16)": t ^ (lanes - 1),
        "__reduce_or_sync(~0ull, minus_one)": 2**32 - 1,
        "__reduce_add_sync(~0ull, short(30000))": 30000 * lanes,
        "__popcll(__lanemask_gt())": np.maximum(min(lanes, 63) - 1 - lane, 0),
        f"cg::tiled_partition({tile}, 16).size()": 8,
    }
    check(warned, quiet, warp_size=lanes)


def test_the_last_tile_of_a_block_is_short():
    sizes = {"cg::tiled_partition(cg::this_thread_block(), 16).size()": [16] * 16 + [4] * 4}
    check({}, sizes, threads=20)


def test_matching_a_nan_is_a_fault_rather_than_amds_endless_loop():
    with pytest.raises(rc.KernelFault, match="__match_any has no NaN"):
        check({"__match_any(nan)": 0}, {})


@pytest.mark.parametrize("arch", ["gfx90a", "gfx1100"])
def test_fp8_in_software(arch):
    warned = {"__hip_fp8x4_e4m3(half2(one, 0), half2(0, 0)).__x": 0x38 << 16}
    quiet = {
        "HIP_FP8_TYPE_OCP + 2 * HIP_FP8_TYPE_FNUZ": 3,
        "__hip_cvt_float_to_fp8(449 * one, __HIP_NOSAT, __HIP_E4M3)": 0x7F,
        "float2(__hip_fp8x2_e4m3_fnuz(float2(1, 1e3f * one))).y": 240,
        "float(bits<__hip_fp8_e5m2>(0x7c * one))": INF,
        "double(bits<__hip_fp8_e5m2>(0x7c * one))": 57344,
    }
    check(warned, quiet, arch=arch)


@pytest.mark.parametrize(
    ("arch", "kind", "other", "largest"),
    [
        ("gfx942", "e4m3_fnuz", "e4m3", 240),
        ("gfx950", "e4m3", "e4m3_fnuz", 448),
        ("gfx1201", "e4m3", "e4m3_fnuz", 448),
    ],
)
def test_a_gpu_with_fp8_instructions_has_one_kind(arch, kind, other, largest):
    one, convert = f"__hip_fp8_{kind}", "__hip_cvt_float_to_fp8({} * one, __HIP_NOSAT, __HIP_{})"
    warned = {f"float2(__hip_fp8x2_{kind}(float2(1, 1e3f * one))).y": NAN}
    quiet = {
        "HIP_FP8_TYPE_OCP + 2 * HIP_FP8_TYPE_FNUZ": 2 if "fnuz" in kind else 1,
        f"float({one}(1e3f * one))": largest,
        f"float(bits<{one}>({convert.format(largest + 1, kind.upper())}))": largest,
    }
    check(warned, quiet, arch=arch)
    with pytest.raises(rc.CompileError, match=rf"mine\.hip:\d+:\d+: error: .*fp8_{other}'"):
        check({}, {f"__hip_fp8_{other}(one).__x": 0}, arch=arch)
    with pytest.raises(rc.KernelFault, match="kind of FP8"):
        check({}, {convert.format(1, other.upper()): 0}, arch=arch)


def test_fast_maths_changes_the_sine_and_cosine_of_floats_alone():
    large = np.float32(1e10)
    quiet = {
        "sinf(1e10f * one)": 0,
        "cos(1e10f * one)": 1,
        "fabs(sin(1e10 * one) - SINE) < 1e-9": 1,
        "(sincosf(1e10f * one, cells, cells + 1), fabs(cells[0] - SINE) < 1e-6)": 1,
    }
    options = ["-ffast-math", "-Wno-nan-infinity-disabled", f"-DSINE={np.sin(float(large))}"]
    check({}, quiet, options=options)
