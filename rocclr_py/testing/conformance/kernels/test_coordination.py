"""Kernels that order their threads by hand, with volatile memory, fences and atomics."""

import numpy as np
from numpy.testing import assert_array_equal

import rocclr_py as rc

from .support import integers, run


def test_warp_synchronous_reduction() -> None:
    values, sums = integers(1, 5, 256), np.zeros(5, np.int32)
    run("coordination.warp_synchronous_sum", 5, 256, values, sums)
    assert_array_equal(sums, values.sum(1))


def test_syncwarp_orders_shared_memory() -> None:
    data = integers(1, 128).reshape(-1, rc.device().warp_size)
    expected = data.cumsum(1)
    run("rocm7_warps.warp_scan_in_shared", 1, 128, data)
    assert_array_equal(data, expected)


def test_last_block_sees_every_sum() -> None:
    for seed in range(2):
        values, total = integers(seed, 37 * 64), np.zeros(1, np.int32)
        run("coordination.last_block_sum", 37, 64, values, np.zeros(37, np.int32), total)
        assert total[0] == values.sum()


def test_spin_lock() -> None:
    leaders = np.arange(0, 20 * 128, rc.device().warp_size)
    lock, count, log = (
        np.zeros(1, np.int32),
        np.zeros(1, np.int32),
        np.zeros(len(leaders), np.int32),
    )
    run("coordination.spin_lock", 20, 128, lock, count, log)
    assert (lock[0], count[0]) == (0, len(leaders))
    assert_array_equal(np.sort(log), leaders)


def test_decoupled_look_back() -> None:
    data = integers(1, 50 * 64)
    expected = data.cumsum()
    run(
        "coordination.look_back_scan", 50, 64, data, np.zeros(1, np.uint32), np.zeros(50, np.uint32)
    )
    assert_array_equal(data, expected)


def test_a_warp_may_wait_for_a_later_one() -> None:
    out = np.zeros(3, np.int32)
    run("coordination.hand_over", 3, 128, out)
    assert out.tolist() == [100, 101, 102]


def test_work_queue() -> None:
    values, sums = integers(1, 45, 100), np.zeros(45, np.int32)
    run("coordination.work_queue", 3, 128, 45, 100, np.zeros(1, np.int32), values, sums)
    assert_array_equal(sums, values.sum(1))
