"""A drop-in for hip-python's ``hip`` module, over the current runtime.

Every function returns a tuple: the status, then the outputs. A HIP failure never raises.
"""

# ruff: noqa: F403

from typing import TYPE_CHECKING

from rocclr_py.hip._allocation import *
from rocclr_py.hip._arrays import *
from rocclr_py.hip._attribute_enum import *
from rocclr_py.hip._box_copies import *
from rocclr_py.hip._callbacks import *
from rocclr_py.hip._capture import *
from rocclr_py.hip._constants import *
from rocclr_py.hip._copies import *
from rocclr_py.hip._copy_nodes import *
from rocclr_py.hip._device_structs import *
from rocclr_py.hip._devices import *
from rocclr_py.hip._enums import *
from rocclr_py.hip._errors import *
from rocclr_py.hip._fills import *
from rocclr_py.hip._functions import *
from rocclr_py.hip._graphs import *
from rocclr_py.hip._handles import *
from rocclr_py.hip._launch import *
from rocclr_py.hip._launch_structs import *
from rocclr_py.hip._linking import *
from rocclr_py.hip._memory_enums import *
from rocclr_py.hip._memory_structs import *
from rocclr_py.hip._modules import *
from rocclr_py.hip._nodes import *
from rocclr_py.hip._per_thread import *
from rocclr_py.hip._pointer_queries import *
from rocclr_py.hip._pools import *
from rocclr_py.hip._row_copies import *
from rocclr_py.hip._streams import *
from rocclr_py.hip._unsupported import stand_in as _stand_in
from rocclr_py.hip._vectors import *
from rocclr_py.hip.types import DeviceArray as DeviceArray
from rocclr_py.hip.types import Pointer as Pointer
from rocclr_py.status import hipError_t as hipError_t


def has_symbol(name: str | bytes | bytearray) -> bool:
    """Say whether a function is supported."""
    found = globals().get(name if isinstance(name, str) else name.decode())
    return callable(found) and not isinstance(found, type)


# Hidden from type checkers, so that they flag what is missing.
if not TYPE_CHECKING:
    __getattr__ = _stand_in
    # A star import must not replace the standard library's `types` with ours.
    __all__ = [
        name for name in dir() if name[0].isalpha() and name not in ("types", "TYPE_CHECKING")
    ]
del TYPE_CHECKING
