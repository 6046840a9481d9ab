"""Brings host data into the form in which a device holds it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from rocclr_py.api import foreign

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray


def address_of(host: NDArray[Any]) -> int:
    address: int = host.__array_interface__["data"][0]
    return address


def device_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    """The dtype as a device holds it, in native byte order."""
    dtype = np.dtype(dtype)
    if dtype.hasobject:
        raise TypeError(f"a device cannot hold Python objects, as dtype {dtype} does")
    if dtype.kind in "SU" and not dtype.itemsize:
        raise TypeError(f"a string dtype needs a length, as in '{dtype.kind}16'")
    # `isnative` does not look inside a subarray, and both kinds of compound are "V".
    return dtype if dtype.isnative and dtype.kind != "V" else dtype.newbyteorder("=")


def host_array(source: Any, dtype: np.dtype[Any] | None) -> NDArray[Any]:
    """``source`` as a contiguous host array in native byte order, and of ``dtype`` if given."""
    if isinstance(source, bytes):
        source = np.frombuffer(source, np.uint8)
    if isinstance(source, list | tuple | range) or type(source) in (bool, int, float, complex):
        host = np.asarray(source, dtype)
        if dtype is not None and dtype.kind in "biu" and not np.array_equal(host, source):
            raise ValueError(f"{dtype} cannot hold these values exactly")
    else:
        host = foreign.on_host(source)
        if dtype is not None and not np.can_cast(host.dtype, dtype, "safe"):
            raise TypeError(
                f"copying {host.dtype} into {dtype} could lose values; convert it with .astype()"
            )
    return host.astype(device_dtype(host.dtype if dtype is None else dtype), order="C", copy=False)
