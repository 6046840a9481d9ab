"""Split one job over all devices. With no GPUs, try ROCCLR_CPU_DEVICES=4."""

from pathlib import Path

import numpy as np

import rocclr_py as rc

LIMIT, PART, BLOCK = 400_000, 50_000, 256
PRIMES_BELOW_LIMIT = 33_860


def build() -> rc.Kernel:
    return rc.Program.from_file(Path(__file__).with_name("primes.hip")).kernel("count_primes")


def start_part(count_primes: rc.Kernel, first: int) -> rc.DeviceArray:
    """Queue one part on the current device, without waiting for it."""
    count = rc.zeros((), np.uint32)
    count_primes[-(-PART // BLOCK), BLOCK](first, PART, count)
    return count


def main() -> None:
    count_primes, devices = build(), rc.devices()
    counts = []
    for part, first in enumerate(range(0, LIMIT, PART)):
        with devices[part % len(devices)]:
            counts.append(start_part(count_primes, first))

    total = sum(int(count.numpy()) for count in counts)
    print(f"{total} primes below {LIMIT}, counted on {len(devices)} device(s)")
    assert total == PRIMES_BELOW_LIMIT


if __name__ == "__main__":
    main()
