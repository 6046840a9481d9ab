"""What every backend must do. Run it with ``rocclr conformance --backend NAME``."""
