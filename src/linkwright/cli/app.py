"""The `linkwright` command: its subcommands, and how problems reach the terminal."""

import _thread
import atexit
import errno
import gc
import io
import logging
import os
import re
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated

import typer

from linkwright import __version__
from linkwright.cli.files import hide_passwords, with_files
from linkwright.cli.sharing import or_on_clusters
from linkwright.core.errors import LinkwrightError, LinkwrightWarning

# How libraries in other languages, the loader and threads say it.
_NO_MEMORY = re.compile(
    r"(?i)(can(no|')t|failed to|unable to) allocate|bad_alloc|out of memory|failed to map segment"
    r"|can't start new thread|could not spawn threads"
)

_COMMANDS = (
    *("link", "dedupe", "explain", "serve", "review", "train", "index", "reason", "eval"),
    *("compare", "bench", "data"),
)
# Imports make many objects and little garbage, which Python would search for again and again.
_OBJECTS_PER_COLLECTION = 200_000
_PAUSE_SECONDS = 0.01


def make_app(wanted: str | None = None) -> typer.Typer:
    """Return the command with all its subcommands, or with the only one that will be run."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    for name in [wanted] if wanted in _COMMANDS else _COMMANDS:
        function = "evaluate" if name == "eval" else name
        module = import_module(f"{__package__}.{function}")
        command = getattr(module, function)
        if name not in ("bench", "data"):
            command = with_files(command, prints_table=name in ("link", "dedupe"))
        on_clusters = getattr(module, f"{name}_clusters", None)
        app.command(name, cls=on_clusters and or_on_clusters(on_clusters))(command)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(f"linkwright {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Say which thing is which, and how sure that is."""


class _Terminated(BaseException):
    """A signal asked the process to end."""


def main(arguments: list[str] | None = None) -> None:
    """Run the command. Notes, warnings and errors go to stderr, one line each."""
    if arguments is None:  # the process is ours
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        atexit.register(gc.freeze)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # on Windows a pipe has a narrow code page
            stream.reconfigure(
                encoding=None if stream.isatty() else "utf-8", errors="backslashreplace"
            )
    logger, handler = logging.getLogger("linkwright"), logging.StreamHandler(sys.stderr)
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    shown, addresses = hide_passwords(sys.argv[1:] if arguments is None else arguments)
    try:
        with warnings.catch_warnings(), _tidying_on_signals():
            warnings.simplefilter("default", LinkwrightWarning)
            warnings.showwarning = lambda message, *_, **__: logger.warning("warning: %s", message)
            try:
                app = make_app(next(iter(shown), None))
                # Left to itself, Typer expands wildcards on Windows.
                app(shown if addresses else arguments, prog_name="linkwright", obj=addresses)
            finally:
                sys.stdout.flush()
    except BaseException as error:
        if (message := _message(error)) is None:
            raise
        if message:
            logger.error("error: %s", message)
        try:
            sys.stdout.flush()
        except OSError:  # Python would complain again while flushing at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    finally:
        logger.removeHandler(handler)
        logger.setLevel(logging.NOTSET)
        logger.propagate = True


def _message(error: BaseException) -> str | None:
    """Say what went wrong, or return `None` for an exit or a fault of our own."""
    if isinstance(error, BrokenPipeError):
        return ""  # the reader left, as `head` does
    if isinstance(error, LinkwrightError):
        return str(error)
    if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)):
        return "out of memory: close other programs, or give fewer --jobs or a part of the source"
    if isinstance(error, OSError) and error.strerror:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        place = error.filename or ("cannot write the output" if is_full else "cannot go on")
        return f"{place}: {error.strerror}"
    return None


@contextmanager
def _tidying_on_signals() -> Iterator[None]:
    """Unwind on SIGTERM as on Ctrl-C, so that no temporary file is left, and then end by it."""

    def stop(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # a second one does not wait
        raise _Terminated(number)

    def ask_again(lost: "sys.UnraisableHookArgs") -> None:
        """Python drops what is raised in a finaliser, or in a callback such as Numba's."""
        error = lost.exc_value
        if not isinstance(error, _Terminated | KeyboardInterrupt):
            usual_hook(lost)
            return
        number = error.args[0] if isinstance(error, _Terminated) else signal.SIGINT
        if number in caught:
            signal.signal(number, stop)
        threading.Timer(_PAUSE_SECONDS, _thread.interrupt_main, [number]).start()

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    is_main = threading.current_thread() is threading.main_thread()
    caught = [n for n in numbers if is_main and signal.getsignal(n) == signal.SIG_DFL]
    for number in caught:
        signal.signal(number, stop)
    usual_hook, sys.unraisablehook = sys.unraisablehook, ask_again
    try:
        yield
    except _Terminated as terminated:
        signal.raise_signal(terminated.args[0])
    finally:
        sys.unraisablehook = usual_hook
        for number in caught:
            signal.signal(number, signal.SIG_DFL)
