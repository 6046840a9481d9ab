"""Guesses how an address moves from one iteration, or block, to the next."""

from __future__ import annotations

from rocclr_py.compiler.emit.records import LONGEST_RECORD
from rocclr_py.compiler.lanes.divergence import Divergence
from rocclr_py.compiler.portable.builder import Builder
from rocclr_py.compiler.portable.form import Block, Space, Type, Value, const
from rocclr_py.compiler.portable.loops import Loop, Structure
from rocclr_py.compiler.portable.operations import MOVES
from rocclr_py.compiler.targets.cpu.addresses import accessed_type

_DEEPEST_ADDRESS = 24


def is_sequential(value: Value, shapes: Divergence) -> bool:
    """Whether it is an access to a run of global memory, with no more than small gaps."""
    return (
        value.op in MOVES
        and value.attr.space is Space.GLOBAL
        and 0 < (shapes[value.args[0]].stride or 0) <= LONGEST_RECORD * accessed_type(value).size
    )


class Steps:
    """Builds how far an address moves with the next iteration of a loop, or else the next block."""

    def __init__(
        self, structure: Structure, shapes: Divergence, build: Builder, loop: Loop | None
    ) -> None:
        self._structure = structure
        self._shapes = shapes
        self._build = build
        self._loop = loop
        self._known: dict[Value, Value | None] = {}

    def of(self, value: Value, depth: int = 0) -> Value | None:
        """None if the value does not move evenly."""
        if value not in self._known:
            self._known[value] = self._find(value, depth + 1) if depth < _DEEPEST_ADDRESS else None
        return self._known[value]

    def _wide(self, value: Value) -> Value | None:
        uniform = self._shapes[value].is_uniform
        return self._build.resize(value, Type.I64, signed=True) if uniform else None

    def _find(self, value: Value, depth: int) -> Value | None:
        build, op, home = self._build, value.op, self._structure.block_of.get(value)
        if self._loop and home and home not in self._loop.blocks:
            return const(Type.I64, 0)
        if op == "phi":
            assert home
            return self._of_phi(value, home, depth)
        if not value.args:
            return const(Type.I64, op == "block_id" and value.attr == 0 and not self._loop)
        steps = [step for arg in value.args if (step := self.of(arg, depth))]
        if len(steps) < len(value.args):
            return None
        if op in ("sext", "zext", "trunc") or all(step.constant == 0 for step in steps):
            return steps[0]
        if op in ("add", "ptradd", "sub"):
            return build.binary("sub" if op == "sub" else "add", *steps)
        if op == "shl" and value.args[1].constant is not None:
            return build.binary("mul", steps[0], 1 << value.args[1].constant % 64)
        for moving, other in ((0, 1), (1, 0)) if op == "mul" else ():
            if steps[other].constant == 0 and (factor := self._wide(value.args[other])):
                return build.binary("mul", steps[moving], factor)
        return None

    def _of_phi(self, phi: Value, home: Block, depth: int) -> Value | None:
        loop = self._structure.headed_by.get(home)
        if loop is None:
            return None
        if loop is not self._loop:
            return self.of(phi.incoming(self._structure.forward_predecessors(home)[0]), depth)
        following = phi.incoming(loop.tail)
        if following in loop.tail.phis and loop.tail is not home:
            following = next((arg for arg in following.args if arg.op != "undef"), following)
        if following.op in ("add", "ptradd") and phi in following.args:
            step = following.args[following.args[0] is phi]
            if self._structure.block_of.get(step) not in loop.blocks:
                return self._wide(step)
        return None
