"""`linkwright reason`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from linkwright.cli.options import Jobs

if TYPE_CHECKING:
    from linkwright.linkers.completion import AnsweredQuery

_REASONS_SHOWN = 3


def _option(text: str, metavar: str = "FILE") -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


def reason(
    train: Annotated[
        Path, typer.Argument(metavar="TRAIN", help="The graph: tab-separated triples, or RDF.")
    ],
    query: Annotated[
        list[str] | None, _option('"HEAD RELATION ?" or "? RELATION TAIL". Repeatable.', "QUERY")
    ] = None,
    valid: Annotated[
        Path | None, _option("True triples that filter the ranks; scored if there is no --test.")
    ] = None,
    test: Annotated[Path | None, _option("Held-out triples to score.")] = None,
    rules: Annotated[Path | None, _option("Apply this AnyBURL rule file; mine nothing.")] = None,
    save_rules: Annotated[Path | None, _option("Write the rules as an AnyBURL file.")] = None,
    save_paths: Annotated[
        Path | None, _option("Write the scored triples' paths, for eval --as paths.")
    ] = None,
    labels: Annotated[
        list[Path] | None, _option("Names for ids: id<TAB>label lines, or JSON. Repeatable.")
    ] = None,
    top_k: Annotated[int, typer.Option(metavar="K", help="Answers for each query.")] = 10,
    known: Annotated[
        bool, typer.Option("--list-known", help="Also list answers that the graph already holds.")
    ] = False,
    budget: Annotated[
        float | None, _option("The work to spend on mining, as a multiple of the default.", "X")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The seed of the mining.")] = 0,
    jobs: Jobs = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Complete a graph with mined rules, and show the paths behind each answer."""
    if not (query or valid or test or save_rules):
        raise typer.BadParameter("give --query, --test, --valid or --save-rules")
    from linkwright.eval.stats.confidence import interval_records, intervals
    from linkwright.eval.stats.text import format_scores
    from linkwright.eval.text import printable
    from linkwright.linkers import completion

    result = completion.reason(
        train,
        query or (),
        valid=valid,
        test=test,
        rules=rules,
        labels=labels or (),
        top_k=top_k,
        known=known,
        save_rules=save_rules,
        save_paths=save_paths,
        budget=budget,
        seed=seed,
        jobs=jobs,
    )
    found = {name: intervals(report) for name, report in result.reports.items()}
    if as_json:
        record = result.to_dict()
        for name, ranges in found.items():
            record[name]["intervals"] = interval_records(ranges)
        print(json.dumps(record, indent=2, allow_nan=False))
        return
    sections = ["\n".join(map(printable, _lines(asked))) for asked in result.queries]
    sections += [
        f"Scores of the {name} triples\n{format_scores(report, found[name], 0.95)}"
        for name, report in result.reports.items()
    ]
    print("\n\n".join(sections or [f"Rules written: {len(result.reasoner.rules):,}."]))


def _lines(query: "AnsweredQuery") -> Iterator[str]:
    yield query.text
    if not query.answers:
        yield "No rule gives a new answer."
    for place, answer in enumerate(query.answers, 1):
        name = answer.id if answer.label == answer.id else f"{answer.label} ({answer.id})"
        yield f"{place:>2}. {name}  score {answer.score:.3f}"
        for rule, _, path in answer.reasons[:_REASONS_SHOWN]:
            yield f"    {rule.confidence:.3f}  {rule.text}"
            if path:
                yield f"           {path}"
