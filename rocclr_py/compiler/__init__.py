"""HIP C++ to LLVM IR, to a portable kernel form, to C."""
