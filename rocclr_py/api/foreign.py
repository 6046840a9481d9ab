"""Takes arrays from other libraries, ordering our work after theirs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from rocclr_py import core
from rocclr_py.api import dlpack

if TYPE_CHECKING:
    from numpy.typing import NDArray


def is_on_gpu(source: Any) -> bool:
    if isinstance(source, np.ndarray):
        return False
    if hasattr(source, "__dlpack_device__"):
        return source.__dlpack_device__()[0] not in dlpack.HOST_TYPES
    return hasattr(source, "__cuda_array_interface__")


def on_host(source: Any) -> NDArray[Any]:
    """Any host array as NumPy's."""
    if isinstance(source, np.ndarray):
        return np.asarray(source)
    if is_on_gpu(source):
        raise TypeError(f"this {type(source).__name__} is on a GPU; wrap it with from_dlpack first")
    if hasattr(source, "__dlpack__"):
        source = dlpack.borrow(source, None).on_host()
    return np.asarray(source)


def borrow_from_gpu(source: Any, queue: core.HostQueue) -> dlpack.Borrowed:
    """Borrow a contiguous array that is on the queue's device, for work on that queue."""
    if hasattr(source, "__dlpack_device__"):
        theirs, ours = source.__dlpack_device__(), queue.device.info.dlpack_device
        theirs = (dlpack.CUDA if theirs[0] == dlpack.CUDA_MANAGED else int(theirs[0]), theirs[1])
        if theirs != ours:
            raise BufferError(
                f"the array is on DLPack device {theirs}, which is not {queue.device.info.name}; "
                "bring it to the host first"
            )
        borrowed = dlpack.borrow(source, queue.native_handle)
        queue.note_foreign_work()
    else:
        borrowed = _read_interface(source)
        # The interface does not say which device it means.
        device = queue.device
        known = not borrowed.address or device.runtime.find(borrowed.address)
        if not known and device.info.dlpack_device in (None, dlpack.HOST):
            raise BufferError(f"the array is on a GPU, which {device.info.name} cannot reach")
    if not borrowed.contiguous:
        raise BufferError("the array is not C-contiguous")
    return borrowed


def _read_interface(source: Any) -> dlpack.Borrowed:
    interface = source.__cuda_array_interface__
    if interface.get("stream") not in (None, 0):
        raise BufferError(
            "the array has work on a stream of its own, and no DLPack with which to wait for it; "
            "synchronise that stream and pass the address"
        )
    address, read_only = interface["data"]
    shape, dtype = tuple(interface["shape"]), np.dtype(interface["typestr"])
    return dlpack.Borrowed(address or 0, shape, dtype, interface.get("strides"), read_only, source)
