"""How several commands share one set of inputs and options."""

import inspect
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any, TypeAlias

import typer
from typer.core import TyperCommand

from linkwright.cli.files import with_files
from linkwright.core.errors import InputError
from linkwright.core.system.threads import limited_threads

Command: TypeAlias = Callable[..., None]
_ON_CLUSTERS = "--dedupe"
_UsageError: Any = typer.BadParameter.__base__  # which Typer does not export


def with_options(declared: Command, holder: Callable[..., Any]) -> Callable[[Command], Command]:
    """Show Typer the parameters of `declared` in place of a command's first, which holds them."""
    shared = list(inspect.signature(declared).parameters.values())

    def decorate(command: Command) -> Command:
        _, *own = inspect.signature(command).parameters.values()

        @wraps(command)
        def run(**given: Any) -> None:
            # Before the command imports Polars.
            with limited_threads(given["jobs"]):
                command(holder({p.name: given.pop(p.name) for p in shared}), **given)

        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared)]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in parameters}
        return run

    return decorate


def or_on_clusters(command: Command) -> type[TyperCommand]:
    """Return a kind of command that gives way to this one for `--dedupe`, one table or a store."""

    def on_clusters(name: str, arguments: list[str], parent: Any) -> Any:
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        app.command()(with_files(command))
        others = [argument for argument in arguments if argument != _ON_CLUSTERS]
        return typer.main.get_command(app).make_context(f"{name} {_ON_CLUSTERS}", others, parent)

    class Either(TyperCommand):
        def make_context(self, info_name: Any, args: Any, parent: Any = None, **extra: Any) -> Any:
            if _ON_CLUSTERS in args:
                return on_clusters(info_name, args, parent)
            try:
                return super().make_context(info_name, list(args), parent, **extra)
            except _UsageError:
                with suppress(_UsageError):
                    context = on_clusters(info_name, args, parent)
                    if len(context.params["tables"] or ()) + bool(context.params["store"]) == 1:
                        return context
                raise

    return Either


def refuse_overwriting(output: Path, inputs: Iterable[Path | None]) -> None:
    """Stop if an output would replace an input."""
    try:
        clash = output.is_file() and any(p and p.exists() and p.samefile(output) for p in inputs)
    except OSError as error:
        raise InputError(error.filename, f"cannot open: {error.strerror}") from error
    if clash:
        raise InputError(output, "this is one of the inputs; choose another name for the output")
