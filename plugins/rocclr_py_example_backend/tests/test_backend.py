"""What is particular to this backend. The conformance suite checks all the rest."""

import numpy as np
import pytest

import rocclr_py as rc

SOURCE = """
__global__ void lanes(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = warpSize; }
"""


def test_it_is_found_through_its_entry_point(rocclr_runtime):
    assert rc.device().backend == "example"


@pytest.mark.parametrize("warp_size", [32, 64])
def test_kernels_see_the_chosen_warp_size(warp_size):
    with rc.Runtime("example", warp_size=warp_size):
        out = rc.zeros(200, np.int32)
        rc.Program(SOURCE).kernel("lanes")[2, 100](out)
        assert out.numpy().tolist() == [warp_size] * 200


def test_another_warp_size_is_refused():
    with pytest.raises(rc.ConfigError, match="warp_size"):
        rc.Runtime("example", warp_size=48)
