"""A reader for the LLVM IR text that clang writes for AMD GPUs."""
