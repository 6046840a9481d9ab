"""The C variables that hold a kernel's values.

A pointer has one *part* for each space that it may be in, and with several, a tag that says which
is meant. So drivers still see typed pointers, and can keep a private array in registers.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

from rocclr_py.compiler.emit.text import Text
from rocclr_py.compiler.portable.form import Space, Type, Value
from rocclr_py.compiler.targets.opencl.dialect import OpenCLDialect
from rocclr_py.compiler.targets.opencl.spaces import Pointers

#: OpenCL's word for each space.
SPACES = {Space.GLOBAL: "global", Space.SHARED: "local", Space.LOCAL: "private"}
TAG = "tag"
#: The one part of a value that is no pointer.
WHOLE = ""

#: An expression for each part.
Parts = Mapping[str, str]


class Names:
    def __init__(self, text: Text, pointers: Pointers, dialect: OpenCLDialect) -> None:
        self._text = text
        self._pointers = pointers
        self._dialect = dialect
        self._declarations = text.reserve()
        self._variables: dict[Value, dict[str, str]] = {}

    def __getitem__(self, value: Value) -> str:
        """A value as one expression. For a pointer, that is its tagged form."""
        if value.type is not Type.PTR:
            return self.parts(value)[WHOLE]
        return self.by_space(value, lambda space, part: f"rc_tag_{space}({part})")

    def parts(self, value: Value) -> Parts:
        if not value.is_literal:
            variables = self._own(value)
        elif value.type is Type.PTR:
            variables = {"global": f"((global_ptr){value.attr:#x}ul)"}
        else:
            variables = {WHOLE: self._dialect.literal(value)}
        first = next(iter(variables))
        return {TAG: f"rc_{first}", **variables} if first else variables

    def by_space(
        self, pointer: Value, spell: Callable[[str, str], str], access: Value | None = None
    ) -> str:
        """What ``spell`` makes of the pointer's space and its part there, as one expression."""
        parts, choice = self.parts(pointer), ""
        spaces = self._pointers.reached(access) if access else self._pointers.spaces(pointer)
        for space in (word for each, word in SPACES.items() if each in spaces):
            here = spell(space, parts[space])
            choice = f"({parts[TAG]} == rc_{space} ? ({here}) : ({choice}))" if choice else here
        return choice

    def assign(self, value: Value, parts: Parts, prefix: str = "") -> None:
        for part, name in self._own(value).items():
            if part in parts:
                self._text.assign(prefix + name, parts[part])

    def pass_to(self, phi: Value, source: Value) -> None:
        """A phi takes the value only once its block starts, as it may be another phi's source."""
        if source.op != "undef":
            self.assign(phi, self.parts(source), prefix="next_")

    def passed(self, phi: Value) -> Parts:
        return {part: f"next_{name}" for part, name in self._own(phi).items()}

    def variables(self, value: Value) -> list[tuple[str, str]]:
        """The type and name of each of a value's variables."""
        types, prefixes = self._types(value), ("", "next_") if value.op == "phi" else ("",)
        names = self._own(value).items()
        return [(types[part], prefix + name) for prefix in prefixes for part, name in names]

    def _types(self, value: Value) -> dict[str, str]:
        if value.type is not Type.PTR:
            return {WHOLE: value.type.tag}
        spaces = self._pointers.spaces(value)
        types = {word: f"{word}_ptr" for each, word in SPACES.items() if each in spaces}
        return types | ({TAG: "u32"} if len(spaces) > 1 else {})

    def _own(self, value: Value) -> dict[str, str]:
        if value not in self._variables:
            stem, parts = f"v{len(self._variables)}", self._types(value)
            self._variables[value] = {
                part: f"{stem}_{part}" if len(parts) > 1 else stem for part in parts
            }
            for type, name in self.variables(value):
                self._declarations.line(f"{type} {name} = 0;", name)
        return self._variables[value]


def untagged(tagged: str) -> Parts:
    parts = {space: f"rc_to_{space}({tagged})" for space in SPACES.values()}
    return {TAG: f"rc_space_of({tagged})", **parts}
