import attrs
import numpy as np
import pytest
from click.testing import CliRunner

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


def test_a_wrong_answer_is_reported(monkeypatch, tmp_path):
    monkeypatch.setattr(runner, "source", lambda k: source(k).replace("16777619u", "16777617u"))
    arguments = ["--count", "1", "--shrink", "0", "--option", "dialect=scalar"]
    monkeypatch.setenv("ROCCLR_CACHE_DIR", str(tmp_path))
    result = CliRunner().invoke(command.main, arguments)
    assert result.exit_code == 1
    assert "wrong result" in result.output
    assert "failing seeds: 0" in result.output


def test_shrinking_keeps_only_what_fails():
    kernel = next(k for k in map(generate, SEEDS) if t.Vote in kinds(k))
    small = shrink(attrs.evolve(kernel, grid=(1, 1, 1)), lambda k: t.Vote in kinds(k), np.inf)
    assert [type(statement) for statement in small.body] == [t.Vote]
    assert isinstance(small.body[0].predicate, t.Constant)
