"""Each transformation must apply where it should, and keep the results."""

import ctypes
import mmap

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py.compiler.host import generate_c


@pytest.fixture(autouse=True)
def _on_the_cpu():
    with rc.Runtime("cpu"):
        yield


def kernel(parameters, body):
    return f'extern "C" __global__ void k({parameters}) {{ int t = threadIdx.x; {body} }}'


def before_a_guard_page(values):
    """A copy in host memory, reading past which faults."""
    size = values.nbytes - values.nbytes % -mmap.PAGESIZE
    pages = np.frombuffer(mmap.mmap(-1, size + mmap.PAGESIZE), np.uint8)
    assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(pages.ctypes.data + size), 1, 0) == 0
    copy = pages[size - values.nbytes : size].view(values.dtype)
    copy[:] = values
    return copy


def c_of(source, block=(64, 1, 1)):
    return generate_c(rc.Program(source)._code, "k", block)


def test_an_unsigned_index_that_wraps_in_an_inactive_lane_is_still_contiguous(run):
    body = "unsigned i = t - n; if (t >= n) o[t] = x[i]; for (size_t j = i; j < 3; j += n) ++o[t];"
    source = kernel("unsigned n, int* x, int* o", body)
    _, got = run(source, 1, 64, 5, np.arange(64, dtype=np.int32), np.zeros(64, np.int32))
    assert got.tolist() == [0] * 5 + [1, 2, 3, *range(3, 59)]
    assert "scattered" not in c_of(source)


def test_a_local_array_with_one_index_for_all_lanes_is_contiguous(run):
    body = """int a[80] = {}; for (int i = 0; i < n; ++i) a[i] = i * o[t];
              __syncthreads(); for (int i = 1; i < n; ++i) o[t] += a[n - i] * i;"""
    source = kernel("int n, int* o", body)
    (got,) = run(source, 1, 64, 4, np.arange(64, dtype=np.int32))
    assert got.tolist() == list(range(0, 11 * 64, 11))
    assert not any(kind in c_of(source) for kind in ("strided", "indexed", "scattered"))


def test_a_grid_stride_loop_is_interchanged_and_prefetched(run):
    body = """int i = blockIdx.x * blockDim.x + t, sum = 0;
              for (int j = i; j < n; j += gridDim.x * blockDim.x) sum += x[j]; o[i] = sum;"""
    source = kernel("int n, int* x, int* o", body)
    x = np.arange(1003, dtype=np.int32)
    _, got = run(source, 3, 64, 1003, x, np.zeros(192, np.int32))
    assert got.tolist() == [x[start::192].sum() for start in range(192)]
    assert "goto point1" in c_of(source)
    assert "__builtin_prefetch" in c_of(source)


@pytest.mark.parametrize("dtype", [np.int32, np.float32, np.float64])
def test_final_additions_are_deferred(run, dtype):
    name = {np.int32: "int", np.float32: "float", np.float64: "double"}[dtype]
    source = kernel(f"int* at, {name}* o", "atomicAdd(&o[at[blockIdx.x * 64 + t]], 2);")
    # More lines of memory than a host thread keeps sums for.
    at = np.random.default_rng(0).integers(0, 5000, 64_000, np.int32)
    _, got = run(source, 1000, 64, at, np.ones(5000, dtype))
    assert got.tolist() == (1 + 2 * np.bincount(at, minlength=5000)).tolist()
    assert "rc_tally" in c_of(source)


def test_an_addition_that_the_block_reads_back_is_not_deferred(run):
    source = kernel("int* o", "atomicAdd(&o[t % 2], 1); __syncthreads(); o[2 + t] = o[t % 2];")
    assert run(source, 1, 64, np.zeros(66, np.int32))[0].tolist() == [32] * 66


def test_a_walk_over_each_threads_own_list_takes_the_scalar_path():
    body = "for (int j = at[t]; j < at[t + 1]; ++j) o[t] += x[at[j]];"
    path = rc.Program(kernel("int* at, int* x, int* o", body)).kernel("k").path(64)
    assert path.name == "scalar"
    assert "own list at program.hip:1" in path.reason


