"""The errors and the warning that Linkwright raises."""

import importlib
import json
import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import TypeVar

from linkwright.core.system.addresses import without_passwords

_Value = TypeVar("_Value")


class LinkwrightError(ValueError):
    """A problem that the user can fix. The command prints it as one line."""


class InputError(LinkwrightError):
    """Bad input, located by its file and, where there is one, its line."""

    def __init__(self, path: str | os.PathLike[str], cause: str, line: int | None = None) -> None:
        self.path = without_passwords(os.fspath(path))
        super().__init__(self.path, cause, line)
        self.cause = cause
        self.line = line

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}, line {self.line}"
        return f"{place}: {self.cause}"


class MissingExtraError(LinkwrightError, ImportError):
    """An optional dependency is not installed."""


class LinkwrightWarning(UserWarning):
    """The result stands, but may not be what the user meant."""


def warn(message: str) -> None:
    """Raise a `LinkwrightWarning`."""
    warnings.warn(without_passwords(message), LinkwrightWarning, stacklevel=3)


@contextmanager
def silence() -> Iterator[None]:
    """Hold back our notes and warnings, for a look at data that will be read again."""
    logger = logging.getLogger("linkwright")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", LinkwrightWarning)
            yield
    finally:
        logger.setLevel(level)


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that an extra provides, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"this needs {module}: install the '{extra}' extra with {_install_command(extra)}"
        ) from error


def _install_command(extra: str) -> str:
    """Name the wheel or git commit that this copy came from, as its installer recorded it."""
    from importlib import metadata

    try:
        origin = json.loads(metadata.distribution("linkwright").read_text("direct_url.json") or "")
        if vcs := origin.get("vcs_info"):
            url = f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
            return f'pip install "linkwright[{extra}] @ {url}"'
        if "archive_info" in origin:
            return f'pip install "linkwright[{extra}] @ {origin["url"]}"'
    except (metadata.PackageNotFoundError, KeyError, ValueError):
        pass
    return f'pip install ".[{extra}]" in a clone of Linkwright'


def require_positive(name: str, value: int) -> int:
    """Return a count given as an option, refusing anything below 1."""
    if value < 1:
        raise LinkwrightError(f"{name} must be at least 1, not {value}")
    return value


def either(name: str, value: _Value, other_name: str, other: _Value) -> _Value:
    """Return an option that goes by two names, refusing it under both."""
    if value is not None and other is not None:
        raise LinkwrightError(f"give {name} or {other_name}, not both")
    return other if value is None else value
