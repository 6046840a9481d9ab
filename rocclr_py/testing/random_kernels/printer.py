"""Writes a random kernel as HIP C++."""

from __future__ import annotations

from collections.abc import Iterator
from typing import assert_never

from rocclr_py.testing.random_kernels import tree as t

_TYPES = {
    t.BOOL: "bool",
    t.I8: "signed char",
    t.U8: "unsigned char",
    t.I16: "short",
    t.U16: "unsigned short",
    t.I32: "int",
    t.U32: "unsigned",
    t.I64: "long long",
    t.U64: "unsigned long long",
    t.F32: "float",
    t.F64: "double",
}
_SUFFIXES = {t.I32: "", t.U32: "u", t.I64: "ll", t.U64: "ull", t.F32: "f", t.F64: ""}
_PROLOGUE = (
    "const int thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);",
    "const int block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);",
    "const int id = block * (blockDim.x * blockDim.y * blockDim.z) + thread;",
)
#: The lane that each kind of shuffle reads, from ``self``, ``lane`` and ``width``.
_SOURCE_LANES = {
    "": "self - self % width + lane",
    "up": "self % width >= lane ? self - lane : self",
    "down": "self % width + lane < width ? self + lane : self",
    "xor": "self ^ lane",
}


def source(kernel: t.Kernel) -> str:
    """The text of a kernel named ``k``. It takes its buffers, then ``salt`` and ``one``."""
    parameters = [
        f"{'const ' if array.space == 'input' else ''}{_TYPES[array.type]}* {array.name}"
        for array in kernel.buffers
    ]
    lines = [
        f"// Seed {kernel.seed}: grid {kernel.grid}, block {kernel.block}, "
        f"{kernel.warp_size} lanes, salt {kernel.salt}, one 1.",
        f'extern "C" __global__ void k({", ".join([*parameters, "unsigned salt", "int one"])}) {{',
        *_indent([*_PROLOGUE, *_declarations(kernel), *_body(kernel.body)]),
        "}",
    ]
    return "\n".join(lines) + "\n"


def _declarations(kernel: t.Kernel) -> Iterator[str]:
    for array in kernel.arrays:
        declarator = f"{_TYPES[array.type]} {array.name}"
        if array.space == "shared":
            yield f"__shared__ {declarator}[{array.length}];"
        elif array.space == "dynamic":
            yield f"extern __shared__ {declarator}[]; // {array.length} of them"
        elif array.space == "local":
            yield f"{declarator}[{array.length}] = {{}};"
    nodes = list(t.walk(kernel.body))
    declared = {t.THREAD, t.BLOCK, t.GLOBAL, t.SALT, t.ONE}
    names = {node for node in nodes if isinstance(node, t.Name) and node.name.isidentifier()}
    names |= {t.Name(t.I32, f"{node.name}_fuel") for node in nodes if isinstance(node, t.Region)}
    for name in sorted(names - declared, key=lambda name: name.name):
        yield f"{_TYPES[name.type]} {name.name} = 0;"


