"""The cpu backend with ``sanitize`` on. The checks themselves are the C of checker/."""
