"""C structs whose fields are typed attributes."""

from __future__ import annotations

import ctypes
import enum
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Generic, Self, TypeVar

from rocclr_py.errors import HipError
from rocclr_py.hip._convert import as_size, ranged
from rocclr_py.hip._pointer import Pointer, PointerLike, on_host
from rocclr_py.status import hipError_t

T = TypeVar("T")
E = TypeVar("E", bound=enum.IntEnum)
P = TypeVar("P", bound=Pointer)
S = TypeVar("S", bound="Struct")


class Field(Generic[T]):
    """A member of a `Struct`, which reads as ``T``."""

    def __init__(self, c_type: Any, bits: int | None = None) -> None:
        self.c_type = c_type
        self.bits = bits

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, struct: Struct | None, owner: type) -> T:
        return self if struct is None else self.read(struct)  # type: ignore[return-value]

    def __set__(self, struct: Struct, value: Any) -> None:
        self.write(struct, value)

    def read(self, struct: Struct) -> T:
        value: T = getattr(struct._c, self.name)
        return value

    def write(self, struct: Struct, value: Any) -> None:
        setattr(struct._c, self.name, value)

    def address(self, struct: Struct) -> int:
        offset: int = getattr(struct._layout, self.name).offset
        return struct._address + offset


class Integer(Field[int]):
    def __init__(self, c_type: Any, bits: int | None = None) -> None:
        super().__init__(c_type, bits)
        values = 1 << 8 * ctypes.sizeof(c_type)
        low = -values // 2 if c_type(-1).value < 0 else 0
        self.convert = ranged(c_type.__name__, low, low + values)

    def write(self, struct: Struct, value: Any) -> None:
        super().write(struct, self.convert(value))


class Integers(Field[list[int]]):
    def __init__(self, count: int, c_type: Any = ctypes.c_int) -> None:
        super().__init__(c_type * count)

    def read(self, struct: Struct) -> list[int]:
        return list(super().read(struct))

    def write(self, struct: Struct, value: Any) -> None:
        super().write(struct, self.c_type(*value))


class Bytes(Field[bytes]):
    """An array of bytes, read whole."""

    def __init__(self, count: int) -> None:
        super().__init__(ctypes.c_ubyte * count)

    def read(self, struct: Struct) -> bytes:
        return bytes(super().read(struct))

    def write(self, struct: Struct, value: Any) -> None:
        if len(value) > self.c_type._length_:
            raise ValueError(f"{self.name} holds at most {self.c_type._length_} bytes")
        super().write(struct, self.c_type(*value))


class Name(Field[Any]):
    """Text, which reads as the type that was stored: ``str``, or ``bytes`` for older programs."""

    def __init__(self, count: int) -> None:
        super().__init__(ctypes.c_char * count)

    def read(self, struct: Struct) -> Any:
        text = super().read(struct)
        return text if struct._kept.get(self.address(struct)) is bytes else text.decode()

    def write(self, struct: Struct, value: Any) -> None:
        super().write(struct, value.encode() if isinstance(value, str) else value)
        struct._kept[self.address(struct)] = type(value)


class Choice(Field[E]):
    def __init__(self, kind: type[E]) -> None:
        super().__init__(ctypes.c_uint)
        self.kind = kind

    def read(self, struct: Struct) -> E:
        number = super().read(struct)
        # A zeroed struct may hold a number that names no member; the call that gets it refuses it.
        return self.kind(number) if number in list(self.kind) else number

    def write(self, struct: Struct, value: Any) -> None:
        if not isinstance(value, self.kind):
            raise TypeError(f"{self.name} must be a member of {self.kind.__name__}")
        super().write(struct, value)


class Address(Field[P]):
    """A pointer. The struct keeps what was assigned alive, and reads it back."""

    def __init__(self, adapt: Callable[[Any], P]) -> None:
        super().__init__(ctypes.c_void_p)
        self.adapt = adapt

    def read(self, struct: Struct) -> P:
        address = getattr(struct._c, self.name) or 0
        kept = struct._kept.get(self.address(struct))
        return self.adapt(kept if kept is not None and int(kept) == address else address)

    def write(self, struct: Struct, value: Any) -> None:
        pointer = struct._kept[self.address(struct)] = self.adapt(value)
        super().write(struct, int(pointer))


class Nested(Field[S]):
    """A struct within a struct. Reading gives a live view, and assigning copies."""

    def __init__(self, kind: type[S]) -> None:
        super().__init__(kind._layout)
        self.kind = kind

    def read(self, struct: Struct) -> S:
        return self.kind._view(Pointer(self.address(struct)), struct)

    def write(self, struct: Struct, value: Any) -> None:
        if not isinstance(value, self.kind):
            raise TypeError(f"{self.name} must be a {self.kind.__name__}")
        self.read(struct)._assign(value)


