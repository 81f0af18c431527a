"""Blocking on equal names."""

import unicodedata
from itertools import chain

import numpy as np

from linkwright.blocking.base import BlockingStrategy, from_hits
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity, label_texts
from linkwright.core.errors import require_positive, warn
from linkwright.core.fields import field_texts
from linkwright.core.source import EntitySource
from linkwright.kernels.groups import expand_ranges
from linkwright.text.normalise import exact_key

_FIRST_PAGE = 100


class ExactMatch(BlockingStrategy):
    """Proposes the targets that share a label with the source, all scored 1.

    Case, Unicode form and underscore against space do not count. An `EntitySource` may be
    stricter, so it is asked for each usual spelling, and its order is kept.

    Args:
        top_k: The most candidates for one source; `None` for all. The first time that this
            cuts any, the blocker warns.
    """

    _warned = False

    def __init__(self, top_k: int | None = 100) -> None:
        self.top_k = None if top_k is None else require_positive("top_k", top_k)

    def candidates(self, source: Entities, target: Entities | EntitySource) -> Candidates:
        # Both ways fetch one more than the cap, which shows whether it cut any.
        if isinstance(target, EntitySource):
            found = self._search(source, target)
        else:
            found = self._join(source, target)
        if self.top_k is None:
            return found
        cut = np.count_nonzero(np.diff(found.offsets) > self.top_k)
        if cut and not self._warned:
            self._warned = True
            warn(
                f"top_k={self.top_k} cut the exact matches of {cut:,} of {len(source):,} sources; "
                "raise it, or in Python set it to None, to keep them all"
            )
        return found.keep(found.ranks <= self.top_k)

    def _join(self, source: Entities, target: Entities) -> Candidates:
        left, right = field_texts(source, "label"), field_texts(target, "label")
        keys = {"": 0}
        left_keys, right_keys = (
            np.array([keys.setdefault(exact_key(t), len(keys)) for t in side.distinct], np.int64)
            for side in (left, right)
        )
        named = np.column_stack((right_keys[right.codes], right.owners))
        key, member = np.unique(named[named[:, 0] > 0], axis=0).T
        wanted = left_keys[left.codes]
        starts = np.searchsorted(key, wanted)
        counts = np.searchsorted(key, wanted, "right") - starts
        if self.top_k is not None:
            counts = np.minimum(counts, self.top_k + 1)
        labels, places = expand_ranges(starts, counts)
        return Candidates.from_pairs(source, target, left.owners[labels], member[places])

    def _search(self, source: Entities, target: EntitySource) -> Candidates:
        labels = field_texts(source, "label")
        spellings = [_spellings(label) for label in labels.distinct]
        queries = list(dict.fromkeys(chain.from_iterable(spellings)))
        answers: dict[str, list[Entity]] = {}
        page = _FIRST_PAGE if self.top_k is None else self.top_k + 1
        while queries:
            unfinished = []
            for query, found in zip(queries, target.search_batch(queries, page), strict=True):
                answers[query] = _named(found, query)
                # A fuzzy source fills any page, so ask again only while exact hits keep coming.
                if self.top_k is None and len(found) >= page and _named(found[page // 2 :], query):
                    unfinished.append(query)
            queries, page = unfinished, 4 * page

        by_label = [{hit.id: hit for q in each for hit in answers[q]} for each in spellings]
        return from_hits(source, labels, [hits.values() for hits in by_label])


def _spellings(label: str) -> list[str]:
    key = exact_key(label)
    cases = [label.strip().replace("_", " "), key, key.capitalize(), key.title(), key.upper()]
    variants = [
        unicodedata.normalize(form, case.replace(" ", gap))
        for form in ("NFC", "NFD")
        for case in cases
        for gap in " _"
    ]
    return list(dict.fromkeys([label, *variants])) if key else []


def _named(hits: list[Entity], name: str) -> list[Entity]:
    key = exact_key(name)
    return [hit for hit in hits if key in map(exact_key, label_texts(hit))]
