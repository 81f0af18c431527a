"""The `linkwright` command: its subcommands, and how problems reach the terminal."""

import errno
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
from typing import Annotated

import typer

from linkwright import __version__
from linkwright.cli import (
    bench,
    compare,
    data,
    dedupe,
    evaluate,
    explain,
    index,
    link,
    reason,
    review,
    serve,
    train,
)
from linkwright.cli.files import hide_passwords, with_files
from linkwright.cli.sharing import or_on_clusters
from linkwright.core.errors import LinkwrightError, LinkwrightWarning

# How libraries in other languages, the loader and threads say it.
_NO_MEMORY = re.compile(
    r"(?i)(can(no|')t|failed to|unable to) allocate|bad_alloc|out of memory|failed to map segment"
    r"|can't start new thread|could not spawn threads"
)

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("link")(with_files(link.link, prints_table=True))
app.command("dedupe")(with_files(dedupe.dedupe, prints_table=True))
app.command("explain", cls=or_on_clusters(explain.explain_clusters))(with_files(explain.explain))
app.command("serve")(with_files(serve.serve))
app.command("review", cls=or_on_clusters(review.review_clusters))(with_files(review.review))
app.command("train")(with_files(train.train))
app.command("index")(with_files(index.index))
app.command("reason")(with_files(reason.reason))
app.command("eval")(with_files(evaluate.evaluate))
app.command("compare")(with_files(compare.compare))
app.command("bench")(bench.bench)
app.command("data")(data.data)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"linkwright {__version__}")
        raise typer.Exit


@app.callback()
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

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    is_main = threading.current_thread() is threading.main_thread()
    caught = [n for n in numbers if is_main and signal.getsignal(n) == signal.SIG_DFL]
    for number in caught:
        signal.signal(number, stop)
    try:
        yield
    except _Terminated as terminated:
        signal.raise_signal(terminated.args[0])
    finally:
        for number in caught:
            signal.signal(number, signal.SIG_DFL)
