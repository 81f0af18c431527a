"""`linkwright bench`."""

from pathlib import Path
from typing import Annotated

import typer

from linkwright.cli.data import DataFolder


def bench(
    datasets: Annotated[
        list[str] | None,
        typer.Argument(help="Names, as --list gives them.  [default: all on this machine]"),
    ] = None,
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME,NAME", help="The methods to run, or all.  [default: the quick ones]"
        ),
    ] = None,
    llm: Annotated[
        str | None,
        typer.Option(metavar="PROVIDER/MODEL", help="The language model for the LLM tier."),
    ] = None,
    llm_budget: Annotated[
        int | None,
        typer.Option(metavar="N", help="The most calls for one problem.  [default: 100]"),
    ] = None,
    folder: DataFolder = None,
    seed: Annotated[int, typer.Option(help="Draws the new ids, the row order and samples.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown.")] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a page that works offline.")
    ] = None,
    only_list: Annotated[
        bool, typer.Option("--list", help="List the datasets and their methods; run nothing.")
    ] = False,
) -> None:
    """Run methods on public datasets, and print their scores, time, memory and LLM calls."""
    from linkwright.bench import run_named
    from linkwright.eval.harness.text import format_json, format_markdown, format_table

    if as_json + markdown + only_list > 1:
        raise typer.BadParameter("give only one of --json, --markdown and --list")
    if only_list:
        print(_listing())
        return
    methods = [name.strip() for given in method or [] for name in given.split(",")]
    if html is not None:  # before the runs, so that a missing extra costs no time
        from linkwright.report import write_benchmarks
    results = run_named(
        datasets or [], methods, data=folder, seed=seed, llm=llm, llm_budget=llm_budget
    )
    print((format_json if as_json else format_markdown if markdown else format_table)(results))
    if html is not None:
        write_benchmarks(results, html, title="Linkwright benchmarks")
    if any(result.error is not None for result in results):
        raise typer.Exit(1)


def _listing() -> str:
    from linkwright.bench.catalogue import BENCHMARKS, METHODS
    from linkwright.eval.text import text_table

    rows = [("dataset", "task", "methods", "protocol")]
    for name, benchmark in BENCHMARKS.items():
        suited = (key for key, method in METHODS.items() if benchmark.kind in method.kinds)
        rows.append((name, benchmark.task, ", ".join(suited), benchmark.protocol))
    return text_table(rows)
