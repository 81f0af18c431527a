"""The page of links and their evidence."""

from collections.abc import Sequence

import numpy as np

from linkwright.core.explanations import Explanation, Rival
from linkwright.core.links import Links, explain_sources
from linkwright.core.system.files import PathLike
from linkwright.report.items import MOST_ROWS, Cell, Items
from linkwright.report.page import clipped, write_page

_HEADINGS = ["Source", "Target", "Evidence", "Runner-up"]


def write_explanations(
    links: Links,
    path: PathLike,
    *,
    sources: Sequence[str] | None = None,
    target: str | None = None,
    title: str = "Links",
) -> None:
    """Write links with their evidence as one HTML file that works offline.

    Args:
        sources: The ids to explain. By default all, or 2,000 spread evenly over them.
        target: Explain each source's pair with this candidate, in place of its links.
    """
    asked = len(links.source if sources is None else sources)
    if sources is None:
        spread = np.linspace(0, asked, min(asked, MOST_ROWS), endpoint=False).astype(int)
        sources = [links.source.ids[row] for row in spread]
    found = list(explain_sources(links, sources, target))
    rows: list[tuple[str, list[Cell]]] = [(each.status, _cells(each)) for each in found]
    statuses = [status for status, _ in rows]
    counts = {status: statuses.count(status) for status in sorted(set(statuses))}
    items = Items(_HEADINGS, rows, counts, len(rows))
    write_page("explanations.html", path, title=title, items=items, shown=len(sources), asked=asked)


def _cells(found: Explanation) -> list[Cell]:
    return [
        _named(found.source_id, found.source_label),
        _named(found.target_id or "", found.target_label),
        Cell(explanation=found),
        _rival(found.runner_up),
    ]


def _named(id_: str, label: str | None) -> Cell:
    return Cell(clipped(label), clipped(id_)) if label and label != id_ else Cell(clipped(id_))


def _rival(rival: Rival | None) -> Cell:
    if rival is None:
        return Cell()
    return Cell(clipped(rival.label or rival.id), f"{clipped(rival.id)}, score {rival.score:.2f}")
