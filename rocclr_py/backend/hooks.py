"""The pluggy hooks. A plugin is a module named by an entry point in the group ``rocclr_py``."""

import pluggy

from rocclr_py.backend.interface import Backend

hookspec = pluggy.HookspecMarker("rocclr_py")
hookimpl = pluggy.HookimplMarker("rocclr_py")


@hookspec
def rocclr_backend() -> type[Backend]:
    """Return the plugin's backend class, without opening its driver."""
    raise NotImplementedError
