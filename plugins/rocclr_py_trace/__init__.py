"""``ROCCLR_TRACE=file`` writes a Chrome trace, which Perfetto opens."""

from rocclr_py.backend import ConfigError, Observer, hookimpl


@hookimpl
def rocclr_observer(setting: str) -> Observer:
    from rocclr_py_trace.file import open_trace
    from rocclr_py_trace.tracer import Tracer

    if setting.lower() in ("1", "true", "yes", "on"):
        raise ConfigError(f"trace takes a file's name, such as trace.json, not {setting!r}")
    return Tracer(open_trace(setting))
