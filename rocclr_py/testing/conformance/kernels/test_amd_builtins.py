"""``__builtin_amdgcn_*`` and the platform macros."""

import numpy as np
import pytest

import rocclr_py as rc

from .support import assert_rows, evaluate, floats, integers, words

pytestmark = pytest.mark.rocclr_needs("amd_builtins")


def test_cross_lane_builtins() -> None:
    warp, v, i = rc.device().warp_size, integers(1, 256), np.arange(256)
    lane = i % warp
    first = i - lane
    expected = {
        "LANES": warp,
        "lane": lane,
        "__builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x()": i & ~127,
        "__builtin_amdgcn_workitem_id_x()": i % 128,
        "mirror_through_shared(v)": v[i ^ 127],
        "lanes_below(__ballot(v & 1))": (v % 2).reshape(-1, warp).cumsum(1).ravel() - v % 2,
        "__builtin_amdgcn_readfirstlane(v)": v[first],
        "lane % 8 > 2 ? __builtin_amdgcn_readfirstlane(v) : 0": v[first + 3] * (lane % 8 > 2),
        "__builtin_amdgcn_readlane(v, 19)": v[first + 19],
        "__builtin_amdgcn_ds_bpermute(4 * (v % LANES), v)": v[first + v % warp],
        "__builtin_amdgcn_ds_permute(4 * ((lane + 3) % LANES), v)": v[first + (lane - 3) % warp],
        "__builtin_amdgcn_ds_swizzle(v, 0x101f)": v[i ^ 4],
        "__builtin_amdgcn_ds_swizzle(v, 0x00a0)": v[5::32].repeat(32),
        "__builtin_amdgcn_ds_swizzle(v, 0x801b)": v[i ^ 3],
        "__builtin_amdgcn_mov_dpp(v, 0x1b, 15, 15, true)": v[i ^ 3],
        "__builtin_amdgcn_update_dpp(-1, v, 0x112, 15, 15, false)": np.where(i & 14, v[i - 2], -1),
        "__builtin_amdgcn_update_dpp(-1, v, 0x140, 15, 5, false)": np.where(i & 4, -1, v[i ^ 15]),
    }
    assert_rows(evaluate("amd_builtins.cross_lane", np.int32, v, block=128), expected)


def test_arithmetic_builtins() -> None:
    w, x = words(1, 128), floats(2, 128, low=0.1, high=3)
    octets = w.view(np.uint8).reshape(-1, 4).astype(int)
    expected = {
        "__builtin_amdgcn_perm(w, ~w, 0x0c0c0306)": octets[:, 2] + 256 * (255 - octets[:, 3]),
        "__builtin_amdgcn_ubfe(w, 5, 9)": w >> 5 & 511,
        "int(__builtin_amdgcn_sbfe(w, 5, 9))": (w << 18).view(np.int32) >> 23,
        "__builtin_amdgcn_alignbit(w, 0u, 24) & 0xffff": 256 * octets[:, 0],
        "__builtin_amdgcn_udot4(w, 0x01020304, 5, false)": octets @ [4, 3, 2, 1] + 5,
        "__builtin_amdgcn_fmed3f(x, 1, 2)": x.clip(1, 2),
        "__builtin_amdgcn_rcpf(x)": 1 / x,
        "__builtin_amdgcn_rsqf(x)": x**-0.5,
        "__builtin_amdgcn_exp2f(x)": 2**x,
        "__builtin_amdgcn_logf(x)": np.log2(x),
        "__builtin_amdgcn_sinf(x)": np.sin(2 * np.pi * x),
        "__builtin_nontemporal_load(xs + i)": x,
    }
    assert_rows(evaluate("amd_builtins.arithmetic", np.float32, w, x), expected, 1e-5)
