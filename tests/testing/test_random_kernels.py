import contextlib

import attrs
import numpy as np
import pytest
from click.testing import CliRunner

from rocclr_py.compiler import cache
from rocclr_py.testing.random_kernels import __main__ as command
from rocclr_py.testing.random_kernels import runner
from rocclr_py.testing.random_kernels import tree as t
from rocclr_py.testing.random_kernels.expressions import binary, constant
from rocclr_py.testing.random_kernels.generator import generate
from rocclr_py.testing.random_kernels.oracle import Undefined, expected
from rocclr_py.testing.random_kernels.printer import source
from rocclr_py.testing.random_kernels.shrink import shrink

SEEDS = range(20)
OUT = t.Array("out", t.I32, 4, "global")
TILE = t.Array("tile", t.I32, 4, "shared")
V = t.Name(t.I32, "v")
MIRROR = binary("-", constant(t.I32, 3), t.THREAD)


def four_threads(*body):
    return t.Kernel(0, (1, 1, 1), (4, 1, 1), 32, 0, body)


def at(array, index=t.THREAD):
    return t.Element(t.I32, array, index)


def kinds(kernel):
    return {type(node) for node in t.walk(kernel)}


@pytest.mark.parametrize("seed", SEEDS)
def test_both_dialects_agree_with_the_oracle(seed):
    kernel = generate(seed)
    for dialect in ("scalar", "vector"):
        options = {"dialect": dialect, "warp_size": kernel.warp_size}
        assert runner.difference(kernel, "cpu", options) is None, f"{dialect}:\n{source(kernel)}"


def test_the_batch_has_every_construct_and_is_repeatable():
    kernels = [generate(seed) for seed in SEEDS]
    assert kernels == [generate(seed) for seed in SEEDS]
    assert set().union(*map(kinds, kernels)) >= {*t.Statement.__args__, *t.Expression.__args__}
    assert {kernel.warp_size for kernel in kernels} == {32, 64}


def test_the_oracle_on_a_kernel_worked_out_by_hand():
    counter = t.Name(t.I32, "i")
    skip_one = t.If(binary("==", counter, 1), (t.Jump("continue"),))
    add = t.Assign(V, binary("+", V, binary("-", counter, 10)))
    kernel = four_threads(
        t.Loop(counter, constant(t.I32, 0), t.THREAD, t.ONE, (skip_one, add)),  # 0 -10 -10 -18
        t.Assign(at(TILE), binary("/", V, 4)),  # 0 -2 -2 -4
        t.Barrier(),
        t.Assign(V, at(TILE, MIRROR)),  # -4 -2 -2 0
        t.If(binary("!=", t.THREAD, 2), (t.Shuffle("up", V, t.ONE, 4, V, guarded=True),)),
        t.Assign(at(OUT), V),
    )
    assert expected(kernel)["out"].tolist() == [-4, -4, -2, 0]


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ([t.Assign(at(OUT, t.ONE), t.THREAD)], "race"),
        ([t.Assign(at(TILE), V), t.Assign(V, at(TILE, MIRROR))], "race"),
        ([t.Assign(V, at(TILE))], "uninitialised"),
        ([t.Assign(V, at(OUT, binary("+", t.THREAD, 1)))], "outside"),
        ([t.Assign(V, binary("/", t.ONE, t.THREAD))], "division"),
        ([t.Assign(V, binary("+", t.THREAD, 2**31 - 1, exact=True))], "overflow"),
        ([t.If(binary("<", t.THREAD, 2), (t.Barrier(),))], "barrier"),
        ([t.Shuffle("down", V, t.ONE, 32, V, guarded=False)], "inactive"),
    ],
)
def test_the_oracle_refuses_undefined_kernels(body, problem):
    with pytest.raises(Undefined, match=problem):
        expected(four_threads(*body))


def additions(start, addend):
    sums = t.Array("sums", t.F32, 1, "global", start)
    return four_threads(t.Atomic("Add", t.Element(t.F32, sums, constant(t.I32, 0)), addend))


