"""Which words of each name the other row accounts for, and how telling the rest are."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA, LCSseq

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.groups import among, expand_ranges
from linkwright.kernels.text_lists import closed_up
from linkwright.linkers.tables.records import RecordVectors
from linkwright.text.normalise import bare_words

_MOST_WORDS = 30
_HAN = r"\p{Han}"
_NOT_IN_ACRONYMS = r" (?:and|of|the|for|de|la|du|et|und) "
_PAIRS_PER_STEP = 20_000
# How far a word is accounted for by another spelling of it. Below `_TYPO` it is another word.
_TYPO, _INITIAL, _SHORTENED, _PART = 0.6, 0.6, 0.75, 0.9


@dataclass(frozen=True, eq=False)
class _Words:
    """The words of one side's name in each pair, end to end."""

    pairs: Ints
    ids: Ints
    starts: Ints
    credit: Floats


class NameWords:
    """The words of all labels of two tables, and how rare each is, from 0 to 1."""

    def __init__(self, views: RecordVectors) -> None:
        sides = views.left, views.right
        names = pl.concat([side.labels.words().series for side in sides])
        if names.str.contains(_HAN).any():  # it has no spaces, and each character means something
            names = bare_words(names.str.replace_all(_HAN, " $0 "))
        lists = names.str.split(" ").list.head(_MOST_WORDS)
        flat = lists.explode() if len(lists) else names
        self._counts = lists.list.len().to_numpy().astype(np.int64)
        self._starts, self._offset = np.cumsum(self._counts) - self._counts, len(views.left.owners)
        self._texts = texts = flat.unique(maintain_order=True)
        self._ids = flat.cast(pl.Enum(texts)).to_physical().to_numpy().astype(np.int64)
        cut, sizes = self._counts[: self._offset].sum(), (self._offset, len(names) - self._offset)
        ours, theirs = views.corpus.rarities("name words", flat[:cut], flat[cut:], sizes)
        self._rarity = np.zeros((2, len(texts)))
        self._rarity[0, self._ids[:cut]], self._rarity[1, self._ids[cut:]] = ours, theirs
        self._lengths = texts.str.len_chars().to_numpy().astype(np.int64)
        self._numeric = texts.str.contains(r"\d").to_numpy()
        ends = texts.str.head(1), texts.str.tail(1)
        self._firsts, self._lasts = (letters.hash().to_numpy() for letters in ends)
        self._list, self._spaced = texts.to_numpy(), " " + texts
        self._closed = closed_up(names)
        initials, telling = _initials(names), names.str.replace_all(_NOT_IN_ACRONYMS, " ")
        self._initials = (
            initials + " " + (initials if telling.equals(names) else _initials(telling))
        )
        self._rows = " " + pl.concat([side.whole for side in sides])
        self._owners = np.append(views.left.owners, views.right.owners + len(views.left))
        self._has_cells = any(side.columns for side in sides)

    def features(self, ours: Ints, theirs: Ints) -> dict[str, Floats]:
        """Compare pairs of labels. No feature depends on which side is the source."""
        starts = range(0, max(len(ours), 1), _PAIRS_PER_STEP)
        steps = [slice(start, start + _PAIRS_PER_STEP) for start in starts]
        parts = [self._features(ours[step], theirs[step] + self._offset) for step in steps]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _features(self, ours: Ints, theirs: Ints) -> dict[str, Floats]:
        left, right = self._words(ours), self._words(theirs)
        keys = [side.pairs * len(self._texts) + side.ids for side in (left, right)]
        left.credit[:], right.credit[:] = among(*keys), among(*keys[::-1])
        self._respell(left, right)
        acronyms = [self._find_acronyms(left, theirs), self._find_acronyms(right, ours)]
        for side, lengths in zip((left, right), acronyms[::-1], strict=True):
            spelt_out = lengths[side.pairs] > 2
            side.credit[spelt_out] = np.maximum(side.credit[spelt_out], _SHORTENED)
        a = self._summary(left, theirs, 0) | {"acronym": acronyms[0]}
        b = self._summary(right, ours, 1) | {"acronym": acronyms[1]}
        ends = ("less", np.minimum), ("more", np.maximum)
        return {f"{name}, {end}": pick(a[name], b[name]) for name in a for end, pick in ends}

    def _words(self, labels: Ints) -> _Words:
        counts = self._counts[labels]
        pairs, places = expand_ranges(self._starts[labels], counts)
        return _Words(pairs, self._ids[places], np.cumsum(counts) - counts, np.zeros(len(pairs)))

    def _respell(self, left: _Words, right: _Words) -> None:
        """Credit the words that are left over with their closest among the other's."""
        ours, theirs = (
            np.flatnonzero((s.credit == 0) & ~self._numeric[s.ids]) for s in (left, right)
        )
        counts, pairs = (
            np.bincount(right.pairs[theirs], minlength=len(left.starts)),
            left.pairs[ours],
        )
        i, j = expand_ranges((np.cumsum(counts) - counts)[pairs], counts[pairs])
        a, b = left.ids[ours][i], right.ids[theirs][j]
        ends_alike = self._lasts[a] == self._lasts[b]
        ends_alike &= np.abs(self._lengths[a] - self._lengths[b]) <= 1
        near = (self._firsts[a] == self._firsts[b]) | ends_alike
        distinct, places = np.unique(a[near] * len(self._texts) + b[near], return_inverse=True)
        credit = self._likeness(*np.divmod(distinct, max(len(self._texts), 1)))[places]
        np.maximum.at(left.credit, ours[i[near]], credit)
        np.maximum.at(right.credit, theirs[j[near]], credit)

    def _likeness(self, a: Ints, b: Ints) -> Floats:
        if not len(a):
            return np.zeros(0)
        texts = self._list[a], self._list[b]
        typo = process.cpdist(*texts, scorer=OSA.normalized_similarity, score_cutoff=_TYPO)
        shorter = np.minimum(self._lengths[a], self._lengths[b])
        within = process.cpdist(*texts, scorer=LCSseq.similarity) == shorter
        within &= self._firsts[a] == self._firsts[b]
        return np.asarray(np.maximum(typo, within * np.where(shorter > 2, _SHORTENED, _INITIAL)))

    def _find_acronyms(self, own: _Words, others: Ints) -> Floats:
        """Credit words that the other name holds, or has as initials. Return the longest such."""
        own.credit[self._found(own, 4, self._closed, others, self._texts)] = _PART
        places, lengths = (
            self._found(own, 2, self._initials, others, self._texts),
            np.zeros(len(others)),
        )
        own.credit[places] = _SHORTENED
        np.maximum.at(lengths, own.pairs[places], self._lengths[own.ids[places]])
        return lengths

    def _found(
        self, own: _Words, shortest: int, texts: pl.Series, owners: Ints, words: pl.Series
    ) -> Ints:
        """Return the places of the words, not yet accounted for, that their pair's text holds."""
        rest = np.flatnonzero((own.credit < _PART) & (self._lengths[own.ids] >= shortest))
        within, wanted = texts.gather(owners[own.pairs[rest]]), words.gather(own.ids[rest])
        held = pl.select(pl.lit(within).str.contains(pl.lit(wanted), literal=True))
        return np.asarray(rest[held.to_series().to_numpy()])

    def _summary(self, own: _Words, others: Ints, side: int) -> dict[str, Floats]:
        credit, rarity = own.credit, self._rarity[side, own.ids]
        # Many spellings of one name make its words common in their table, and no less telling.
        elsewhere = np.where(credit == 1, self._rarity[1 - side, own.ids], rarity)
        rarity, commoner = np.maximum(rarity, elsewhere), np.minimum(rarity, elsewhere)

        def total(values: Floats) -> Floats:
            return np.add.reduceat(values, own.starts) if len(values) else values

        def highest(values: Floats) -> Floats:
            return np.maximum.reduceat(values, own.starts) if len(values) else values

        whole, shared = total(rarity), total(rarity * credit)
        summary = {
            "name covered": shared / whole,
            "shared words": shared,
            "rarest shared word": highest(rarity * credit),
            "rarest word of both": highest(commoner * credit),
            "first word": credit[own.starts],
            "last word": credit[np.append(own.starts, len(credit))[1:] - 1],
        }
        if self._has_cells:
            credit[self._found(own, 2, self._rows, self._owners[others], self._spaced)] = _PART
        return summary | {
            "name in row": total(rarity * credit) / whole,
            "rarest lone word": highest(rarity * (credit == 0)),
            "lone words": total(rarity * (credit == 0)),
            "respelt word": highest((1 - credit) * (credit > 0)),
        }


def _initials(names: pl.Series) -> pl.Series:
    return names.str.split(" ").list.eval(pl.element().str.head(1)).list.join("")
