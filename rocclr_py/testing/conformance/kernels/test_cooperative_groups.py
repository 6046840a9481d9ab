"""hip_cooperative_groups.h."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import rocclr_py as rc

from .lanes import ballot, per_group, same_as_mask
from .support import assert_rows, evaluate, integers, program, run


def test_blocks_and_tiles() -> None:
    v, i = integers(1, 256), np.arange(256)
    expected = {
        "block.size()": 128,
        "block.thread_rank()": i % 128,
        "block.group_index().x * block.group_dim().x + block.thread_index().x": i,
        "sum_in_shared(block, scratch, v)": per_group(np.add, v, 128) * (i % 128 == 0),
        "sum_in_shared(eight, scratch + threadIdx.x / 8 * 8, v)": per_group(np.add, v, 8)
        * (i % 8 == 0),
        "tile.size()": 16,
        "tile.thread_rank()": i % 16,
        "tile.meta_group_rank()": i % 128 // 16,
        "tile.meta_group_size()": 8,
        "tile.shfl(v, 5)": v[5::16].repeat(16),
        "tile.shfl_up(v, 2)": v[i - 2 * (i % 16 >= 2)],
        "tile.shfl_down(v, 2)": v[i + 2 * (i % 16 < 14)],
        "quad.shfl_xor(v, 3)": v[i ^ 3],
        "quad.meta_group_rank()": i % 128 // 4,
        "quad.any(v & 1) != 0": per_group(np.logical_or, v & 1, 4),
        "quad.all(v & 1) != 0": per_group(np.logical_and, v & 1, 4),
        "tile.ballot(v & 1)": ballot(v & 1, 16),
        "tile.match_any(v % 3)": same_as_mask(v % 3, 16),
    }
    assert_rows(evaluate("groups.tiles", np.int64, v, block=128), expected)


def test_coalesced_groups() -> None:
    values = integers(1, 128)
    rows = evaluate("groups.coalesced", np.int64, values, block=128)
    for lanes in np.arange(128).reshape(-1, rc.device().warp_size):
        members = lanes[values[lanes] % 2 == 1]
        v, rank = values[members], np.arange(len(members))
        expected = {
            "group.size()": len(v),
            "group.thread_rank()": rank,
            "group.shfl(v, 0)": v[0],
            "group.shfl_up(v, 1)": np.r_[v[0], v[:-1]],
            "group.shfl_down(v, 2)": np.r_[v[2:], v[-2:]],
            "group.ballot(v & 2)": ballot(v & 2, len(v)),
            "cg::tiled_partition(group, 4).thread_rank()": rank % 4,
        }
        assert_rows({name: row[members] for name, row in rows.items()}, expected)


def test_warp_aggregated_filter() -> None:
    values, count, kept = integers(1, 200), np.zeros(1, np.int32), np.zeros(200, np.int32)
    run("groups.filter", 1, 200, values, count, kept)
    assert_array_equal(np.sort(kept[: count[0]]), np.sort(values[values % 2 == 1]))


def test_reductions_and_scans() -> None:
    v = integers(1, 128)
    odd, scanned = v % 2, v.reshape(-1, 16).cumsum(1).ravel()
    odds, odd_sum = per_group(np.add, odd, 16), per_group(np.add, odd * v, 16)
    total = per_group(np.add, v, 16)
    expected = {
        "cg::reduce(tile, v, cg::plus<int>())": total,
        "cg::reduce(tile, v, cg::less<int>())": per_group(np.minimum, v, 16),
        "cg::reduce(tile, v, cg::greater<int>())": per_group(np.maximum, v, 16),
        "cg::reduce(tile, v, cg::bit_xor<int>())": per_group(np.bitwise_xor, v, 16),
        "cg::inclusive_scan(tile, v)": scanned,
        "cg::exclusive_scan(tile, v)": scanned - v,
        "cg::tiled_partition<4>(tile).meta_group_rank()": np.arange(128) % 16 // 4,
        "alike.size()": np.where(odd, odds, 16 - odds),
        "cg::reduce(alike, v, cg::plus<int>())": np.where(odd, odd_sum, total - odd_sum),
    }
    assert_rows(evaluate("rocm7_groups.group_algorithms", np.int32, v, block=128), expected)


@pytest.mark.rocclr_needs("cooperative_launch")
def test_grid_sync() -> None:
    kernel, values = program("grid_sync").kernel("grid_scan"), integers(1, 1000)
    blocks = min(4, kernel.max_active_blocks(96) * rc.device().compute_units)
    data, kept = rc.to_device(values), rc.zeros((blocks, 96), np.int32)
    kernel.cooperative[blocks, 96](1000, data, rc.zeros(1000, np.int32), kept)
    assert_array_equal(data.numpy(), values.cumsum())
    assert_array_equal(kept.numpy(), 10000 + np.arange(blocks * 96).reshape(-1, 96)[:, ::-1])
