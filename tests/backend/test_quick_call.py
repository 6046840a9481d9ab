"""A quick call gives what cffi's own call gives."""

import ctypes
import threading

import cffi
import pytest

from rocclr_py.backend import quick_call as module
from rocclr_py.backend.host import quick_call, shared_library

SOURCE = """
int weigh(int a, unsigned b, long c, int d, int e, int f, int g, int h, int i, int j, int k,
          int l) {
    return a + (b >> 31) + (c >> 40) + 2 * d + 3 * e + 4 * f + 5 * g + 6 * h + 7 * i + 8 * j + 9 * k
           + 10 * l;
}
int *step(int *from, const char *text) { return from ? from + text[1] : 0; }
_Bool shake_hands(volatile int *flag) {
    for (*flag = 1; *flag != 2;) {}
    return 1;
}
"""


@pytest.fixture(scope="module")
def ffi():
    ffi = cffi.FFI()
    ffi.cdef(f"int weigh(int, unsigned, long{', int' * 9});")
    ffi.cdef("int *step(int *, const char *); _Bool shake_hands(int *);")
    return ffi


@pytest.fixture(scope="module")
def library(ffi):
    return ffi.dlopen(str(shared_library(SOURCE)))


def test_integers_arrive_in_registers_and_on_the_stack(library):
    arguments = (-(10**6), 2**31, 5 << 40, 4, 5, 6, 7, 8, 9, -1, 11, 12)
    weigh = quick_call(library.weigh)
    assert weigh is not library.weigh
    assert weigh(*arguments) == library.weigh(*arguments) < 0


def test_pointers_and_bytes_go_in_and_a_pointer_comes_back(ffi, library):
    step, numbers = quick_call(library.step), ffi.new("int[]", [5, 6, 7])
    assert step(numbers, b"\0\2")[0] == 7
    assert not step(ffi.NULL, b"")


def test_other_values_are_left_to_cffi(ffi, library):
    step, numbers = quick_call(library.step), ffi.new("int[]", [5, 6, 7])
    assert step(numbers, ffi.new("char[]", b"\0\1"))[0] == 6
    for wrong in [(numbers,), (ffi.new("double *"), b"ab"), (numbers, 1.5)]:
        with pytest.raises(TypeError):
            step(*wrong)


def test_other_threads_run_during_a_call(ffi, library):
    flag, results = ffi.new("int *"), []
    thread = threading.Thread(target=lambda: results.append(quick_call(library.shake_hands)(flag)))
    thread.start()
    while not flag[0]:
        thread.join(0.001)
    flag[0] = 2
    thread.join()
    assert results == [True]


def test_cffi_serves_where_the_helper_cannot_be_loaded(library, monkeypatch):
    def refuse(path):
        raise OSError(f"{path}: failed to map segment from shared object")

    monkeypatch.setattr(ctypes, "PyDLL", refuse)
    monkeypatch.setattr(module, "_binder", module._binder.__wrapped__)
    assert quick_call.__wrapped__(library.weigh) is library.weigh
