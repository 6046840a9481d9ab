"""HIP's environment variables, read once for each runtime."""

from __future__ import annotations

import os

import attrs

from rocclr_py.errors import ConfigError

WAIT_BEFORE = 1
WAIT_AFTER = 2

_WORDS = {"true": 1, "on": 1, "yes": 1, "false": 0, "off": 0, "no": 0}


def _first_set(*names: str) -> tuple[str, str] | None:
    """As in HIP, an empty variable counts as unset."""
    for name in names:
        if text := os.environ.get(name, "").strip():
            return name, text
    return None


def _number(*names: str, default: int = 0) -> int:
    found = _first_set(*names)
    if found is None:
        return default
    name, text = found
    if text.isdecimal():
        return int(text)
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    raise ConfigError(f"{name} must be a whole number that is not negative, but is {text!r}")


@attrs.frozen(kw_only=True)
class Settings:
    direct_dispatch: bool
    profile_queues: bool
    pin_threads: bool
    #: `WAIT_BEFORE` and `WAIT_AFTER` bits.
    serialize_kernels: int
    serialize_copies: int
    active_wait_seconds: float
    log_level: int
    log_file: str | None
    #: The variable that selects devices, and its text.
    visible_devices: tuple[str, str] | None

    @classmethod
    def from_environment(cls) -> Settings:
        blocking = WAIT_AFTER if _number("HIP_LAUNCH_BLOCKING") else 0
        return cls(
            direct_dispatch=bool(_number("AMD_DIRECT_DISPATCH", default=1)),
            profile_queues=bool(_number("HIP_FORCE_QUEUE_PROFILING", "GPU_FORCE_QUEUE_PROFILING")),
            pin_threads=bool(_number("AMD_CPU_AFFINITY")),
            serialize_kernels=_number("AMD_SERIALIZE_KERNEL") | blocking,
            serialize_copies=_number("AMD_SERIALIZE_COPY"),
            active_wait_seconds=_number("ROC_ACTIVE_WAIT_TIMEOUT") / 1e6,
            log_level=_number("AMD_LOG_LEVEL"),
            log_file=os.environ.get("AMD_LOG_LEVEL_FILE") or None,
            visible_devices=_first_set("HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"),
        )

    def select_devices(self, count: int) -> list[int]:
        """The backend's numbers for the visible devices, in the user's order (ENV-4)."""
        if self.visible_devices is None:
            return list(range(count))
        chosen: dict[int, None] = {}
        for entry in self.visible_devices[1].split(","):
            if not entry.strip().isdecimal() or int(entry) >= count:
                break
            chosen[int(entry)] = None
        return list(chosen)
