"""A kernel's argument buffer, from C's ``kernelParams`` or ``extra``."""

import ctypes
import functools
import struct
import sys
from collections.abc import Callable

from rocclr_py import spec
from rocclr_py.backend import Signature
from rocclr_py.calls.host_memory import Addresses, buffer_with, read, read_addresses, read_number
from rocclr_py.core import Function
from rocclr_py.core.validation import invalid

_BUFFER, _SIZE, END_OF_EXTRA = (
    spec.number(f"HIP_LAUNCH_PARAM_{name}") for name in ("BUFFER_POINTER", "BUFFER_SIZE", "END")
)
#: The whole address space. Unpacking from it reads memory several times faster than ctypes does.
MEMORY = memoryview((ctypes.c_char * sys.maxsize).from_address(0)).cast("B")
_REMEMBERED_ARRAYS = 64

#: An address, or a front end's own way to the argument buffer.
Arguments = int | Callable[[Function], bytes]


def pack(function: Function, addresses: Arguments, extra: Arguments = 0) -> bytes:
    """Return a launch's argument buffer."""
    if not function.alive:
        # The core refuses the launch. A stale handle's signature may be another function's.
        return b""
    if extra:
        if addresses:
            raise invalid("give a launch either kernelParams or extra, not both")
        return extra(function) if callable(extra) else _from_markers(function.signature, extra)
    if callable(addresses):
        return addresses(function)
    if (gather := function.attachments.get(_gatherer)) is None:
        gather = function.attachments[_gatherer] = _gatherer(function.signature)
    packed: bytes = gather(addresses)
    return packed


def buffer_layout(signature: Signature) -> struct.Struct:
    """Return what puts the bytes of each argument in its place."""
    first, *gaps = _gaps(signature)
    fields = zip(signature.parameters, gaps, strict=True)
    return struct.Struct(f"<{first}x" + "".join(f"{p.type.size}s{gap}x" for p, gap in fields))


def _gaps(signature: Signature) -> list[int]:
    """The padding before the first argument, and after each."""
    starts = [*(each.offset for each in signature.parameters), signature.argument_bytes]
    ends = [0, *(each.offset + each.type.size for each in signature.parameters)]
    return [start - end for start, end in zip(starts, ends, strict=True)]


def _gatherer(signature: Signature) -> Callable[[int], bytes]:
    """Make the reader of a ``void **``. Like AMD's runtime, it trusts any address but null."""
    sizes = [parameter.type.size for parameter in signature.parameters]
    read_array, nulls = struct.Struct(f"{len(sizes)}Q").unpack_from, (0,) * len(sizes)
    first, *gaps = map(bytes, _gaps(signature))

    # A loop that launches passes the same addresses each time, whatever they hold.
    @functools.lru_cache(maxsize=_REMEMBERED_ARRAYS)
    def pieces_at(addresses: tuple[int, ...]) -> list[bytes | memoryview]:
        if 0 in addresses:
            raise invalid(f"{signature.name} takes {len(sizes)} arguments, but an address is null")
        pieces: list[bytes | memoryview] = [first]
        for address, size, gap in zip(addresses, sizes, gaps, strict=True):
            pieces += MEMORY[address : address + size], gap
        return list(filter(None, pieces))

    return lambda array: b"".join(pieces_at(read_array(MEMORY, array) if array else nulls))


def _from_markers(signature: Signature, markers: int) -> bytes:
    """Read C's form of ``extra``: a buffer and its size, each after its marker, then the end."""
    words = read_addresses(markers, 1)
    if words[0] != END_OF_EXTRA:
        words = read_addresses(markers, 5)
    pairs = dict(zip(words[:4:2], words[1::2], strict=False))
    if words[-1] != END_OF_EXTRA:
        raise invalid("extra does not end with HIP_LAUNCH_PARAM_END")
    needed = max((p.offset + p.type.size for p in signature.parameters), default=0)
    if needed and (size := read_number(pairs.get(_SIZE, 0), "Q")) < needed:
        raise invalid(f"{signature.name} takes {needed} bytes of arguments, not {size}")
    return read(pairs.get(_BUFFER, 0), needed).ljust(signature.argument_bytes, b"\0")


def unpack(signature: Signature, arguments: bytes) -> Addresses:
    """Return the ``kernelParams`` of an argument buffer."""
    values = (arguments[p.offset : p.offset + p.type.size] for p in signature.parameters)
    return Addresses.holding([buffer_with(value) for value in values])
