"""The job of several_devices.py on a Dask cluster. It needs ``pip install distributed``.

The kernel is pickled to the workers. Each runs it on its own backend, and compiles it again only
if its device differs from ours. Workers on one machine share the kernel cache.
"""

from distributed import Client, LocalCluster
from several_devices import LIMIT, PART, PRIMES_BELOW_LIMIT, build, start_part

import rocclr_py as rc


def count_part(first: int, kernel: rc.Kernel) -> int:
    devices = rc.devices()
    with devices[first // PART % len(devices)]:
        return int(start_part(kernel, first).numpy())


def main(client: Client) -> None:
    kernel = client.scatter(build(), broadcast=True)
    total = sum(client.gather(client.map(count_part, range(0, LIMIT, PART), kernel=kernel)))
    print(f"{total} primes below {LIMIT}, counted by {len(client.nthreads())} workers")
    assert total == PRIMES_BELOW_LIMIT


if __name__ == "__main__":
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None)
    with cluster, Client(cluster) as client:
        main(client)
