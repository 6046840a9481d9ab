"""Tools for testing backends. The pytest plugin for users is `rocclr_py_pytest`."""
