"""Whole algorithms that sort, merge, scan and select."""

from collections import Counter

import numpy as np
from numpy.testing import assert_array_equal

import rocclr_py as rc

from .support import floats, integers, run, words


def test_bitonic_sort_of_1024_pairs() -> None:
    original = floats(1, 2, 1024)
    keys, places = original.copy(), np.arange(2048, dtype=np.int32)
    run("sorting.bitonic_sort", 2, 1024, keys, places)
    assert_array_equal(keys, np.sort(original))
    assert_array_equal(keys.ravel(), original.ravel()[places])


def test_sort_within_a_warp() -> None:
    keys = words(1, 128, np.int64).reshape(-1, rc.device().warp_size)
    expected = np.sort(keys)
    run("sorting.warp_sort", 1, 128, keys)
    assert_array_equal(keys, expected)


def test_radix_sort() -> None:
    keys = words(1, 512, np.uint16).reshape(2, 256)
    expected = np.sort(keys)
    run("sorting.radix_sort", 2, 256, keys)
    assert_array_equal(keys, expected)


def test_merge_path() -> None:
    a, b, out = np.sort(integers(1, 500)), np.sort(integers(2, 333)), np.zeros(833, np.int32)
    run("sorting.merge", 2, 64, 500, a, 333, b, out)
    assert_array_equal(out, np.sort(np.r_[a, b]))


def test_segmented_heap_sort() -> None:
    starts = np.r_[0, integers(1, 75, high=30).cumsum()].astype(np.int32)
    keys = integers(2, starts[-1], low=-500)
    expected = np.concatenate([np.sort(segment) for segment in np.split(keys, starts[1:-1])])
    run("sorting.segmented_heap_sort", 1, 75, starts, keys)
    assert_array_equal(keys, expected)


def test_blelloch_scan() -> None:
    data = integers(1, 512)
    expected = data.cumsum() - data
    run("sorting.blelloch_scan", 1, 256, data)
    assert_array_equal(data, expected)


def test_radix_select() -> None:
    keys, result = words(1, 3000), np.zeros(1, np.uint32)
    for rank in (0, 1234, 2100, 2999):
        run("sorting.radix_select", 1, 256, 3000, rank, keys, result)
        assert result[0] == np.sort(keys)[rank]


def test_hash_table() -> None:
    keys = (integers(1, 1024, low=1, high=400) ** 3).astype(np.uint32)
    slots, counts = np.zeros(512, np.uint32), np.zeros(512, np.int32)
    run("sorting.hash_count", 8, 128, keys, slots, counts)
    used = slots != 0
    assert sorted(zip(slots[used], counts[used], strict=True)) == sorted(Counter(keys).items())
