"""`linkwright eval`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from linkwright.cli.scoring import Options, exit_on, with_options


@with_options
def evaluate(
    predicted: Annotated[
        Path,
        typer.Argument(
            metavar="PREDICTED", help="Any system's links, rankings, spans, relations or senses."
        ),
    ],
    gold: Annotated[
        Path | None,
        typer.Argument(metavar="GOLD", help="The right ones. A conlleval file holds its own."),
    ] = None,
    errors: Annotated[bool, typer.Option("--errors", help="List the errors.")] = False,
    built_in: Annotated[
        bool, typer.Option("--slices", help="Score every built-in slice that applies.")
    ] = False,
    *,
    options: Options,
) -> None:
    """Score any system's output against the right answers."""
    from linkwright.eval.completion.paths import times_100
    from linkwright.eval.links.training import with_seen
    from linkwright.eval.stats.confidence import interval_records, intervals
    from linkwright.eval.stats.gates import parse_floors, under_floors
    from linkwright.eval.stats.slicing import built_in_columns, slices
    from linkwright.eval.stats.text import format_scores, format_slices
    from linkwright.eval.text import error_records, format_errors

    floors = parse_floors(options.fail_under or ())
    kind = options.kind_of(predicted, gold)
    report = options.score(predicted, gold, kind)
    if options.train:
        report = with_seen(report, options.train, kind)
    failures = under_floors(report, floors)
    if kind == "paths" and not options.as_json:
        report = times_100(report)
    sampling: dict[str, Any] = {"confidence": options.confidence, "seed": options.seed}
    found = intervals(report, **sampling)
    shown = options.slice_columns(built_in_columns(report) if built_in else ())
    parts = slices(report, shown, **sampling)
    if options.html:
        from linkwright.report import write_evaluation

        title = predicted.name if gold is None else f"{predicted.name} against {gold.name}"
        every = slices(report, options.slice_columns(built_in_columns(report)), **sampling)
        write_evaluation(report, options.html, title=title, slices=every, **sampling)
    if options.as_json:
        result = {"kind": kind, **report.to_dict()}
        result |= {"intervals": interval_records(found), "confidence": options.confidence}
        if shown or built_in:
            result["slices"] = [part.to_dict() for part in parts]
        if errors:
            result["errors"] = error_records(report)
        print(json.dumps(result, indent=2, allow_nan=False))
    else:
        print(format_scores(report, found, options.confidence))
        if shown or built_in:
            print(f"\n{format_slices(parts)}")
        if errors:
            print(f"\n{format_errors(report)}")
    exit_on(failures)
