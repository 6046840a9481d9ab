import gc
import pickle
import threading
import weakref

import numpy as np
import pytest

import rocclr_py as rc
from rocclr_py.api import dlpack

MATRIX = np.arange(24, dtype=np.int32).reshape(4, 6)


@pytest.fixture(autouse=True)
def cpu():
    with rc.Runtime("cpu", memory="64MiB") as runtime:
        yield runtime
    runtime.close()


@pytest.mark.parametrize(
    "key",
    [
        1,
        -1,
        np.int64(2),
        np.s_[1:3],
        np.s_[3:1],
        np.s_[2:99],
        np.s_[1, 2:5],
        np.s_[1, 2],
        np.s_[1:3, :],
        np.s_[..., :],
        np.s_[None],
        np.s_[2:3, 1:4],
        (),
    ],
    ids=repr,
)
def test_a_slice_is_numpys(key):
    view = rc.to_device(MATRIX)[key]
    assert view.shape == MATRIX[key].shape and view.nbytes == MATRIX[key].nbytes
    np.testing.assert_array_equal(view.numpy(), MATRIX[key])


@pytest.mark.parametrize(
    ("key", "error"),
    [
        (np.s_[::2], ValueError),
        (np.s_[::-1], ValueError),
        (np.s_[:, :2], ValueError),
        (4, IndexError),
        ([0, 1], TypeError),
        (True, TypeError),
        (MATRIX > 3, TypeError),
    ],
)
def test_other_indices_are_refused(key, error):
    with pytest.raises(error):
        rc.to_device(MATRIX)[key]


def test_reshape_and_view_share_memory():
    array = rc.to_device(MATRIX)
    array.reshape(-1, 2).view(np.int64)[1] = -1
    assert array.numpy()[0].tolist() == [0, 1, -1, -1, 4, 5]
    with pytest.raises(ValueError, match="reshape"):
        array.reshape(5, 5)


def test_shapes_and_dtypes():
    assert rc.zeros(np.int64(3)).numpy().tolist() == [0.0] * 3
    assert rc.empty([2, 3], ("f4", 4)).shape == (2, 3, 4)
    assert rc.empty(2, (">f4", 4)).dtype == np.float32
    assert rc.zeros((0, 3), "i1").reshape(3, 0)[1].numpy().shape == (0,)
    assert rc.full(2, True).dtype == bool
    assert rc.to_device(np.array([(1, 2.5)], ">i4,>f8")).numpy().tolist() == [(1, 2.5)]
    with pytest.raises(TypeError, match="shape"):
        rc.zeros(2.5)
    with pytest.raises(ValueError, match="negative"):
        rc.zeros(-1)
    with pytest.raises(TypeError, match="length"):
        rc.zeros(3, str)
    with pytest.raises(TypeError, match="objects"):
        rc.to_device(np.array([None]))


def test_a_copy_that_does_not_fit_changes_nothing():
    array = rc.to_device(MATRIX)
    with pytest.raises(ValueError, match="shape"):
        array.copy_from(MATRIX.T)
    with pytest.raises(ValueError, match="shape"):
        array.copy_from(MATRIX[1:])
    with pytest.raises(TypeError, match="astype"):
        array.copy_from(MATRIX / 2)
    for values in ([0.5] * 24, [np.arange(24) << 32]):
        with pytest.raises(ValueError, match="exactly"):
            array.copy_from(values)
    np.testing.assert_array_equal(array, MATRIX)
    host = MATRIX + 1
    with pytest.raises(ValueError, match="contiguous"):
        array.copy_to(host[::-1])
    np.testing.assert_array_equal(host, MATRIX + 1)


@pytest.mark.parametrize("shift", [1, -1, 0])
def test_slices_that_overlap_are_assigned_as_in_numpy(shift):
    host = np.arange(2_000_000, dtype=np.int32)
    array, target = rc.to_device(host), slice(1 + shift, len(host) - 1 + shift)
    array[target] = array[1:-1]
    host[target] = host[1:-1]
    np.testing.assert_array_equal(array, host)


def test_dropped_arrays_make_room_for_new_ones():
    for _ in range(10):
        rc.zeros(30 << 20, np.uint8)
    kept = [rc.empty(30 << 20, np.uint8) for _ in range(2)]
    with pytest.raises(rc.HipError, match="out of memory"):
        kept.append(rc.empty(30 << 20, np.uint8))


def test_an_array_pickles_by_value():
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(rc.to_device(MATRIX)[1:])), MATRIX[1:])


def test_an_export_waits_for_work_shares_memory_and_keeps_it():
    array, stream, gate = rc.zeros((4, 6), np.int32), rc.Stream(), threading.Event()
    stream.call(gate.wait)
    array.fill(7, stream)
    threading.Timer(0.02, gate.set).start()
    shared, address = np.from_dlpack(array[1:]), array.ptr
    assert (shared == 7).all() and shared.ctypes.data == address + 24
    del array
    gc.collect()
    rc.synchronize()
    rc.full((4, 6), -1, np.int32)
    rc.synchronize()
    assert (shared == 7).all()


def test_an_import_shares_memory_and_gives_it_back():
    host = MATRIX.copy()
    alive = weakref.ref(host)
    array = rc.from_dlpack(host[1:], copy=False)
    array.fill(5)
    rc.synchronize()
    assert host[:, 0].tolist() == [0, 5, 5, 5]
    del host
    assert alive() is not None
    del array
    rc.synchronize()
    assert alive() is None


def test_an_import_copies_what_it_cannot_share():
    np.testing.assert_array_equal(rc.from_dlpack(MATRIX.T), MATRIX.T)
    assert rc.from_dlpack(MATRIX, copy=True).ptr != MATRIX.ctypes.data
    with pytest.raises(BufferError, match="contiguous"):
        rc.from_dlpack(MATRIX.T, copy=False)


def test_an_array_of_another_device_is_imported_as_a_copy():
    with rc.Runtime("cpu", devices=2):
        first = rc.to_device(MATRIX)
        with rc.device(1):
            second = rc.from_dlpack(first)
            with pytest.raises(BufferError, match="another device"):
                rc.from_dlpack(first, copy=False)
    first.fill(0)
    assert not first.numpy().any()
    np.testing.assert_array_equal(second, MATRIX)


def test_a_library_that_has_only_old_dlpack_is_copied_in_any_layout():
    class Old:
        def __dlpack_device__(self):
            return dlpack.HOST

        def __dlpack__(self, stream=None):
            return MATRIX[::-1, 1::2].__dlpack__()

    np.testing.assert_array_equal(rc.to_device(Old()), MATRIX[::-1, 1::2])


def test_a_gpu_array_is_refused_on_the_cpu():
    class OnGpu:
        def __dlpack_device__(self):
            return (dlpack.CUDA, 0)

        def __dlpack__(self, **_):
            raise AssertionError("it must not be asked")

    with pytest.raises(BufferError, match="bring it to the host"):
        rc.from_dlpack(OnGpu())
    assert not hasattr(rc.zeros(1), "__cuda_array_interface__")