class Struct(Pointer):
    """A zeroed C struct, with fields set by position or by name."""

    __slots__ = ("_c", "_kept")
    _layout: ClassVar[Any]
    _fields: ClassVar[dict[str, Field[Any]]] = {}

    _c: Any
    #: The Python side of fields, by their address. Views share their parent's.
    _kept: dict[int, Any]

    def __init_subclass__(cls, union: tuple[str, ...] = ()) -> None:
        """``union`` names the first and last of a run of fields that share their place."""
        own = {name: field for name, field in vars(cls).items() if isinstance(field, Field)}
        if not own:
            return
        cls._fields = own
        members: list[Any] = [
            (name, field.c_type, field.bits) if field.bits else (name, field.c_type)
            for name, field in own.items()
        ]
        if union:
            place = slice(list(own).index(union[0]), list(own).index(union[-1]) + 1)
            members[place] = [("_", type("_", (ctypes.Union,), {"_fields_": members[place]}))]
        namespace = {"_anonymous_": ["_"] if union else [], "_fields_": members}
        cls._layout = type(cls.__name__, (ctypes.Structure,), namespace)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._c = self._owner = self._layout()
        self._address = ctypes.addressof(self._c)
        self._end = self._address + ctypes.sizeof(self._c)
        self._kept = {}
        if len(args) > len(self._fields):
            raise ValueError(f"{type(self).__name__} has only {len(self._fields)} fields")
        values = dict(zip(self._fields, args, strict=False))
        for name in kwargs:
            if name in values:
                raise KeyError(f"{name!r} is given both by position and by name")
            if name not in self._fields:
                raise KeyError(f"{name!r} is not one of {', '.join(self._fields)}")
        for name, value in (values | kwargs).items():
            setattr(self, name, value)

    @classmethod
    def fromObj(cls, pyobj: PointerLike) -> Self:
        """Return ``pyobj`` if it is of this class, or else a view of the memory that it is."""
        if isinstance(pyobj, cls):
            return pyobj
        if isinstance(pyobj, Struct | list | tuple | type):
            raise TypeError(f"expected a {cls.__name__}, not a {type(pyobj).__name__}")
        return cls._view(on_host(pyobj, ctypes.sizeof(cls._layout)))

    @classmethod
    def allocate(cls, count: int = 1) -> Self:
        """Return the first of ``count`` zeroed structs; ``get_x(i)`` and ``set_x`` reach all."""
        if count < 1:
            raise ValueError("count must be positive")
        return cls._view(Pointer((cls._layout * count)()))

    @classmethod
    def PROPERTIES(cls) -> list[str]:
        return list(cls._fields)

    def c_sizeof(self) -> int:
        return ctypes.sizeof(self._layout)

    @classmethod
    def _view(cls, place: Pointer, parent: Struct | None = None) -> Self:
        view = cls.__new__(cls)
        Pointer.__init__(view, place)
        view._c = cls._layout.from_address(view._address)
        view._kept = {}
        if parent is not None:
            view._owner, view._end, view._kept = parent._owner, parent._end, parent._kept
        return view

    @classmethod
    def _array(cls, values: PointerLike) -> Pointer:
        """Return a pointer to a C array with the structs of a list; other pointers pass."""
        if not isinstance(values, list | tuple):
            return Pointer(values)
        return Pointer(bytearray().join(bytes(cls.fromObj(value)) for value in values))

    def _element(self, index: int) -> Self:
        size = self.c_sizeof()
        return self._view(on_host(Pointer.__getitem__(self, index * size), size), self)

    def _assign(self, other: Self) -> None:
        ctypes.memmove(self._address, other._address, self.c_sizeof())
        for address, kept in list(other._kept.items()):
            if 0 <= address - other._address < self.c_sizeof():
                self._kept[address - other._address + self._address] = kept

    def _fill(self, result: Self) -> None:
        """Take a call's output in the older dialect, where text is ``bytes``."""
        self._assign(result)
        for field in self._fields.values():
            if isinstance(field, Name):
                self._kept[field.address(self)] = bytes

    def __getattr__(self, name: str) -> Callable[..., Any]:
        verb, _, field = name.partition("_")
        if field in self._fields and verb == "get":
            return lambda i: getattr(self._element(i), field)
        if field in self._fields and verb == "set":
            return lambda i, value: setattr(self._element(i), field, value)
        raise AttributeError(f"{type(self).__name__} has no field {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_") and name not in self._fields:
            raise AttributeError(f"{type(self).__name__} has no field {name!r}")
        super().__setattr__(name, value)

    def __getitem__(self, index: Any) -> Any:
        return getattr(self, self.PROPERTIES()[index])

    def __iter__(self) -> Iterator[Any]:
        return (getattr(self, name) for name in self._fields)

    def __contains__(self, name: str) -> bool:
        return name in self._fields

    def __bytes__(self) -> bytes:
        return bytes(self._c)

    def __reduce__(self) -> tuple[Any, ...]:
        # By value, so that an IPC handle can be sent to another process.
        return type(self).fromObj, (bytearray(self._c),)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in self._fields)
        return f"{type(self).__name__}({fields})"


def structs_of(kind: type[S], values: PointerLike, count: int) -> list[S]:
    """Return the first ``count`` structs of a list, or of a C array."""
    count = as_size(count)
    if not isinstance(values, list | tuple):
        return [kind.fromObj(values)._element(index) for index in range(count)]
    if len(values) < count:
        raise HipError(hipError_t.hipErrorInvalidValue, f"the list has fewer than {count} entries")
    return [kind.fromObj(value) for value in values[:count]]
