"""A warp runs in step through calls that are not inlined."""

import functools
from pathlib import Path

import numpy as np
import pytest

import rocclr_py as rc

SOURCE = Path(__file__).with_name("recursion.hip")
SUMS = np.repeat((np.arange(128).reshape(2, 64) ** 2).sum(axis=1), 64)


@functools.cache
def program():
    return rc.Program.from_file(SOURCE)


def run(name, n, block=128):
    out = rc.zeros(256, np.int32)
    program().kernel(name)[1, block](out, n)
    return out.numpy()


@pytest.fixture
def cpu():
    with rc.Runtime("cpu", warp_size=64):
        yield


@pytest.mark.parametrize("name", ["plain_shared", "volatile_global", "only_reads"])
def test_a_reduction_needs_no_barrier(cpu, name):
    assert run(name, 64)[:128].tolist() == SUMS.tolist()


def descend(depths, paths):
    """The result of each lane that has a depth, when they all make the call together."""
    sums = {t: (len(depths), False, paths[t][depth % 2] / 2) for t, depth in depths.items()}
    own = {t: (paths[t][1] + 1, depth) for t, depth in depths.items()}
    nexts = {t: depth - 1 for t, depth in depths.items() if depth}
    while nexts:
        odd, even = ({t: d for t, d in nexts.items() if d % 2 == side} for side in (1, 0))
        below = descend(odd, own)
        votes = {t: (c, o, w + below.get(t ^ 4, [0])[0]) for t, (c, o, w) in below.items()}
        for t, (c, o, w) in (votes | descend(even, own)).items():
            sums[t] = (sums[t][0] + c + len(nexts), sums[t][1] == o, sums[t][2] + w)
        nexts = {t: depth - 2 for t, depth in nexts.items() if depth >= 2}
    return sums


def test_warp_operations_involve_the_lanes_that_made_the_call(cpu):
    expected = np.zeros((2, 128))
    for lanes in (range(64), range(64, 128)):
        depths = {t: (t + t // 64) % 5 for t in lanes if t % 7}
        for t, (count, odd, weight) in descend(depths, {t: (t, 1) for t in lanes}).items():
            expected[:, t] = count, 4 * weight + odd
    assert run("votes", 0).tolist() == expected.ravel().tolist()


def test_a_barrier_waits_for_a_warp_that_makes_more_calls(cpu):
    assert run("barriers", 5)[:128].tolist() == np.roll(np.arange(128), -5).tolist()


def test_the_sanitizer_accepts_a_volatile_reduction():
    with rc.Runtime("cpu", warp_size=64, sanitize=True):
        assert run("volatile_shared", 64)[:128].tolist() == SUMS.tolist()


def test_running_out_of_stack_names_the_call(cpu):
    line = SOURCE.read_text().partition("// overflows")[0].count("\n") + 1
    assert run("deep", 5000)[0] == 5000
    with pytest.raises(rc.KernelFault, match=rf"recursion.hip:{line}: .*stack of 256 KiB"):
        run("deep", 100_000)


def test_threads_that_cannot_be_told_apart_update_a_word_once(cpu):
    assert run("duplicates", 4, (16, 4))[:64:16].tolist() == [3, 3, 1, 0]
    assert run("duplicates_in_subroutine", 16, (16, 4))[:64:16].tolist() == [1, 1, 0, 0]


def test_a_lane_may_hold_a_lock_across_a_call(cpu):
    assert run("locks", 3)[:4].tolist() == [128 * (2 + 4 + 1), 0, 0, 0]
