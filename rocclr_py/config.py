"""Settings from the environment and from files, each with the place that it came from.

Strongest first: arguments, ``ROCCLR_*`` variables, ``rocclr.toml``, and ``[tool.rocclr]`` in
``pyproject.toml``. This module knows no plugin; the plugin host says which names exist.
"""

from __future__ import annotations

import functools
import os
import re
import types
import typing
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs

from rocclr_py.errors import ConfigError

#: The keys that belong to no plugin.
GENERAL_KEYS = ("backend", "cache_dir", "clang")

_PREFIX = "ROCCLR_"
_BOOLEANS = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(
    ("0", "false", "no", "off"), False
)
_SIZE = re.compile(r"(\d+(?:\.\d+)?)\s*([kmgt])(i?)b?", re.IGNORECASE)
_NO_HEADING = " Only pyproject.toml has [tool.rocclr]; in rocclr.toml, leave that heading out."
_EXPECTED = {bool: "true or false", int: "a whole number", str: "text"}


@attrs.frozen
class Setting:
    """A value as it was written, and where."""

    value: object
    origin: str
    #: The folder of the file that held it, from which a relative path starts.
    folder: Path | None = None


@attrs.frozen
class Config:
    """All that the environment and the files say. Keys are in their normal form."""

    #: ``ROCCLR_CPU_THREADS`` is here as ``cpu_threads``.
    variables: Mapping[str, Setting]
    #: The files' top-level keys, other than tables.
    keys: Mapping[str, Setting]
    tables: Mapping[str, Mapping[str, Setting]]

    def setting(self, key: str) -> Setting | None:
        return self.variables.get(key) or self.keys.get(key)

    def value(self, key: str) -> str | None:
        """A top-level setting as text."""
        setting = self.setting(key)
        return None if setting is None else str(convert(key, setting, (str,)))

    def switch(self, key: str) -> str | None:
        """A setting that turns a plugin on, as text. None if it is unset, or says no."""
        setting = self.setting(key)
        if setting is None:
            return None
        text = str(convert(key, setting, (str, bool)))
        return text if text and _BOOLEANS.get(text.lower(), True) else None

    def path(self, key: str) -> Path | None:
        """A top-level setting as a path. In a file, a relative one starts at that file."""
        setting, text = self.setting(key), self.value(key)
        if setting is None or not text:
            return None
        return _path(setting, text)

    def table(self, plugin: str, plugins: Collection[str]) -> dict[str, Setting]:
        """The options of one of ``plugins``."""
        return dict(self.tables.get(plugin, {})) | {
            key.removeprefix(f"{plugin}_"): setting
            for key, setting in self.variables.items()
            if _owner(key, plugins) == plugin
        }

    def check_names(self, plugins: Collection[str]) -> None:
        """Refuse keys and tables that belong to nothing."""
        known = [*GENERAL_KEYS, *plugins]
        for key, setting in self.keys.items():
            if key not in known:
                raise ConfigError(
                    f"{setting.origin}: unknown key '{key}'.{suggestion(key, known)} "
                    "A backend's options go in its own table, such as [cpu]."
                )
        for name, table in self.tables.items():
            if table and name not in plugins:
                origin = next(iter(table.values())).origin
                advice = _NO_HEADING if name in ("tool", "rocclr") else suggestion(name, plugins)
                raise ConfigError(f"{origin}: [{name}] is not an installed backend.{advice}")

    def stray_variables(self, plugins: Collection[str]) -> dict[str, Setting]:
        """The variables that are neither a key nor an option of one of ``plugins``."""
        return {
            key: setting
            for key, setting in self.variables.items()
            if key not in GENERAL_KEYS and key not in plugins and not _owner(key, plugins)
        }


#: Backends' options that the running program prefers. Every other source is stronger.
defaults: dict[str, dict[str, Setting]] = {}


def load() -> Config:
    """Read the environment, and the nearest files at or above the working folder."""
    variables = {
        normalise(name[len(_PREFIX) :]): Setting(text.strip(), name)
        for name in os.environ
        if name.upper().startswith(_PREFIX) and (text := os.environ.get(name, "")).strip()
    }
    keys: dict[str, Setting] = {}
    tables = {name: dict(table) for name, table in defaults.items()}
    for path, content in _files():
        for key, value in _normalise_keys(content, path).items():
            if isinstance(value, dict):
                tables.setdefault(key, {}).update(
                    (option, Setting(item, str(path), path.parent))
                    for option, item in _normalise_keys(value, path).items()
                )
            else:
                keys[key] = Setting(value, str(path), path.parent)
    return Config(variables, keys, tables)


def normalise(name: str) -> str:
    """The one spelling of a key or a plugin's name."""
    return name.strip().lower().replace("-", "_")


def variable_name(*keys: str) -> str:
    """The environment variable for a key, or for a plugin and one of its options."""
    return _PREFIX + "_".join(keys).upper()


def nearest(name: str, known: Collection[str], cutoff: float = 0.6) -> str | None:
    import difflib

    return next(iter(difflib.get_close_matches(name, known, 1, cutoff)), None)


def suggestion(name: str, known: Collection[str]) -> str:
    """A sentence, after a space, that offers the near name, or else all of them."""
    near = nearest(name, known)
    if near is not None:
        return f" Did you mean '{near}'?"
    return f" The choices are {', '.join(sorted(known))}." if known else " There are none."


