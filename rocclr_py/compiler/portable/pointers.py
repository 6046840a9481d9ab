"""Groups the pointers of a kernel and its subroutines by the variables that they may lead to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import attrs

from rocclr_py.compiler.portable.form import Function, Kernel, Space, Type, Value
from rocclr_py.compiler.portable.operations import ACCESSES


class PointerGroups:
    """A pointer is in one group with those that it derives from, and those passed for it."""

    def __init__(self, kernel: Kernel) -> None:
        self._parents: dict[Value, Value] = {}
        passed: dict[object, list[Value]] = defaultdict(list)
        origins = []
        for function in (kernel.function, *kernel.subroutines):
            for value in function.values():
                if value.op == "call_subroutine":
                    for index, arg in enumerate(value.args):
                        passed[value.attr, index].append(arg)
                elif value.type is Type.PTR:
                    is_passed = value.op == "parameter"
                    sources = passed[function, value.attr] if is_passed else bases(value)
                    origins += (
                        [each for each in sources if each.op == "const"] if sources else [value]
                    )
                    for source in sources:
                        if source.op != "undef":
                            self._parents[self.leader(value)] = self.leader(source)
        #: By leader, the group's pointers that are derived from no other.
        self.origins: dict[Value, list[Value]] = defaultdict(list)
        for origin in origins:
            self.origins[self.leader(origin)].append(origin)

    def leader(self, pointer: Value) -> Value:
        """The pointer that stands for its whole group."""
        path = []
        while (parent := self._parents.get(pointer, pointer)) is not pointer:
            path.append(pointer)
            pointer = parent
        self._parents.update(dict.fromkeys(path, pointer))
        return pointer

    def space(self, pointer: Value) -> Space:
        spaces = set(map(_space, self.origins[self.leader(pointer)]))
        return spaces.pop() if len(spaces) == 1 else Space.GENERIC


def bases(value: Value) -> list[Value]:
    """The pointers that an instruction derives one from."""
    return {"ptradd": value.args[:1], "select": value.args[1:], "phi": value.args}.get(value.op, [])


def roots_of(pointer: Value) -> list[Value]:
    """The distinct pointers that one derives from."""
    todo, seen, found = [pointer], {pointer}, dict[object, Value]()
    while todo:
        value = todo.pop()
        if sources := bases(value):
            todo += (each for each in sources if each not in seen)
            seen.update(todo)
        elif value.op != "undef":
            found[value.op, value.attr] = value
    return list(found.values())


def _space(origin: Value) -> Space:
    if origin.op in ("local", "shared", "global"):
        return Space(origin.attr.space)
    return {"argument": Space.GLOBAL, "argument_buffer": Space.CONSTANT}.get(
        origin.op, Space.GENERIC
    )


def reached_values(function: Function) -> Iterator[Value]:
    """Its instructions, and those of all the functions that it may call."""
    todo, seen = [function], {function}
    while todo:
        for value in todo.pop().values():
            yield value
            if value.op in ("call", "call_subroutine") and value.attr not in seen:
                seen.add(value.attr)
                todo.append(value.attr)


def is_visible_access(value: Value) -> bool:
    """Whether it may read or write what another thread can change or see."""
    return value.op in ACCESSES and value.attr.space not in (Space.LOCAL, Space.CONSTANT)


def touches_memory(function: Function) -> bool:
    return any(map(is_visible_access, reached_values(function)))


def infer_spaces(kernel: Kernel) -> None:
    """Give the accesses of subroutines the spaces that LLVM would have found by inlining them."""
    groups = PointerGroups(kernel)
    for value in (value for function in kernel.subroutines for value in function.values()):
        if value.op in ("load", "store") and value.attr.space is Space.GENERIC:
            value.attr = attrs.evolve(value.attr, space=groups.space(value.args[0]))
