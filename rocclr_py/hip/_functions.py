"""What a kernel can tell about itself, and its occupancy."""

from rocclr_py.core import Function
from rocclr_py.hip._calls import invalid, or_filling, output, outputs, status
from rocclr_py.hip._convert import as_bits, as_enum, as_int, as_size
from rocclr_py.hip._enums import (
    hipFuncAttribute,
    hipFuncCache_t,
    hipFunction_attribute,
    hipSharedMemConfig,
)
from rocclr_py.hip._handles import device_of, hipFunction_t, hipLibrary_t
from rocclr_py.hip._launch_structs import hipFuncAttributes
from rocclr_py.hip._pointer import PointerLike
from rocclr_py.hip._text import CStr
from rocclr_py.status import hipError_t

__all__ = [
    "hipFuncGetAttribute",
    "hipFuncGetAttributes",
    "hipFuncSetAttribute",
    "hipFuncSetCacheConfig",
    "hipFuncSetSharedMemConfig",
    "hipGetFuncBySymbol",
    "hipKernelGetAttribute",
    "hipKernelGetFunction",
    "hipKernelGetLibrary",
    "hipKernelGetName",
    "hipKernelGetParamInfo",
    "hipKernelNameRef",
    "hipKernelNameRefByPtr",
    "hipKernelSetAttribute",
    "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor",
    "hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags",
    "hipModuleOccupancyMaxPotentialBlockSize",
    "hipModuleOccupancyMaxPotentialBlockSizeWithFlags",
    "hipOccupancyMaxActiveBlocksPerMultiprocessor",
    "hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags",
    "hipOccupancyMaxPotentialBlockSize",
]


def function_of(func: PointerLike) -> Function:
    """Resolve what C passes as a host function's address. Here that is a module's function."""
    return hipFunction_t._live(func, hipError_t.hipErrorInvalidDeviceFunction)


@output()
def hipGetFuncBySymbol(symbolPtr: PointerLike) -> hipFunction_t:
    return hipFunction_t._of(function_of(symbolPtr))


@output()
def hipKernelGetFunction(kernel: PointerLike) -> hipFunction_t:
    return hipFunction_t._of(hipFunction_t._live(kernel))


@output()
def hipKernelGetLibrary(kernel: PointerLike) -> hipLibrary_t:
    return hipLibrary_t._of(hipFunction_t._live(kernel).module)


@output()
def hipKernelGetName(kernel: PointerLike) -> CStr:
    return CStr(hipFunction_t._live(kernel).signature.symbol)


def hipKernelNameRef(f: PointerLike) -> tuple[hipError_t, CStr]:
    """Return the kernel's symbol, or None. C's function has no status, so this one is success."""
    return hipError_t.hipSuccess, hipKernelGetName(f)[1]


def hipKernelNameRefByPtr(
    hostFunction: PointerLike, stream: PointerLike
) -> tuple[hipError_t, CStr]:
    return hipKernelNameRef(hostFunction)


@outputs(0, 0)
def hipKernelGetParamInfo(kernel: PointerLike, paramIndex: int) -> tuple[int, int]:
    """Return a parameter's offset and size."""
    parameters = hipFunction_t._live(kernel).signature.parameters
    if (index := as_size(paramIndex)) >= len(parameters):
        raise invalid(f"the kernel has {len(parameters)} parameters")
    return parameters[index].offset, parameters[index].type.size


@output(0)
def hipKernelGetAttribute(attrib: hipFunction_attribute, kernel: PointerLike, dev: int) -> int:
    device_of(dev)
    return hipFunction_t._live(kernel).attribute(as_enum(attrib, hipFunction_attribute))


@status
def hipKernelSetAttribute(
    attrib: hipFunction_attribute, value: int, kernel: PointerLike, dev: int
) -> None:
    device_of(dev)
    hipFunction_t._live(kernel).set_attribute(as_enum(attrib, hipFunction_attribute), as_int(value))


@output(0)
def hipFuncGetAttribute(attrib: hipFunction_attribute, hfunc: PointerLike) -> int:
    return hipFunction_t._live(hfunc).attribute(as_enum(attrib, hipFunction_attribute))


@or_filling("attr", "func")
@output()
def hipFuncGetAttributes(func: PointerLike) -> hipFuncAttributes:
    function = function_of(func)

    def read(name: str) -> int:
        return function.attribute(hipFunction_attribute[f"HIP_FUNC_ATTRIBUTE_{name}"])

    return hipFuncAttributes(
        binaryVersion=read("BINARY_VERSION"),
        cacheModeCA=read("CACHE_MODE_CA"),
        constSizeBytes=read("CONST_SIZE_BYTES"),
        localSizeBytes=read("LOCAL_SIZE_BYTES"),
        maxDynamicSharedSizeBytes=read("MAX_DYNAMIC_SHARED_SIZE_BYTES"),
        maxThreadsPerBlock=read("MAX_THREADS_PER_BLOCK"),
        numRegs=read("NUM_REGS"),
        preferredShmemCarveout=read("PREFERRED_SHARED_MEMORY_CARVEOUT"),
        ptxVersion=read("PTX_VERSION"),
        sharedSizeBytes=read("SHARED_SIZE_BYTES"),
    )


@status
def hipFuncSetAttribute(func: PointerLike, attr: hipFuncAttribute, value: int) -> None:
    function_of(func).set_attribute(as_enum(attr, hipFuncAttribute), as_int(value))


@status
def hipFuncSetCacheConfig(func: PointerLike, config: hipFuncCache_t) -> None:
    """A hint that has no effect, as on AMD's GPUs."""
    function_of(func)
    as_enum(config, hipFuncCache_t)


@status
def hipFuncSetSharedMemConfig(func: PointerLike, config: hipSharedMemConfig) -> None:
    """A hint that has no effect, as on AMD's GPUs."""
    function_of(func)
    as_enum(config, hipSharedMemConfig)


def _occupant(f: PointerLike, flags: int = 0) -> Function:
    if as_bits(flags) > 1:
        raise invalid(f"unknown flags {as_bits(flags):#x}")
    return hipFunction_t._live(f, hipError_t.hipErrorInvalidValue)


@output(0)
def hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
    f: PointerLike, blockSize: int, dynSharedMemPerBlk: int
) -> int:
    return _occupant(f).active_blocks(as_int(blockSize), as_size(dynSharedMemPerBlk))


@output(0)
def hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    f: PointerLike, blockSize: int, dynSharedMemPerBlk: int, flags: int
) -> int:
    return _occupant(f, flags).active_blocks(as_int(blockSize), as_size(dynSharedMemPerBlk))


@outputs(0, 0)
def hipModuleOccupancyMaxPotentialBlockSize(
    f: PointerLike, dynSharedMemPerBlk: int, blockSizeLimit: int
) -> tuple[int, int]:
    """Return the grid and block sizes that fill the device."""
    return _occupant(f).best_block_size(as_size(dynSharedMemPerBlk), as_int(blockSizeLimit))


@outputs(0, 0)
def hipModuleOccupancyMaxPotentialBlockSizeWithFlags(
    f: PointerLike, dynSharedMemPerBlk: int, blockSizeLimit: int, flags: int
) -> tuple[int, int]:
    return _occupant(f, flags).best_block_size(as_size(dynSharedMemPerBlk), as_int(blockSizeLimit))


hipOccupancyMaxActiveBlocksPerMultiprocessor = hipModuleOccupancyMaxActiveBlocksPerMultiprocessor


hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags = (
    hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags
)


hipOccupancyMaxPotentialBlockSize = hipModuleOccupancyMaxPotentialBlockSize
