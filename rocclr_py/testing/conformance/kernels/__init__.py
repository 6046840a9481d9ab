"""The kernel language and device library. The kernels are the ``.hip`` files in ``hip/``."""
