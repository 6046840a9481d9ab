"""Seeded random kernels, each with an answer that owes nothing to the compiler.

Run them with ``python -m rocclr_py.testing.random_kernels``.
"""
