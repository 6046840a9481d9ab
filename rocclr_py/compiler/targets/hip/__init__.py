"""Translates a kernel to plain HIP C++, which hiprtc and NVRTC both compile.

A GPU can then run what only our clang accepts, such as a source with host code, with the symbols,
struct layouts and warp behaviour that it has on the CPU.
"""

from __future__ import annotations

from rocclr_py.compiler import cache
from rocclr_py.compiler.code_object import CodeObject
from rocclr_py.compiler.kernels import cache_entry

#: The translated kernel. Its one parameter is the original's whole argument buffer.
KERNEL_NAME = "rc_kernel"
#: A variable of the translation, which the host sets to the address of the module's data image.
DATA_NAME = "rc_data"


def translate_kernel(
    code: CodeObject, symbol: str, has_lockstep: bool, stack_bytes: int = 0
) -> str:
    """Translate through the cache, for a GPU whose warps do or do not run in step by nature.

    ``stack_bytes`` is what the program has asked for, for recursion.
    """

    def build() -> bytes:
        from rocclr_py.compiler.targets.hip.translate import translate

        return translate(code, symbol, has_lockstep, stack_bytes).encode()

    entry = cache_entry(code, symbol, has_lockstep, stack_bytes) + ".hip"
    return cache.get_bytes(entry, build).decode()
