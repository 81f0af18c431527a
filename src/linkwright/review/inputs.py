"""The two sides of a review, read once, to be linked many times."""

import os
from dataclasses import replace
from typing import Any

import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError
from linkwright.core.links import Links
from linkwright.formats import read_links
from linkwright.pipeline.driver import run
from linkwright.pipeline.options import Options
from linkwright.pipeline.rejected import RejectedIds, read_rejected, refused_in
from linkwright.pipeline.tasks import choose_task
from linkwright.review.decisions import Verdict, Verdicts, accepted_pairs, rejected_pairs

_IDS = {"source_id": pl.String, "target_id": pl.String}


class Inputs:
    """The arguments of `link`. A file that changes during the review is not read again."""

    def __init__(self, source: Any, target: Any, options: dict[str, Any]) -> None:
        asked = Options(source, target, **options)
        if asked.match == "ranked" or not getattr(asked.match, "decides", True) or asked.dry_run:
            raise LinkwrightError("a review needs decided links, not a ranking or a dry run")
        self.source, self.target = asked.read_sides()
        self._options = asked.with_sides(self.source, self.target)

    def link(self, verdicts: Verdicts) -> Links:
        """Link, with the decisions added to the caller's known and rejected pairs."""
        options = self._options
        if verdicts:
            rejected = [*self._rejected(), *rejected_pairs(verdicts)] or None
            options = replace(options, known=self._known(verdicts), rejected=rejected)
        return run(options)

    def _rejected(self) -> RejectedIds:
        """Return the caller's rejected pairs, those among the known ones included."""
        options, sides = self._options, (self.source, self.target)
        pairs = [] if options.rejected is None else [*read_rejected(options.rejected, *sides)]
        if options.known is not None:
            pairs += refused_in(options.known, *sides, options.task or choose_task(*sides))
        return pairs

    def _known(self, verdicts: Verdicts) -> pl.DataFrame | None:
        rows: list[tuple[str, str | None]] = [*accepted_pairs(verdicts)]
        if rows and self.source.origin.kind in ("text", "mentions"):
            # The mention linker learns "none of these" from a row with no target.
            rows += [(s, None) for s, v in verdicts.items() if v.closed and not v.accepted]
        known = pl.DataFrame(rows, _IDS, orient="row")
        if (given := self._options.known) is not None:
            earlier = read_links(
                given,
                source_ids=self.source.ids,
                target_ids=self.target.ids if isinstance(self.target, Entities) else (),
                prefixes=(self.source.prefixes, self.target.prefixes),
                name=os.fspath(given) if isinstance(given, os.PathLike) else "known links",
            )
            pairs = earlier.select(*_IDS).iter_rows()
            standing = [verdicts.get(s, Verdict()).of(t) is not False for s, t in pairs]
            earlier = earlier.filter(pl.Series(standing, dtype=pl.Boolean))
            known = pl.concat([earlier, known], how="diagonal")
        return known if known.height else None
