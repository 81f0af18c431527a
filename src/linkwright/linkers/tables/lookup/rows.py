"""How one record's text compares with a table's rows. All statistics come from the table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise

import numpy as np
import polars as pl
from rapidfuzz import fuzz
from scipy.sparse import csr_array

from linkwright.core.arrays import Floats, Ints
from linkwright.core.entities import Entities
from linkwright.kernels.tfidf import Tfidf
from linkwright.linkers.tables.lookup.listing import Listing
from linkwright.linkers.tables.lookup.properties import numbers_clash
from linkwright.linkers.tables.lookup.terms import Terms
from linkwright.linkers.tables.records import Records
from linkwright.pipeline.judge import shipped_judges

# Log-odds against "none of them", from `scripts/lookup_weights.py --fit`.
JUDGE = shipped_judges(__package__)["name"]
_ROW_CHARS = 200
_CODE = re.compile(r"(?<!\S)(?=\S*\d)\S{4,}")
_SHORTEST_CODE_CHARS, _FULL_CODE_CHARS = 4, 6
# Unrelated things share a "1000mg", a "1080p" or a postcode, which count as the shortest code does.
_COMMONPLACE = re.compile(r"\d+0[a-z]{1,3}|\d{1,6}")
_RECORDS_PER_STEP = 1000


class _Space:
    """Texts as TF-IDF vectors, stored by term so that a query reads only its own terms."""

    def __init__(self, texts: pl.Series, ngram: int | None) -> None:
        self.model, vectors = Tfidf.fit_transform(texts, ngram)
        self.postings = csr_array(vectors.T)

    def cosines(self, groups: Sequence[Sequence[str]]) -> Iterator[Floats]:
        """Yield, for each group of queries, each text's cosine with the nearest of them."""
        for step in range(0, len(groups), _RECORDS_PER_STEP):
            part = groups[step : step + _RECORDS_PER_STEP]
            vectors = self.model.transform(pl.Series(list(chain(*part)), dtype=pl.String))
            bounds = pairwise(vectors.indptr)
            for group in part:
                best = np.zeros(self.postings.shape[1])
                for start, end in islice(bounds, len(group)):
                    found = self.postings[vectors.indices[start:end]].T @ vectors.data[start:end]
                    np.maximum(best, found, out=best)
                yield best


@dataclass(frozen=True, eq=False)
class Likeness:
    """One record's names and text, and their cosines with every label and every row."""

    names: list[str]
    whole: str
    by_label: Floats
    by_words: Floats
    by_name: Floats
    by_row: Floats


class RowIndex:
    """A table's names and whole rows, vectorised once."""

    def __init__(self, listing: Listing) -> None:
        self._labels, self._owners = listing.names["key"], listing.names["row"].to_numpy()
        self._written = listing.names["value"]
        self._whole = Records(listing.entities).whole
        self._trigrams, self._words = _Space(self._labels, 3), _Space(self._labels, None)
        self._rows = _Space(self._whole.str.head(_ROW_CHARS), 3)

    def compare(self, source: Entities, names: Sequence[list[str]]) -> Iterator[Likeness]:
        """Compare each record, given the keys of its names."""
        wholes = Records(source).whole.to_list()
        cosines = (
            self._trigrams.cosines(names),
            self._words.cosines(names),
            self._rows.cosines([[whole[:_ROW_CHARS]] for whole in wholes]),
        )
        for own, whole, by_label, by_words, by_row in zip(names, wholes, *cosines, strict=True):
            by_name = np.zeros(len(self._whole))
            np.maximum.at(by_name, self._owners, by_label)
            yield Likeness(own, whole, by_label, by_words, by_name, by_row)

    def features(self, record: Likeness, rows: Ints) -> tuple[Floats, list[str | None]]:
        """Return a line for each row, in the order of `JUDGE`, and the name that it is about."""
        found = np.zeros((len(rows), len(JUDGE.weights)))
        labels: list[str | None] = [None] * len(rows)
        for place, row in enumerate(rows.tolist()):
            start, end = self._owners.searchsorted([row, row + 1])
            if start < end:
                label = int(start + record.by_label[start:end].argmax())
                found[place] = self._pair(record, row, label)
                labels[place] = self._written[label]
        return found, labels

    def weigh(self, record: Likeness, rows: Ints) -> Terms:
        """Return the terms of each row's log-odds, before it meets its rivals."""
        features, labels = self.features(record, rows)
        terms = JUDGE.contributions(dict(zip(JUDGE.weights, features.T, strict=True)))
        return Terms(rows, labels, JUDGE.intercept, terms)

    def _pair(self, record: Likeness, row: int, label: int) -> list[float]:
        theirs = self._labels[label]
        ours = closest_name(record.names, theirs)
        spelling = fuzz.token_sort_ratio(ours, theirs)
        shared, missing = _codes(ours, self._whole[row])
        also_shared, also_missing = _codes(theirs, record.whole)
        return [
            spelling == 100 or ours.replace(" ", "") == theirs.replace(" ", ""),
            record.by_label[label],
            record.by_words[label],
            spelling / 100,
            numbers_clash(ours, theirs),
            # A bare name says nothing of a row's other cells, which must not count against it.
            record.by_label[label]
            if record.whole == ours
            else max(record.by_row[row], record.by_label[label]),
            max(shared, also_shared),
            max(missing, also_missing),
        ]


def closest_name(keys: Sequence[str], theirs: str) -> str:
    """Return the one of a record's names that is spelled most like a row's."""
    return max(keys, key=lambda key: (fuzz.token_sort_ratio(key, theirs), key))


def codes_of(key: str) -> list[str]:
    """Return the words of a name that look like a model number."""
    return _CODE.findall(key)


def _codes(name: str, text: str) -> tuple[float, float]:
    """Weigh a name's longest code that occurs in a text, and its longest that does not."""
    closed, weights = text.replace(" ", ""), {True: 0.0, False: 0.0}
    for code in codes_of(name):
        length = _SHORTEST_CODE_CHARS if _COMMONPLACE.fullmatch(code) else len(code)
        weight = min((length - 3) / (_FULL_CODE_CHARS - 3), 1)
        weights[code in closed] = max(weights[code in closed], weight)
    return weights[True], weights[False]
