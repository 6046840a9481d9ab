"""The precompiled prelude never changes what a source means."""

import pytest

from rocclr_py.compiler import cache
from rocclr_py.compiler.code_object import Source, Target
from rocclr_py.compiler.frontend import clang, describe_sources
from rocclr_py.errors import CompileError, HipError
from rocclr_py.status import hipError_t


def size_of_probe(text, *options):
    source = Source(text, options=options)
    return describe_sources([source], Target("any", 64)).find_variable("probe").size


@pytest.mark.parametrize("fault", ["cleared", "full"])
def test_a_source_compiles_when_the_prelude_cannot_be_kept(fault, tmp_path, monkeypatch):
    def get_file(name, build):
        if fault == "full":
            raise HipError(hipError_t.hipErrorOperatingSystem, "cannot write to the cache")
        return tmp_path / name

    monkeypatch.setattr(cache, "get_file", get_file)
    assert size_of_probe(f"// {tmp_path}\n__device__ std::array<__hip_bfloat16, 3> probe;") == 6


def test_clang_loads_only_what_a_source_uses():
    source = Source("__global__ void k(int* o) { *o = __popc(*o); }")
    loaded = clang.emit_ir(source, Target("any", 64), ["-Xclang=-dump-deserialized-decls"]).ir
    assert "Function - __popc" in loaded
    assert "Function - make_ushort1" not in loaded


def test_an_error_that_clang_puts_off_is_found_through_the_preludes_templates():
    text = """int on_host(int);
    struct Less { constexpr bool operator()(int a, int b) const { return a < on_host(b); } };
    __device__ int probe;
    __global__ void k(int a) { probe = std::min(a, 2, Less()); }"""
    with pytest.raises(CompileError, match=r":2:\d+: error: .*__host__ function 'on_host'"):
        size_of_probe(text)


def test_macros_may_have_the_names_of_the_headers_parameters():
    assert size_of_probe("__device__ _T probe[_N];", "-D_N=3", "-D_T=float") == 12


def test_a_source_with_its_own_half_needs_no_include_for_std():
    assert size_of_probe("struct half { char x; }; __device__ half probe[std::max(1, 5)];") == 5


def test_a_file_with_a_computed_name_is_noticed_when_it_appears(tmp_path):
    text = """#define TEXT(x) #x
    #define FILE_OF(x) TEXT(x.h)
    #if __has_include(FILE_OF(late))
    __device__ char probe[2];
    #else
    __device__ char probe[1];
    #endif"""
    assert size_of_probe(text, f"-I{tmp_path}") == 1
    (tmp_path / "late.h").write_text("")
    assert size_of_probe(text, f"-I{tmp_path}") == 2
