import pytest

from rocclr_py.testing.random_kernels.generator import generate
from rocclr_py.testing.random_kernels.runner import difference


@pytest.mark.parametrize("seed", range(16))
def test_a_random_kernel_agrees_with_the_oracle_of_the_cpu(seed):
    kernel = generate(seed)
    options = {"warp_size": kernel.warp_size, "svm": seed % 4 > 0}
    assert difference(kernel, "opencl", options) is None
