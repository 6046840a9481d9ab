"""The Pythonic API on every backend: argument layout, arrays and lifetimes."""
