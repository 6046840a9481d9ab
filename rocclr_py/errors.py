"""The exceptions of every layer. Each carries the code that HIP would return."""

from rocclr_py.status import hipError_t


class HipError(Exception):
    """A failure, with its HIP status in ``code``."""

    def __init__(self, code: hipError_t, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        summary, newline, details = self.message.partition("\n")
        if summary.endswith(":"):
            return f"{summary[:-1]} ({self.code.name}):{newline}{details}"
        return f"{summary} ({self.code.name}){newline}{details}"


class CompileError(HipError):
    """A source that does not compile. The message holds the user's file and line."""

    def __init__(self, message: str) -> None:
        super().__init__(hipError_t.hipErrorInvalidSource, message)
        self.args = (message,)

    def __str__(self) -> str:
        return self.message


class ConfigError(HipError, ValueError):
    """A setting that is unknown or has a bad value. The message says where it came from."""

    def __init__(self, message: str) -> None:
        super().__init__(hipError_t.hipErrorInvalidValue, message)
        self.args = (message,)

    def __str__(self) -> str:
        return self.message


class KernelFault(HipError):
    """A kernel that went wrong while it ran. The device keeps it until it is reset."""
