"""Merges the accesses to neighbouring fields of an array of structs, such as a ``float4``'s."""

from __future__ import annotations

import attrs

from rocclr_py.compiler.emit.records import LONGEST_RECORD, Record
from rocclr_py.compiler.lanes.divergence import Divergence
from rocclr_py.compiler.portable.builder import Builder, rewrite
from rocclr_py.compiler.portable.form import INTEGERS, Block, Function, Value
from rocclr_py.compiler.portable.operations import PURE
from rocclr_py.compiler.portable.verifier import compiler_pass
from rocclr_py.compiler.targets.cpu.addresses import accessed_type, may_overlap
from rocclr_py.compiler.targets.cpu.linear import Linear, linear

#: How many other groups an access may be moved past.
_FURTHEST_MOVE = 16


@attrs.frozen(eq=False)
class _Access:
    value: Value
    address: Linear
    size: int
    stride: int | None

    def distance_from(self, other: _Access) -> int | None:
        """The distance in bytes, or None unless each lane's two accesses lie within one stride."""
        distance = self.address.constant - other.address.constant
        alike = self.address.terms == other.address.terms and self.stride == other.stride
        span = max(distance + self.size, other.size) - min(distance, 0)
        return distance if alike and span <= abs(self.stride or 0) else None

    def may_pass(self, other: _Access) -> bool:
        if self.value.op == other.value.op == "load":
            return True
        if (distance := self.distance_from(other)) is None:
            return not may_overlap(self.value.attr.space, other.value.attr.space)
        return distance >= other.size or distance <= -self.size

    def fits(self, group: list[_Access]) -> bool:
        if not self.stride or self.stride % self.size or self.value.attr.align < self.size:
            return False
        return abs(self.stride) <= LONGEST_RECORD * self.size and all(
            (each.value.op, each.size) == (self.value.op, self.size)
            and (distance := self.distance_from(each))
            and distance % self.size == 0
            for each in group
        )


def _add(access: _Access, groups: list[list[_Access]]) -> None:
    """A load moves up to its group, and a group of stores moves down to its latest."""
    for index in reversed(range(len(groups))[-_FURTHEST_MOVE:]):
        if access.fits(groups[index]):
            is_load = access.value.op == "load"
            moved = [access] if is_load else groups[index]
            passed = [each for group in groups[index + 1 :] for each in group]
            if all(each.may_pass(other) for each in moved for other in passed):
                groups[index].append(access)
                if not is_load:
                    groups.append(groups.pop(index))
                return
            break
    groups.append([access])


def _groups(block: Block, shapes: Divergence) -> list[list[_Access]]:
    runs: list[list[list[_Access]]] = [[]]
    for value in block.body:
        if value.op in ("load", "store") and value.attr.is_plain:
            pointer, size = value.args[0], accessed_type(value).size
            _add(_Access(value, linear(pointer), size, shapes[pointer].stride), runs[-1])
        elif value.op not in PURE:
            runs.append([])
    return [group for run in runs for group in run if len(group) > 1]


@compiler_pass
def merge_fields(function: Function, shapes: Divergence) -> None:
    group_of = {
        access.value: group
        for block in function.blocks()
        for group in _groups(block, shapes)
        for access in group
    }
    fields: dict[Value, Value] = {}

    def replace(build: Builder, value: Value) -> Value | None:
        if (group := group_of.get(value)) is None:
            return None
        first, members = group[0], [each.value for each in group]
        bits, pointer = INTEGERS[8 * first.size], first.value.args[0]
        offsets = [(each.address.constant - first.address.constant) // first.size for each in group]
        record = Record(tuple(offsets), value.attr)
        if value.op == "store" and value is members[-1]:
            data = [build.reinterpret(each.args[1], bits) for each in members]
            build.emit("store_record", value.type, pointer, *data, attr=record)
        elif value.op == "load" and value is members[0]:
            loaded = build.emit("load_record", bits, pointer, attr=record)
            for member, offset in zip(members, offsets, strict=True):
                field = build.emit("field", bits, loaded, attr=offset)
                fields[member] = build.reinterpret(field, member.type)
        return fields.get(value, value)

    rewrite(function, replace)
