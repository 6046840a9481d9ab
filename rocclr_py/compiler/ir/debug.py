"""Finds the user's lines and names in a module's debug information."""

from __future__ import annotations

import re

import attrs

from rocclr_py.compiler.code_object import LIBRARY_PREFIX
from rocclr_py.compiler.ir.syntax import name_of

_NODE = re.compile(r"^(!\d+) = (.*)$", re.MULTILINE)
_FIELD = re.compile(r'(\w+): ("[^"]*"|[^,)]+)')


@attrs.frozen
class Location:
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class DebugInfo:
    """The metadata nodes of a module, parsed on demand."""

    def __init__(self, text: str) -> None:
        self._nodes: dict[str, str] = dict(_NODE.findall(text))
        self._locations: dict[str, Location | None] = {}

    def _fields(self, node: str) -> dict[str, str]:
        return dict(_FIELD.findall(self._nodes.get(node, "")))

    def location(self, node: str) -> Location | None:
        """The innermost line of a location, or of a function, that is the user's own."""
        if node not in self._locations:
            fields = self._fields(node)
            file = fields.get("file") or self._fields(fields.get("scope", "")).get("file", "")
            name = name_of(self._fields(file).get("filename", '""'))
            found = None
            if fields.get("line", "0") != "0" and not name.startswith(LIBRARY_PREFIX):
                found = Location(name, int(fields["line"]))
            elif "inlinedAt" in fields:
                found = self.location(fields["inlinedAt"])
            self._locations[node] = found
        return self._locations[node]

    def variable_name(self, node: str) -> str | None:
        fields = self._fields(node)
        name = self._fields(fields.get("var", node)).get("name")
        return name and name_of(name)
