"""The ``cuda`` backend: HIP C++ on NVIDIA GPUs, through the driver API and NVRTC."""

from rocclr_py.backend import Backend, hookimpl


@hookimpl
def rocclr_backend() -> type[Backend]:
    from rocclr_py_cuda.backend import CudaBackend

    return CudaBackend
