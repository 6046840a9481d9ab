"""Linking code objects. hiprtc's linker and the runtime's are the same one."""

from __future__ import annotations

from pathlib import Path

from rocclr_py.compiler.code_object import CodeObject
from rocclr_py.errors import HipError
from rocclr_py.hip._calls import invalid, output, outputs, status
from rocclr_py.hip._convert import as_enum, as_size
from rocclr_py.hip._device_array import NDBuffer
from rocclr_py.hip._enums import hipJitInputType
from rocclr_py.hip._handles import CompilerHandle
from rocclr_py.hip._pointer import Pointer, PointerLike, read_bytes
from rocclr_py.hip._text import Text, as_path
from rocclr_py.runtime import current_core
from rocclr_py.status import hipError_t

__all__ = [
    "hipLinkAddData",
    "hipLinkAddFile",
    "hipLinkComplete",
    "hipLinkCreate",
    "hipLinkDestroy",
    "hipLinkState_t",
    "ihipLinkState_t",
]


def read_code(image: Pointer) -> CodeObject | None:
    """Read our image from a Python buffer, which may be cut short; None for any other memory."""
    from rocclr_py.compiler import image as images

    if image._end is None:
        return None
    data = read_bytes(image, image._end - int(image))
    if len(data) < 64 or images.is_image(data):
        return images.from_bytes(data)
    return None


class Linker:
    """The inputs of one link, and its results, which live as long as it does."""

    def __init__(self) -> None:
        self.alive = True
        self.inputs: list[CodeObject] = []
        self.results: list[NDBuffer] = []

    def add_data(self, kind: hipJitInputType, data: PointerLike, size: int) -> None:
        from rocclr_py.compiler import image

        as_enum(kind, hipJitInputType)
        self.inputs.append(image.from_bytes(read_bytes(data, as_size(size))))

    def add_file(self, kind: hipJitInputType, path: Text) -> None:
        try:
            data = Path(as_path(path)).read_bytes()
        except OSError as error:
            raise HipError(hipError_t.hipErrorFileNotFound, str(error)) from None
        self.add_data(kind, data, len(data))

    def complete(self) -> tuple[NDBuffer, int]:
        from rocclr_py.compiler import frontend, image

        if not self.inputs:
            raise invalid("there is nothing to link")
        code = current_core().device().compile(frontend.link_inputs(self.inputs))
        data = image.to_bytes(code)
        self.results.append(NDBuffer(bytearray(data)))
        return self.results[-1], len(data)


class ihipLinkState_t(
    CompilerHandle[Linker], noun="link state", invalid=hipError_t.hipErrorInvalidHandle
): ...


hipLinkState_t = ihipLinkState_t


@outputs(None, None)
def hipLinkCreate(numOptions: int, optionValues: PointerLike) -> tuple[None, hipLinkState_t]:
    return None, hipLinkState_t._of(Linker())


@output()
def hipLinkAddData(
    state: PointerLike,
    type: hipJitInputType,
    data: PointerLike,
    size: int,
    name: Text,
    numOptions: int,
    optionValues: PointerLike,
) -> None:
    hipLinkState_t._live(state).add_data(type, data, size)


@output()
def hipLinkAddFile(
    state: PointerLike,
    type: hipJitInputType,
    path: Text,
    numOptions: int,
    optionValues: PointerLike,
) -> None:
    hipLinkState_t._live(state).add_file(type, path)


@outputs(None, 0)
def hipLinkComplete(state: PointerLike) -> tuple[NDBuffer, int]:
    return hipLinkState_t._live(state).complete()


@status
def hipLinkDestroy(state: PointerLike) -> None:
    hipLinkState_t._destroy(state)
