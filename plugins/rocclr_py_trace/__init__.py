"""``ROCCLR_TRACE=file`` writes a Chrome trace, which Perfetto opens."""

from rocclr_py.backend import Observer, hookimpl


@hookimpl
def rocclr_observer(setting: str) -> Observer:
    from rocclr_py_trace.file import open_trace
    from rocclr_py_trace.tracer import Tracer

    return Tracer(open_trace(setting))
