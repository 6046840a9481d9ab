"""Launching kernels."""

from __future__ import annotations

import threading

from rocclr_py.compiler.code_object import Dim3
from rocclr_py.core import Function, HostQueue, KernelSpec, launch_on_devices
from rocclr_py.errors import HipError
from rocclr_py.hip._arguments import pack
from rocclr_py.hip._calls import invalid, status
from rocclr_py.hip._convert import as_bits, as_size, as_uint
from rocclr_py.hip._functions import function_of
from rocclr_py.hip._handles import hipEvent_t, hipFunction_t, queue_of
from rocclr_py.hip._launch_structs import dim3, hipFunctionLaunchParams, hipLaunchParams
from rocclr_py.hip._pointer import PointerLike, address_of, read_bytes
from rocclr_py.hip._struct import structs_of
from rocclr_py.status import hipError_t

__all__ = [
    "hipConfigureCall",
    "hipExtLaunchKernel",
    "hipExtLaunchMultiKernelMultiDevice",
    "hipExtModuleLaunchKernel",
    "hipLaunchByPtr",
    "hipLaunchCooperativeKernel",
    "hipLaunchCooperativeKernelMultiDevice",
    "hipLaunchKernel",
    "hipModuleLaunchCooperativeKernel",
    "hipModuleLaunchCooperativeKernelMultiDevice",
    "hipModuleLaunchKernel",
    "hipSetupArgument",
]


def _sizes(x: int, y: int, z: int) -> Dim3:
    if type(x) is type(y) is type(z) is int and not (x | y | z) >> 32:
        return x, y, z
    return as_uint(x), as_uint(y), as_uint(z)


def kernel_spec(
    function: Function,
    grid: dim3,
    block: dim3,
    shared_bytes: int,
    kernelParams: PointerLike,
    extra: PointerLike = None,
    cooperative: bool = False,
) -> KernelSpec:
    shape = _sizes(*dim3.fromObj(grid)), _sizes(*dim3.fromObj(block))
    return KernelSpec(
        function, *shape, as_size(shared_bytes), pack(function, kernelParams, extra), cooperative
    )


def _launch(
    spec: KernelSpec,
    stream: PointerLike,
    start: PointerLike = None,
    stop: PointerLike = None,
    in_threads: bool = False,
) -> None:
    spec.function.launch_with(
        queue_of(stream),
        spec.grid,
        spec.block,
        spec.shared_bytes,
        spec.arguments,
        cooperative=spec.cooperative,
        start=hipEvent_t._get_or_none(start),
        stop=hipEvent_t._get_or_none(stop),
        in_threads=in_threads,
    )


@status
def hipModuleLaunchKernel(
    f: PointerLike,
    gridDimX: int,
    gridDimY: int,
    gridDimZ: int,
    blockDimX: int,
    blockDimY: int,
    blockDimZ: int,
    sharedMemBytes: int,
    stream: PointerLike,
    kernelParams: PointerLike,
    extra: PointerLike,
) -> None:
    """Launch with the arguments' values in ``extra``, or their addresses in ``kernelParams``."""
    function = hipFunction_t._get(f)
    function.launch(
        queue_of(stream),
        _sizes(gridDimX, gridDimY, gridDimZ),
        _sizes(blockDimX, blockDimY, blockDimZ),
        as_uint(sharedMemBytes),
        pack(function, kernelParams, extra),
    )


@status
def hipModuleLaunchCooperativeKernel(
    f: PointerLike,
    gridDimX: int,
    gridDimY: int,
    gridDimZ: int,
    blockDimX: int,
    blockDimY: int,
    blockDimZ: int,
    sharedMemBytes: int,
    stream: PointerLike,
    kernelParams: PointerLike,
) -> None:
    shape = dim3(gridDimX, gridDimY, gridDimZ), dim3(blockDimX, blockDimY, blockDimZ)
    function = hipFunction_t._get(f)
    _launch(kernel_spec(function, *shape, sharedMemBytes, kernelParams, cooperative=True), stream)


@status
def hipExtModuleLaunchKernel(
    f: PointerLike,
    globalWorkSizeX: int,
    globalWorkSizeY: int,
    globalWorkSizeZ: int,
    localWorkSizeX: int,
    localWorkSizeY: int,
    localWorkSizeZ: int,
    sharedMemBytes: int,
    hStream: PointerLike,
    kernelParams: PointerLike,
    extra: PointerLike,
    startEvent: PointerLike,
    stopEvent: PointerLike,
    flags: int,
) -> None:
    """Launch a grid given in threads, between two events. The flags only allow reordering."""
    grid = dim3(globalWorkSizeX, globalWorkSizeY, globalWorkSizeZ)
    block = dim3(localWorkSizeX, localWorkSizeY, localWorkSizeZ)
    spec = kernel_spec(hipFunction_t._get(f), grid, block, sharedMemBytes, kernelParams, extra)
    _launch(spec, hStream, startEvent, stopEvent, in_threads=True)


