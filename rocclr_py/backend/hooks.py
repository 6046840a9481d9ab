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
def rocclr_observer(setting: str) -> Observer | None:
    """Return an observer for a new runtime, or None to stay out.

    Called only if a setting has the plugin's name: ``ROCCLR_TRACE=file`` gives ``file`` to the
    plugin ``trace``. A setting of ``0``, ``false``, ``no`` or ``off`` counts as none.
    """
    raise NotImplementedError
