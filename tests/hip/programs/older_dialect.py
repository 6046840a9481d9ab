"""A program for hip-python 6 and 7: a templated kernel, streams, events, and a captured graph."""

import array
import ctypes

import numpy as np
from hip import hip, hiprtc


def hip_check(result):
    status, *values = result
    if isinstance(status, hip.hipError_t) and status != hip.hipError_t.hipSuccess:
        raise RuntimeError(str(status))
    if isinstance(status, hiprtc.hiprtcResult) and status != hiprtc.hiprtcResult.HIPRTC_SUCCESS:
        raise RuntimeError(str(status))
    return values[0] if len(values) == 1 else values


source = b"""
template <typename T> __global__ void scale(T factor, int n, short spare, T* x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i == 0) printf("factor %.1f, spare %d\\n", factor, spare);
  if (i < n) x[i] *= factor;
}
"""

props = hip.hipDeviceProp_t()
hip_check(hip.hipGetDeviceProperties(props, 0))
assert props.name.decode()

program = hip_check(hiprtc.hiprtcCreateProgram(source, b"scale", 0, [], []))
hip_check(hiprtc.hiprtcAddNameExpression(program, b"scale<float>"))
flags = [b"--offload-arch=" + props.gcnArchName]
(status,) = hiprtc.hiprtcCompileProgram(program, len(flags), flags)
if status != hiprtc.hiprtcResult.HIPRTC_SUCCESS:
    log = bytearray(hip_check(hiprtc.hiprtcGetProgramLogSize(program)))
    hip_check(hiprtc.hiprtcGetProgramLog(program, log))
    raise RuntimeError(log.decode())
code = bytearray(hip_check(hiprtc.hiprtcGetCodeSize(program)))
hip_check(hiprtc.hiprtcGetCode(program, code))
module = hip_check(hip.hipModuleLoadData(code))
name = hip_check(hiprtc.hiprtcGetLoweredName(program, b"scale<float>"))
kernel = hip_check(hip.hipModuleGetFunction(module, name))

n = 96
x_host = array.array("f", range(n))
size = x_host.itemsize * n
x = hip_check(hip.hipMalloc(size)).configure(typestr="float32", shape=(n // 8, 8))
stream = hip_check(hip.hipStreamCreate())
start, stop = hip_check(hip.hipEventCreate()), hip_check(hip.hipEventCreate())
hip_check(hip.hipMemcpyAsync(x, x_host, size, hip.hipMemcpyKind.hipMemcpyHostToDevice, stream))

block = hip.dim3(x=32)
grid = hip.dim3(n / block[0])
hip_check(hip.hipStreamBeginCapture(stream, hip.hipStreamCaptureMode.hipStreamCaptureModeGlobal))
arguments = (ctypes.c_float(2), ctypes.c_int(n), ctypes.c_short(5), x)
hip_check(
    hip.hipModuleLaunchKernel(
        kernel, *grid, *block, sharedMemBytes=0, stream=stream, kernelParams=None, extra=arguments
    )
)
hip_check(hip.hipMemsetAsync(x[1:3], 0, x[1:3].size * x.itemsize, stream))
graph = hip_check(hip.hipStreamEndCapture(stream))
executable, _ = hip_check(hip.hipGraphInstantiate(graph, None, 0))

hip_check(hip.hipEventRecord(start, stream))
for _ in range(2):
    hip_check(hip.hipGraphLaunch(executable, stream))
hip_check(hip.hipEventRecord(stop, stream))
hip_check(hip.hipEventSynchronize(stop))
assert hip_check(hip.hipEventElapsedTime(start, stop)) > 0

hip_check(hip.hipMemcpy(x_host, x, size, hip.hipMemcpyKind.hipMemcpyDeviceToHost))
expected = np.arange(n) * 4
expected[8:24] = 0
assert np.array_equal(x_host, expected)

hip_check(hip.hipGraphExecDestroy(executable))
hip_check(hip.hipGraphDestroy(graph))
hip_check(hip.hipStreamDestroy(stream))
hip_check(hip.hipFree(x))
hip_check(hip.hipModuleUnload(module))
hip_check(hiprtc.hiprtcDestroyProgram(program.createRef()))
print("ok")
