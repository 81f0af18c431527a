"""The options that `eval` and `compare` share, declared once."""

import inspect
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from linkwright.eval.report import EvaluationReport

GATE_FAILED = 3  # 1 is an error, and 2 a mistake in the arguments

logger = logging.getLogger(__name__)


def _option(text: str, metavar: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


def _flag(name: str, text: str) -> Any:
    return typer.Option(name, help=text)


@dataclass(frozen=True)
class Options:
    """How files are scored, and what is done with the scores."""

    kind: Annotated[
        str | None,
        typer.Option(
            "--as",
            metavar="KIND",
            help="pairs: every gold link is wanted. answers: any one of a source's gold links "
            "will do. ranks: how high the gold links are ranked. Also spans, relations, mentions, "
            "senses, alignments, clusters and paths.  [default: recognised from the files]",
        ),
    ] = None
    top_k: Annotated[
        list[str] | None, _option("With ranks: the k of each Hits@k.  [default: 1,5,10]", "K,K")
    ] = None
    best_answer: Annotated[
        bool, _flag("--best-answer", "With ranks: score a source by its best-ranked answer.")
    ] = False
    ties: Annotated[
        str | None,
        _option("With ranks: optimistic, realistic or pessimistic.  [default: realistic]", "RULE"),
    ] = None
    partial_gold: Annotated[
        bool, _flag("--partial-gold", "Ignore links from sources that the gold lacks.")
    ] = False
    overlap: Annotated[bool, _flag("--overlap", "With spans: any overlap is a match.")] = False
    untyped: Annotated[bool, _flag("--untyped", "With spans: ignore the labels.")] = False
    strict_tags: Annotated[
        bool, _flag("--strict-tags", "With CoNLL tags: only well-formed sequences make spans.")
    ] = False
    strict_types: Annotated[
        bool, _flag("--strict-types", "With relations: both entities' types must be right too.")
    ] = False
    nil: Annotated[bool, _flag("--nil", "With mentions: score those with no entity too.")] = False
    kb: Annotated[
        Path | None, _option("With mentions: the knowledge base, for its alternative ids.", "FILE")
    ] = None
    labels: Annotated[
        list[str] | None, _option("With spans or relations: score only these labels.", "A,B")
    ] = None
    rules: Annotated[
        Path | None, _option("With paths: mined or annotated rules, which score them.", "FILE")
    ] = None
    max_paths: Annotated[
        int | None, _option("With paths: how many of a query's count.  [default: 128]", "N")
    ] = None
    source: Annotated[Path | None, _option("The source table, for labels and --by.", "FILE")] = None
    target: Annotated[Path | None, _option("The target table, for labels and --by.", "FILE")] = None
    by: Annotated[
        list[str] | None,
        _option(
            "Score each value of a column of any of the files, or of label_length, candidates, "
            "seen or type. Repeatable.",
            "COLUMN",
        ),
    ] = None
    train: Annotated[
        Path | None, _option("The training data: score seen and unseen items apart.", "FILE")
    ] = None
    confidence: Annotated[
        float, typer.Option(metavar="LEVEL", help="The level of the intervals and tests.")
    ] = 0.95
    seed: Annotated[int, typer.Option(metavar="N", help="The seed of the resampling.")] = 0
    fail_under: Annotated[
        list[str] | None,
        _option(f"Exit with {GATE_FAILED} if a metric is lower. Repeatable.", "METRIC=VALUE"),
    ] = None
    html: Annotated[Path | None, _option("Also write a report that works offline.", "FILE")] = None
    as_json: Annotated[bool, _flag("--json", "Print one JSON object.")] = False

    def kind_of(self, predicted: Path, gold: Path | None) -> str:
        """Return how to score the files: as asked, or as their content suggests."""
        from linkwright.eval.files import detect_kind

        if self.rules and not self.kind:
            return "paths"
        return self.kind or ("mentions" if self.kb else detect_kind(predicted, gold))

    def score(self, predicted: Path, gold: Path | None, kind: str) -> "EvaluationReport":
        """Score one system's file."""
        from linkwright.eval.files import evaluate_files

        return evaluate_files(
            predicted,
            gold,
            kind=kind,
            top_k=_whole_numbers(self.top_k) if self.top_k else None,
            best_answer=self.best_answer,
            ties=self.ties,
            partial_gold=self.partial_gold,
            overlap=self.overlap,
            untyped=self.untyped,
            strict_tags=self.strict_tags,
            strict_types=self.strict_types,
            nil=self.nil,
            kb=self.kb,
            labels=_listed(self.labels) if self.labels else None,
            source=self.source,
            target=self.target,
            rules=self.rules,
            max_paths=self.max_paths,
            train=self.train if kind == "paths" else None,
        )

    def slice_columns(self, built_in: Sequence[str] = ()) -> list[str]:
        """Name the columns to slice by: those asked for, then the given built-in ones."""
        return list(dict.fromkeys([*(self.by or ()), *["seen"] * bool(self.train), *built_in]))


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of `Options` in place of the command's `options` parameter."""

    @wraps(command)
    def run(**given: Any) -> None:
        options = Options(**{field.name: given.pop(field.name) for field in fields(Options)})
        command(**given, options=options)

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "options"]
    shared = inspect.signature(Options).parameters.values()
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in parameters}
    return run


def exit_on(failures: Sequence[str]) -> None:
    """Name each gate that failed, and exit if any did."""
    for failure in failures:
        logger.error("failed: %s", failure)
    if failures:
        raise typer.Exit(GATE_FAILED)


def _listed(values: list[str]) -> list[str]:
    return [part.strip() for part in ",".join(values).split(",")]


def _whole_numbers(values: list[str]) -> list[int]:
    try:
        return [int(part) for part in _listed(values)]
    except ValueError:
        message = f"expected whole numbers such as 1,10, not {','.join(values)!r}"
        raise typer.BadParameter(message, param_hint="--top-k") from None
