"""A program written for AMD's hip-python. Run it unchanged with ``rocclr run hip_python.py``.

Or change its import to ``from rocclr_py import hip, hiprtc``, and run it with python.
"""

import ctypes

import numpy as np
from hip import hip, hiprtc

SOURCE = b"""
extern "C" __global__ void scale(float* values, float factor, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) values[i] *= factor;
}
"""


def check(result):
    status, *outputs = result
    if status != 0:
        raise RuntimeError(status.name)
    return outputs[0] if outputs else None


properties = hip.hipDeviceProp_t()
check(hip.hipGetDeviceProperties(properties, 0))

program = check(hiprtc.hiprtcCreateProgram(SOURCE, b"scale.hip", 0, [], []))
check(hiprtc.hiprtcCompileProgram(program, 1, [b"--offload-arch=" + properties.gcnArchName]))
code = bytearray(check(hiprtc.hiprtcGetCodeSize(program)))
check(hiprtc.hiprtcGetCode(program, code))
module = check(hip.hipModuleLoadData(code))
scale = check(hip.hipModuleGetFunction(module, b"scale"))

host = np.arange(1000, dtype=np.float32)
values = check(hip.hipMalloc(host.nbytes))
check(hip.hipMemcpyHtoD(values, host, host.nbytes))
arguments = (values, ctypes.c_float(3), ctypes.c_int(host.size))
check(hip.hipModuleLaunchKernel(scale, 4, 1, 1, 256, 1, 1, 0, None, None, arguments))
check(hip.hipMemcpyDtoH(host, values, host.nbytes))

check(hip.hipFree(values))
check(hip.hipModuleUnload(module))
check(hiprtc.hiprtcDestroyProgram(program.createRef()))
assert np.array_equal(host, 3 * np.arange(1000))
print(f"{properties.name.decode()}: {host[:4]} ...")
