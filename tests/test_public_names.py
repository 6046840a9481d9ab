"""Every later release must keep what public_names.txt lists, so add to it only on purpose."""

import inspect
import re
from pathlib import Path

import rocclr_py
import rocclr_py.backend
import rocclr_py.backend.host
import rocclr_py.testing

#: The members that docs/writing-a-backend.md leaves to the compiler.
NOT_PUBLIC = {
    "CodeObject": {"fingerprint", "ir", "linked", "offload_archs", "runs_on", "source_line"},
    "Source": {"sealed"},
}
#: Callers may build these, so their constructors' parameters are public too.
BUILT_BY_CALLERS = {"Event", "Program", "Runtime", "Stream"}


def spelling(name, value):
    """A name, with a function's parameters. Those that have a default end in ``=``."""
    if not inspect.isfunction(function := getattr(value, "__func__", value)):
        return name
    parameters = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else 0)
        for each in inspect.signature(function).parameters.values()
        if each.name not in ("self", "cls")
    ]
    return name + str(inspect.Signature(parameters)).replace("=0", "=")


def members(kind):
    names = {*getattr(kind, "__members__", vars(kind)), *inspect.get_annotations(kind)}
    if inspect.isfunction(constructor := vars(kind).get("__init__")):
        names |= set(re.findall(r"\bself\.(\w+) = ", inspect.getsource(constructor)))
    names -= {"args", *NOT_PUBLIC.get(kind.__name__, ())}
    return sorted(name for name in names if not name.startswith("_"))


def describe(*modules):
    # HIP's codes are compared with AMD's elsewhere.
    described = {rocclr_py.backend.hipError_t}
    for module in modules:
        for name in module.__all__:
            value = getattr(module, name)
            called = value.__init__ if name in BUILT_BY_CALLERS else value
            yield spelling(f"{module.__name__}.{name}", called)
            if inspect.isclass(value) and value not in described:
                described.add(value)
                for member in members(value):
                    yield f"    {spelling(member, vars(value).get(member))}"


def test_the_public_names_are_those_that_are_listed():
    found = list(describe(rocclr_py, rocclr_py.backend, rocclr_py.backend.host))
    assert found == Path(__file__).with_name("public_names.txt").read_text().splitlines()


def test_the_testing_package_exports_nothing():
    values = [value for name, value in vars(rocclr_py.testing).items() if name[0] != "_"]
    assert all(map(inspect.ismodule, values))