def test_one_build_serves_any_shape_after_several_have_been_seen():
    body = """int i = t + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
              o[i] = 1000 * __syncthreads_count(t == 0) + 10 * threadIdx.z + __shfl(t, 1);"""
    k = rc.Program(kernel("int* o", body)).kernel("k")
    for x, y, z in [(2, 1, 1), (3, 1, 1), (4, 1, 1), (5, 1, 1), (7, 3, 2), (16, 2, 3), (2, 9, 5)]:
        o = rc.zeros((z, y * x), np.int32)
        k[1, (x, y, z)](o)
        assert o.numpy().tolist() == [[1000 * y * z + 10 * each + 1] * y * x for each in range(z)]


def test_a_masked_load_stays_before_a_store_to_its_address(run):
    body = """int i = blockIdx.x * blockDim.x + t, got = 0;
              short old = x[i];
              x[i] = i;
              if ((unsigned short)blockIdx.x < 1) {
                  old = 1;
                  if (__ballot(1) >> (t % 32 - t % 16 + 1) & 1) got = __shfl(1, 1, 16);
              }
              o[i] = old + __all(got == 9);"""
    before = np.full(220, 7, np.int32)
    with rc.Runtime("cpu", warp_size=32):
        _, got = run(kernel("int* x, int* o", body), 2, 110, before, before)
    assert got.tolist() == [1] * 110 + [7] * 110


def test_a_narrowing_store_by_one_lane_leaves_its_neighbour_alone(run):
    body = """int id = blockIdx.x * 7 + t + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
              unsigned entered = 0;
              for (long long i = id; i < 1; i += 1) {
                  entered = 1;
                  if (threadIdx.y >= 1u) break;
                  o[i] = x[i];
              }
              seen[id] = entered;"""
    source = kernel("int* seen, const int* x, short* o", body)
    x = np.full(7, 0x10002, np.int32)
    *_, got = run(source, 1, (1, 7), x, x, np.zeros(7, np.int16))
    assert got.tolist() == [2, 0, 0, 0, 0, 0, 0]


def test_the_fields_of_a_struct_move_as_whole_vectors(run):
    body = "if (t < n) { float3 p = x[t]; o[t] = make_float3(p.z, p.x + p.y, 7); }"
    source = kernel("int n, float3* x, float3* o", body)
    x = np.arange(64 * 3, dtype=np.float32).reshape(64, 3)
    _, got = run(source, 1, 64, 53, x, np.zeros_like(x))
    assert got.tolist() == [[c, a + b, 7] for a, b, c in x[:53]] + [[0, 0, 0]] * 11
    assert c_of(source).count("rc_part_to_load") == c_of(source).count("rc_part_of") == 3


@pytest.mark.parametrize("threads", [64, 59])
def test_the_last_record_may_end_at_its_last_field(run, threads):
    source = kernel("int n, int* x, int* o", "if (t < n) o[t] = x[4 * t] + x[4 * t + 1];")
    x = before_a_guard_page(np.arange(4 * threads - 2, dtype=np.int32))
    (got,) = run(source, 1, 64, threads, x.ctypes.data, np.zeros(threads, np.int32))
    assert got.tolist() == list(range(1, 8 * threads, 8))


def test_a_field_is_not_read_early_past_a_store_that_may_reach_it(run):
    source = kernel("int* x, int* y", "y[2 * t + 1] = x[2 * t] + 1; x[2 * t] = 10 * x[2 * t + 1];")
    x = rc.zeros((64, 2), np.int32)
    (got, _) = run(source, 1, 64, x, x)
    assert got.tolist() == [[10, 1]] * 64


@pytest.mark.parametrize("length", [1, 15, 16, 17, 50])
def test_rows_are_read_ahead_but_not_past_their_end(run, length):
    body = "int sum = 0; for (int j = 0; j < n; ++j) sum = 3 * sum + x[t * n + j]; o[t] = sum;"
    source = kernel("int n, int* x, int* o", body)
    rows = before_a_guard_page(np.arange(64 * length, dtype=np.int32)).reshape(64, length)
    (got,) = run(source, 1, 64, length, rows.ctypes.data, np.zeros(64, np.int32))
    assert got.tolist() == (rows @ 3 ** np.arange(length, dtype=np.int32)[::-1]).tolist()
    assert "rc_read_rows" in c_of(source)


