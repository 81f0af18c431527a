"""What any command's file arguments may be besides a path: `-`, `FILE#NAME` or an address."""

import inspect
import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

from linkwright.core.errors import InputError, LinkwrightError
from linkwright.core.system.addresses import ADDRESS, Address, hidden
from linkwright.core.system.encodings import assumed_encoding
from linkwright.core.system.threads import limited_threads

# The parameters that name what a command writes.
_OUTPUTS = ("output", "rejected_output", "merged", "changes", "html", "save_rules", "save_paths")
_STREAM = Path("-")
_PANEL = "Files"


def hide_passwords(arguments: list[str]) -> tuple[list[str], dict[Path, str | Address]]:
    """Return arguments that a usage error may quote, and the address that each path stands for."""
    shown, addresses = [], {}
    for argument in arguments:
        if found := ADDRESS.search(argument):
            address = hidden(argument[found.start() :])
            addresses[Path(str(address))] = address
            argument = argument[: found.start()] + str(address)
        shown.append(argument)
    return shown, addresses


def _options(
    invocation: Context,
    encoding: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The encoding of files that are not UTF-8, such as cp850; by default guessed.",
            rich_help_panel=_PANEL,
        ),
    ] = None,
    input_format: Annotated[
        str | None,
        Option(
            metavar="EXTENSION",
            help="The format of the input given as -, such as csv, ttl or txt.",
            rich_help_panel=_PANEL,
        ),
    ] = None,
    output_format: Annotated[
        str | None,
        Option(
            metavar="EXTENSION",
            help="The format of the output given as -, such as jsonl or sssom.tsv; by default tsv.",
            rich_help_panel=_PANEL,
        ),
    ] = None,
) -> None:
    """Declare the options. Only the signature is used."""


def with_files(command: Callable[..., None], *, prints_table: bool = False) -> Callable[..., None]:
    """Give a command the options about files, and paths that it can use as any others.

    Args:
        prints_table: Its `output` is a table, which goes to standard output if it is `None`.
    """

    @wraps(command)
    def run(
        invocation: Context,
        encoding: str | None,
        input_format: str | None,
        output_format: str | None,
        **given: Any,
    ) -> None:
        given = _mapped(given, lambda _, path: (invocation.obj or {}).get(path, path))
        if prints_table and given["output"] in (None, _STREAM):
            given["output"] = _STREAM if output_format else None
        elif given.get("output") == _STREAM:
            raise LinkwrightError("this command cannot write to standard output: give -o a name")
        _refuse_overwriting(_paths(given))
        # Looking a format up loads Polars, which fixes its threads then.
        jobs = given.get("jobs") if input_format or output_format else None
        with (
            limited_threads(jobs),
            assumed_encoding(encoding),
            _streams(given, input_format, output_format) as ready,
        ):
            # Typer fills only one parameter with its context.
            command(**ready | {p.name: invocation for p in own if p.annotation is Context})

    own, shared = (inspect.signature(f).parameters.values() for f in (command, _options))
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in parameters}
    return run


def _mapped(given: dict[str, Any], change: Callable[[str, Path], Path]) -> dict[str, Any]:
    def changed(name: str, value: Any) -> Any:
        if isinstance(value, list):
            return [changed(name, item) for item in value]
        return change(name, value) if isinstance(value, Path) else value

    return {name: changed(name, value) for name, value in given.items()}


def _paths(given: dict[str, Any]) -> list[tuple[str, Path]]:
    listed = ((name, v if isinstance(v, list) else [v]) for name, v in given.items())
    return [(name, v) for name, values in listed for v in values if isinstance(v, Path)]


def _refuse_overwriting(paths: list[tuple[str, Path]]) -> None:
    """Stop if an output is a named table that is read, or the whole file that holds one."""
    named = (str(path).partition("#") for name, path in paths if name not in _OUTPUTS)
    read = [(os.path.realpath(file), table.casefold()) for file, _, table in named if table]
    for path in (path for name, path in paths if name in _OUTPUTS):
        file, _, table = str(path).partition("#")
        if any(os.path.realpath(file) == f and table.casefold() in ("", t) for f, t in read):
            raise InputError(
                path, "this holds one of the inputs; choose another name for the output"
            )


@contextmanager
def _streams(
    given: dict[str, Any], input_format: str | None, output_format: str | None
) -> Iterator[dict[str, Any]]:
    """Stand a temporary file in for each `-`, since most readers look at a file more than once."""
    streams = [name for name, path in _paths(given) if path == _STREAM]
    outputs = [name for name in streams if name in _OUTPUTS]
    inputs = [name for name in streams if name not in _OUTPUTS]
    for role, names, format in ("input", inputs, input_format), ("output", outputs, output_format):
        if len(names) > 1:
            raise LinkwrightError(f"only one {role} can be -")
        if format and not names:
            raise LinkwrightError(f"--{role}-format is for an {role} that is given as -")
    if not streams:
        yield given
        return
    with tempfile.TemporaryDirectory() as folder, _unsaid(folder + os.sep):
        read = Path(folder, "stdin" + _suffix(input_format))
        usual = "html" if outputs == ["html"] else "tsv"
        written = Path(folder, "stdout" + _suffix(output_format or usual))
        if inputs:
            with read.open("wb") as file:
                shutil.copyfileobj(sys.stdin.buffer, file)
        yield _mapped(given, lambda n, p: p if p != _STREAM else written if n in outputs else read)
        if written.exists():
            sys.stdout.flush()
            with written.open("rb") as file:
                shutil.copyfileobj(file, sys.stdout.buffer)


def _suffix(format: str | None) -> str:
    if format is None:
        return ""
    from linkwright.formats.annotated.prose import SUFFIXES
    from linkwright.formats.io.streams import plain_name
    from linkwright.formats.registry import BY_NAME, FORMATS

    name = format.lower().removeprefix(".")
    known = [suffix for each in FORMATS for suffix in each.suffixes] + list(SUFFIXES)
    if plain_name(f"a.{name}")[1:] in known:
        return f".{name}"
    if name in BY_NAME:  # a format with no extension of its own is known by its content
        return next(iter(BY_NAME[name].suffixes), "")
    choices = ", ".join(sorted({suffix[1:] for suffix in known}))
    raise LinkwrightError(f"no format {format!r}: choose from {choices}")


@contextmanager
def _unsaid(folder: str) -> Iterator[None]:
    """Keep the temporary folder out of notes, warnings and errors."""

    def shorten(record: logging.LogRecord) -> bool:
        record.msg, record.args = record.getMessage().replace(folder, ""), ()
        return True

    for handler in (handlers := logging.getLogger("linkwright").handlers):
        handler.addFilter(shorten)
    try:
        yield
    except LinkwrightError as error:
        raise LinkwrightError(str(error).replace(folder, "")) from error
    finally:
        for handler in handlers:
            handler.removeFilter(shorten)
