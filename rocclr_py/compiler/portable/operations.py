"""The operations of the portable form: their types, effects and spellings in C.

A signature reads ``arguments -> result``. Lower-case words are the tags of `Type`. A capital is a
variable, which stands for one type throughout: I and J for integers, B for an integer or a bool, F
and G for floats, T and U for any value, and R for any result or none. ``...`` takes any values.
"""

from __future__ import annotations

import enum

import attrs


class Trait(enum.Flag):
    NONE = 0
    #: It may be dropped when it is unused, or computed again.
    PURE = enum.auto()
    #: Too slow to compute again, where it could be stored.
    COSTLY = enum.auto()
    COMMUTATIVE = enum.auto()
    #: Its integer arguments, or else its result, are read as two's complement.
    SIGNED = enum.auto()
    #: It changes a number's type, as a cast does in C.
    CONVERTS = enum.auto()
    #: It touches the memory at its first argument, as its `Access` says.
    ACCESS = enum.auto()
    #: The active lanes of a warp do it together.
    WARP_WIDE = enum.auto()
    #: The threads of a block do it together.
    BLOCK_WIDE = enum.auto()
    #: The kernel may have been stopped after it.
    MAY_STOP = enum.auto()
    #: It has an effect for each thread, even if all threads give the same arguments.
    PER_THREAD = enum.auto()
    #: It gives each thread another value.
    VARYING = enum.auto()
    #: It gives all lanes of a vector one value, whatever its arguments.
    UNIFORM = enum.auto()


@attrs.frozen
class Operation:
    signature: str
    traits: Trait = Trait.NONE
    #: What `Value.attr` holds, in words. Empty if it holds nothing.
    attribute: str = ""
    #: Its operator in C.
    infix: str = ""
    #: The name after ``__builtin_elementwise_``. Without one, the CPU's headers define it.
    clang: str = ""
    #: The function in OpenCL C.
    opencl: str = ""

    @property
    def arguments(self) -> list[str]:
        return self.signature.split()[:-2]

    @property
    def result(self) -> str:
        return self.signature.split()[-1]


_PURE, _SIGNED = Trait.PURE, Trait.PURE | Trait.SIGNED
_COMMUTES, _COSTLY = Trait.PURE | Trait.COMMUTATIVE, Trait.PURE | Trait.COSTLY
_CONVERTS, _STOPS = Trait.PURE | Trait.CONVERTS, Trait.MAY_STOP | Trait.PER_THREAD