def _indent(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _body(body: t.Body) -> list[str]:
    return [line for statement in body for line in _statement(statement)]


def _statement(node: t.Statement) -> list[str]:
    match node:
        case t.Assign(target, value):
            return [f"{_expression(target)} = {_expression(value)};"]
        case t.Atomic(operator, element, value, result):
            call = f"atomic{operator}(&{_expression(element)}, {_expression(value)});"
            return [f"{result.name} = {call}" if result else call]
        case t.If(condition, body, otherwise):
            rest = ["} else {", *_indent(_body(otherwise))] if otherwise else []
            return [f"if ({_expression(condition)}) {{", *_indent(_body(body)), *rest, "}"]
        case t.Loop():
            return _loop(node)
        case t.Switch(value, cases):
            lines = [f"switch ({_expression(value)}) {{"]
            for case in cases:
                lines.append(" ".join(f"case {label}:" for label in case.labels) or "default:")
                lines += _indent([*_body(case.body), ";" if case.falls_through else "break;"])
            return [*lines, "}"]
        case t.Jump(keyword):
            return [f"{keyword};"]
        case t.Goto(region, section):
            return [f"if ({region}_fuel > 0) {{ --{region}_fuel; goto {region}_{section}; }}"]
        case t.Region(name, fuel, sections):
            lines = [f"{name}_fuel = {fuel};"]
            for number, body in enumerate(sections):
                lines += [f"{name}_{number}:;", *_indent(_body(body))]
            return lines
        case t.Barrier(reduction, predicate, result):
            if result is None or predicate is None:
                return ["__syncthreads();"]
            call = f"__syncthreads_{reduction}({_expression(predicate)})"
            return [f"{result.name} = {call}{'' if reduction == 'count' else ' != 0'};"]
        case t.Vote(kind, predicate, result):
            call = f"__{kind}({_expression(predicate)})"
            return [f"{result.name} = {call}{'' if kind == 'ballot' else ' != 0'};"]
        case t.Shuffle():
            return _shuffle(node)
        case _:
            assert_never(node)


def _loop(loop: t.Loop) -> list[str]:
    name, body = loop.counter.name, _indent(_body(loop.body))
    step = _expression(loop.step)
    start = [
        f"const {_TYPES[loop.counter.type]} {name}_stop = {_expression(loop.stop)};",
        f"{name} = {_expression(loop.start)};",
    ]
    if loop.tests_first:
        lines = [f"for (; {name} < {name}_stop; {name} += {step}) {{", *body, "}"]
    else:
        lines = ["do {", *body, f"}} while (({name} += {step}) < {name}_stop);"]
    return ["{", *_indent([*start, *lines]), "}"]


def _shuffle(node: t.Shuffle) -> list[str]:
    function = f"__shfl_{node.kind}" if node.kind else "__shfl"
    lane = f"(int)((unsigned){_expression(node.lane)} % {node.width})"
    if not node.guarded:
        return [
            f"{node.result.name} = {function}({_expression(node.value)}, {lane}, {node.width});"
        ]
    lines = [
        f"const int self = thread % warpSize, lane = {lane}, width = {node.width};",
        f"const auto got = {function}({_expression(node.value)}, lane, width);",
        f"if (__ballot(1) >> ({_SOURCE_LANES[node.kind]}) & 1) {node.result.name} = got;",
    ]
    return ["{", *_indent(lines), "}"]


def _expression(node: t.Expression) -> str:
    """Text that binds as tightly as a cast does, and has exactly the node's type."""
    spelling = _TYPES[node.type]
    match node:
        case t.Constant(type, value):
            if type.kind == "f":
                return f"({float(value)}{_SUFFIXES[type]})"
            if type in _SUFFIXES and value >= 0:
                return f"{value}{_SUFFIXES[type]}"
            return f"({spelling}){int(value)}" if abs(value) < 2**31 else _bits(node)
        case t.Name(_, name):
            return name if name.isidentifier() else f"({spelling}){name}"
        case t.Cast(_, operand):
            return f"({spelling}){_expression(operand)}"
        case t.Unary(type, operator, operand):
            if not operator.isalpha():
                return f"({spelling})({operator}{_expression(operand)})"
            if type.kind == "f":
                return f"{operator}{_SUFFIXES[type]}({_expression(operand)})"
            return (
                f"({spelling})__{operator}{'ll' if type == t.U64 else ''}({_expression(operand)})"
            )
        case t.Binary():
            return _binary(node)
        case t.Select(_, condition, t.Element() as first, t.Element() as second):
            pointers = f"&{_expression(first)} : &{_expression(second)}"
            return f"(*({_expression(condition)} ? {pointers}))"
        case t.Select(_, condition, first, second):
            return f"({_expression(condition)} ? {_expression(first)} : {_expression(second)})"
        case t.Element(_, array, index, origin):
            base = f"({array.name} + {origin})" if origin else array.name
            return f"{base}[{_expression(index)}]"
        case _:
            assert_never(node)


def _bits(node: t.Constant) -> str:
    return f"({_TYPES[node.type]}){int(node.value) % 2**64:#x}ull"


def _binary(node: t.Binary) -> str:
    left, right, operator = _expression(node.left), _expression(node.right), node.operator
    if operator in ("min", "max") and node.type.kind == "f":
        return f"f{operator}{_SUFFIXES[node.type]}({left}, {right})"
    if operator in ("min", "max"):
        text = f"{operator}({left}, {right})"
    elif operator in ("+", "-", "*", "<<") and node.type.kind != "f" and not node.exact:
        # Signed types overflow, and C promotes the narrow unsigned ones to signed.
        wide = t.U64 if node.type.itemsize == 8 else t.U32
        if node.type != wide:
            return f"({_TYPES[node.type]})(({_TYPES[wide]}){left} {operator} {right})"
        text = f"({left} {operator} {right})"
    else:
        text = f"({left} {operator} {right})"
    return text if node.type in (t.BOOL, *_SUFFIXES) else f"({_TYPES[node.type]}){text}"
