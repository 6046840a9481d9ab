"""Nearly all of the conformance suite's kernels take the CPU's vector path."""

import rocclr_py as rc
from rocclr_py.compiler.kernels import lower_kernel
from rocclr_py.compiler.targets.cpu.translate import translate
from rocclr_py.testing.conformance.kernels import support


def test_nine_kernels_in_ten_take_the_vector_path():
    reasons, total = {}, 0
    with rc.Runtime("cpu"):
        for path in support.sources():
            code = support.program(path.stem)._code
            for symbol in code.kernels:
                # This is what Kernel.path reports, short of compiling the C.
                kernel = lower_kernel(code, symbol)
                source = translate(kernel, (64, 1, 1), "auto")
                total += 1
                if source.dialect != "vector":
                    reasons[f"{path.stem}.{symbol}"] = source.reason
    assert total >= 60
    assert len(reasons) <= total / 10, reasons
    assert all(reasons.values())
