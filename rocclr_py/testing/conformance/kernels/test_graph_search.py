"""Whole algorithms on graphs."""

import numpy as np
from numpy.testing import assert_array_equal

from .support import Array, assert_close, blocks_for, floats, integers, run

N = 150


def adjacency(degree: float) -> Array:
    upper = np.triu(floats(1, N, N, low=0) < degree / N, 1)
    return upper | upper.T


def compressed(matrix: Array) -> tuple[Array, Array]:
    starts = np.r_[0, np.count_nonzero(matrix, 1).cumsum()]
    return starts.astype(np.int32), matrix.nonzero()[1].astype(np.int32)


def shortest_paths(lengths: Array) -> Array:
    """Between all pairs, where a length of 0 means no edge."""
    distances = np.where(lengths, lengths, np.inf)
    np.fill_diagonal(distances, 0)
    for k in range(len(lengths)):
        distances = np.minimum(distances, distances[:, k, None] + distances[k])
    return distances


def test_breadth_first_search() -> None:
    matrix = adjacency(4)
    levels, frontier = np.r_[0, [-1] * (N - 1)].astype(np.int32), np.zeros(1, np.int32)
    while len(frontier):
        following, size = np.zeros(N, np.int32), np.zeros(1, np.int32)
        arguments = (len(frontier), int(levels.max()) + 1, *compressed(matrix), frontier, levels)
        grid = blocks_for(len(frontier), 64)
        run("graph_search.expand_frontier", grid, 64, *arguments, following, size)
        frontier = following[: size[0]]
        assert_array_equal(levels[frontier], arguments[1])
    assert_array_equal(levels, np.nan_to_num(shortest_paths(matrix)[0], posinf=-1))


def test_bellman_ford() -> None:
    matrix = adjacency(4) * integers(2, N, N, low=1)
    graph = (*compressed(matrix), matrix[matrix > 0])
    distances = np.r_[0, [2**32 - 1] * (N - 1)].astype(np.uint32)
    for _ in range(N):
        changed = np.zeros(1, np.int32)
        run("graph_search.relax_edges", 3, 64, N, *graph, distances.copy(), distances, changed)
        if not changed[0]:
            break
    assert_array_equal(distances, np.nan_to_num(shortest_paths(matrix)[0], posinf=2**32 - 1))


def test_connected_components() -> None:
    matrix, parents = adjacency(1.5), np.arange(N, dtype=np.int32)
    run("graph_search.join_components", 3, 64, N, *compressed(matrix), parents)
    for _ in range(8):
        parents = parents[parents]
    assert_array_equal(parents, np.isfinite(shortest_paths(matrix)).argmax(1))


def test_page_rank() -> None:
    matrix, ranks, updated = adjacency(20), floats(2, N, low=0), np.zeros(N, np.float32)
    run(
        "graph_search.page_rank",
        blocks_for(8 * N, 128),
        128,
        N,
        *compressed(matrix),
        ranks,
        updated,
    )
    assert_close(updated, 0.15 / N + 0.85 * matrix @ (ranks / matrix.sum(1)))


def test_triangle_counting() -> None:
    matrix, counts = adjacency(15).astype(int), np.zeros(N, np.int32)
    run("graph_search.count_triangles", 3, 64, N, *compressed(matrix), counts)
    assert_array_equal(counts, np.diag(matrix @ matrix @ matrix) // 2)


def test_floyd_warshall() -> None:
    distances = integers(1, 24, 24, low=1)
    np.fill_diagonal(distances, 0)
    expected = shortest_paths(distances)
    run("graph_search.floyd_warshall", 1, (24, 24), distances)
    assert_array_equal(distances, expected)


def test_depth_first_search() -> None:
    matrix, counts = np.triu(adjacency(5)), np.zeros(N, np.int32)
    run("graph_search.count_reachable", 3, 64, N, *compressed(matrix), counts)
    assert_array_equal(counts, np.isfinite(shortest_paths(matrix)).sum(1))


def test_edit_distance() -> None:
    a, b = integers(1, 40, high=4).astype(np.int8), integers(2, 55, high=4).astype(np.int8)
    distance = np.zeros(1, np.int32)
    run("graph_search.edit_distance", 1, 41, 55, a, b, distance)
    columns = row = np.arange(56)
    for letter in a:
        row = np.r_[row[0] + 1, np.minimum(row[1:] + 1, row[:-1] + (b != letter))]
        row = np.minimum.accumulate(row - columns) + columns
    assert distance[0] == row[-1]
