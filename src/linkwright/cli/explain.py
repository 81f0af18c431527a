"""`linkwright explain`."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Option

from linkwright.cli.dedupe import Deduping, with_deduping
from linkwright.cli.link import Linking, with_linking
from linkwright.core.errors import LinkwrightError, import_extra
from linkwright.core.explanations import Explanation


@with_linking
def explain(
    linking: Linking,
    sources: Annotated[
        list[str] | None,
        Option("--source", metavar="ID", help="The source to explain; repeatable. By default all."),
    ] = None,
    candidate: Annotated[
        str | None,
        Option(
            "--target", metavar="ID", help="Explain the pair with this candidate, linked or not."
        ),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object on each line.")] = False,
    html: Annotated[Path | None, Option(help="Write a page here, in place of the text.")] = None,
) -> None:
    """Link SOURCE to TARGET as `link` does, and show the evidence for each link.

    Given one table, or --dedupe, it explains clusters: see explain --dedupe --help.
    """
    from linkwright.core.links import explain_sources

    if candidate is not None and not sources:
        raise LinkwrightError("--target needs the source of the pair (--source)")
    if html is not None:
        linking.refuse_overwriting(html)
        import_extra("jinja2", "report")
    links = linking.run()
    if html is not None:
        from linkwright.report import write_explanations

        title = f"{links.source.origin.name} to {linking.options['target'].name}"
        write_explanations(links, html, sources=sources or None, target=candidate, title=title)
        if not as_json:
            return
    found = explain_sources(links, sources or links.source.ids, candidate)
    # A wrong id must stop the command before anything is printed.
    _print(list(found) if sources else found, as_json)


@with_deduping
def explain_clusters(
    deduping: Deduping,
    sources: Annotated[
        list[str] | None,
        Option(
            "--source",
            metavar="ID",
            help="The row to explain; repeatable. By default all that have duplicates.",
        ),
    ] = None,
    other: Annotated[
        str | None,
        Option("--target", metavar="ID", help="The row to set it beside; by default its nearest."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object on each line.")] = False,
) -> None:
    """Cluster the rows as `dedupe` does, and say why two are together or are not."""
    if other is not None and not sources:
        raise LinkwrightError("--target needs the first row of the pair (--source)")
    if deduping.options["store"] and deduping.options["tables"]:
        raise LinkwrightError("give tables or a store to explain, not both")
    clusters = deduping.run(saves=False)
    _print(
        [clusters.explain(id_, other) for id_ in sources] if sources else clusters.explanations(),
        as_json,
    )


def _print(explanations: Iterable[Explanation], as_json: bool) -> None:
    from linkwright.formats.tables.files import write_stdout

    for place, each in enumerate(explanations):
        text = json.dumps(each.to_json()) if as_json else "\n" * bool(place) + str(each)
        write_stdout(f"{text}\n".encode())
