"""C++17 as kernels use it."""

import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import rocclr_py as rc

from .support import assert_rows, evaluate, floats, integers, run


def test_templates_by_name_expression() -> None:
    data = floats(1, 10, 4)
    expected = data.cumsum(1)
    run("templates.scans::scan<float, 4>", 1, 10, data)
    assert_array_equal(data, expected)

    data = integers(2, 10, 7).astype(np.int16)
    expected = np.maximum.accumulate(data, 1)
    run("templates.scans::scan<short, 3 + 4, scans::Larger>", 1, 10, data)
    assert_array_equal(data, expected)


def test_lambdas_folds_bindings_and_constexpr() -> None:
    values, out = integers(1, 100), np.zeros(100, np.int32)
    run("language.modern", 1, 40, 100, values, out)
    quotient, rest = np.divmod(values, 16)
    quotient[quotient % 2 == 1] *= 9
    assert_array_equal(out, quotient + rest**2 + rest**3 + 10 + 101 * (np.arange(100) // 40))


def interpret(code: list[int], start: int) -> int:
    stack, steps = [start], enumerate(code)
    for at, opcode in steps:
        match opcode:
            case 0:
                stack.append(at)
            case 1:
                stack[-2:] = [sum(stack[-2:])]
            case 2 | 3:
                stack[-1] *= opcode - 4
            case 4:
                if stack[-1] & 1:
                    next(steps, None)
            case 200:
                break
            case _:
                stack[-1] += 1
    return stack[-1]


def test_switch_and_goto() -> None:
    opcodes = np.array([0, 1, 2, 3, 4, 77] * 4 + [200], np.uint8)
    programs, results = opcodes[integers(1, 70, 24, high=25)], np.zeros(70, np.int32)
    run("language.interpret", 1, 70, programs, results)
    assert results.tolist() == [interpret(code, t) for t, code in enumerate(programs.tolist())]


def test_irreducible_loops() -> None:
    def oracle(t: int) -> int:
        x, steps = values[t], 0
        if x % 3 == 0:
            x, steps = x - values[x % 64] % 7, 100
        while steps == 0 or x > 10:
            x, steps = x * 3 // 4, steps + 1
            if x < 5:
                break
            x, steps = x - values[x % 64] % 7, steps + 100
        for i in range(t, -1, -1):
            steps = (steps - values[i], steps ^ values[i], steps + values[i])[i % 3]
        return int(steps)

    values, out = integers(1, 64), np.zeros(64, np.int32)
    run("language.irreducible", 1, 64, values, out)
    assert out.tolist() == [oracle(t) for t in range(64)]


def test_break_continue_and_return_in_nested_loops() -> None:
    values = integers(1, 20, low=1, high=60)
    values[[6, 15]] = 0
    first, second = np.zeros((2, 100), np.int32)
    run("language.find_pair", 1, 100, 20, values, first, second)
    pairs = [(i, j) for i, j in np.ndindex(20, 20) if i < j and values[i + 1 : j + 1].all()]
    expected = [next((p for p in pairs if values[[*p]].sum() == t), (-1, 0)) for t in range(100)]
    assert_array_equal(np.c_[first, second], expected)


def test_destructors_inheritance_and_bit_fields() -> None:
    out, t = np.zeros((50, 4), np.int32), np.arange(50)
    run("language.classes", 1, 50, out)
    order = np.array([2341, 2341, 21, 231, 2341])[t % 5]
    packed = t & 7 | (-t & 511) << 3 | t * 1000 << 12
    area = np.where(t % 2, 4 * t, 3 * (t + 1))
    assert_array_equal(out.T, [order, 2 * area, -t, packed >> 8 * (t % 4) & 255])


def test_pointers_that_choose_their_memory_at_run_time() -> None:
    t = np.arange(64)
    memory, out = (1000 + t).astype(np.int32), np.zeros(64, np.int32)
    run("language.choose_memory", 1, 64, memory, out)
    in_global, in_shared = 1000 + t + 100 * (t % 3 == 0), 2000 + t + 100 * (t % 3 == 1)
    in_global += in_shared[::-1]
    in_shared += in_global[::-1]
    in_global += in_shared[::-1]
    assert_array_equal(memory, in_global)
    chosen = np.choose(t % 3, [in_global, in_shared, 3100 + t + 1000 * (t % 2)])
    assert_array_equal(out, chosen + 7000 + 2 * t + 100 * (t % 3 == 2))


def test_variables_with_initialisers() -> None:
    out, t = np.zeros(32, np.float32), np.arange(32)
    run("language.variables", 1, 32, out)
    weighted = np.array([[0.5, 1.5], [5, 0], [0, 0]])[t % 3, t % 2]
    letters = np.resize([*b"hello\0"], 32) + np.resize([*b"abc"], 32)
    assert_array_equal(out, 1033 + weighted + letters + np.resize([2, 3, 5, 7, 11], 32))


def test_launch_bounds_limit_the_block() -> None:
    with pytest.raises(rc.HipError):
        run("language.variables", 1, 33, np.zeros(33, np.float32))


def test_function_pointers() -> None:
    values, out, t = integers(1, 70), np.zeros(70, np.int32), np.arange(70)
    run("indirect_calls.function_pointers", 1, 70, values, out)
    first = np.choose(values % 3, [values + t, values * t, np.gcd(values, t)])
    assert_array_equal(out, first + np.where(t % 2, 7, -7))


@pytest.mark.rocclr_needs("pointers_in_memory")
def test_virtual_functions() -> None:
    values, out, t = integers(1, 70), np.zeros(70, np.int32), np.arange(70)
    run("indirect_calls.virtual_calls", 1, 70, values, out)
    assert_array_equal(out, np.where(values % 2, 3 * (t + 1) ** 2, t * t + 4))


@pytest.mark.rocclr_needs("recursion")
def test_direct_and_mutual_recursion() -> None:
    out = np.zeros((40, 2), np.int32)
    run("recursion.recursive_counts", 1, 40, out)
    partitions, hofstadter = [1, 1, 2, 3, 5, 7, 11, 15, 22], [1, 1, 2, 2, 3, 3, 4, 5]
    assert_array_equal(out.T, [np.resize(partitions, 40), np.resize(hofstadter, 40)])


@pytest.mark.rocclr_needs("recursion")
def test_recursion_with_local_arrays_before_a_barrier() -> None:
    keys = integers(1, 40, 16).astype(np.int16)
    expected = np.sort(keys)[::-1]
    run("recursion.recursive_sort", 1, 40, keys)
    assert_array_equal(keys, expected)


@pytest.mark.rocclr_needs("pointers_in_memory")
def test_pointers_inside_struct_arguments() -> None:
    values = floats(1, 60)
    source, target = rc.to_device(values), rc.zeros(40, np.float32)
    views = np.array([(3, source.ptr, 20), (2, target.ptr, 20)], np.dtype("i1,u8,i4", align=True))
    run("stored_pointers.copy_view", 1, 32, views[0], views[1])
    assert_array_equal(target.numpy().reshape(20, 2).T, [values[::3], np.zeros(20)])


@pytest.mark.rocclr_needs("pointers_in_memory")
def test_pointer_tables() -> None:
    values, sums = integers(1, 3, 40).astype(np.float32), np.zeros(40, np.float32)
    rows = [rc.to_device(row) for row in values]
    table = np.array([rows[0].ptr, rows[1].ptr, 0, rows[2].ptr], np.uint64)
    run("stored_pointers.sum_rows", 1, 40, 4, table, sums)
    assert_array_equal(sums, values.sum(0) - values[0] * (np.arange(40) % 2))


@pytest.mark.rocclr_needs("pointers_in_memory")
def test_linked_lists_built_by_one_kernel_and_walked_by_another() -> None:
    t, sums = np.arange(50), np.zeros(50, np.int32)
    nodes = rc.zeros(50, np.dtype("u8,i4", align=True))
    run("stored_pointers.link_nodes", 1, 50, (t - 7).astype(np.int32), nodes)
    run("stored_pointers.walk_nodes", 1, 50, nodes, sums)
    extras = np.where(t % 2, 1000 * t, 200)[::-1]
    assert_array_equal(sums, [t[start::-7].sum() for start in t] + extras)


def test_standard_headers() -> None:
    x, k = floats(1, 100, low=-2, high=2), integers(2, 100)
    expected = {
        "std::sqrt(std::abs(x))": np.sqrt(abs(x)),
        "std::pow(x, 2.0f) + std::exp(x)": x * x + np.exp(x),
        "std::floor(x) + std::fmod(x, 0.5f)": np.floor(x) + np.fmod(x, 0.5),
        "std::isnan(std::log(x))": x < 0,
        "std::min(x, 0.5f) + std::max(k, 3)": x.clip(max=0.5) + k.clip(3),
        "std::clamp(x, -0.25f, 0.25f)": x.clip(-0.25, 0.25),
        "table[k % table.size()]": np.choose(k % 3, [x, 2 * x, 5]),
        "pair.first * pair.second": k * x,
        "halve(k) + halve(x)": k // 2 + x / 2,
        "std::numeric_limits<float>::lowest() == -FLT_MAX": 1,
        "std::numeric_limits<float>::epsilon() / FLT_EPSILON": 1,
        "std::numeric_limits<float>::infinity()": math.inf,
        "std::numeric_limits<std::int16_t>::max() + INT8_MIN + CHAR_BIT": 32767 - 128 + 8,
        "std::uint8_t(k)": k % 256,
    }
    assert_rows(evaluate("standard_headers.standard", np.float32, x, k), expected, 1e-5)
