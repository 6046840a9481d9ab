"""Releases that a program's finalizers ask for while the runtime is in the middle of something.

Programs free memory in ``__del__``. The collector runs that wherever it happens to start, also
under the core's locks, for which the release would then wait for ever. So it is put off until the
program's next call.
"""

from __future__ import annotations

import functools
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable
from types import FrameType
from typing import Any, ParamSpec

from rocclr_py.core import Runtime
from rocclr_py.errors import HipError
from rocclr_py.runtime import current_core

P = ParamSpec("P")

#: The key of a runtime's postponed releases, among its attachments.
POSTPONED = object()
_OUR_MODULES = ("rocclr_py.core.", "rocclr_py.hip.")


def release(function: Callable[P, None]) -> Callable[P, None]:
    """For a function that frees or destroys. It goes directly below `status`."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> None:
        if _interrupts_the_runtime(sys._getframe(1).f_back):
            waiting = current_core().attachments.setdefault(POSTPONED, deque())
            waiting.append(functools.partial(function, *args, **kwargs))
        else:
            function(*args, **kwargs)

    return call


def run_postponed(runtime: Runtime, caller: FrameType | None) -> None:
    # Freeing during a capture would invalidate it.
    if runtime.capturing or _on_our_thread() or _interrupts_the_runtime(caller):
        return
    waiting = runtime.attachments[POSTPONED]
    while True:
        try:
            action = waiting.popleft()
        except IndexError:
            return
        try:
            action()
        except (HipError, TypeError, ValueError, OverflowError) as error:
            # The caller asked for something else, and must not get this error.
            runtime.log.error(f"a finalizer's {action.func.__name__} failed: {error}")


def _interrupts_the_runtime(caller: FrameType | None) -> bool:
    frames = [frame for frame, _ in traceback.walk_stack(caller)] if caller else []
    if _on_our_thread():
        # What a stream callback calls on purpose gets the answer that CB-5 gives.
        return any(f.f_code.co_name == "__del__" or _module(f) == "weakref" for f in frames)
    return any(_module(frame).startswith(_OUR_MODULES) for frame in frames)


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _on_our_thread() -> bool:
    # Unlike `current_thread`, this knows a thread that is still starting.
    me = threading.get_ident()
    return any(
        each.ident == me and each.name.startswith("rocclr-") for each in threading.enumerate()
    )
