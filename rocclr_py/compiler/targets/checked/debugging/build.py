"""Turns a kernel into the host's LLVM IR, with debug information for the user's source."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping

import attrs

from rocclr_py.compiler import toolchain
from rocclr_py.compiler.ir.debug import attached_node
from rocclr_py.compiler.ir.module import Global
from rocclr_py.compiler.lanes.recursion import keep_recursion_in_step
from rocclr_py.compiler.portable import LinkedProgram
from rocclr_py.compiler.portable.form import Kernel
from rocclr_py.compiler.targets import cpu
from rocclr_py.compiler.targets.checked.debugging.annotate import is_users
from rocclr_py.compiler.targets.checked.debugging.metadata import MODULE_FLAGS, Metadata, Stack
from rocclr_py.compiler.targets.checked.debugging.threads import Marks, ThreadWriter
from rocclr_py.compiler.targets.cpu.translate import translate
from rocclr_py.errors import CompileError

_MARK = re.compile(r"  call void @rc_at\(i32 (?:noundef )?(\d+)\)")
#: The first bytes of ``rc_launch`` hold the address of the module's data.
_LENGTHS_OFFSET = 8


def translate_for_debugger(
    program: LinkedProgram, kernel: Kernel, paths: Mapping[str, str], includes: Collection[str]
) -> cpu.HostSource:
    """The text of the result is IR. ``paths`` are the files of the program's sources."""
    describer = _Describer(program, kernel, paths)
    keep_recursion_in_step(kernel, None)
    writer = ThreadWriter(kernel, describer.element_sizes)
    source = translate(kernel, None, "scalar", includes, write=writer.write)
    ir = _to_ir(source.text)
    for name, (symbol, marks) in writer.marks.items():
        ir = describer.describe_function(ir, name, symbol, marks)
    return attrs.evolve(
        source,
        text=describer.finish(ir),
        scratch_bytes_per_thread=source.scratch_bytes_per_thread + writer.stack_bytes,
    )


def _to_ir(text: str) -> str:
    command = [*toolchain.clang(), *toolchain.library_flags()]
    command += [*toolchain.builtin_include_flags(), *cpu.FLAGS, *toolchain.native_flags()]
    command += ["-fno-discard-value-names", "-fno-omit-frame-pointer", "-S", "-emit-llvm"]
    command += ["-Xclang=-disable-llvm-passes", "-Xclang=-disable-lifetime-markers"]
    with toolchain.build_directory() as folder:
        (folder / "unit.c").write_text(text, "utf-8")
        result = toolchain.run([*command, "unit.c", "-o", "-"], folder)
    if result.returncode:
        raise CompileError(f"building a kernel for the debugger failed:\n{result.stderr}")
    return result.stdout


class _Describer:
    def __init__(self, program: LinkedProgram, kernel: Kernel, paths: Mapping[str, str]) -> None:
        self._module = module = program.module
        self._metadata = metadata = Metadata(module, paths)
        self._shared = {each.symbol: each for each in kernel.shared}
        dynamic = [module.globals[each.symbol] for each in kernel.shared if each.is_dynamic]
        self.element_sizes = list(map(metadata.element_size, dynamic))
        #: The variables that are found through ``rc_launch``.
        self._attached: list[str] = []
        self._lengths: dict[Global, str] = {}
        for index, each in enumerate(dynamic):
            self._lengths[each] = length = metadata.integer_variable(f"__length{index}")
            self._attach(length, f"DW_OP_plus_uconst, {_LENGTHS_OFFSET + 4 * index}")
        used = set(module.reachable([kernel.function.name]))
        for each, variable in program.layout.variables.items():
            node = each.debug_node
            is_visible = each.symbol in used or not metadata.function_of(node.get("scope"))
            if "name" in node and is_users(module.debug, node) and is_visible:
                steps = f"DW_OP_deref, DW_OP_plus_uconst, {variable.offset}"
                own = module.debug.node(attached_node(each.text.rpartition('"')[2]))["var"]
                self._attach(metadata.copy(own), steps + ", DW_OP_deref" * variable.is_imported)
        metadata.add_constants()
        warp_size = f"DW_OP_constu, {kernel.warp_size}, DW_OP_stack_value"
        metadata.add_global(metadata.integer_variable("warpSize"), warp_size)

    def _is_used(self, variable: Global) -> bool:
        return variable.symbol in self._shared

    def _attach(self, variable: str, steps: str) -> None:
        self._attached.append(f", !dbg {self._metadata.add_global(variable, steps)}")

    def describe_function(self, ir: str, name: str, symbol: str, marks: Marks) -> str:
        """Give a function in C the locations that its marks stand for, and its variables."""
        metadata = self._metadata
        found = re.search(rf"(?m)^(define .*@{name}\(.*)\{{\n((?:.*\n)*?)\}}", ir)
        assert found
        lines = found[2].splitlines()
        if not (own := attached_node(self._module.functions[symbol].header)):
            body = "".join(f"{line}\n" for line in lines if not _MARK.match(line))
            return ir[: found.start(2)] + body + ir[found.end(2) :]
        place = nowhere = metadata.add(f"!DILocation(line: 0, scope: {metadata.copy(own)})")
        stacks = [(metadata.stack(nodes), has_line) for nodes, has_line in marks.locations]
        places = [metadata.location(s, has_line=line) if s else nowhere for s, line in stacks]
        start = next(index for index, line in enumerate(lines[1:], 1) if " = alloca " not in line)
        described = [*lines[:start], *self._variables([each for each, _ in stacks], marks)]
        for line in lines[start:]:
            if mark := _MARK.match(line):
                place = places[int(mark[1])]
            else:
                is_whole = line.startswith("  ") and line[2] != " " and not line.endswith("[")
                described.append(f"{line}, !dbg {place}" if is_whole else line)
        # In C, this attribute would make clang refuse some of its own builtins.
        header = re.sub(r"#\d+ $", r"optnone \g<0>", found[1])
        text = f"{header}!dbg {metadata.copy(own)} {{\n" + "\n".join(described) + "\n}"
        return ir[: found.start()] + text + ir[found.end() :]

    def _variables(self, stacks: list[Stack], marks: Marks) -> Iterator[str]:
        metadata = self._metadata

        def declare(holder: str, offset: int, variable: str, stack: Stack) -> str:
            steps = f"!DIExpression(DW_OP_deref, DW_OP_plus_uconst, {offset})"
            return (
                f"    #dbg_declare(ptr %{holder}, {variable}, {steps}, {metadata.location(stack)})"
            )

        for place, number in marks.places.items():
            stack = metadata.stack(place.frames)
            yield declare(f"place{number}", place.offset, metadata.copy(place.node), stack)
        # Each frame gets the thread's coordinates and its block's memory.
        frames = {
            (metadata.function(stack[start:]), stack[start + 1 :]): stack[start:]
            for stack in stacks
            for start in range(len(stack))
            if metadata.is_shown(stack[start])
        }
        for (function, _), stack in frames.items():
            assert function
            for index, variable in enumerate(metadata.coordinates(function)):
                yield declare("self", 12 * index, variable, stack)
            for each in filter(self._is_used, metadata.shared_in(function)):
                variable = metadata.shared_variable(each, function, self._lengths.get(each, ""))
                yield declare("shared", self._shared[each.symbol].offset, variable, stack)

    def finish(self, ir: str) -> str:
        ir = re.sub(r"(?m)^@rc_launch = .*", lambda line: line[0] + "".join(self._attached), ir)
        return ir + MODULE_FLAGS + self._metadata.render()
