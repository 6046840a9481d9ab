"""Makes shuffles cheap: independent ones share a sync point, and butterflies need no gather."""

from __future__ import annotations

import itertools

from rocclr_py.compiler.lanes.divergence import Divergence
from rocclr_py.compiler.portable.form import Function, Value
from rocclr_py.compiler.portable.operations import PURE
from rocclr_py.compiler.portable.verifier import compiler_pass


def is_butterfly(lane: Value, shapes: Divergence) -> bool:
    """Whether a lane's number is a constant xor-ed with that of a lane in an aligned vector."""
    if lane.op != "xor" or lane.args[1].constant is None:
        return False
    return shapes[lane.args[0]].counts_lanes(shapes.lanes)


@compiler_pass
def batch_shuffles(function: Function) -> set[Value]:
    """Order shuffles into batches, and return those that follow the first of their batch.

    All that a batch offers is computed before it. Nothing moves past an instruction with an effect.
    """
    followers: set[Value] = set()
    for block in function.blocks():
        runs = itertools.groupby(block.body, lambda each: each.op in PURE or _is_shuffle(each))
        block.body = [value for _, run in runs for value in _schedule(list(run), followers)]
    return followers


def _is_shuffle(value: Value) -> bool:
    return value.op == "read_lane"


def _schedule(run: list[Value], followers: set[Value]) -> list[Value]:
    shuffles = list(filter(_is_shuffle, run))
    if len(shuffles) < 2:
        return run
    start = run.index(shuffles[0])
    # Each value's batch, from 1, is the earliest after which it can be computed.
    batches: dict[Value, int] = {}
    for value in run[start:]:
        earliest = [batches.get(arg, 0) for arg in value.args]
        batches[value] = max([*earliest, earliest[0] + 1 if _is_shuffle(value) else 0])
    last = max(map(batches.__getitem__, shuffles))
    if last == len(shuffles):
        return run

    # What needs no shuffle is put off until its first use, so that it need not be stored.
    latest = {value: last for value, batch in batches.items() if not batch}
    for value in reversed(batches):
        batch = batches[value] = latest.get(value, batches[value])
        for position, arg in enumerate(value.args):
            if arg in latest:
                is_offered = _is_shuffle(value) and position == 0
                latest[arg] = min(latest[arg], batch - is_offered)
    leaders = {batches[each]: each for each in reversed(shuffles)}
    followers.update(set(shuffles) - set(leaders.values()))
    return run[:start] + sorted(batches, key=batches.__getitem__)
