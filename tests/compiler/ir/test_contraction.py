import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py.testing.conformance.kernels.support import launch

SOURCE = """
typedef float Pair __attribute__((ext_vector_type(2)));
__global__ void k(float* o, const volatile float* in) {
    float rounded = in[1];
    o[0] = in[0] * in[0] - rounded;
    float product = in[0] * in[0];
    o[1] = product - rounded;
    float2 x = make_float2(in[0], in[0]), y = make_float2(in[0], in[0]);
    o[2] = (x * y - make_float2(0, rounded)).y;
    o[3] = __hmul_rn(__half(float(in[2])), __half(float(in[2]))) - __half(float(in[3]));
    o[4] = __half(float(in[2])) * __half(float(in[2])) - __half(float(in[3]));
    Pair pair = Pair{in[0], in[0]} * Pair{in[0], 1} - Pair{rounded, 0};
    o[5] = pair.x, o[6] = pair.y;
}"""


@pytest.mark.parametrize(
    "device", [{"dialect": "vector"}, {"dialect": "scalar"}, {"sanitize": True}], ids=str
)
@pytest.mark.parametrize(
    ("mode", "fused"),
    [
        ("fast-honor-pragmas", [1, 1, 1, 0, 1, 1]),
        ("fast", [1, 1, 1, 0, 1, 1]),
        ("on", [1, 0, 0, 0, 0, 1]),
        ("off", [0, 0, 0, 0, 0, 0]),
    ],
)
def test_what_each_option_fuses(device, mode, fused):
    out = np.ones(7, np.float32)
    operands = np.array([1 + 2**-12, 1 + 2**-11, 1 + 2**-6, 1 + 2**-5], np.float32)
    with rc.Runtime("cpu", **device):
        launch(rc.Program(SOURCE, [f"-ffp-contract={mode}"]).kernel("k"), 1, 1, out, operands)
    errors = [2**-24] * 3 + [2**-12] * 2 + [2**-24]
    assert (out[:6] / errors).tolist() == fused
