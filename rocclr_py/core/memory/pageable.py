"""Checks and reads pageable host memory through a system call, which cannot crash.

An unknown address may as well be a freed device pointer, and touching that would kill the process.
"""

import ctypes
import errno
import functools
import mmap
import os
import struct
from collections.abc import Callable, Iterable

from rocclr_py.core.validation import invalid

#: Copies within this process. Many pieces cost far less on its local side, so that is the source.
_copy = ctypes.PyDLL(None, use_errno=True).process_vm_writev
#: The same, without the cost of saving errno.
_quick_copy = ctypes.PyDLL(None).process_vm_writev
_vector, _two_vectors = struct.Struct("2N").pack, struct.Struct("4N").pack
#: Takes bytes that are read only to see whether they can be.
_scratch = ctypes.create_string_buffer(1024)
_TO_SCRATCH = _vector(ctypes.addressof(_scratch), len(_scratch))
#: Spares every small copy a system call. After a fork in C it names the parent, so it must serve
#: only for writes to the scratch.
_process = os.getpid()


def _note_fork() -> None:
    global _process
    _process = os.getpid()


os.register_at_fork(after_in_child=_note_fork)


def is_readable(address: int, size: int) -> bool:
    """Have the kernel read a range's first and last byte, which it does without a signal."""
    if not 0 < address < address + size <= 2**63:
        return False
    ends = _two_vectors(address, 1, address + size - 1, 1)
    count = _copy(_process, ends, 2, _TO_SCRATCH, 1, 0)
    # Any other error is a sandbox that forbids the call, and says nothing of the range.
    return count == 2 or (count < 0 and ctypes.get_errno() != errno.EFAULT)


def is_writable(address: int, size: int) -> bool:
    """Have the kernel copy a readable range's first and last byte onto themselves."""
    ends = _two_vectors(address, 1, address + size - 1, 1)
    count = _copy(os.getpid(), ends, 2, ends, 2, 0)
    return count == 2 or (count < 0 and ctypes.get_errno() != errno.EFAULT)


def page_probe(ranges: Iterable[tuple[int, int]]) -> tuple[Callable[[], int], int]:
    """Prepare a repeated check of some (address, size) ranges, in one system call.

    Return it, and what it gives while they are all readable.
    """
    ends = [end for address, size in ranges for end in (address, address + size - 1)]
    pages = {end - end % mmap.PAGESIZE for end in ends}
    vectors = b"".join(_vector(page, 1) for page in pages)
    arguments = os.getpid(), vectors, len(pages), _TO_SCRATCH, 1, 0
    return functools.partial(_quick_copy, *arguments) if pages else int, len(pages)


def try_read(address: int, size: int) -> bytes | None:
    data = ctypes.create_string_buffer(size)
    vectors = _vector(address, size), 1, _vector(ctypes.addressof(data), size), 1
    return data.raw if _copy(os.getpid(), *vectors, 0) == size else None


def check_pageable(address: int, size: int, what: str) -> None:
    if not is_readable(address, size):
        raise invalid(
            f"{what}, {size} bytes at {address:#x}, is neither a live allocation nor host memory"
        )
