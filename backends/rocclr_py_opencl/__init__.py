"""The ``opencl`` backend: HIP C++ on any OpenCL 1.2 device."""

from rocclr_py.backend import Backend, hookimpl

__all__ = ["rocclr_backend"]


@hookimpl
def rocclr_backend() -> type[Backend]:
    from rocclr_py_opencl.backend import OpenCLBackend

    return OpenCLBackend
