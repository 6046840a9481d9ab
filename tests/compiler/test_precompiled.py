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


def test_a_checksum_that_looks_like_a_block_of_the_header_is_not_read(tmp_path, monkeypatch):
    monkeypatch.setenv("ROCCLR_CACHE_DIR", str(tmp_path))
    checksum = bytes.fromhex("49943ad156cb632f3475e1cc6cd1d79a77fdbb21f32f1bf3c3430914fc45147c")
    monkeypatch.setattr(cache, "_checksum", lambda name, content: checksum)
    assert lanes_of(tmp_path, 8) == 8