@pytest.mark.parametrize("width", [1, 7, 40, -40, 1000])
def test_a_flattened_index_has_a_version_without_gathers(run, width):
    body = "int i = t - 30; o[t] = x[i / w + 99] + 1000 * x[i % w + 99];"
    source = kernel("int w, int* x, int* o", body)
    _, got = run(source, 1, 128, width, np.arange(-99, 200, dtype="i4"), np.zeros(128, np.int32))
    i = np.arange(128) - 30
    assert got.tolist() == (np.trunc(i / width) + 1000 * np.fmod(i, width)).tolist()
    assert "rc_load_vu32" in c_of(source)


def test_a_warp_for_each_row_reads_it_without_gathers(run):
    body = """int i = t + first, row = i / warpSize, sum = 0;
              for (int j = i % warpSize; j < n; j += warpSize) sum += x[(row + 1) * n + j + 64];
              o[t] = sum + __shfl_xor(sum, 1);"""
    source = kernel("int first, int n, int* x, int* o", body)
    x = np.arange(500, dtype=np.int32)
    for first in (0, 5, -70):
        _, got = run(source, 1, 128, first, 100, x, np.zeros(128, np.int32))
        places = [(int(i / 64), int(np.fmod(i, 64))) for i in range(first, first + 128)]
        sums = np.array([x[164 + 100 * row + np.arange(j, 100, 64)].sum() for row, j in places])
        assert got.tolist() == (sums + sums[np.arange(128) ^ 1]).tolist()
    assert "rc_load_vu32" in c_of(source)


def test_a_block_that_takes_its_rows_from_x_runs_along_y(run):
    body = "o[t * n + threadIdx.y] = 100 * t + threadIdx.y;"
    source = kernel("int n, int* o", body)
    (got,) = run(source, 1, (5, 16), 16, np.zeros((5, 16), np.int32))
    assert got.tolist() == (100 * np.arange(5)[:, None] + np.arange(16)).tolist()
    assert "rc_store_vu32" in c_of(source, (5, 16, 1))


def test_a_block_with_warp_operations_keeps_its_order(run):
    source = kernel("int n, int* o", "o[t * n + threadIdx.y] = __shfl_xor(t, 1);")
    (got,) = run(source, 1, (4, 16), 16, np.zeros((4, 16), np.int32))
    assert got.tolist() == [[row ^ 1] * 16 for row in range(4)]


@pytest.mark.parametrize("rows", [1, 8, 9, 30])
def test_a_walk_down_columns_goes_in_strips(run, rows):
    body = "int sum = 0; for (int j = 0; j < m; ++j) sum = 3 * sum + x[j * n + t]; o[t] = sum;"
    source = kernel("int m, int n, int* x, int* o", body)
    x = np.arange(rows * 64, dtype=np.int32).reshape(rows, 64)
    _, got = run(source, 1, 64, rows, 64, x, np.zeros(64, np.int32))
    assert got.tolist() == (3 ** np.arange(rows, dtype=np.int32)[::-1] @ x).tolist()
    assert "goto point1" in c_of(source)


def test_a_block_whose_warps_wait_for_one_another_keeps_its_order(run):
    body = """int y = threadIdx.y; while (atomicAdd(turn, 0) < 64 * y) {}
              o[t * n + y] = y; atomicAdd(turn, 1);"""
    source = kernel("int n, int* turn, int* o", body)
    _, got = run(source, 1, (64, 8), 8, np.zeros(1, np.int32), np.zeros((64, 8), np.int32))
    assert got.tolist() == [list(range(8))] * 64


