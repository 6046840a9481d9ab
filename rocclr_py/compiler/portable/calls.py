"""Builds a kernel's functions, by inlining or lowering each call that they make."""

from __future__ import annotations

import graphlib
import re
from collections.abc import Collection

from rocclr_py.compiler.ir import module as ir
from rocclr_py.compiler.ir.debug import Location
from rocclr_py.compiler.ir.syntax import Assembly, Instruction, Operand, Symbol, Unsupported
from rocclr_py.compiler.ir.types import IrType, Struct, Vector, round_up, scalar_of
from rocclr_py.compiler.portable import intrinsics, matrix_calls, memory, scalars
from rocclr_py.compiler.portable.amd import assembly, builtins
from rocclr_py.compiler.portable.amd.typed import Typed
from rocclr_py.compiler.portable.amd.wave import Wave
from rocclr_py.compiler.portable.builder import Builder, remove_unused
from rocclr_py.compiler.portable.data import DataLayout, element_size, function_address
from rocclr_py.compiler.portable.device_calls import DeviceCalls
from rocclr_py.compiler.portable.form import (
    Access,
    Block,
    Function,
    Kernel,
    Space,
    Type,
    Value,
    Variable,
    const,
)
from rocclr_py.compiler.portable.lowering import Body, Scalars
from rocclr_py.compiler.portable.pointers import infer_spaces

#: Hints to an optimiser or a scheduler.
_NO_EFFECT = re.compile(
    r"lifetime\.|invariant\.(start|end)|assume$|donothing|sideeffect|experimental\.noalias"
    r"|prefetch|var\.annotation"
)
#: How a recursive function returns a struct.
_RESULTS = Access(Space.LOCAL, align=8)


class KernelBuilder:
    def __init__(self, layout: DataLayout, warp_size: int, subroutines: Collection[str]) -> None:
        """``subroutines`` are the symbols of the functions that are not to be inlined."""
        self.subroutines = subroutines
        self.layout = layout
        self.warp_size = warp_size
        self.shared: dict[ir.Global, Variable] = {}
        #: The likely size of the accesses to each variable.
        self.element_sizes: dict[Variable, int] = {}
        self._versions: dict[tuple[ir.Function, tuple[int | None, ...]], Function] = {}
        self.assembly: dict[str, Location | None] = {}
        self._callees: dict[ir.Function, Function] = {}

    def build(self, source: ir.Function) -> Kernel:
        function = Function(source.symbol)
        context = _FunctionBuilder(self, function, source.module.processor, self.subroutines)
        build, args, end = context.build, [], 0
        for parameter in source.parameters:
            type, align = parameter.referent or (parameter.type, parameter.type.align)
            offset = round_up(end, align)
            end = offset + type.size
            if parameter.referent:
                args.append([build.offset(build.emit("argument_buffer", Type.PTR), offset)])
            else:
                leaves = type.leaves(offset)
                args.append(
                    [
                        build.emit("argument", scalars.container(leaf), attr=at)
                        for at, leaf in leaves
                    ]
                )
        Body(context, source, args).lower()
        context.finish([])

        end = 0
        # Every dynamic array starts at one address, after the static ones.
        for variable in sorted(
            self.shared.values(), key=lambda each: (each.is_dynamic, -each.align)
        ):
            variable.offset = round_up(end, 64 if variable.is_dynamic else variable.align)
            end = variable.offset + variable.size
        callees, shared = list(self._callees.values()), list(self.shared.values())
        subroutines = _callers_first(function)[1:]
        kernel = Kernel(function, callees, shared, self.warp_size, self.assembly, subroutines)
        if kernel.subroutines:
            infer_spaces(kernel)
        return kernel

    def subroutine(self, source: ir.Function, units: tuple[int | None, ...]) -> Function:
        """``units`` has, for each argument that points into a local, the size of its elements.

        Each such pattern gets its own version, since locals are laid out unlike other memory.
        """
        if (source, units) not in self._versions:
            function = self._versions[source, units] = Function(source.symbol)
            context = _FunctionBuilder(
                self, function, source.module.processor, self.subroutines, units
            )
            context.finish(Body(context, source, context.parameters(source)).lower())
        return self._versions[source, units]

    def callee(self, source: ir.Function) -> Function:
        """A recursive function. One with several results stores them at a last parameter."""
        if source in self._callees:
            return self._callees[source]
        function = self._callees[source] = Function(source.symbol)
        context = _FunctionBuilder(self, function, source.module.processor)
        build, args = context.build, context.parameters(source)
        types = scalars.containers(source.result)
        slots = context.parameter(Type.PTR) if len(types) > 1 else None
        function.result = types[0] if len(types) == 1 else Type.VOID
        results = Body(context, source, args).lower()
        if slots:
            memory.store(build, _flattened(source.result), slots, results, _RESULTS)
        context.finish([] if slots else results)
        return function