@status
def hipLaunchKernel(
    function_address: PointerLike,
    numBlocks: dim3,
    dimBlocks: dim3,
    args: PointerLike,
    sharedMemBytes: int,
    stream: PointerLike,
) -> None:
    """Launch a function from `hipModuleGetFunction`, with its arguments' addresses."""
    function = function_of(function_address)
    _launch(kernel_spec(function, numBlocks, dimBlocks, sharedMemBytes, args), stream)


@status
def hipExtLaunchKernel(
    function_address: PointerLike,
    numBlocks: dim3,
    dimBlocks: dim3,
    args: PointerLike,
    sharedMemBytes: int,
    stream: PointerLike,
    startEvent: PointerLike,
    stopEvent: PointerLike,
    flags: int,
) -> None:
    spec = kernel_spec(function_of(function_address), numBlocks, dimBlocks, sharedMemBytes, args)
    _launch(spec, stream, startEvent, stopEvent)


@status
def hipLaunchCooperativeKernel(
    f: PointerLike,
    gridDim: dim3,
    blockDimX: dim3,
    kernelParams: PointerLike,
    sharedMemBytes: int,
    stream: PointerLike,
) -> None:
    shape = gridDim, blockDimX, sharedMemBytes
    _launch(kernel_spec(function_of(f), *shape, kernelParams, cooperative=True), stream)


def _created_queue(stream: PointerLike) -> HostQueue | None:
    return queue_of(stream) if address_of(stream) else None


def _launch_list(launches: PointerLike, count: int, flags: int, cooperative: bool) -> None:
    work = []
    for func, grid, block, args, shared, stream in structs_of(hipLaunchParams, launches, count):
        spec = kernel_spec(function_of(func), grid, block, shared, args, cooperative=cooperative)
        work.append((_created_queue(stream), spec))
    launch_on_devices(work, as_bits(flags))


@status
def hipLaunchCooperativeKernelMultiDevice(
    launchParamsList: PointerLike, numDevices: int, flags: int
) -> None:
    _launch_list(launchParamsList, numDevices, flags, cooperative=True)


@status
def hipExtLaunchMultiKernelMultiDevice(
    launchParamsList: PointerLike, numDevices: int, flags: int
) -> None:
    _launch_list(launchParamsList, numDevices, flags, cooperative=False)


@status
def hipModuleLaunchCooperativeKernelMultiDevice(
    launchParamsList: PointerLike, numDevices: int, flags: int
) -> None:
    launches = []
    for entry in structs_of(hipFunctionLaunchParams, launchParamsList, numDevices):
        function, *sizes, shared, stream, args = entry
        hipFunction_t._get(function)
        launches.append(
            hipLaunchParams(function, dim3(*sizes[:3]), dim3(*sizes[3:]), args, shared, stream)
        )
    _launch_list(launches, numDevices, flags, cooperative=True)


class _ConfiguredCalls(threading.local):
    """The launches that `hipConfigureCall` has begun, each with its arguments by offset."""

    def __init__(self) -> None:
        self.stack: list[tuple[hipLaunchParams, dict[int, bytes]]] = []

    def top(self) -> tuple[hipLaunchParams, dict[int, bytes]]:
        if not self.stack:
            raise HipError(hipError_t.hipErrorMissingConfiguration, "call hipConfigureCall first")
        return self.stack[-1]


_configured = _ConfiguredCalls()


@status
def hipConfigureCall(gridDim: dim3, blockDim: dim3, sharedMem: int, stream: PointerLike) -> None:
    _configured.stack.append(
        (hipLaunchParams(None, gridDim, blockDim, None, sharedMem, stream), {})
    )


@status
def hipSetupArgument(arg: PointerLike, size: int, offset: int) -> None:
    _configured.top()[1][as_size(offset)] = read_bytes(arg, as_size(size))


@status
def hipLaunchByPtr(func: PointerLike) -> None:
    call, values = _configured.top()
    _configured.stack.pop()
    function = function_of(func)
    offsets = [parameter.offset for parameter in function.signature.parameters]
    if sorted(values) != offsets:
        raise invalid(f"the kernel's arguments are at the offsets {offsets}, not {sorted(values)}")
    args = [values[offset] for offset in offsets]
    _launch(kernel_spec(function, call.gridDim, call.blockDim, call.sharedMem, args), call.stream)