def test_float_sums_are_judged_only_if_every_order_agrees():
    thread, one = t.Cast(t.F32, t.THREAD), t.Constant(t.F32, 1)
    assert expected(additions(2**24 - 1, one))["sums"] == 2**24
    assert expected(additions(0, thread))["sums"] == 6
    # 0.25, 1.25, 2.25 and 3.25 count as 0, 2, 2 and 4.
    assert expected(additions(3 * 2**23, binary("+", thread, t.Constant(t.F32, 0.25))))[
        "sums"
    ].tolist() == [3 * 2**23 + 8]
    for start in (2**24 - 2, 3 * 2**23):
        with pytest.raises(Undefined, match="order of its additions"):
            expected(additions(start, thread))


@pytest.mark.parametrize(
    ("write", "between", "read", "problem"),
    [
        ("plain", (t.Fence(""),), "plain", None),
        ("volatile", (), "atomic", None),
        ("plain", (), "plain", "race"),
        ("volatile", (), "plain", "fence"),
        ("plain", (), "volatile", "fence"),
    ],
)
def test_what_orders_an_exchange_within_a_warp(write, between, read, problem):
    store = t.Assign(attrs.evolve(at(TILE), access=write), t.THREAD)
    load = t.Assign(at(OUT), attrs.evolve(at(TILE, MIRROR), access=read))
    kernel = four_threads(t.Lockstep(TILE, (store, *between, load)))
    if problem:
        with pytest.raises(Undefined, match=problem):
            expected(kernel)
    else:
        assert expected(kernel)["out"].tolist() == [3, 2, 1, 0]
    with pytest.raises(Undefined):
        expected(attrs.evolve(kernel, warp_size=2))


def turns(turn):
    """Two warps, whose first lanes each append a digit to a number."""
    number, flags = t.Array("number", t.I32, 1, "global", 0), t.Array("ready", t.I32, 3, "shared")
    cell, warp = at(number, constant(t.I32, 0)), binary("/", t.THREAD, 32)
    append = t.Assign(cell, binary("+", binary("*", cell, 10), binary("+", warp, 1)))
    body = (t.If(binary("==", binary("%", t.THREAD, 32), 0), (append,)),)
    statement = t.Turns(turn(warp), flags, number, "while", "add", "add", body)
    return t.Kernel(0, (1, 1, 1), (64, 1, 1), 32, 0, (statement,))


def test_warps_take_their_turns_in_order():
    assert expected(turns(lambda warp: warp))["number"] == 12
    assert expected(turns(lambda warp: binary("-", t.ONE, warp)))["number"] == 21
    with pytest.raises(Undefined, match="never taken"):
        expected(turns(lambda warp: t.ONE))


def test_a_hang_is_a_failure_and_the_next_kernel_still_runs(monkeypatch):
    kernel = turns(lambda warp: warp)
    with contextlib.closing(runner.Worker("cpu", timeout=1)) as worker:
        monkeypatch.setattr(runner, "source", lambda k: source(k).replace("f, warpSize", "f, 0"))
        assert worker.difference(kernel, {"warp_size": 32}).startswith("hang")
        monkeypatch.undo()
        worker.timeout = 120
        assert worker.difference(kernel, {"warp_size": 32}) is None


def test_a_wrong_answer_is_reported(monkeypatch):
    monkeypatch.setattr(runner, "source", lambda k: source(k).replace("16777619u", "16777617u"))
    arguments = ["--count", "2", "--jobs", "2", "--shrink", "0", "--option", "dialect=scalar"]
    monkeypatch.setenv("ROCCLR_CACHE_DIR", str(cache.directory()))
    result = CliRunner().invoke(command.main, arguments)
    assert result.exit_code == 1
    assert "wrong result" in result.output
    assert "failing seeds: 0 1" in result.output


def test_shrinking_keeps_only_what_fails():
    kernel = next(k for k in map(generate, SEEDS) if t.Vote in kinds(k))
    small = shrink(attrs.evolve(kernel, grid=(1, 1, 1)), lambda k: t.Vote in kinds(k), np.inf)
    assert [type(statement) for statement in small.body] == [t.Vote]
    assert isinstance(small.body[0].predicate, t.Constant)
