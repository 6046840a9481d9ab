"""Block shapes, barriers and shared memory."""

import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import rocclr_py as rc

from .support import integers, run

SHAPES = [
    (1, 1, 1),
    (33, 1, 1),
    (1023, 1, 1),
    (1024, 1, 1),
    (5, 7, 3),
    (1, 70, 1),
    (24, 3, 1),
    (2, 1, 64),
    (32, 32, 1),
]


@pytest.mark.parametrize("block", SHAPES, ids=str)
def test_any_block_shape(block: tuple[int, int, int]) -> None:
    threads, warp = math.prod(block), rc.device().warp_size
    out = np.zeros((12, threads, 8), np.int32)
    run("blocks.survey", (2, 3, 2), block, out)
    rank = np.arange(threads)
    first = rank // warp * warp
    for index, rows in enumerate(out):
        expected = [
            *np.unravel_index(rank, block, order="F"),
            np.full(threads, len(rank[::3])),
            rank[::-1] + index,
            (threads - first).clip(max=warp),
            first,
            rank - (rank != first),
        ]
        assert_array_equal(rows.T, expected)


@pytest.mark.filterwarnings("ignore:.*barrier")
def test_threads_that_have_exited_do_not_hold_up_a_barrier() -> None:
    out = np.zeros(128, np.int32)
    run("blocks.barrier_after_exit", 1, 128, out)
    assert out.tolist() == [*range(39, -1, -1)] + [0] * 88


def test_static_and_dynamic_shared_memory_do_not_overlap() -> None:
    out = np.zeros((3, 16), np.int32)
    run("blocks.static_beside_dynamic", 3, 16, out, shared_bytes=64)
    assert out.tolist() == [[*range(115, 99, -1)]] * 3


def test_a_barrier_orders_global_memory() -> None:
    cells, out = np.zeros((2, 4, 200), np.int32)
    run("blocks.barrier_orders_global_memory", 4, 200, cells, out)
    assert_array_equal(out, np.roll(3 * np.arange(800).reshape(4, 200), -1, 1))


def test_barriers_that_vote() -> None:
    flags, out = integers(1, 4, 150, low=-2, high=3), np.zeros((4, 150, 3), np.int32)
    flags[1], flags[2], flags[3] = 0, 256, np.arange(150) == 149
    run("blocks.voting_barriers", 4, 150, flags, out)
    expected = np.c_[np.count_nonzero(flags, 1), flags.all(1), flags.any(1)]
    assert_array_equal(out, expected[:, None].repeat(150, 1))


def test_barriers_in_branches_and_loops() -> None:
    out, t = np.zeros((6, 96), np.int32), np.arange(96)
    run("blocks.barriers_in_branches", 6, 96, np.arange(6, dtype=np.int32).repeat(96), out)
    value, hits = t, np.zeros(96, int)
    for done, row in enumerate(out):
        assert_array_equal(row, 10 * value + hits)
        value = value + value[::-1] if done % 2 else value ^ np.roll(value, -done) + 1
        hits += value % 4 == t % 4


def test_dynamic_shared_memory_of_several_types() -> None:
    out, t = np.zeros(50, np.int64), np.arange(50)
    run("blocks.carve_dynamic_shared", 1, 50, out, shared_bytes=13 * 50)
    assert_array_equal(out, (2**40 + 4 * t + t % 7)[::-1] + t % 3)
