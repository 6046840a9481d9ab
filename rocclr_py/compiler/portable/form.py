"""The portable form: a kernel as scalar SSA, with nothing left of LLVM or of AMD's hardware.

Integers have no sign, and wrap. No operation is undefined or traps for any input: divisors and
floats that become integers are already guarded, and a shift takes its count modulo the width.
Half-precision values are 16-bit integers. Every function is inlined, unless it is recursive or is
chosen as a subroutine.
`operations` lists the instructions, and `verifier` checks them.
"""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import attrs

from rocclr_py.compiler.ir.debug import Location


class Type(enum.Enum):
    VOID = ("void", 0)
    BOOL = ("bool", 1)
    I8 = ("u8", 8)
    I16 = ("u16", 16)
    I32 = ("u32", 32)
    I64 = ("u64", 64)
    I128 = ("u128", 128)
    F32 = ("f32", 32)
    F64 = ("f64", 64)
    PTR = ("ptr", 64)

    # Enum's own is written in Python, and types are looked up for every instruction.
    __hash__ = object.__hash__

    def __init__(self, tag: str, bits: int) -> None:
        self.tag = tag
        self.bits = bits
        self.size = -(-bits // 8)
        self.all_ones = (1 << bits) - 1
        self.is_integer = tag[0] == "u"
        self.is_float = tag[0] == "f"

    def signed(self, pattern: int) -> int:
        """The number that a bit pattern stands for in two's complement."""
        pattern &= self.all_ones
        return pattern - (pattern >> (self.bits - 1) << self.bits)


INTEGERS = {type.bits: type for type in Type if type.is_integer}


class Space(enum.Enum):
    """An address space, by AMD's number. GENERIC is one that clang could not infer."""

    GENERIC = 0
    GLOBAL = 1
    SHARED = 3
    CONSTANT = 4
    LOCAL = 5


#: The memory that only one block can reach.
BLOCK_SPACES = (Space.SHARED, Space.LOCAL)


@attrs.define(eq=False)
class Variable:
    """A named piece of memory, at an offset in the data image or in a block's shared memory."""

    name: str
    size: int
    align: int
    space: Space
    offset: int = 0
    #: The ``extern __shared__`` array, whose size the launch gives.
    is_dynamic: bool = False
    #: Another module holds it, and the data image holds only its address.
    is_imported: bool = False
    #: Of one in shared memory.
    symbol: str = ""


@attrs.frozen
class Access:
    """How memory is touched."""

    space: Space = Space.GENERIC
    align: int = 1
    volatile: bool = False
    #: monotonic, acquire, release, acq_rel or seq_cst; empty for an access that is not atomic.
    ordering: str = ""
    #: singlethread, wavefront, workgroup, agent or system.
    scope: str = "system"
    #: For ``atomic``: xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin
    #: uinc_wrap udec_wrap.
    operation: str = ""
    #: For the CPU alone: a local whose every element has the copies of all lanes side by side.
    interleaved: bool = False

    @property
    def is_plain(self) -> bool:
        return not (self.volatile or self.ordering)

    @property
    def crosses_blocks(self) -> bool:
        return self.scope in ("agent", "system")


@attrs.define(eq=False, repr=False)
class Value:
    """An instruction and its result."""

    op: str
    type: Type
    args: list[Value] = attrs.Factory(list)
    attr: Any = None
    location: Location | None = None
    sources: list[Block] = attrs.Factory(list)
    #: Which of ``sext`` and ``zext`` may be applied to its arguments instead, as it cannot wrap.
    commutes_with: frozenset[str] = frozenset()

    @property
    def constant(self) -> int | None:
        return self.attr if self.op == "const" else None

    @property
    def is_literal(self) -> bool:
        return self.op in ("const", "undef")

    def incoming(self, source: Block) -> Value:
        """What a phi takes when control comes from ``source``."""
        return self.args[self.sources.index(source)]

    def add_incoming(self, source: Block, value: Value) -> None:
        self.sources.append(source)
        self.args.append(value)

    def pop_incoming(self, source: Block) -> Value:
        index = self.sources.index(source)
        del self.sources[index]
        return self.args.pop(index)


def const(type: Type, pattern: int) -> Value:
    return Value("const", type, attr=pattern & type.all_ones)


@attrs.define(eq=False, repr=False)
class Block:
    """With two successors, the first is taken if the condition holds. With none, it returns."""

    phis: list[Value] = attrs.Factory(list)
    body: list[Value] = attrs.Factory(list)
    successors: list[Block] = attrs.Factory(list)
    #: The branch's condition, or the value that is returned.
    operand: Value | None = None
    #: Whether it heads a loop that is known to wait for no other thread.
    ends_by_itself: bool = False

    def add_phi(self, type: Type) -> Value:
        self.phis.append(Value("phi", type))
        return self.phis[-1]

    def rename_source(self, old: Block, new: Block) -> None:
        for phi in self.phis:
            phi.sources[phi.sources.index(old)] = new


@attrs.define(eq=False, repr=False)
class Function:
    """At most one block returns."""

    name: str
    parameters: list[Type] = attrs.Factory(list)
    result: Type = Type.VOID
    entry: Block = attrs.Factory(Block)

    def blocks(self) -> list[Block]:
        """The reachable blocks, in reverse postorder: each before those that it dominates."""
        return reverse_postorder(self.entry)

    def values(self) -> Iterator[Value]:
        for block in self.blocks():
            yield from block.phis
            yield from block.body


@attrs.define(eq=False)
class Kernel:
    """A kernel, with the recursive functions and the shared variables that it uses."""

    function: Function
    callees: list[Function]
    shared: list[Variable]
    warp_size: int
    #: The text of its inline assembly, with the place of each.
    assembly: dict[str, Location | None] = attrs.Factory(dict)
    #: Large functions that neither recurse nor wait for other threads. Callers come first.
    subroutines: list[Function] = attrs.Factory(list)

    @property
    def functions(self) -> list[Function]:
        return [self.function, *self.subroutines, *self.callees]

    @property
    def local_bytes(self) -> int:
        """Those of its deepest chain of calls, and of one call of each recursive function."""
        needs: dict[Function, int] = {}
        for function in reversed(self.functions):
            values = list(function.values())
            calls = (needs[each.attr] for each in values if each.op == "call_subroutine")
            own = sum(each.attr.size for each in values if each.op == "local")
            needs[function] = own + max(calls, default=0)
        return sum(needs[each] for each in (self.function, *self.callees))

    @property
    def static_shared_bytes(self) -> int:
        return max(
            (each.offset + each.size for each in self.shared if not each.is_dynamic), default=0
        )

    def values(self) -> Iterator[Value]:
        for function in self.functions:
            yield from function.values()


def sources_of(values: Iterable[Value], counts: Callable[[Value], bool]) -> set[Value]:
    """The values and all that they are computed from, as far as those that do not count."""
    todo, seen = list(values), set[Value]()
    while todo:
        if (value := todo.pop()) not in seen and counts(value):
            seen.add(value)
            todo += value.args
    return seen


def reverse_postorder(
    entry: Block, may_enter: Callable[[Block], bool] | None = None
) -> list[Block]:
    """The blocks reachable from ``entry`` through blocks that it ``may_enter``."""
    order, seen = [], {entry}
    # Visiting the last successor first leaves a branch's true side ahead, as in the source.
    stack = [(entry, reversed(entry.successors))]
    while stack:
        for successor in stack[-1][1]:
            if successor not in seen and (may_enter is None or may_enter(successor)):
                seen.add(successor)
                stack.append((successor, reversed(successor.successors)))
                break
        else:
            order.append(stack.pop()[0])
    return order[::-1]
