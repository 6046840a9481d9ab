"""Finds the accesses at an index such as ``t ^ distance``: contiguous ones, in another order."""

from __future__ import annotations

import itertools

from rocclr_py.compiler.lanes.divergence import Divergence
from rocclr_py.compiler.lanes.shapes import Shape, arithmetic_shape
from rocclr_py.compiler.portable.builder import Builder, rewrite
from rocclr_py.compiler.portable.form import Function, Space, Type, Value
from rocclr_py.compiler.portable.operations import PURE
from rocclr_py.compiler.portable.verifier import compiler_pass
from rocclr_py.compiler.targets.cpu.addresses import accessed_type

_LONGEST_PATH = 12
#: One instruction shuffles a vector of up to this many words.
_MOST_LANES = 16


def _path_from_xor(address: Value, shapes: Divergence) -> list[Value]:
    """The steps from a ``xor`` to an address, if all else that they use is uniform."""
    path = [address]
    while len(path) < _LONGEST_PATH and path[0].op in PURE:
        moving = [arg for arg in path[0].args if not shapes[arg].is_uniform]
        if len(moving) != 1:
            break
        if path[0].op == "xor":
            return path
        path.insert(0, moving[0])
    return []


def _is_contiguous(access: Value, path: list[Value], shapes: Divergence) -> bool:
    """Whether the access would be contiguous if the ``xor`` left the lane's own bits alone."""
    own = next(shapes[arg] for arg in path[0].args if not shapes[arg].is_uniform)
    if not own.counts_lanes(shapes.lanes):
        return False
    shape = Shape(1, shapes.lanes.bit_length() - 1)
    for step in path[1:]:
        args = [shapes[arg] if shapes[arg].is_uniform else shape for arg in step.args]
        shape = arithmetic_shape(step, args, shapes.lanes)
    return shape.stride == 4 and (shape.exact or access.attr.space is Space.SHARED)


@compiler_pass
def flip_accesses(function: Function, shapes: Divergence) -> None:
    paths = {
        value: path
        for value in function.values()
        if value.op in ("load", "store") and value.attr.is_plain and shapes.lanes <= _MOST_LANES
        if accessed_type(value).size == 4 and shapes[value.args[0]].stride is None
        if (path := _path_from_xor(value.args[0], shapes)) and _is_contiguous(value, path, shapes)
    }
    own_first = {path[0]: shapes[path[0].args[1]].is_uniform for path in paths.values()}

    def replace(build: Builder, value: Value) -> Value | None:
        if (path := paths.get(value)) is None:
            return None
        own, distance = path[0].args if own_first[path[0]] else reversed(path[0].args)
        at = build.binary("xor", own, build.binary("and", distance, -shapes.lanes))
        for old, step in itertools.pairwise(path):
            args = (at if arg is old else arg for arg in step.args)
            at = build.emit(step.op, step.type, *args, attr=step.attr)
        bits = build.binary("and", build.resize(distance, Type.I32), shapes.lanes - 1)
        if value.op == "store":
            word = build.reinterpret(value.args[1], Type.I32)
            return build.emit("store_flipped", Type.VOID, at, bits, word, attr=value.attr)
        word = build.emit("load_flipped", Type.I32, at, bits, attr=value.attr)
        return build.reinterpret(word, value.type)

    rewrite(function, replace)
