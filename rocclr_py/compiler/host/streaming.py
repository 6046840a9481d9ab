"""Makes a block walk memory in an order that suits a CPU's caches.

A GPU hides latency with other blocks, so kernels jump about freely: a tile takes a little of many
rows, and a grid-stride loop a little of many pages. Nothing here can change a result.
"""

from __future__ import annotations

from rocclr_py.compiler.host.addresses import accessed_type
from rocclr_py.compiler.lanes.divergence import Divergence
from rocclr_py.compiler.portable.builder import Builder, rewrite
from rocclr_py.compiler.portable.form import SYNC_POINTS, Block, Space, Type, Value, const
from rocclr_py.compiler.portable.loops import Loop, Structure

_LINE_BYTES = 64
#: How far to look ahead: at least this many blocks or iterations, and this many bytes.
_STEPS_AHEAD = 2
_BYTES_AHEAD = 256
#: An interchanged loop keeps these in memory, where they were in registers.
_MOST_CARRIED_VALUES = 4
_DEEPEST_ADDRESS = 24


def _streams(value: Value, shapes: Divergence) -> bool:
    """Whether it is an access to a contiguous run of global memory."""
    return (
        value.op in ("load", "store")
        and value.attr.space is Space.GLOBAL
        and shapes[value.args[0]].stride == accessed_type(value).size
    )


def _has_sync_point(loop: Loop) -> bool:
    return any(value.op in SYNC_POINTS for block in loop.blocks for value in block.body)


class _Steps:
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


def loops_to_interchange(structure: Structure, shapes: Divergence) -> list[Loop]:
    """The inner loops that jump through memory, each of whose iterations the whole block should
    finish before the next."""
    chosen = []
    for loop in structure.inner_loops():
        body = [value for block in loop.blocks for value in block.body]
        carried = sum(shapes[phi].stride is None for phi in loop.header.phis)
        if carried > _MOST_CARRIED_VALUES or _has_sync_point(loop):
            continue
        steps = _Steps(structure, shapes, Builder(Block()), loop)
        for value in body:
            step = _streams(value, shapes) and steps.of(value.args[0])
            if step and (
                step.constant is None or abs(Type.I64.signed(step.constant)) > 2 * _LINE_BYTES
            ):
                chosen.append(loop)
                break
    return chosen


def add_prefetches(structure: Structure, shapes: Divergence, interchanged: list[Loop]) -> None:
    """Before each contiguous access, fetch what it will touch some blocks or iterations later."""

    # In other loops, an iteration is over too soon for a prefetch to arrive.
    by_block = {loop for loop in structure.loops if _has_sync_point(loop)}.union(interchanged)

    def replace(build: Builder, value: Value) -> None:
        if not _streams(value, shapes):
            return
        loop = structure.innermost.get(build.block)
        if loop and loop not in by_block:
            return
        step = _Steps(structure, shapes, build, loop).of(value.args[0])
        if step and step.constant != 0:
            size = abs(Type.I64.signed(step.constant or _BYTES_AHEAD))
            distance = build.binary("mul", step, max(_STEPS_AHEAD, _BYTES_AHEAD // size))
            ahead, writes = build.offset(value.args[0], distance), value.op == "store"
            build.emit("prefetch", Type.VOID, ahead, attr=writes)
            if step.constant is None and loop not in interchanged:
                # A tile's row may end in another line, which no neighbouring row then fetches.
                build.emit("prefetch", Type.VOID, build.offset(ahead, _LINE_BYTES - 1), attr=writes)

    rewrite(structure.function, replace)
