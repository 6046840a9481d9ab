"""The driver-style and deprecated spellings do what the usual ones do."""

import ctypes

import numpy as np
import pytest

from rocclr_py import hip
from rocclr_py.testing.conformance.runtime.support import (
    ANY,
    RELAXED,
    TO_DEVICE,
    TO_HOST,
    code,
    edges,
    location,
    node_types,
    ok,
    pool_props,
    read,
    shared_image,
)

Type = hip.hipMemoryType


def test_driver_copies_through_an_array(bench):
    descriptor = hip.HIP_ARRAY3D_DESCRIPTOR(
        4, 3, 2, hip.hipArray_Format.HIP_AD_FORMAT_SIGNED_INT32, 1
    )
    array = bench.own(hip.hipArray3DCreate(descriptor), hip.hipArrayDestroy)
    assert list(ok(hip.hipArray3DGetDescriptor(array))) == list(descriptor)
    values, data = np.arange(24, dtype=np.int32), bench.device([0] * 4)
    upload = hip.HIP_MEMCPY3D(
        srcMemoryType=Type.hipMemoryTypeHost,
        srcHost=values,
        dstMemoryType=Type.hipMemoryTypeArray,
        dstArray=array,
        WidthInBytes=16,
        Height=3,
        Depth=2,
    )
    ok(hip.hipDrvMemcpy3D(upload))
    corner = hip.hip_Memcpy2D(
        srcMemoryType=Type.hipMemoryTypeArray,
        srcArray=array,
        srcXInBytes=8,
        srcY=1,
        dstMemoryType=Type.hipMemoryTypeDevice,
        dstDevice=data,
        dstPitch=8,
        WidthInBytes=8,
        Height=2,
    )
    ok(hip.hipMemcpyParam2DAsync(corner, None))
    assert read(data, 4) == [6, 7, 10, 11]
    node = ok(hip.hipDrvGraphAddMemcpyNode(bench.graph(), None, 0, upload, None))
    params = ok(hip.hipGraphMemcpyNodeGetParams(node))
    assert (params.dstArray, list(params.extent)) == (array, [4, 3, 2])
    upload.srcHost = values[:-1].copy()
    assert code(hip.hipDrvMemcpy3D(upload)) == "InvalidValue"


def test_linear_array_copies_wrap_over_rows(bench):
    first, second = (
        bench.own(hip.hipMallocArray(hip.hipChannelFormatDesc(32), 4, 4, 0), hip.hipFreeArray)
        for _ in "ab"
    )
    values, result = np.arange(16, dtype=np.int32), np.zeros(11, np.int32)
    ok(hip.hipMemcpyToArray(first, 0, 0, values, 64, TO_DEVICE))
    ok(hip.hipMemcpy2DArrayToArray(second, 0, 0, first, 0, 0, 16, 4, ANY))
    ok(hip.hipMemcpyFromArray(result, second, 12, 0, 44, TO_HOST))
    assert result.tolist() == list(range(3, 14))
    assert code(hip.hipMemcpyToArray(first, 4, 0, values, 64, TO_DEVICE)) == "InvalidValue"


def test_driver_fills_and_linear_copies(bench):
    first, second, result = bench.device([0] * 6), bench.device([0] * 6), np.zeros(6, np.int32)
    ok(hip.hipMemcpyHtoD(first, np.full(6, 9, np.int32), 24))
    ok(hip.hipMemsetD2D32(first, 12, 1, 2, 2))
    ok(hip.hipMemsetD2D16Async(first, 12, 2, 1, 1, None))
    ok(hip.hipStreamWriteValue32(None, first[20:], 3, 0))
    ok(hip.hipMemcpyDtoDAsync(second, first, 24, None))
    ok(hip.hipMemcpyDtoH(result, second, 24))
    assert result.tolist() == [2, 1, 9, 1, 1, 3]


def test_a_library_is_a_module(bench):
    library, _, _ = ok(hip.hipLibraryLoadData(shared_image(), None, 0, None, 0))
    kernel, number = ok(hip.hipLibraryGetKernel(library, "append")), bench.device([4])
    assert kernel in ok(
        hip.hipLibraryEnumerateKernels(ok(hip.hipLibraryGetKernelCount(library)), library)
    )
    assert (ok(hip.hipKernelGetName(kernel)), ok(hip.hipKernelGetLibrary(kernel))) == (
        "append",
        library,
    )
    ok(hip.hipLaunchKernel_spt(kernel, hip.dim3(), hip.dim3(), [number, ctypes.c_int(2)], 0, None))
    assert read(number) == [42]
    ok(hip.hipLibraryUnload(library))


