"""Writes one function's instructions, each in the cheapest form that its shape allows.

A value has a C variable for each `Form`. All are written, and `Text` drops those that are unused.
"""

from __future__ import annotations

import enum
import functools
from collections import Counter
from collections.abc import Collection

from rocclr_py.compiler.emit.accesses import WRITERS, write_access
from rocclr_py.compiler.emit.bounds import (
    branch_comparisons,
    has_shortcut,
    holds_at_both_ends,
    with_shortcut,
)
from rocclr_py.compiler.emit.scalar import ScalarDialect
from rocclr_py.compiler.emit.text import Text
from rocclr_py.compiler.emit.vector import VECTOR_MATH, VectorDialect
from rocclr_py.compiler.lanes.divergence import Divergence
from rocclr_py.compiler.portable.form import BLOCK_SPACES, Type, Value
from rocclr_py.compiler.portable.operations import (
    ARITHMETIC,
    COMPARISONS,
    MAY_STOP,
    PURE,
    Trait,
    having,
)

#: What runs once for each lane, even when all lanes give it the same arguments.
_FOR_EACH_LANE = having(Trait.PER_THREAD)
#: How many operations of an address are written out again for a single lane.
_DEEPEST_LANE_EXPRESSION = 8
#: More copies of one maths function are slow to compile, and overflow the CPU's cache for code.
_MOST_INLINED_MATH = 6
#: LLVM is slow to compile RC_BRANCH_MASK in a function with more blocks.
_MOST_BLOCKS_WITH_ASSEMBLY = 64


class Form(enum.Enum):
    """How a value is held, by the first letter of its variable."""

    #: The value if it is uniform, and lane 0's if it is affine.
    SCALAR = "s"
    VECTOR = "v"
    #: For an extended index, whether it has its stride now, since no lane has wrapped.
    IS_AFFINE = "a"