#: These mean what they do in LLVM.
_ARITHMETIC = {
    "add": Operation("I I -> I", _COMMUTES, infix="+"),
    "sub": Operation("I I -> I", _PURE, infix="-"),
    "mul": Operation("I I -> I", _COMMUTES, infix="*"),
    "udiv": Operation("I I -> I", _COSTLY, infix="/"),
    "sdiv": Operation("I I -> I", _COSTLY | _SIGNED, infix="/"),
    "urem": Operation("I I -> I", _COSTLY, infix="%"),
    "srem": Operation("I I -> I", _COSTLY | _SIGNED, infix="%"),
    "shl": Operation("I I -> I", _PURE, infix="<<"),
    "lshr": Operation("I I -> I", _PURE, infix=">>"),
    "ashr": Operation("I I -> I", _SIGNED, infix=">>"),
    "and": Operation("B B -> B", _COMMUTES, infix="&"),
    "or": Operation("B B -> B", _COMMUTES, infix="|"),
    "xor": Operation("B B -> B", _COMMUTES, infix="^"),
    "smin": Operation("I I -> I", _SIGNED, clang="min", opencl="min"),
    "smax": Operation("I I -> I", _SIGNED, clang="max", opencl="max"),
    "umin": Operation("I I -> I", _PURE, clang="min", opencl="min"),
    "umax": Operation("I I -> I", _PURE, clang="max", opencl="max"),
    "ctpop": Operation("I -> I", _PURE, clang="popcount", opencl="popcount"),
    "ctlz": Operation("I -> I", _PURE, clang="clzg", opencl="clz"),
    "cttz": Operation("I -> I", _PURE, clang="ctzg"),
    "bitreverse": Operation("I -> I", _PURE, clang="bitreverse"),
    "eq": Operation("I I -> bool", _PURE, infix="=="),
    "ne": Operation("I I -> bool", _PURE, infix="!="),
    "ult": Operation("I I -> bool", _PURE, infix="<"),
    "ule": Operation("I I -> bool", _PURE, infix="<="),
    "slt": Operation("I I -> bool", _SIGNED, infix="<"),
    "sle": Operation("I I -> bool", _SIGNED, infix="<="),
    "feq": Operation("F F -> bool", _PURE, infix="=="),
    "fne": Operation("F F -> bool", _PURE, infix="!="),
    "flt": Operation("F F -> bool", _PURE, infix="<"),
    "fle": Operation("F F -> bool", _PURE, infix="<="),
    "fadd": Operation("F F -> F", _PURE, infix="+"),
    "fsub": Operation("F F -> F", _PURE, infix="-"),
    "fmul": Operation("F F -> F", _PURE, infix="*"),
    "fdiv": Operation("F F -> F", _COSTLY, infix="/"),
    "fneg": Operation("F -> F", _PURE),
    "fma": Operation("F F F -> F", _PURE, clang="fma", opencl="fma"),
    "fabs": Operation("F -> F", _PURE, clang="abs", opencl="fabs"),
    "sqrt": Operation("F -> F", _COSTLY, clang="sqrt", opencl="sqrt"),
    "copysign": Operation("F F -> F", _PURE, clang="copysign", opencl="copysign"),
    "fmin": Operation("F F -> F", _PURE, opencl="fmin"),
    "fmax": Operation("F F -> F", _PURE, opencl="fmax"),
    "floor": Operation("F -> F", _PURE, clang="floor", opencl="floor"),
    "ceil": Operation("F -> F", _PURE, clang="ceil", opencl="ceil"),
    "ftrunc": Operation("F -> F", _PURE, clang="trunc", opencl="trunc"),
    "rint": Operation("F -> F", _PURE, clang="rint", opencl="rint"),
    "round": Operation("F -> F", _PURE, opencl="round"),
    "half_to_float": Operation("u16 -> f32", _PURE, opencl="rc_half_to_float"),
    "float_to_half": Operation("f32 -> u16", _PURE, opencl="rc_float_to_half"),
    "zext": Operation("I -> J", _CONVERTS),
    "sext": Operation("I -> J", _CONVERTS | _SIGNED),
    "trunc": Operation("I -> J", _CONVERTS),
    "fptosi": Operation("F -> I", _CONVERTS | _SIGNED),
    "fptoui": Operation("F -> I", _CONVERTS),
    "sitofp": Operation("I -> F", _CONVERTS | _SIGNED),
    "uitofp": Operation("I -> F", _CONVERTS),
    "fpcast": Operation("F -> G", _CONVERTS),
    "bitcast": Operation("T -> U", _PURE),
    "ptrtoint": Operation("ptr -> u64", _PURE),
    "inttoptr": Operation("u64 -> ptr", _PURE),
    "select": Operation("bool T T -> T", _PURE),
}

_GENERAL = {
    # These two stand in no block.
    "const": Operation("-> T", _PURE, "a bit pattern"),
    "undef": Operation("-> T", _PURE, "a bit pattern"),
    # An argument for each block of `Value.sources`.
    "phi": Operation("... -> T"),
    "argument": Operation("-> T", _PURE, "a scalar parameter's offset in the argument buffer"),
    # Structs are read through this address.
    "argument_buffer": Operation("-> ptr", _PURE),
    "parameter": Operation("-> T", _PURE, "its index"),
    "global": Operation("-> ptr", _PURE, "a Variable"),
    "shared": Operation("-> ptr", _PURE, "a Variable"),
    "local": Operation("-> ptr", _PURE | Trait.VARYING, "a Variable"),
    "thread_id": Operation("-> I", _PURE | Trait.VARYING, "the axis"),
    "block_id": Operation("-> u32", _PURE, "the axis"),
    "block_dim": Operation("-> u32", _PURE, "the axis"),
    "grid_dim": Operation("-> u32", _PURE, "the axis"),
    # The thread's place in its block, x first.
    "thread_index": Operation("-> u32", _PURE | Trait.VARYING),
    "ptradd": Operation("ptr u64 -> ptr", _PURE),
    "math": Operation("... -> T", _COSTLY, "a C name such as expf, or a note to the sanitizer"),
    "is_space": Operation("ptr -> bool", _PURE, "a Space"),
    "load": Operation("ptr -> T", Trait.ACCESS, "an Access"),
    "store": Operation("ptr T -> void", Trait.ACCESS, "an Access"),
    # These two give the old value. A compare-and-swap takes the expected value, then the new one.
    "atomic": Operation("ptr T -> T", Trait.ACCESS | Trait.PER_THREAD, "an Access"),
    "cas": Operation("ptr I I -> I", Trait.ACCESS | Trait.PER_THREAD, "an Access"),
    "fence": Operation("-> void", attribute="an Access, for its ordering and scope"),
    "barrier": Operation("-> void", Trait.BLOCK_WIDE),
    "count_in_block": Operation("bool -> u32", Trait.BLOCK_WIDE | Trait.UNIFORM),
    "sync_grid": Operation("-> void", Trait.BLOCK_WIDE),
    "sync_warp": Operation("-> void", Trait.WARP_WIDE),
    # The compiler adds this to keep a warp in step, as a GPU's hardware does.
    "join": Operation("-> void", Trait.WARP_WIDE),
    "ballot": Operation("bool -> u64", Trait.WARP_WIDE | Trait.UNIFORM),
    # A value, and the lane to read it from.
    "read_lane": Operation("u32 u32 -> u32", Trait.WARP_WIDE),
    # A matrix-core builtin, and the same as a plain product of words. Only `matrix_result` uses
    # their values.
    "matrix_call": Operation("... -> u32", Trait.WARP_WIDE, "a Call"),
    "matrix_product": Operation("... -> u32", attribute="a Product"),
    "matrix_result": Operation("u32 -> T", attribute="which of the lane's results"),
    # Products, once they are in batches.
    "matrix_put": Operation("u32 -> void", attribute="a slot"),
    "matrix_multiply": Operation("-> void", Trait.WARP_WIDE, "a Batch"),
    "matrix_get": Operation("-> u32", attribute="a slot"),
    # A format, a pointer to 64-bit words, and their count.
    "print": Operation("ptr ptr u32 -> R", Trait.PER_THREAD),
    # The expression, the file and the line.
    "assert_fail": Operation("ptr ptr u32 -> void", _STOPS),
    "trap": Operation("-> void", _STOPS),
    "stack_overflow": Operation("-> void", _STOPS, "the bytes of the stack"),
    "clock": Operation("-> u64", Trait.UNIFORM, "clock64 or wall_clock64"),
    "call": Operation("... -> R", _STOPS, "a recursive Function"),
    # The active lanes run it together. Only `result` uses its value, right after it.
    "call_subroutine": Operation("... -> u32", Trait.MAY_STOP, "a Function"),
    "result": Operation("u32 -> T", attribute="its index"),
    # In a subroutine's last block.
    "set_result": Operation("T -> void", attribute="its index"),
    "hostcall": Operation("... -> R", _STOPS, "a C function, which also gets context and thread"),
}

