"""One source's unoptimised IR: what it defines, and its text made ready for the optimiser.

Only the module's outline is read here, a line at a time. Instructions are the next stage's job.
"""

from __future__ import annotations

import graphlib
import re
from collections.abc import Collection, Sequence

import attrs

from rocclr_py.compiler.code_object import LIBRARY_PREFIX, Variable
from rocclr_py.compiler.frontend.clang import NAME_MARKER
from rocclr_py.compiler.frontend.debug_info import DebugInfo, Node
from rocclr_py.compiler.ir.syntax import name_of
from rocclr_py.errors import CompileError

#: Past this many instructions, with its callees inlined, LLVM decides whether to inline a function.
#: Forcing it before anything is simplified would make template recursion grow exponentially.
_MAX_FORCED_INLINE = 50_000

_NAME = r'(@"[^"]*"|@[-\w$.]+)'
_GLOBAL = re.compile(
    rf"^{_NAME} = ([\w ]*?)addrspace\((\d)\) (externally_initialized )?(global|constant) (.*)$",
    re.MULTILINE,
)
_FUNCTION = re.compile(
    rf"^define ([^@\n]*){_NAME}\((.*?)\)([^()\n]*(?:comdat\(.*\))?[^()\n]*)\{{\n((?:.*\n)*?)\}}$",
    re.MULTILINE,
)
_ATTRIBUTE_GROUP = re.compile(r"^attributes #(\d+) = \{ (.*) \}$", re.MULTILINE)


@attrs.frozen
class Function:
    """A definition, in the pieces of its text."""

    #: Linkage, calling convention and return type.
    prefix: str
    parameters: str
    #: Attribute group and debug information.
    suffix: str
    body: str

    @property
    def is_kernel(self) -> bool:
        return "amdgpu_kernel" in self.prefix.split()


@attrs.frozen
class Global:
    spelling: str
    linkage: str
    space: int
    is_constant: bool
    #: The type, the initial value and the debug information.
    rest: str