class Values:
    """Names the C variables of values, and writes the instructions that set them."""

    def __init__(self, text: Text, scalars: ScalarDialect, shapes: Divergence, lanes: int) -> None:
        self.text = text
        self.scalars = scalars
        self.vectors = VectorDialect()
        self.shapes = shapes
        self.lanes = lanes
        #: The statement that leaves the function once the kernel has been stopped.
        self.on_stop = "return context->status;"
        #: The accesses whose indices have just been found not to wrap.
        self.unwrapped: Collection[Value] = ()
        self._numbers: dict[Value, int] = {}
        self._suffix = ""
        self._spills = 0
        self._declarations = text
        self._declared: set[str] = set()
        #: The pure values that this scope has computed, so that their arguments are at hand.
        self._computed: set[Value] = set()

    @functools.cached_property
    def _branch_comparisons(self) -> set[Value]:
        return branch_comparisons(self.shapes.structure)

    @functools.cached_property
    def _math_calls(self) -> Counter[str]:
        return Counter(each.attr for each in self.shapes.structure.block_of if each.op == "math")

    def start_scope(self, suffix: str) -> None:
        """Declare later variables here. Each scope has its own, so that each is pruned alone."""
        self._suffix, self._declarations = suffix, self.text.reserve()
        self._computed.clear()

    def number(self, value: Value) -> int:
        return self._numbers.setdefault(value, len(self._numbers))

    def declare(self, type_name: str, stem: str, rest: str = "") -> str:
        name = stem + self._suffix
        if name not in self._declared:
            self._declared.add(name)
            self._declarations.line(f"{type_name} {name}{rest};", name)
        return name

    def temporary(self, stem: str, value: Value) -> str:
        """A name for something that one instruction declares in place."""
        return f"{stem}{self.number(value)}{self._suffix}"

    def type_name(self, value: Value, form: Form) -> str:
        if form is Form.IS_AFFINE:
            return "bool"
        return (self.vectors if form is Form.VECTOR else self.scalars).type_name(value.type)

    def name(self, value: Value, form: Form) -> str:
        if form is Form.IS_AFFINE and self.shapes[value].exact:
            return "true"
        if value.is_literal:
            literal = self.scalars.literal(value)
            return self.vectors.splat(literal, value.type) if form is Form.VECTOR else literal
        # A variable that is assigned only once is much quicker for clang to put in a register.
        start = " = 0" if value.op == "phi" else ""
        return self.declare(self.type_name(value, form), f"{form.value}{self.number(value)}", start)

    def scalar(self, value: Value) -> str:
        return self.name(value, Form.SCALAR)

    def vector(self, value: Value) -> str:
        return self.name(value, Form.VECTOR)

    def forms(self, value: Value) -> list[Form]:
        """The forms that must be computed or stored. `derive` gives the others."""
        shape = self.shapes[value]
        if shape.stride is None:
            return [Form.VECTOR]
        return [Form.SCALAR] if shape.exact else list(Form)

    def is_affine(self, value: Value) -> str:
        return self.name(value, Form.IS_AFFINE)

    def blend(self, mask: str, value: Value, others: str, is_tested: bool) -> str:
        """A value in the lanes of ``mask``, and the vector ``others`` in the rest.

        If the mask ``is_tested`` for being full just before, another such test costs nothing.
        """
        if value.type is Type.BOOL:
            return self.vectors.select(mask, self.vector(value), others, value.type)
        return f"RC_BLEND{'_UNLESS_FULL' * is_tested}({mask}, {self.vector(value)}, {others})"

    def branch_mask(self, condition: Value) -> str:
        """The lanes in which the condition of a divergent branch holds."""
        mask = self.vector(condition)
        if condition not in self._computed or self.shapes[condition].is_uniform:
            return mask
        if len(self.shapes.structure.order) > _MOST_BLOCKS_WITH_ASSEMBLY:
            return mask
        if condition.op == "xor" and condition.args[1].constant:
            return f"(mask)~{self.branch_mask(condition.args[0])}"
        bits = condition.args[0].type.bits if condition.op in COMPARISONS else 0
        is_direct = bits in (32, 64) and not has_shortcut(self, condition)
        return f"RC_BRANCH_MASK({bits}, {mask})" if is_direct else mask

    def fields_of(self, record: Value) -> dict[int, Value]:
        """What is taken from a ``load_record``, by offset."""
        body = self.shapes.structure.block_of[record].body
        return {each.attr: each for each in body if each.op == "field" and each.args[0] is record}

    def derive(self, value: Value) -> None:
        shape = self.shapes[value]
        if shape.exact and shape.stride is not None and self.lanes > 1:
            spread = self.vectors.affine(self.scalar(value), shape.stride, value.type)
            self.text.assign(self.vector(value), spread)

    def write(self, value: Value, mask: str) -> None:
        """Run an instruction for the lanes of ``mask``, of which there is at least one."""
        op = value.op
        self.text.location = value.location
        uniform = all(self.shapes[arg].is_uniform for arg in value.args)
        if op in ("element", "field"):
            return
        if op in PURE:
            self._pure(value)
        elif op in ("first_active", "all_active"):
            self._across_lanes(value, mask)
        elif op in WRITERS:
            WRITERS[op](self, value, mask)
        elif self.lanes == 1 or (uniform and op not in _FOR_EACH_LANE):
            self._statement(value, [self.scalar(arg) for arg in value.args], "thread")
            self.derive(value)
        elif op in ("load", "store") and Type.I128 not in (value.type, value.args[-1].type):
            write_access(self, value, mask)
        elif not (op == "atomic" and self._combined_atomic(value, mask)):
            self._for_each_lane(value, mask)

    def _pure(self, value: Value) -> None:
        self._computed.add(value)
        for form in self.forms(value):
            args = [self.name(arg, form) for arg in value.args]
            if form is Form.IS_AFFINE:
                self.text.assign(self.is_affine(value), " & ".join([*args, self._no_wrap(value)]))
            elif form is Form.SCALAR:
                self.text.assign(self.scalar(value), self._base(value, args))
            elif value.op == "select" and self.shapes[value.args[0]].is_uniform:
                self.text.assign(
                    self.vector(value), f"{self.scalar(value.args[0])} ? {args[1]} : {args[2]}"
                )
            elif value in self._branch_comparisons and has_shortcut(self, value):
                in_full = self.vectors.arithmetic(value, args)
                self.text.assign(self.vector(value), with_shortcut(self, value, in_full))
            elif value.op in ARITHMETIC:
                self.text.assign(self.vector(value), self.vectors.arithmetic(value, args))
            elif value.op == "ptradd":
                self.text.assign(self.vector(value), f"{args[0]} + {args[1]}")
            elif value.op == "math" and value.attr in VECTOR_MATH:
                is_called = self._math_calls[value.attr] > _MOST_INLINED_MATH
                self.text.assign(self.vector(value), self.vectors.math(value, args, is_called))
            else:
                self._for_each_lane(value, "ALL")
        self.derive(value)

    def _across_lanes(self, value: Value, mask: str) -> None:
        (arg,) = value.args
        shape = self.shapes[arg]
        if value.op == "all_active" and self._is_bound(arg):
            result = holds_at_both_ends(self, arg, mask)
        elif value.op == "all_active":
            result = f"({mask} & ~{self.vector(arg)}) == 0"
        elif shape.exact:
            result = f"{self.scalar(arg)} + __builtin_ctz({mask}) * {shape.stride}ll"
        else:
            result = f"RC_FIRST_LANE({mask}, {self.vector(arg)})"
        self.text.assign(self.scalar(value), result)
        self.derive(value)

    def _is_bound(self, test: Value) -> bool:
        is_inequality = test.op in COMPARISONS and test.op not in ("eq", "ne")
        return is_inequality and test in self._computed and has_shortcut(self, test)

    def _no_wrap(self, value: Value) -> str:
        """The test that an extension's argument does not wrap from one lane to the next."""
        if value.op not in ("zext", "sext", "ashr"):
            return "true"
        source = value.args[0]
        type, span = source.type, (self.shapes[source].stride or 0) * (self.lanes - 1)
        bias = (min(span, 0) + (value.op != "zext") * 2 ** (type.bits - 1)) & type.all_ones
        return (
            f"(({type.tag})({self.scalar(source)} + {bias:#x}u) <= {type.all_ones - abs(span):#x}u)"
        )

    def _base(self, value: Value, args: list[str]) -> str:
        stride = self.shapes[value].stride
        if value.op == "zext" and not self.shapes[value].exact and stride and stride > 0:
            # An unsigned index such as ``t - 1`` wraps in lane 0. In the block's own memory, where
            # nothing tests for that, the lane is then inactive.
            span = stride * (self.lanes - 1)
            return f"({value.type.tag})(u32)({args[0]} + {span}u) - {span}"
        return self.scalars.expression(value, args, "thread")

    def _statement(self, value: Value, args: list[str], thread: str) -> None:
        expression = self.scalars.expression(value, args, thread)
        if value.type is Type.VOID:
            self.text.line(f"{expression};")
        elif value.op == "load" and value.attr.is_plain:
            self.text.assign(self.scalar(value), expression)
        else:
            self.text.line(f"{self.scalar(value)} = {expression};")
        if value.op in MAY_STOP:
            self.text.line(f"if (context->status) {self.on_stop}")

    def in_lane(self, value: Value, depth: int = 0) -> str:
        """A value in the lane called ``lane``. Writes what puts a vector's lanes in memory."""
        shape = self.shapes[value]
        if shape.is_uniform:
            return self.scalar(value)
        if value.op == "element":
            base, index = map(self.in_lane, value.args)
            return f"({base} + (i64)(i32){index} * {value.attr})"
        if shape.exact and value.type.bits <= 64:
            return f"(({value.type.tag})({self.scalar(value)} + (i64)lane * {shape.stride}ll))"
        if shape.stride and value in self._computed and depth < _DEEPEST_LANE_EXPRESSION:
            # The vector would be computed each time, for the sake of a path that seldom runs.
            args = [self.in_lane(arg, depth + 1) for arg in value.args]
            return f"({self.scalars.expression(value, args, 'thread + lane')})"
        if value.type is Type.BOOL:
            return f"({self.vector(value)} >> lane & 1)"
        self._spills += 1
        name = f"each{self._spills}"
        self.text.line(f"RC_SPILL({name}, {self.vector(value)});", name)
        return f"({value.type.tag}){name}[lane]"

    def _for_each_lane(self, value: Value, mask: str) -> None:
        text, args = self.text, [self.in_lane(arg) for arg in value.args]
        step = self.scalars.expression(value, args, "thread + lane")
        has_result = value.type is not Type.VOID
        # Results gather in memory, since inserting a lane at a time stalls.
        element = {Type.PTR: "u64", Type.BOOL: "u8"}.get(value.type, value.type.tag)
        results = self.temporary("results", value)
        serves = results if value.op in PURE else None
        if has_result:
            text.line(f"v{element} {results} = 0;", serves)
            step = f"(({element} *)&{results})[lane] = ({element})({step})"
        if value.op in MAY_STOP:
            text.line(f"RC_FOR_LANES({mask}) {{ {step}; if (context->status) {self.on_stop} }}")
        elif value.op in ("atomic", "deferred_add"):
            text.line(f"RC_FOR_LANES_UNROLLED({mask}, {step});")
        else:
            text.line(f"RC_FOR_LANES({mask}) {step};", serves)
        if has_result:
            text.assign(
                self.vector(value),
                f"RC_MASK({results} != 0)" if value.type is Type.BOOL else results,
            )

    def _combined_atomic(self, value: Value, mask: str) -> bool:
        """When all lanes update one global address, apply them all under one compare-and-swap."""
        pointer, operand = value.args
        if not self.shapes[pointer].is_uniform or value.type is Type.PTR:
            return False
        if value.attr.space in BLOCK_SPACES:
            return False
        operands = f"{self.scalar(pointer)}, {self.vector(operand)}"
        args = f"{value.attr.operation}, {value.type.tag}, {operands}"
        self.text.line(f"{self.vector(value)} = RC_ATOMIC_COMBINED({args}, {mask});")
        return True
