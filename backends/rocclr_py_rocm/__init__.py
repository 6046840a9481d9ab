"""The ``rocm`` backend: AMD GPUs, through libamdhip64 and libhiprtc of ROCm 6 or later."""

from rocclr_py.backend import Backend, hookimpl


@hookimpl
def rocclr_backend() -> type[Backend]:
    from rocclr_py_rocm.backend import RocmBackend

    return RocmBackend
