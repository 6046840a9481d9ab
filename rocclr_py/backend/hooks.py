"""The pluggy hooks. A plugin is a module named by an entry point in the group ``rocclr_py``."""

import pluggy

from rocclr_py.backend.interface import Backend
from rocclr_py.backend.observer import Observer

hookspec = pluggy.HookspecMarker("rocclr_py")
hookimpl = pluggy.HookimplMarker("rocclr_py")


@hookspec
def rocclr_backend() -> type[Backend]:
    """Return the plugin's backend class, without opening its driver."""
    raise NotImplementedError


@hookspec
def rocclr_observer(backend: Backend) -> Observer | None:
    """Return an observer for a runtime that is opening on ``backend``, or None to stay out."""
    raise NotImplementedError
