"""Kernels, and the ``kernel[grid, block](...)`` launch."""

from __future__ import annotations

import functools
import math
import operator
import struct
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

import attrs

from rocclr_py import core
from rocclr_py.api.arguments import Packer, packer_for
from rocclr_py.api.array import MemoryOwner
from rocclr_py.api.stream import Stream, as_stream
from rocclr_py.backend import Dim3, ExecutionPath, Signature
from rocclr_py.interop.values import declaration
from rocclr_py.runtime import Runtime, current_runtime

if TYPE_CHECKING:
    from rocclr_py.api.program import Program

_USAGE = "kernel[grid, block](arguments), or kernel[grid, block, shared_bytes, stream](arguments)"


@attrs.frozen(eq=False, repr=False)
class _Loaded:
    """A kernel on one device, until that device is reset."""

    device: core.Device
    generation: int
    function: core.Function
    packer: Packer


class Kernel:
    """A ``__global__`` function of a `Program`. It runs on whichever device is current.

    Launch it as ``kernel[grid, block, shared_bytes, stream](arguments)``, where the last two are
    optional. ``grid`` and ``block`` are integers, or tuples of up to three.
    """

    def __init__(self, program: Program, name: str, cooperative: bool = False) -> None:
        self._program = program
        self._name = name
        self._cooperative = cooperative
        self._loaded: weakref.WeakKeyDictionary[Runtime, dict[int, _Loaded]]
        self._loaded = weakref.WeakKeyDictionary()
        self._last: _Loaded | None = None
        program._every_kernel.add(self)

    @property
    def name(self) -> str:
        return self.signature.name

    @property
    def signature(self) -> Signature:
        """The parameters, and the shared memory and block size that the kernel was built for."""
        return self._program._code.find_kernel(self._name)

    @functools.cached_property
    def cooperative(self) -> Kernel:
        """The kernel, launched so that its whole grid can synchronise."""
        return Kernel(self._program, self._name, cooperative=True)

    def path(self, block: Any) -> ExecutionPath:
        """How the current device runs the kernel, such as ``vector`` or ``scalar``, and why."""
        return self._current().path(_dim3(block, "block"))

    def max_active_blocks(self, block: Any, shared_bytes: int = 0) -> int:
        """How many blocks one compute unit of the current device holds at once."""
        threads = math.prod(_count(length, "block") for length in _dim3(block, "block"))
        return self._current().active_blocks(threads, _count(shared_bytes, "shared_bytes"))

    def __getitem__(self, configuration: tuple[Any, ...]) -> Callable[..., None]:
        if type(configuration) is not tuple:
            raise TypeError(f"launch {self._name} as {_USAGE}")
        call = _Configured()
        if len(configuration) == 2:
            grid, block = configuration
            call.shared_bytes, call.stream = 0, None
        elif 3 <= len(configuration) <= 4:
            if len(configuration) == 3:
                configuration += (None,)
            grid, block, shared_bytes, stream = configuration
            if type(shared_bytes) is not int or shared_bytes < 0:
                shared_bytes = _count(shared_bytes, "shared_bytes")
            if stream is not None and type(stream) is not Stream:
                stream = as_stream(stream)
            call.shared_bytes, call.stream = shared_bytes, stream
        else:
            raise TypeError(f"launch {self._name} as {_USAGE}")
        call.kernel = self
        call.grid = (grid, 1, 1) if type(grid) is int else _dim3(grid, "grid")
        call.block = (block, 1, 1) if type(block) is int else _dim3(block, "block")
        return call.launch

    def __call__(self, *arguments: object, **keywords: object) -> NoReturn:
        raise TypeError(f"a launch needs a grid and a block: {_USAGE}")

    def __reduce__(self) -> tuple[Any, ...]:
        return Kernel, (self._program, self._name, self._cooperative)

    def __repr__(self) -> str:
        return f"<Kernel {declaration(self.signature)}>"

    def _load(self, runtime: Runtime, device: core.Device) -> _Loaded:
        by_device = self._loaded.setdefault(runtime, {})
        loaded = by_device.get(device.index)
        if loaded is None or loaded.generation != device.generation:
            function = self._program._function(self._name, runtime, device)
            loaded = _Loaded(device, device.generation, function, packer_for(function.signature))
            by_device[device.index] = loaded
        return loaded

    def _unload(self) -> None:
        self._loaded.clear()
        self._last = None

    def _current(self) -> core.Function:
        runtime = current_runtime()
        return self._load(runtime, runtime._core.device()).function


@attrs.define(init=False, eq=False, repr=False, weakref_slot=False)
class _Configured:
    """A kernel with its grid, block, shared bytes and stream.

    Every launch makes one, and filling it in from outside is quicker than an ``__init__``.
    """

    kernel: Kernel
    grid: Dim3
    block: Dim3
    shared_bytes: int
    stream: Stream | None

    def launch(self, /, *arguments: Any, **named: Any) -> None:
        kernel, stream = self.kernel, self.stream
        if stream is None:
            runtime = current_runtime()
            queue = runtime._core.queue()
        else:
            runtime, queue = stream._runtime, stream._queue
        device, loaded = queue.device, kernel._last
        if loaded is None or loaded.device is not device or loaded.generation != device.generation:
            loaded = kernel._last = kernel._load(runtime, device)
        if named:
            arguments = loaded.packer.in_order(arguments, named)
        borrowed: list[MemoryOwner] = []
        try:
            packed = loaded.packer.pack(arguments, queue, device, borrowed)
        except (TypeError, ValueError, OverflowError, struct.error):
            loaded.packer.explain(arguments)
            raise
        keep = (arguments, borrowed) if borrowed else arguments
        if kernel._cooperative:
            shape = self.grid, self.block, self.shared_bytes
            loaded.function.launch_with(queue, *shape, packed, cooperative=True, keep=keep)
        else:
            loaded.function.launch(queue, self.grid, self.block, self.shared_bytes, packed, keep)
        # The owner of a borrowed array knows nothing of our stream, and may use or free the array
        # as soon as we return.
        if borrowed and queue.capture is None:
            queue.synchronize()
            for owner in borrowed:
                owner.memory.free_now()


def _dim3(size: Any, what: str) -> Dim3:
    if type(size) is tuple:
        if len(size) == 2 and type(size[0]) is type(size[1]) is int:
            return (size[0], size[1], 1)
        if len(size) == 3 and type(size[0]) is type(size[1]) is type(size[2]) is int:
            return size
    else:
        if hasattr(size, "z"):
            size = (size.x, size.y, size.z)
        elif not hasattr(size, "__len__") or getattr(size, "ndim", 1) == 0:
            size = (size,)
    if not 1 <= len(size) <= 3:
        raise ValueError(f"{what} has one, two or three dimensions, not {len(size)}")
    try:
        return (*map(operator.index, size), 1, 1)[:3]  # type: ignore[return-value]
    except TypeError:
        shown = size[0] if len(size) == 1 else size
        raise TypeError(f"{what} must be an integer or a tuple of them, not {shown!r}") from None


def _count(value: Any, what: str) -> int:
    if not hasattr(value, "__index__"):
        raise TypeError(f"{what} must be an integer, not {value!r}; the order is {_USAGE}")
    if value < 0:
        raise ValueError(f"{what} cannot be negative: {value}")
    return operator.index(value)
