"""Computes the low half of a wide product in 32 bits.

LLVM does so only if the high half is unused. Generators such as Philox use both, and each lane's
product would then be widened and narrowed again.
"""

from __future__ import annotations

from rocclr_py.compiler.portable.builder import Builder, rewrite
from rocclr_py.compiler.portable.form import Function, Type, Value
from rocclr_py.compiler.portable.verifier import compiler_pass


def _narrow(build: Builder, factor: Value) -> Value | None:
    if factor.constant is not None:
        return build.resize(factor, Type.I32)
    is_widened = factor.op in ("zext", "sext") and factor.args[0].type is Type.I32
    return factor.args[0] if is_widened else None


@compiler_pass
def narrow_products(function: Function) -> None:
    def replace(build: Builder, value: Value) -> Value | None:
        if value.op != "trunc" or value.type is not Type.I32 or value.args[0].op != "mul":
            return None
        left, right = (_narrow(build, factor) for factor in value.args[0].args)
        return build.binary("mul", left, right) if left and right else None

    rewrite(function, replace)