def _callers_first(kernel: Function) -> list[Function]:
    """The kernel and the subroutines that it reaches."""
    called: dict[Function, list[Function]] = {}
    todo = [kernel]
    while todo:
        if (function := todo.pop()) not in called:
            called[function] = [v.attr for v in function.values() if v.op == "call_subroutine"]
            todo += called[function]
    return list(graphlib.TopologicalSorter(called).static_order())[::-1]


def _flattened(type: IrType) -> IrType:
    """A type's scalars as a flat struct, which any of them can be stored in."""
    return Struct(tuple(leaf for _, leaf in type.leaves()))


def _root(pointer: Value) -> Value:
    while pointer.op == "ptradd":
        pointer = pointer.args[0]
    return pointer


def _typed(body: Body, operands: list[Operand]) -> list[Typed]:
    return [Typed(each.type, body.scalars(each)) for each in operands]


class _FunctionBuilder:
    """The `Context` of the bodies that are inlined into one function."""

    def __init__(
        self,
        kernel: KernelBuilder,
        function: Function,
        processor: str,
        subroutines: Collection[str] = (),
        units: tuple[int | None, ...] = (),
    ) -> None:
        self._subroutines = subroutines
        self._units = units
        self._kernel = kernel
        self._function = function
        self.build = Builder(function.entry)
        self.wave = Wave(
            self.build, kernel.warp_size, processor, self._shared_memory, kernel.assembly
        )
        self._device = DeviceCalls(self.wave)
        self._stopped: list[Block] = []

    def stop(self) -> None:
        self._stopped.append(self.build.block)

    def parameter(self, type: Type) -> Value:
        self._function.parameters.append(type)
        return self.build.emit("parameter", type, attr=len(self._function.parameters) - 1)

    def parameters(self, source: ir.Function) -> list[Scalars]:
        return [list(map(self.parameter, scalars.containers(p.type))) for p in source.parameters]

    def finish(self, results: Scalars) -> None:
        """Lead every path to one block that returns."""
        exit = Block()
        for index, result in enumerate(results):
            phi = exit.add_phi(result.type)
            phi.add_incoming(self.build.block, result)
            for block in self._stopped:
                phi.add_incoming(block, const(result.type, 0))
            if self._function.result is Type.VOID:
                Builder(exit).emit("set_result", Type.VOID, phi, attr=index)
            else:
                exit.operand = phi
        for block in (self.build.block, *self._stopped):
            block.successors = [exit]
        self.wave.apply_mode(self._function)
        remove_unused(self._function)

    def address(self, definition: ir.Definition) -> Value:
        if isinstance(definition, ir.Function):
            return const(Type.PTR, function_address(definition))
        assert isinstance(definition, ir.Global)
        kernel = self._kernel
        variable = kernel.layout.variables.get(definition) or kernel.shared.get(definition)
        if variable is None:
            assert definition.space == ir.SHARED_SPACE, f"{definition.name} has no place"
            variable = Variable(
                definition.name, definition.type.size, definition.align, Space.SHARED
            )
            variable.symbol = definition.symbol
            if definition.initial is None:
                variable.size, variable.is_dynamic = 0, True
            kernel.shared[definition] = variable
        kernel.element_sizes[variable] = element_size(definition.type)
        return self.build.emit(
            "shared" if variable.space is Space.SHARED else "global", Type.PTR, attr=variable
        )

    def _shared_memory(self) -> Value:
        for definition in self._kernel.shared:
            return self.address(definition)
        raise Unsupported("an address in shared memory that comes from no __shared__ variable")

    def local(self, name: str, type: IrType, align: int) -> Value:
        variable = Variable(name, type.size, align, Space.LOCAL)
        self._kernel.element_sizes[variable] = element_size(type)
        return self.build.emit("local", Type.PTR, attr=variable)

    def call(self, body: Body, instruction: Instruction) -> Scalars:
        callee, *operands = instruction.operands
        if isinstance(callee.value, Assembly):
            typed = _typed(body, operands)
            return assembly.lower(self.wave, callee.value, instruction.type, typed)
        if not isinstance(callee.value, Symbol):
            (pointer,), *args = map(body.scalars, instruction.operands)
            return self._call_pointer(body.function.module, instruction, pointer, args)
        symbol = callee.value.name
        name = intrinsics.base_name(symbol)
        if handler := builtins.find(symbol):
            return handler(self.wave, instruction.type, _typed(body, operands))
        if symbol.startswith("llvm.") and _NO_EFFECT.match(name):
            return [const(type, 0) for type in scalars.containers(instruction.type)]
        args = [body.scalars(operand) for operand in operands]
        if isinstance(function := body.function.module.definitions.get(symbol), ir.Function):
            return self._call_function(function, args)
        if not symbol.startswith(("llvm.", "__rocclr_")):
            raise body.undefined(symbol)
        if matrix_calls.INTRINSIC.match(symbol):
            return matrix_calls.lower(self.build, self.wave.processor, symbol, self.wave.size, args)
        if name.split(".")[0] in ("memcpy", "memmove", "memset"):
            self._move_bytes(name, instruction, [arg[0] for arg in args])
            return []
        results = scalars.containers(instruction.type)
        if len(results) < 2 and all(len(arg) == 1 for arg in args):
            value = self._device.lower(
                name, results[0] if results else Type.VOID, [arg[0] for arg in args]
            )
            if value:
                return [value] * len(results)
        if name.startswith("vector.reduce."):
            values = [value for arg in args for value in arg]
            op = name.removeprefix("vector.reduce.")
            return [intrinsics.reduce(self.build, op, instruction.type, values)]
        if not args or (".amdgcn." in symbol and len(results) > 1):
            raise Unsupported(intrinsics.describe(name))
        type, count = operands[0].type, len(args[0])
        if count > 1 and not isinstance(type, Vector):
            raise Unsupported(intrinsics.describe(name))
        each_element = [
            intrinsics.lower(
                self.build,
                name,
                scalar_of(type),
                scalar_of(instruction.type),
                [arg[index % len(arg)] for arg in args if arg],
            )
            for index in range(count)
        ]
        return [value for member in zip(*each_element, strict=True) for value in member]

    def _move_bytes(self, name: str, instruction: Instruction, args: list[Value]) -> None:
        build, count = self.build, 1 if name.startswith("memset") else 2
        pointers, size = args[:count], build.resize(args[2], Type.I64)
        accesses = [
            Access(memory.space_of(operand), operand.align, volatile=bool(args[3].constant))
            for operand in instruction.operands[1 : 1 + count]
        ]
        # Matching a variable's own elements keeps all its accesses one size, which vectorises.
        unit = 4
        for root in map(_root, pointers):
            if root.op == "shared":
                # An array of bytes there is mostly a buffer for other types.
                unit = max(unit, self._kernel.element_sizes[root.attr])
            unit = self._local_unit(root) or unit
        if count == 1:
            memory.fill(build, pointers[0], accesses[0], args[1], size, unit)
        else:
            memory.copy(build, pointers, accesses, size, unit, may_overlap=name == "memmove")

    def _local_unit(self, root: Value) -> int | None:
        if root.op == "parameter" and self._units:
            return self._units[int(root.attr)]
        return self._kernel.element_sizes[root.attr] if root.op == "local" else None

    def _call_function(self, function: ir.Function, args: list[Scalars]) -> Scalars:
        build, flat = self.build, [value for arg in args for value in arg]
        types = scalars.containers(function.result)
        if not function.is_recursive:
            if function.symbol not in self._subroutines:
                return Body(self, function, args).lower()
            units = tuple(self._local_unit(_root(value)) for value in flat)
            callee = self._kernel.subroutine(function, units)
            call = build.emit("call_subroutine", Type.I32, *flat, attr=callee)
            return [build.emit("result", type, call, attr=n) for n, type in enumerate(types)]
        callee, count = self._kernel.callee(function), len(types)
        if count < 2:
            return [build.emit("call", callee.result, *flat, attr=callee)] * count
        type = _flattened(function.result)
        slots = self.local("a result", type, _RESULTS.align)
        build.emit("call", Type.VOID, *flat, slots, attr=callee)
        return memory.load(build, type, slots, _RESULTS)

    def _call_pointer(
        self, module: ir.Module, instruction: Instruction, pointer: Value, args: list[Scalars]
    ) -> Scalars:
        """Compare the pointer with each function that it could name."""
        build, done = self.build, Block()
        wanted = [scalars.containers(operand.type) for operand in instruction.operands[1:]]
        types = scalars.containers(instruction.type)
        results = [done.add_phi(type) for type in types]
        number = scalars.as_integer(build, pointer)
        for function in module.address_taken:
            taken = [scalars.containers(each.type) for each in function.parameters]
            if (
                function.is_kernel
                or taken != wanted
                or scalars.containers(function.result) != types
            ):
                continue
            here, elsewhere = Block(), Block()
            build.branch(build.binary("eq", number, function_address(function)), here, elsewhere)
            build.block = here
            for phi, value in zip(results, self._call_function(function, args), strict=True):
                phi.add_incoming(build.block, value)
            build.jump(done)
            build.block = elsewhere
        build.emit("trap", Type.VOID)
        self.stop()
        build.block = done
        return results
