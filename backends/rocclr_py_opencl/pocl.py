"""Works around the faults of PoCL's CPU device that no change to a kernel can avoid."""

from __future__ import annotations

import ctypes
import itertools
import os
import shutil
import struct

import pyopencl as cl

from rocclr_py.backend import BackendUnavailable
from rocclr_py.backend.host import host_features
from rocclr_py.backend.opencl import share_loader_lock

_UNKNOWN_CPU = b"generic\0"
#: By a feature that each one has. No name may be longer than the one that it replaces.
_KNOWN_CPUS = {"avx512vl": b"skx\0", "avx2": b"haswell\0", "sse2": b"x86-64\0"}
#: How far into PoCL's record of a device to look.
_RECORD_WORDS = 256


def runs(device: cl.Device) -> bool:
    is_cpu = bool(device.type & cl.device_type.CPU)
    return is_cpu and device.platform.name == "Portable Computing Language"


def is_old(device: cl.Device) -> bool:
    return runs(device) and int(device.driver_version.partition(".")[0]) < 7


def prepare(device: cl.Device) -> None:
    if shutil.which("ld") is None:
        raise BackendUnavailable("PoCL links kernels with `ld`: install binutils", broken=True)
    if "x86_64" in device.version and device.version.endswith("-generic"):
        _name_cpu(device)
    share_loader_lock()
    # PoCL 7 computes some values again after a barrier, loads among them, though their memory may
    # have changed. It reads this at each build, so it may already be loaded.
    os.putenv("POCL_PREGION_VALUE_REMAT", "0")


def _name_cpu(device: cl.Device) -> None:
    """Make PoCL compile for an older CPU with the same vector instructions.

    Its LLVM calls a CPU newer than itself "generic", which its clang then refuses, so no program
    builds. The PoCL wheel has no setting for the name, so it is changed where the device's record
    keeps it: right after the target triple. Reading through /proc makes a wrong guess harmless.
    """
    features = host_features()
    name = next(name for feature, name in _KNOWN_CPUS.items() if feature in features)
    with open("/proc/self/mem", "rb", buffering=0) as memory:

        def holds(address: int, text: bytes) -> bool:
            try:
                return os.pread(memory.fileno(), len(text), address) == text
            except (OSError, OverflowError):
                return False

        record = os.pread(memory.fileno(), 8 * _RECORD_WORDS, device.int_ptr)
        words = [word for (word,) in struct.iter_unpack("P", record)]
        for triple, cpu in itertools.pairwise(words):
            if holds(triple, b"x86_64-") and holds(cpu, _UNKNOWN_CPU):
                ctypes.memmove(cpu, name, len(name))