def build_options(backend: str, options: type[Any], settings: Mapping[str, Setting]) -> Any:
    """Build a backend's ``Options``, blaming the right place for a bad key or value."""
    fields = attrs.fields_dict(options)
    hints = typing.get_type_hints(options) if settings else {}
    values: dict[str, object] = {}
    for key, setting in settings.items():
        if key not in fields:
            raise ConfigError(
                f"{setting.origin}: the {backend} backend has no option '{key}'."
                f"{suggestion(key, fields)}"
            )
        allowed = typing.get_args(hints[key]) or (hints[key],)
        sized = fields[key].metadata.get("unit") == "bytes"
        if typing.get_origin(hints[key]) is tuple:
            values[key] = _convert_list(f"{backend}.{key}", setting, allowed[:1])
        else:
            values[key] = convert(f"{backend}.{key}", setting, allowed, sized)
        if fields[key].metadata.get("unit") == "path" and values[key] is not None:
            values[key] = _file_name(f"{backend}.{key}", setting, str(values[key]))
        # Adding one value at a time shows which of them a validator refuses.
        try:
            options(**values)
        except (TypeError, ValueError) as error:
            reason = error.args[0] if error.args else error
            raise ConfigError(f"{setting.origin}: bad {backend}.{key}: {reason}") from None
    return options(**values)


def _convert_list(key: str, setting: Setting, allowed: Collection[type]) -> tuple[object, ...]:
    """A single value stands for a list of one."""
    items = setting.value if isinstance(setting.value, list | tuple) else [setting.value]
    return tuple(convert(key, attrs.evolve(setting, value=each), allowed) for each in items)


def _file_name(key: str, setting: Setting, text: str) -> str | None:
    """An option's file as an absolute path, or None for a word such as ``off``."""
    if not text or _BOOLEANS.get(text.lower()) is False:
        return None
    if text.lower() in _BOOLEANS or text.endswith("/"):
        raise ConfigError(f"{setting.origin}: {key} takes a file's name, not {text!r}")
    return str(_path(setting, text))


def _path(setting: Setting, text: str) -> Path:
    return Path(setting.folder or "", os.path.expanduser(text)).absolute()


def convert(key: str, setting: Setting, allowed: Collection[type], sized: bool = False) -> object:
    """Give a setting one of the ``allowed`` types. Text is read as the first that it can be."""
    value = setting.value
    if value is None and types.NoneType in allowed:
        return None
    if isinstance(value, bool):
        if bool in allowed:
            return value
    elif isinstance(value, str | os.PathLike | typing.SupportsIndex):
        text = str(value).strip()
        if int in allowed and (number := _whole_number(text, sized)) is not None:
            return number
        if bool in allowed and str not in allowed and text.lower() in _BOOLEANS:
            return _BOOLEANS[text.lower()]
        if str in allowed:
            return text
    expected = " or ".join(_EXPECTED[kind] for kind in allowed if kind in _EXPECTED)
    if sized:
        expected = "a size such as 4GiB"
    raise ConfigError(f"{setting.origin}: {key} must be {expected}, not {value!r}")


def _whole_number(text: str, sized: bool) -> int | None:
    if sized and (size := _SIZE.fullmatch(text)):
        number, prefix, binary = size.groups()
        unit: int = (1024 if binary else 1000) ** ("kmgt".index(prefix.lower()) + 1)
        return round(float(number) * unit)
    try:
        return int(text)
    except ValueError:
        return None


def _owner(key: str, plugins: Collection[str]) -> str | None:
    """The plugin whose option a variable is. The longest name wins."""
    if key in GENERAL_KEYS or key in plugins:
        return None
    return max((name for name in plugins if key.startswith(f"{name}_")), key=len, default=None)


def _files() -> Iterator[tuple[Path, Mapping[str, object]]]:
    """The config files, weakest first."""
    try:
        here = os.getcwd()
    except FileNotFoundError:  # The working folder was deleted.
        return
    for path in _existing(here, "pyproject.toml"):
        # One that never mentions us need not even be valid.
        if b"rocclr" in (data := path.read_bytes()).lower():
            tools = _subtable(_parse(path, data), "tool")
            if (content := _subtable(tools or {}, "rocclr")) is not None:
                yield path, content
                break
    for path in _existing(here, "rocclr.toml"):
        yield path, _parse(path, path.read_bytes())
        break


def _existing(folder: str, name: str) -> Iterator[Path]:
    return (path for path in _places(folder, name) if os.access(path, os.R_OK) and path.is_file())


@functools.lru_cache(maxsize=8)
def _places(folder: str, name: str) -> list[Path]:
    return [each / name for each in (Path(folder), *Path(folder).parents)]


def _subtable(table: Mapping[str, object], name: str) -> Mapping[str, object] | None:
    for key, value in table.items():
        if normalise(key) == name and isinstance(value, dict):
            return value
    return None


@functools.lru_cache(maxsize=8)
def _parse(path: Path, data: bytes) -> Mapping[str, object]:
    """Remembered, since the compiler reads config for every kernel that it loads."""
    import tomllib

    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise ConfigError(f"{path} is not UTF-8, which TOML requires: {error}") from None
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{path} is not valid TOML: {error}") from None


def _normalise_keys(table: Mapping[str, object], path: Path) -> dict[str, object]:
    normal: dict[str, object] = {}
    for key, value in table.items():
        if normalise(key) in normal:
            raise ConfigError(f"{path}: '{normalise(key)}' is set twice, in two spellings")
        normal[normalise(key)] = value
    return normal
