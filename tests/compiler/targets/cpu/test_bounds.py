import numpy as np

_EDGES = (0, 2**31, 2**32, 2**63)


def test_a_bound_is_tested_in_every_lane_where_an_index_wraps(run, kernel):
    types = {"int": np.int32, "unsigned": np.uint32, "long": np.int64, "size_t": np.uint64}
    comparisons = {"<": np.less, ">": np.greater, ">=": np.greater_equal, "==": np.equal}
    cases = [(name, sign) for name in types for sign in comparisons]
    # Each store is volatile, so that its test stays a branch.
    body = "size_t start = pairs[2 * blockIdx.x], bound = pairs[2 * blockIdx.x + 1];" + "".join(
        f"if (({name})(start + 3 * t) {sign} ({name})bound)"
        f"    o[(blockIdx.x * {len(cases)} + {number}) * 64 + t] = 1;"
        for number, (name, sign) in enumerate(cases)
    )
    near = [(edge + step) % 2**64 for edge in _EDGES for step in (-100, -7, 0, 44)]
    pairs = np.array([(start, bound) for start in near for bound in near], np.uint64)
    out = np.zeros((len(pairs), len(cases), 64), np.int32)
    _, got = run(kernel("size_t* pairs, volatile int* o", body), len(pairs), 64, pairs, out)
    index, bound = pairs[:, :1] + 3 * np.arange(64, dtype=np.uint64), pairs[:, 1:]
    for number, (name, sign) in enumerate(cases):
        wanted = comparisons[sign](index.astype(types[name]), bound.astype(types[name]))
        np.testing.assert_array_equal(got[:, number], wanted, f"{name} {sign}")