def test_short_rows_are_padded_with_idle_threads(run):
    body = """int i = threadIdx.y * n + t, own[50];
              for (int j = 0; j < n; ++j) own[j] = x[i] + j;
              int count = __syncthreads_count(1);
              o[i] = x[i + 1] + x[i + 2] + own[n - 1] + 1000 * count + 100000 * blockDim.x;"""
    source, x = kernel("int n, int* x, int* o", body), np.arange(102, dtype=np.int32)
    _, got = run(source, 1, (14, 7), 14, x, np.zeros(100, np.int32))
    assert got.tolist() == [*(3 * x[:98] + 16 + 1_498_000), 0, 0]
    assert "#define THREADS 112" in c_of(source, (14, 7, 1))


@pytest.mark.parametrize(
    "address", ["bytes + 3 * t", "bytes + at[t]", "(int*)(bytes + at[1]) + at[t] / 8"]
)
def test_a_cast_may_misalign_a_gather(run, address):
    source = kernel("char* bytes, int* at, int* o", f"o[t] = *(int*)({address});")
    at, t = np.arange(64, dtype=np.int32) * 7 % 61, np.arange(64)
    *_, got = run(source, 1, 64, np.arange(256).astype(np.int8), at, at)
    start = 3 * t if "3" in address else 7 + at // 8 * 4 if "8" in address else at
    assert got.view(np.uint8).tolist() == (start[:, None] + np.arange(4)).ravel().tolist()


def test_a_cast_may_misalign_a_read_of_a_local(run):
    body = """int words[16]; for (int j = 0; j < 16; ++j) words[j] = 0x01010101 * (t + j);
              o[t] = *(int*)((char*)words + at);"""
    (got,) = run(kernel("int at, int* o", body), 1, 64, 5, np.zeros((64, 4), np.int8).view("i4"))
    assert got.view(np.int8).tolist() == [[t + 1, t + 1, t + 1, t + 2] for t in range(64)]


def test_an_addition_is_not_deferred_past_a_fence():
    body = "atomicAdd(&data[t], 1.0f); __threadfence(); atomicAdd(count, 1);"
    text = c_of(kernel("int* count, float* data", body))
    assert "rc_tally_u32" in text
    assert "rc_tally_f32" not in text


@pytest.mark.parametrize("other", ["a + 40", "b", "o + 64 + 40 * t"])
def test_a_pointer_may_walk_over_locals(run, other):
    body = f"""int a[80], b[40], sum = 0, *const start = t % 2 ? a : {other};
               for (int *p = start, i = 0; i < n; ++i) *p = t + i, p += 1;
               for (int i = 0; i < n; i += n / 10) sum += start[i]; o[t] = sum;"""
    (got,) = run(kernel("int n, int* o", body), 1, 64, 30, np.zeros(64 * 41, np.int32))
    assert got[:64].tolist() == [10 * t + 135 for t in range(64)]


@pytest.mark.parametrize("index", ["(threadIdx.x - 2) % n", "(threadIdx.x - 2) & (n - 1)"])
def test_a_wrapped_index_may_come_back_into_range(run, index):
    source = kernel("size_t n, int halo, int* x, int* o", f"if (t < halo) o[t] = x[{index}];")
    _, got = run(source, 1, 64, 256, 2, np.arange(256, dtype=np.int32), np.zeros(2, np.int32))
    assert got.tolist() == [254, 255]


@pytest.mark.parametrize("active", ["t / 64 == 1", "t < 80", "t >= n", "x[t / 64]"])
def test_a_shuffle_by_some_warps_takes_nothing_from_inactive_lanes(run, active):
    body = f"for (int j = 0; j < n / 32; ++j) if (j == 0 || {active}) o[t] = __shfl_xor(t + j, 32);"
    x, t = np.array([0, 1, 0], np.int32), np.arange(192)
    _, got = run(kernel("int n, int* x, int* o", body), 1, 192, 70, x, np.zeros(192, np.int32))
    takes_part = {"t < 80": t < 80, "t >= n": t >= 70}.get(active, t // 64 == 1)
    assert (
        got.tolist() == np.where(takes_part, ((t ^ 32) + 1) * takes_part[t ^ 32], t ^ 32).tolist()
    )
