import ctypes

import pytest

from rocclr_py.compiler import cache, precompiled, toolchain
from rocclr_py.compiler.targets import cpu
from rocclr_py.errors import CompileError


def lanes_of(tmp_path, lanes, body="return sizeof(mask) * 8;"):
    text = f'#define LANES {lanes}\n#include "scalar.h"\nint lanes(void) {{ {body} }}'
    path = tmp_path / f"{lanes}.so"
    path.write_bytes(precompiled.compile_shared_library(text, ["-xc", *cpu.FLAGS]))
    return ctypes.CDLL(path).lanes()


def test_the_first_header_is_precompiled_for_the_macros_before_it(tmp_path, monkeypatch):
    commands, run = [], toolchain.run
    monkeypatch.setattr(toolchain, "run", lambda *given: commands.append(given[0]) or run(*given))
    assert [lanes_of(tmp_path, lanes) for lanes in (8, 16)] == [8, 16]
    assert sum("-Xclang=-include-pch" in command for command in commands) == 2
    with pytest.raises(CompileError, match="undeclared identifier 'nothing'"):
        lanes_of(tmp_path, 8, "return nothing;")


def test_a_header_that_another_process_has_cleared_is_done_without(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "get_file", lambda name, build: tmp_path / name)
    assert lanes_of(tmp_path, 32) == 32