def test_nodes_of_every_kind_through_one_struct(bench):
    graph, result, seen, last = bench.graph(), bench.device([0]), [], []

    def add(kind, **fields):
        params = hip.hipGraphNodeParams(hip.hipGraphNodeType[f"hipGraphNodeType{kind}"], **fields)
        last[:] = [ok(hip.hipGraphAddNode(graph, last, len(last), params))]
        return params

    address = add("MemAlloc", alloc=hip.hipMemAllocNodeParams(pool_props(), bytesize=4)).alloc.dptr
    add("Memset", memset=hip.hipMemsetParams(address, 4, 1, 0, 4, 1))
    add(
        "Kernel",
        kernel=hip.hipKernelNodeParams(
            hip.dim3(), (address, 2), bench.kernel("append"), hip.dim3()
        ),
    )
    box = hip.hipMemcpy3DParms(
        srcPtr=hip.hipPitchedPtr(address, 4, 4, 1),
        dstPtr=hip.hipPitchedPtr(result, 4, 4, 1),
        extent=hip.hipExtent(4, 1, 1),
        kind=ANY,
    )
    add("Memcpy", memcpy=hip.hipMemcpyNodeParams(copyParams=box))
    add("Host", host=hip.hipHostNodeParams(seen.append, "any object"))
    add("Graph", graph=hip.hipChildGraphNodeParams(bench.graph()))
    add("EventRecord", eventRecord=hip.hipEventRecordNodeParams(bench.event()))
    add("MemFree", free=hip.hipMemFreeNodeParams(address))
    freed = hip.Pointer()
    ok(hip.hipGraphMemFreeNodeGetParams(last[0], freed.createRef()))
    params = hip.hipGraphInstantiateParams(
        flags=hip.hipGraphInstantiateFlags.hipGraphInstantiateFlagUpload
    )
    ok(
        hip.hipGraphLaunch(
            bench.own(hip.hipGraphInstantiateWithParams(graph, params), hip.hipGraphExecDestroy),
            None,
        )
    )
    assert (read(result), seen, freed) == ([42], ["any object"], address)


def test_symbol_nodes_and_kernel_attributes(bench):
    graph, result = bench.graph(), np.zeros(1, np.int32)
    table, _ = ok(hip.hipModuleGetGlobal(bench.module(), "table"))
    upload = ok(hip.hipGraphAddMemcpyNodeToSymbol(graph, None, 0, table, np.int32([5]), 4, 8, ANY))
    ok(hip.hipGraphAddMemcpyNodeFromSymbol(graph, upload, 1, result, table, 4, 8, ANY))
    ok(hip.hipGraphLaunch(bench.executable(graph), None))
    ok(hip.hipDeviceSynchronize())
    assert result[0] == 5
    params = hip.hipKernelNodeParams(hip.dim3(), None, bench.kernel("bounded"), hip.dim3())
    first, second = (ok(hip.hipGraphAddKernelNode(graph, None, 0, params)) for _ in "ab")
    priority, value = (
        hip.hipLaunchAttributeID.hipLaunchAttributePriority,
        hip.hipLaunchAttributeValue(),
    )
    ok(
        hip.hipGraphKernelNodeSetAttribute(
            first, priority, hip.hipLaunchAttributeValue(priority=-1)
        )
    )
    ok(hip.hipGraphKernelNodeCopyAttributes(first, second))
    ok(hip.hipGraphKernelNodeGetAttribute(second, priority, value))
    assert value.priority == -1


def test_capture_into_a_graph_with_dependencies_as_a_c_array(bench):
    graph, stream, array = bench.graph(), bench.stream(), hip.Pointer()
    root = ok(hip.hipGraphAddEmptyNode(graph, None, 0))
    ok(hip.hipStreamBeginCaptureToGraph(stream, graph, [root], None, 1, RELAXED))
    ok(hip.hipLaunchHostFunc(stream, print, None))
    _, _, capturing, count = ok(hip.hipStreamGetCaptureInfo_v2(stream, array.createRef()))
    ok(hip.hipGraphAddEmptyNode(capturing, array, count))
    assert ok(hip.hipStreamEndCapture(stream)) == graph
    assert (node_types(graph), edges(graph)) == (["Empty", "Host", "Empty"], {(0, 1), (1, 2)})


def test_locations_stand_for_devices(bench):
    data, values = bench.managed(4096), np.zeros((2, 1), np.int32)
    host = hip.hipMemLocation(hip.hipMemLocationType.hipMemLocationTypeHost)
    ok(hip.hipMemAdvise_v2(data, 4096, hip.hipMemoryAdvise.hipMemAdviseSetPreferredLocation, host))
    ok(hip.hipMemPrefetchAsync_v2(data, 4096, location(0), 0, None))
    ok(hip.hipDeviceSynchronize())
    attributes = [hip.hipMemRangeAttribute(2), hip.hipMemRangeAttribute(4)]
    ok(hip.hipMemRangeGetAttributes(list(values), [4, 4], attributes, 2, data, 4096))
    assert values.ravel().tolist() == [-1, 0]
    pool = ok(
        hip.hipMemGetDefaultMemPool(
            location(0), hip.hipMemAllocationType.hipMemAllocationTypePinned
        )
    )
    both = hip.hipMemAccessFlags.hipMemAccessFlagsProtReadWrite
    ok(hip.hipMemPoolSetAccess(pool, [hip.hipMemAccessDesc(location(0), both)], 1))
    assert ok(hip.hipMemPoolGetAccess(pool, location(0))) is both


@pytest.mark.rocclr_devices(2)
@pytest.mark.rocclr_needs("peer_access")
@pytest.mark.rocclr_fresh
def test_an_allocation_node_grants_the_access_that_it_lists(bench, rocclr_runtime):
    def add(reader):
        access = hip.hipMemAccessDesc(location(reader), hip.hipMemAccessFlags(3))
        params = hip.hipMemAllocNodeParams(pool_props(), [access], 1, bytesize=4)
        return code(hip.hipGraphAddMemAllocNode(bench.graph(), None, 0, params))

    assert (add(1), add(999)) == ("Success", "InvalidValue")
    owner, reader = rocclr_runtime._core.devices[:2]
    assert owner in reader.granted_peers
