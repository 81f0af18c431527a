"""What the explainers share: finding a pair again, and quoting its texts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np
import polars as pl
from rapidfuzz import fuzz, utils

from linkwright.core.arrays import Floats, Ints
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.entity import Entity, label_texts
from linkwright.core.explanations import Account, Evidence
from linkwright.kernels.belief import LOG_ODDS_LIMIT
from linkwright.text.normalise import local_name, words

_LONGEST_QUOTE = 100
_MOST_LISTED = 6
_MOST_LABELS = 30


@dataclass(frozen=True, eq=False)
class ScoredPairs:
    """The pairs in the order in which they were scored, sorted by source."""

    source: Entities
    target: Entities
    rows: Ints
    columns: Ints

    @classmethod
    def of(cls, candidates: Candidates) -> "ScoredPairs":
        """Take the order of these candidates."""
        return cls(candidates.source, candidates.target, candidates.sources, candidates.targets)

    def find(self, source: Entity, target: Entity) -> int | None:
        """Return a pair's place, if it was scored."""
        row = self.source.positions[source.id]
        start, end = np.searchsorted(self.rows, [row, row + 1])
        found = np.flatnonzero(self.columns[start:end] == self.target.positions.get(target.id, -1))
        return int(start + found[0]) if len(found) else None


def at(terms: Mapping[str, Floats], pair: int) -> dict[str, float]:
    """Return one pair's value of each term."""
    return {name: float(values[pair]) for name, values in terms.items()}


def take(terms: dict[str, float], *names: str) -> float:
    """Remove these terms and return their sum, so that each is counted once."""
    return float(sum(terms.pop(name, 0.0) for name in names))


def remaining(terms: Mapping[str, float], details: Mapping[str, str]) -> list[Evidence]:
    """Return a piece for each term that no group took."""
    return [
        Evidence(name.replace("_", " "), details.get(name, ""), amount)
        for name, amount in terms.items()
    ]


def contested(evidence: list[Evidence], intercept: float, head_start: float) -> Account:
    """Return the account of a pair whose own log-odds went on to a `Competition`."""
    own = intercept + sum(piece.amount or 0 for piece in evidence)
    excess = own - float(np.clip(own, -LOG_ODDS_LIMIT, LOG_ODDS_LIMIT))
    limit = Evidence("limit", f"log-odds count up to {LOG_ODDS_LIMIT:g} either way", -excess)
    return Account([*evidence, limit], intercept + head_start, competes=True, exclusive=True)


def name_of(side: Entities, id_: str) -> str:
    """Return a node's name, or failing that its id."""
    position = side.positions.get(id_)
    return (None if position is None else side.names[position]) or local_name(id_)


def folded(*texts: str) -> list[str]:
    """Return each text's words as the scorers read them."""
    return words(pl.Series(texts, dtype=pl.String)).to_list()


def quoted(value: object) -> str:
    """Quote a text, or a list of them, on one short line."""
    parts = value if isinstance(value, list) else ["" if value is None else value]
    text = " ".join("; ".join(map(str, parts)).split())
    return f'"{text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 3] + "..."}"'


def versus(ours: object, theirs: object) -> str:
    """Quote the two sides' values."""
    return f"{quoted(ours)} {'=' if ours == theirs else 'vs'} {quoted(theirs)}"


def listed(items: Iterable[str]) -> str:
    """Join the first few items, and count the others."""
    distinct = list(dict.fromkeys(items))
    more = len(distinct) - _MOST_LISTED
    return ", ".join(distinct[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def shared_words(ours: str, theirs: str) -> str:
    """Name the words that two texts share, the longest first."""
    left, right = (text.split() for text in folded(ours, theirs))
    both = sorted(set(left) & set(right), key=lambda word: (-len(word), word))
    return f"both have {listed(both)}" if both else "no whole word is shared"


def closest_labels(source: Entity, target: Entity) -> tuple[str, str]:
    """Return the two labels that are spelled most alike."""
    pairs = product(*(label_texts(side)[:_MOST_LABELS] or [""] for side in (source, target)))
    _, closest = max(
        ((fuzz.token_sort_ratio(a, b, processor=utils.default_process), (a, b)) for a, b in pairs),
        key=lambda scored: scored[0],
    )
    return closest
