"""The ``cpu`` backend: a software GPU that runs kernels on this machine's cores."""

from rocclr_py.backend import Backend, hookimpl

__all__ = ["rocclr_backend"]


@hookimpl
def rocclr_backend() -> type[Backend]:
    from rocclr_py_cpu.backend import CpuBackend

    return CpuBackend
