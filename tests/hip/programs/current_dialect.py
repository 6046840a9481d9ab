"""A program for hip-python 10: two linked units, kernelParams, managed memory and a callback."""

import ctypes

import numpy as np
from rocm.bindings import hip, hiprtc
from rocm.bindings.util import types


def check(result):
    status, *values = result
    if status:
        raise RuntimeError(status.name)
    return values[0] if len(values) == 1 else values


UNITS = {
    "square.hip": '#include "real.h"\n__device__ real square(real x) { return x * x; }',
    "main.hip": """
        #include "real.h"
        __device__ real square(real);
        extern "C" __global__ void apply(real* x, int n) {
          if (threadIdx.x < n) x[threadIdx.x] = square(x[threadIdx.x]);
        }
    """,
}

props = check(hip.hipGetDeviceProperties(0))
options = [f"--offload-arch={props.gcnArchName}", "-fgpu-rdc"]
link = check(hiprtc.hiprtcLinkCreate(0, None, None))
for name, text in UNITS.items():
    unit = check(hiprtc.hiprtcCreateProgram(text, name, 1, ["using real = float;"], ["real.h"]))
    check(hiprtc.hiprtcCompileProgram(unit, len(options), options))
    bitcode = bytearray(check(hiprtc.hiprtcGetBitcodeSize(unit)))
    check(hiprtc.hiprtcGetBitcode(unit, bitcode))
    kind = hiprtc.hipJitInputType.hipJitInputLLVMBitcode
    check(hiprtc.hiprtcLinkAddData(link, kind, bitcode, len(bitcode), name, 0, None, None))
    check(hiprtc.hiprtcDestroyProgram(unit.createRef()))
image, _ = check(hiprtc.hiprtcLinkComplete(link))
module = check(hip.hipModuleLoadData(image))
check(hiprtc.hiprtcLinkDestroy(link))
kernel = check(hip.hipModuleGetFunction(module, "apply"))

n = 20
x = check(hip.hipMallocManaged(4 * n, hip.hipMemAttachGlobal)).configure(typestr="f", shape=(n,))
values = np.asarray(x)
values[:] = range(n)
holder = x.as_c_void_p()
params = types.ListOfPointer([ctypes.addressof(holder), ctypes.c_int(n)])
stream = check(hip.hipStreamCreateWithFlags(hip.hipStreamNonBlocking))
check(hip.hipModuleLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, stream, params, None))


@ctypes.CFUNCTYPE(None, ctypes.c_void_p)
def add_up(total):
    ctypes.c_double.from_address(total).value = values.sum()


total = ctypes.c_double()
check(hip.hipLaunchHostFunc(stream, ctypes.cast(add_up, ctypes.c_void_p), ctypes.addressof(total)))
check(hip.hipStreamSynchronize(stream))
assert total.value == sum(i * i for i in range(n))
check(hip.hipFree(x))
print("ok")
