"""Writes accesses with a short stride as whole vectors, or *parts*, and shuffles."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from rocclr_py.compiler.emit.text import Text
from rocclr_py.compiler.portable.form import Access, Space

#: Up to this stride, in elements, shuffles beat one load for each lane.
LONGEST_RECORD = 8
#: And with up to this many elements for each that is written, they beat one store for each.
_SPARSEST_STORE = 4


@attrs.frozen
class Streaming(Access):
    """A store to an array that the kernel only fills, which may bypass the caches."""

    #: Where the array's address lies in the argument buffer.
    array: int = 0


@attrs.frozen
class Record:
    #: Where each field lies, in elements from the pointer.
    fields: tuple[int, ...]
    #: That of each field.
    access: Access

    @property
    def space(self) -> Space:
        return self.access.space


def streamed_array(attr: Access | Record) -> str | None:
    """The start of the array that a streaming store fills, in C."""
    access = attr.access if isinstance(attr, Record) else attr
    return f"RC_ARRAY({access.array})" if isinstance(access, Streaming) else None


def _shuffled(picks: Sequence[tuple[str, int] | None]) -> str:
    """A vector whose every lane is an element of some other vector, or else does not matter."""
    first, *others = dict.fromkeys(pick[0] for pick in picks if pick)
    result, places = first, [pick[1] if pick and pick[0] == first else -1 for pick in picks]
    for source in others or [first]:
        for lane, pick in enumerate(picks):
            if pick and pick[0] == source != first:
                places[lane] = len(picks) + pick[1]
        result = f"__builtin_shufflevector({result}, {source}, {', '.join(map(str, places))})"
        places = [-1 if place < 0 else lane for lane, place in enumerate(places)]
    return result


@attrs.frozen
class Records:
    """One record for each lane, of which lane 0's is at ``pointer``. Distances are in elements."""

    text: Text
    lanes: int
    type_name: str
    size: int
    pointer: str
    stride: int
    fields: tuple[int, ...]

    def _owners(self) -> dict[int, tuple[int, int]]:
        """The lane and field at each place."""
        lanes = range(self.lanes)
        return {lane * self.stride + each: (lane, each) for lane in lanes for each in self.fields}

    def _parts(self) -> dict[int, list[tuple[int, int] | None]]:
        """The owners of each part, by its start. The last moves back, to end at the last field."""
        owners = self._owners()
        first, last = min(owners), max(owners) + 1 - self.lanes
        return {
            start: [owners.get(start + index) for index in range(self.lanes)]
            for start in (*range(first, last, self.lanes), last)
        }

    def _is_square(self) -> bool:
        """Whether the fields are all the words of a record that `RC_UNPACK` can transpose."""
        return self.size == 4 and self.stride == len(self.fields) and self.stride in (4, 8)

    def _at(self, place: int) -> str:
        return f"{self.pointer} + {place * self.size}"

    def _lane_bits(self, owners: Sequence[tuple[int, int] | None]) -> str:
        return f"(vu32){{{', '.join(str(1 << each[0] if each else 0) for each in owners)}}}"

    def load(self, name: str, mask: str) -> None:
        """Declare the parts, for `field`."""
        for index, (start, owners) in enumerate(self._parts().items()):
            wanted = f"rc_part_to_load({mask}, {self._lane_bits(owners)})"
            part, loaded = (
                f"{name}_{index}",
                f"rc_load_{self.type_name}({self._at(start)}, {wanted})",
            )
            self.text.line(f"const {self.type_name} {part} = {loaded};", part)
        if self._is_square():
            parts = ", ".join(f"(vu32){name}_{index}" for index in range(self.stride))
            self.text.line(f"RC_UNPACK({name}_words, {self.stride}, {parts});", f"{name}_words")

    def field(self, name: str, field: int) -> str:
        if self._is_square():
            return f"({self.type_name}){name}_words[{field - min(self.fields)}]"
        places = {
            owner: (f"{name}_{index}", element)
            for index, owners in enumerate(self._parts().values())
            for element, owner in enumerate(owners)
        }
        return _shuffled([places[lane, field] for lane in range(self.lanes)])

    def store(self, vectors: Sequence[str], mask: str, array: str | None = None) -> None:
        """``array`` is given for a streaming store."""
        text, data = self.text, dict(zip(self.fields, vectors, strict=True))
        if abs(self.stride) <= _SPARSEST_STORE * len(data):
            dense = f" || {mask} == ALL" * (len(data) == abs(self.stride))
            with text.braces(f"if (RC_FREE_MASKS{dense})", "} else"):
                if self._is_square():
                    words = ", ".join(f"(vu32){data[field]}" for field in sorted(data))
                    text.line(f"RC_PACK(packed, {self.stride}, {words});")
                for index, (start, owners) in enumerate(self._parts().items()):
                    if self._is_square():
                        part = f"({self.type_name})packed[{index}]"
                    else:
                        part = _shuffled([each and (data[each[1]], each[0]) for each in owners])
                    wanted = f"rc_part_of({mask}, {self._lane_bits(owners)})"
                    kind, first = ("_streaming", f"{array}, ") if array and dense else ("", "")
                    where = f"{first}{self._at(start)}, {wanted}"
                    text.line(f"rc_store{kind}_{self.type_name}({where}, {part});")
        with text.braces():
            for field, vector in data.items():
                where = f"{self._at(field)}, {self.stride}"
                text.line(f"rc_store_strided_{self.type_name}({where}, {mask}, {vector});")
