import numpy as np
import pytest

import rocclr_py as rc
from timing import prepare_hip
from workloads.workloads import EXTRA_WORKLOADS, WORKLOADS

SMALL_SIZES = {
    "saxpy": (10_003,),
    "grid_stride": (10_003, 7),
    "stencil": (70, 53),
    "transpose": (70, 53),
    "reduce": (5003,),
    "matmul": (50,),
    "nbody": (300,),
    "histogram": (10_003, 7),
    "mandelbrot": (100, 75),
    "softmax": (5, 1000),
    "spmv": (3003,),
    "convolution": (70, 53),
    "scan": (1003,),
    "black_scholes": (1003,),
    "bitonic": (3,),
    "kmeans": (1003, 9),
}


def small(name):
    return (WORKLOADS | EXTRA_WORKLOADS)[name](*SMALL_SIZES[name])


@pytest.mark.parametrize("dialect", ["vector", "scalar"])
@pytest.mark.parametrize("warp_size", [64, 32])
@pytest.mark.parametrize("name", WORKLOADS)
def test_the_ten_pass_their_checks(name, warp_size, dialect):
    workload = small(name)
    with rc.Runtime("cpu", warp_size=warp_size, dialect=dialect):
        prepare_hip(workload)
        assert rc.Program(workload.hip_source).kernel(name).path(workload.block).name == dialect


@pytest.mark.parametrize("name", EXTRA_WORKLOADS)
def test_the_six_pass_their_checks(name):
    with rc.Runtime("cpu", dialect="vector"):
        prepare_hip(small(name))


@pytest.mark.parametrize("name", SMALL_SIZES)
def test_a_check_fails_if_the_kernel_did_not_run(name):
    workload = small(name)
    with pytest.raises(AssertionError):
        workload.check([arg for arg in workload.args if isinstance(arg, np.ndarray)])