class Unit:
    """A compiled source. Its tables are by symbol."""

    def __init__(self, ir: str, name_expressions: Sequence[str]) -> None:
        self._name_expressions = name_expressions
        # clang adds a suffix to static kernels so that units can be linked. `rename` does that job,
        # only where names clash, so that symbols stay those of an ordinary build.
        suffix = ".intern." + re.findall(r"(?m)^@__hip_cuid_(\w+)", ir)[0]
        static = {name for name in re.findall(_NAME, ir) if suffix in name}
        #: The symbols that other units cannot see.
        self.local = {name_of(name.replace(suffix, "")) for name in static}
        self.debug = DebugInfo(ir)
        self._read(ir.replace(suffix, ""))

    def _read(self, ir: str) -> None:
        self._ir = ir
        self.functions = {
            name_of(m[2]): Function(m[1], m[3], m[4], m[5]) for m in _FUNCTION.finditer(ir)
        }
        self.globals = {
            name_of(m[1]): Global(m[1], m[2], int(m[3]), m[5] == "constant", m[6])
            for m in _GLOBAL.finditer(ir)
        }
        self._attribute_groups = dict(_ATTRIBUTE_GROUP.findall(ir))
        self.local |= {name for name, item in self.globals.items() if "internal" in item.linkage}
        self.lowered_names = {
            expression: self._lowered_name(index, expression)
            for index, expression in enumerate(self._name_expressions)
        }
        self.variables = {
            symbol: Variable(symbol, self.debug.qualified_name(node), 0, self._size(node))
            for symbol in self.globals
            if (node := self.debug_node(symbol)) and self._is_users_variable(symbol, node)
        }

    def rename(self, symbols: Collection[str], suffix: str) -> None:
        def replace(match: re.Match[str]) -> str:
            sigil, name = match[0][0], match[0][1:].strip('"')
            return f'{sigil}"{name}{suffix}"' if name_of(match[0]) in symbols else match[0]

        # A function's comdat has its name, after a $.
        self._read(re.sub(_NAME.replace("@", "[@$]"), replace, self._ir))

    def debug_node(self, symbol: str) -> Node:
        """The debug information of a function or a variable; empty if it has none."""
        function = self.functions.get(symbol)
        text = function.suffix if function else self.globals[symbol].rest[-100:]
        found = re.search(r"!dbg (!\d+)", text)
        node = self.debug.node(found[1] if found else None)
        return node if function else self.debug.node(node.get("var"))

    def attributes(self, function: Function) -> str:
        group = re.search(r"#(\d+)", function.suffix)
        return self._attribute_groups[group[1]] if group else ""

    def annotations(self) -> dict[str, list[str]]:
        """What ``annotate("name", 1, 2)`` put on each function, as ``name(1,2)``."""
        found: dict[str, list[str]] = {}
        table = self.globals.get("llvm.global.annotations")
        for entry in re.findall(r"\{[^{}]*@[^{}]*\}", table.rest if table else ""):
            symbol, label, _file, *arguments = map(name_of, re.findall(_NAME, entry))
            text = name_of(re.findall('".*?"', self.globals[label].rest)[0]).rstrip("\0")
            if arguments:
                numbers = re.findall(r"i32 (-?\d+)", self.globals[arguments[0]].rest)
                text += f"({','.join(numbers)})"
            found.setdefault(symbol, []).append(text)
        return found

    def strong_definitions(self) -> set[str]:
        """The symbols that no other unit may define."""
        linkages = {symbol: item.prefix for symbol, item in self.functions.items()}
        linkages |= {symbol: self.globals[symbol].linkage for symbol in self.variables}
        weak = re.compile(r"\b(internal|private|weak|linkonce|available_externally|common)")
        return {symbol for symbol, linkage in linkages.items() if not weak.search(linkage)}

    def prepared(self) -> str:
        """The IR with every function marked for inlining, and the user's variables pinned."""
        forced = self._small_functions()

        def define(match: re.Match[str]) -> str:
            if name_of(match[2]) not in forced:
                return match[0]
            head = match[0][: match.start(4) - match.start()]
            suffix = re.sub(r"#\d+", r"alwaysinline \g<0>", match[4], count=1)
            return f"{head}{suffix}{{\n{match[5]}}}"

        ir = _FUNCTION.sub(define, _GLOBAL.sub(self._prepared_global, self._ir))
        ir = _ATTRIBUTE_GROUP.sub(lambda m: re.sub(r" (noinline|optnone)\b", "", m[0]), ir)
        pinned = [
            f"ptr addrspacecast (ptr addrspace({item.space}) {item.spelling} to ptr)"
            for item in map(self.globals.__getitem__, self.variables)
        ]
        if pinned:
            ir += (
                f"@llvm.compiler.used = appending addrspace(1) global [{len(pinned)} x ptr] "
                f'[{", ".join(pinned)}], section "llvm.metadata"\n'
            )
        return ir

    def _prepared_global(self, match: re.Match[str]) -> str:
        symbol = name_of(match[1])
        if symbol.startswith((NAME_MARKER, "__hip_cuid_", "__clang_gpu_used")) or symbol in (
            "llvm.used",
            "llvm.compiler.used",
            "llvm.global.annotations",
        ):
            return ""
        if symbol not in self.variables or self._is_constant(symbol):
            return match[0]
        # Or else the optimiser takes a static variable that no kernel writes for a constant.
        qualifiers = f"{match[2]}addrspace({match[3]}) externally_initialized {match[5]}"
        return f"{match[1]} = {qualifiers} {match[6]}"

    def _small_functions(self) -> set[str]:
        callees = {
            symbol: [name_of(name) for name in re.findall(rf"{_NAME}\(", function.body)]
            for symbol, function in self.functions.items()
        }
        while True:
            try:
                order = list(graphlib.TopologicalSorter(callees).static_order())
                break
            except graphlib.CycleError as error:
                callee, caller = error.args[1][:2]
                callees[caller] = [name for name in callees[caller] if name != callee]
        sizes = dict.fromkeys(order, 0)
        for symbol in filter(self.functions.__contains__, order):
            own = self.functions[symbol].body.count("\n")
            sizes[symbol] = own + sum(sizes[callee] for callee in callees[symbol])
        return {
            symbol
            for symbol, function in self.functions.items()
            if sizes[symbol] <= _MAX_FORCED_INLINE and not function.is_kernel
        }

    def _lowered_name(self, index: int, expression: str) -> str:
        marker = self.globals.get(f"{NAME_MARKER}{index}")
        named = re.search(_NAME, marker.rest) if marker else None
        if named is None:
            raise CompileError(f"the name expression {expression!r} names no kernel or variable")
        return name_of(named[1])

    def _size(self, node: Node) -> int:
        return self.debug.value_type(node.get("type"), follow_pointers=False).size

    def _is_constant(self, symbol: str) -> bool:
        # clang calls every __constant__ variable a constant, though the host may write it.
        declared = self.debug.is_const(self.debug_node(symbol).get("type"))
        return declared and self.globals[symbol].is_constant

    def _is_users_variable(self, symbol: str, node: Node) -> bool:
        item = self.globals[symbol]
        if item.space not in (1, 4) or symbol.startswith(NAME_MARKER):
            return False
        if symbol in self.lowered_names.values():
            return True
        scope = self.debug.node(node.get("scope")).get("")
        if "name" not in node or scope in ("DISubprogram", "DILexicalBlock"):
            return False
        if self.debug.file(node).startswith(LIBRARY_PREFIX):
            return False
        # A constexpr variable comes here too, and may point at something of the host's.
        return not (self._is_constant(symbol) and re.search(r"ptr[^,]* @", item.rest))