#: Only the CPU's passes make these.
_CPU = {
    # The local memory of the threads that run as one vector.
    "scratch": Operation("-> ptr", _PURE | Trait.UNIFORM),
    # A base and a signed index.
    "element": Operation("ptr u32 -> ptr", _PURE, "the size of an element"),
    # The pointer may be invalid.
    "prefetch": Operation("ptr -> void", attribute="a Prefetch"),
    # An atomic addition that may be put off.
    "deferred_add": Operation("ptr I -> void", Trait.PER_THREAD, "an Access"),
    # The value in the vector's first active lane, and whether a bool surely holds in all of them.
    "first_active": Operation("T -> T", Trait.UNIFORM),
    "all_active": Operation("bool -> bool", Trait.UNIFORM),
    # Neighbouring fields of a struct, moved together.
    "load_record": Operation("ptr -> T", attribute="a Record"),
    "field": Operation("T -> T", attribute="the field's offset in the record that was loaded"),
    "store_record": Operation("ptr ... -> void", attribute="a Record"),
    # Neighbouring words at each lane's own address. `field` takes them, too.
    "gather_words": Operation("ptr -> u32", attribute="a Record"),
    "scatter_words": Operation("ptr ... -> void", attribute="a Record"),
    # A contiguous access of words, in which each lane takes the place of lane ``lane ^ bits``.
    "load_flipped": Operation("ptr u32 -> u32", attribute="an Access"),
    "store_flipped": Operation("ptr u32 u32 -> void", attribute="an Access"),
    # A pointer, the loop's iteration, and how many elements may be read.
    "load_ahead": Operation("ptr I J -> T"),
}

#: Only OpenCL's passes make these.
_OPENCL = {"global_id": Operation("-> u32", _PURE | Trait.VARYING, "the axis")}

OPERATIONS = _ARITHMETIC | _GENERAL | _CPU | _OPENCL


def having(traits: Trait) -> frozenset[str]:
    """The operations that have any of these traits."""
    return frozenset(name for name, operation in OPERATIONS.items() if operation.traits & traits)


ARITHMETIC = frozenset(_ARITHMETIC)
COMPARISONS = frozenset(name for name in ARITHMETIC if OPERATIONS[name].result == "bool")
PURE = having(Trait.PURE)
ACCESSES = having(Trait.ACCESS)
#: The accesses that only move data, at an address for each lane.
MOVES = frozenset({"load", "store", "load_record", "store_record"})
MAY_STOP = having(Trait.MAY_STOP)
BLOCK_SYNC_POINTS = having(Trait.BLOCK_WIDE)
SYNC_POINTS = having(Trait.BLOCK_WIDE | Trait.WARP_WIDE)
