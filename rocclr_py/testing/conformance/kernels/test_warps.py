"""Shuffles, votes, matches and reductions within a warp."""

import numpy as np
from numpy.testing import assert_array_equal

import rocclr_py as rc

from .lanes import ballot, per_group, same_as_mask
from .support import Array, assert_rows, evaluate, integers, run


def test_shuffles_at_every_width() -> None:
    warp = rc.device().warp_size
    width = (2 ** np.arange(warp.bit_length(), dtype=np.int32)).repeat(128)
    v, i = integers(1, len(width)), np.arange(len(width))
    wide = v.astype(np.int64) * 0x100000001

    def pick(source: Array | int, width: Array | int = warp) -> Array:
        return i - i % width + source % width

    def shift(by: Array | int, width: Array | int = warp) -> Array:
        return np.where((i + by) // width == i // width, i + by, i)

    expected = {
        "__shfl(v, 3)": v[pick(3)],
        "__shfl(v, v)": v[pick(v)],
        "__shfl(v, i + 1, width)": v[pick(i + 1, width)],
        "__shfl(v, -1, 16)": v[pick(15, 16)],
        "__shfl_up(v, 1)": v[shift(-1)],
        "__shfl_up(v, 17)": v[shift(-17)],
        "__shfl_up(v, 3, width)": v[shift(-3, width)],
        "__shfl_up(v, v % 4, 8)": v[shift(-(v % 4), 8)],
        "__shfl_down(v, 0)": v,
        "__shfl_down(v, 5)": v[shift(5)],
        "__shfl_down(v, warpSize / 2)": v[shift(warp // 2)],
        "__shfl_down(v, 2, width)": v[shift(2, width)],
        "__shfl_xor(v, 1)": v[i ^ 1],
        "__shfl_xor(v, warpSize - 1)": v[i ^ warp - 1],
        "__shfl_xor(v, 4, width)": v[np.where((i ^ 4) // width > i // width, i, i ^ 4)],
        "__shfl_down(wide, 1)": wide[shift(1)],
        "__shfl_xor(float(v), 7)": v[i ^ 7],
        "__shfl_sync(~0ull, wide, 2, 4)": wide[pick(2, 4)],
        "__shfl_up_sync(~0ull, v, 2)": v[shift(-2)],
        "__shfl_down_sync(~0ull, v, 2, 32)": v[shift(2, 32)],
        "__shfl_xor_sync(~0ull, unsigned(v), 16)": v[i ^ 16],
    }
    assert_rows(evaluate("warps.shuffles", np.int64, v, width, block=128), expected)


def test_votes_and_matches() -> None:
    warp = rc.device().warp_size
    v = np.r_[integers(1, 128, high=6), [3] * 64, [0] * 64].astype(np.int32)
    everyone = np.uint64(2**warp - 1)
    uniform = per_group(np.minimum, v, warp) == per_group(np.maximum, v, warp)
    expected = {
        "all": everyone,
        "__ballot(v & 2)": ballot(v & 2, warp),
        "__any(v == 3) != 0": per_group(np.logical_or, v == 3, warp),
        "__all(v) != 0": per_group(np.logical_and, v, warp),
        "__ballot_sync(all, v > 1)": ballot(v > 1, warp),
        "__any_sync(all, v == 0) != 0": per_group(np.logical_or, v == 0, warp),
        "__all_sync(all, v < 4) != 0": per_group(np.logical_and, v < 4, warp),
        "__match_any(v)": same_as_mask(v, warp),
        "__match_any_sync(all, (long long)v << 32)": same_as_mask(v, warp),
        "__match_any(v / 2 * 0.5f)": same_as_mask(v // 2, warp),
        "__match_all(v, &same)": uniform * everyone,
        "same != 0": uniform,
        "__match_all_sync(all, v / 8, &same)": everyone,
    }
    assert_rows(evaluate("warps.votes", np.uint64, v, block=128), expected)


def test_reductions() -> None:
    warp, v = rc.device().warp_size, integers(1, 256, low=-1000)
    expected = {
        "__reduce_add_sync(all, v)": per_group(np.add, v, warp),
        "__reduce_min_sync(all, v)": per_group(np.minimum, v, warp),
        "__reduce_max_sync(all, v)": per_group(np.maximum, v, warp),
        "__reduce_max_sync(all, unsigned(v))": per_group(np.maximum, v.view(np.uint32), warp),
        "__reduce_and_sync(all, v | 0x55u)": per_group(np.bitwise_and, v | 0x55, warp),
        "__reduce_or_sync(all, 1u << (v & 31))": per_group(np.bitwise_or, 1 << (v & 31), warp),
        "__reduce_xor_sync(all, unsigned(v))": per_group(np.bitwise_xor, v, warp),
        "v & 1 ? __reduce_add_sync(odd_values, v) : 0": per_group(np.add, v % 2 * v, warp)
        * (v % 2),
    }
    assert_rows(evaluate("rocm7_warps.reductions", np.int32, v, block=128), expected)


def test_shuffles_on_both_sides_of_a_branch() -> None:
    warp = rc.device().warp_size
    out = np.zeros(warp, np.int32)
    run("warps.shuffle_in_branches", 1, warp, out)
    assert out.tolist() == [-106, 105] * (warp // 2)


def test_code_that_assumes_32_lanes_goes_wrong_with_64() -> None:
    warp, out = rc.device().warp_size, np.zeros(1, np.int32)
    run("warps.assume_32_lanes", 1, warp, out)
    assert out[0] == (warp == 32)


def test_lanes_that_leave_a_loop_at_different_times() -> None:
    warp = rc.device().warp_size
    rounds, out = integers(1, 128, high=9), np.zeros(128, np.int32)
    run("warps.shrinking_mask", 1, 128, rounds, out)
    expected = np.zeros(128, int)
    for done in range(9):
        active = rounds > done
        leader = per_group(np.minimum, np.where(active, np.arange(128), 128), warp)
        expected += active * (leader + 1000 * per_group(np.add, active, warp))
    assert_array_equal(out, expected)


def test_warps_on_different_paths() -> None:
    warp, t = rc.device().warp_size, np.arange(256)
    v, out = integers(1, 256), np.zeros(256, np.int32)
    run("warps.warps_apart", 1, 256, v, out)
    for done in range(256 // warp):
        v = v + (t // warp > done) * v[t ^ 1 << done % 4]
    shifted = v[t - 2 * (t // warp % 2) * (t % warp > 1)]
    assert_array_equal(out, np.where(t % 2, per_group(np.add, t & v & 1, warp), shifted))


def test_lanes_that_only_receive_may_pass_unset_variables() -> None:
    warp = rc.device().warp_size
    counter, out = np.zeros(1, np.int32), np.zeros((256 // warp, warp, 3), np.int32)
    run("warps.broadcast_unset", 1, 256, counter, out)
    assert counter[0] == len(out)
    tickets = np.indices(out.shape)[0]
    assert_array_equal(np.sort(out, 0), tickets + np.array([0, 10, 20]))
