"""`linkwright compare`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from linkwright.cli.scoring import GATE_FAILED, Options, exit_on, with_options


@with_options
def compare(
    systems: Annotated[
        list[Path],
        typer.Argument(metavar="A B [C...]", help="The systems' outputs, the baseline first."),
    ],
    gold: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The right answers. conlleval files hold their own."),
    ] = None,
    metric: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Test this metric only. Repeatable.  [default: all but calibration]",
        ),
    ] = None,
    all_pairs: Annotated[
        bool, typer.Option("--all-pairs", help="Test every pair, not only against the baseline.")
    ] = False,
    errors: Annotated[
        bool, typer.Option("--errors", help="List every item fixed or broken, not just the first.")
    ] = False,
    fail_on_regression: Annotated[
        bool,
        typer.Option(
            "--fail-on-regression",
            help=f"Exit with {GATE_FAILED} if a system is significantly worse than the baseline.",
        ),
    ] = False,
    *,
    options: Options,
) -> None:
    """Say whether one system is really better than another, and where."""
    from linkwright.eval.links.training import with_seen
    from linkwright.eval.stats import comparison, gates
    from linkwright.eval.stats.text import format_comparison

    if len(systems) < 2:
        raise typer.BadParameter("give at least two systems' files, the baseline first")
    floors = gates.parse_floors(options.fail_under or ())
    kind = options.kind_of(systems[0], gold)
    reports = {name: options.score(path, gold, kind) for name, path in _named(systems).items()}
    if options.train:
        reports = {name: with_seen(r, options.train, kind) for name, r in reports.items()}
    first = next(iter(reports.values()))
    result = comparison.compare(
        reports,
        metrics=[gates.metric_named(name, first) for name in metric or ()],
        by=options.slice_columns() if options.by else None,
        all_pairs=all_pairs,
        confidence=options.confidence,
        seed=options.seed,
    )
    failures = gates.comparison_failures(result, floors, on_regression=fail_on_regression)
    if options.html:
        from linkwright.report import write_comparison

        write_comparison(result, options.html, title=" against ".join(reports))
    if options.as_json:
        print(json.dumps({"kind": kind, **result.to_dict()}, indent=2, allow_nan=False))
    else:
        print(format_comparison(result, every_item=errors))
    exit_on(failures)


def _named(paths: Sequence[Path]) -> dict[str, Path]:
    """Name each system by its file, with the folder or a number where that is not enough."""
    for names in ([path.name for path in paths], [str(path) for path in paths]):
        if len(set(names)) == len(paths):
            return dict(zip(names, paths, strict=True))
    return {f"{path} ({number})": path for number, path in enumerate(paths, 1)}
