"""The features of a join of two clusters, from all the judged pairs between them."""

import numpy as np
from scipy.sparse import coo_array

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.logistic import sigmoid
from linkwright.kernels.sparse_topk import pair_products
from linkwright.linkers.dedupe.agreement import Agreement
from linkwright.linkers.dedupe.pairs import Survey
from linkwright.linkers.dedupe.scoring import LIKENESSES, LONE_WORD
from linkwright.matching.clustering import Agglomeration, Bridges

_MEANS = (
    "own",
    "chance",
    "agreement",
    "shared partners",
    "conflict",
    "name conflict",
    "person conflict",
    "date conflict",
    "person and date conflict",
    "unlike cells",
    "namesakes",
    *LIKENESSES,
)
_OF_NAMES = ("name trigrams", "name spelling", LONE_WORD)
_BESTS = ("own", "agreement", "name trigrams", "name spelling", "row trigrams", "row words")
_WORSTS = ("own", "agreement")
# The means by which a join is set against its rivals, and the floor below which a rival is none.
_RIVALLED = {"own": -5.0, "agreement": -5.0, "row trigrams": 0.3}
_LIMIT = 12.0
_ALIKE = 4  # the level of agreement from which two cells may be one value
_ABSENT = np.float32(-np.inf)


class Joins:
    """Summarises pairs as `bridges`, and describes the joins that those stand for.

    Args:
        left: Each pair's rows, as items of the clustering. So too `right`.
    """

    def __init__(self, survey: Survey, agreement: Agreement, left: Ints, right: Ints) -> None:
        pairs, cells = survey.pairs, survey.pairs.levels[:, 1:]
        kinds = np.array(survey.kinds)
        self.chances = chances = sigmoid(pairs.own)
        values = dict(zip(LIKENESSES, pairs.likenesses.T, strict=True)) | {
            "own": pairs.own.clip(-_LIMIT, _LIMIT),
            "chance": chances,
            "agreement": (agreement.base + np.nansum(agreement.weighed, 1)).clip(-_LIMIT, _LIMIT),
            "shared partners": _shared_partners(left, right, chances),
            "namesakes": np.log1p(survey.shares[:, 0] * survey.size),
            "conflict": pairs.conflicts.max(axis=1),
            # As the comparators give them: housemates must not teach that such conflicts are usual.
            "name conflict": pairs.conflicts[:, 0],
            "person conflict": (pairs.conflicts * (kinds == "person")).max(axis=1),
            "date conflict": (pairs.conflicts * (kinds == "date")).max(axis=1),
            "unlike cells": ((cells >= 0) & (cells < _ALIKE)).sum(1) / ((cells >= 0).sum(1) + 0.5),
        }
        values["person and date conflict"] = np.minimum(
            values["person conflict"], values["date conflict"]
        )
        named = ~np.isnan(values[LIKENESSES[0]])
        sums = [np.ones(len(left)), named, *(values[name] for name in _MEANS)]
        highs = [*(values[name] for name in _BESTS), *(-values[name] for name in _WORSTS)]
        highs += [agreement.ratios, agreement.weighed, -agreement.surprises]
        self.bridges = Bridges(left, right, _matrix(sums, 0), _matrix(highs, _ABSENT))
        self._base, self._size, self._kind = agreement.base, survey.size, survey.kinds[0]

        # What the table is like: how many of its rows have a duplicate, and how alike those are.
        best = np.zeros(survey.size)
        for rows in pairs.left, pairs.right:
            np.maximum.at(best, rows, chances)
        self.duplicated = float((best[survey.searched].sum() + 5) / (survey.searched.sum() + 10))
        self._usual = float((chances @ values["row trigrams"] + 7) / (chances.sum() + 10))

    def features(self, state: Agglomeration, places: Ints) -> dict[str, Floats]:
        """Describe the joins at these places among the present bridges."""
        joins = state.bridges.take(places)
        swap = state.sizes[joins.left] > state.sizes[joins.right]
        small, large = (np.where(s, joins.right, joins.left) for s in (swap, ~swap))
        found = {f"mean {name}": _mean(joins.sums, name) for name in _MEANS}

        highs = np.where(joins.highs == _ABSENT, np.float32(np.nan), joins.highs)
        bests, worsts, cells = np.split(highs, [len(_BESTS), len(_BESTS) + len(_WORSTS)], axis=1)
        found |= {f"best {name}": values for name, values in zip(_BESTS, bests.T, strict=True)}
        found |= {f"worst {name}": -values for name, values in zip(_WORSTS, worsts.T, strict=True)}
        # Each column at its best over all the pairs, as if each cluster were one complete row.
        ratios, weighed, calm = np.split(np.nan_to_num(cells), 3, axis=1)
        found |= {
            "pooled agreement": self._base + weighed.sum(axis=1),
            "pooled ratios": ratios.sum(axis=1) - np.log(self._size),
            "pooled differences": -ratios.clip(None, 0).sum(axis=1),
            "strongest conflict": -calm.min(axis=1),
            "compared share": joins.sums[:, 0] / (state.sizes[small] * state.sizes[large]),
            "share of the smaller's pairs": joins.sums[:, 0]
            / (joins.sums[:, 0] + state.inner[small, 0]),
            "names of people": np.full(len(places), float(self._kind == "person")),
            "names of organisations": np.full(len(places), float(self._kind == "organisation")),
            "smaller size": state.sizes[small].astype(float),
            "larger size": state.sizes[large].astype(float),
            # That most rows have a duplicate says nothing of one that has found some.
            "duplicated share": np.where(state.sizes[small] == 1, self.duplicated, 0.5),
            "likeness above the usual": found["mean row trigrams"] - self._usual,
            "likeness above the larger's": found["mean row trigrams"]
            - _mean(state.inner[large], "row trigrams"),
        }
        every = state.bridges
        for name, floor in _RIVALLED.items():
            own, ends = found[f"mean {name}"], np.append(every.left, every.right)
            values = np.tile(_mean(every.sums, name), 2)
            first, second = _two_best(len(state.sizes), ends, values, floor)
            leads = [own - np.where(own >= first[e], second[e], first[e]) for e in (small, large)]
            found[f"lesser lead in {name}"] = np.minimum(*leads)
            found[f"greater lead in {name}"] = np.maximum(*leads)
        return found


def _matrix(columns: list[Floats], blank: float | np.float32) -> Floats:
    matrix = np.column_stack([column.astype(np.float32) for column in columns])
    matrix[np.isnan(matrix)] = blank
    return matrix


def _mean(sums: Floats, name: str) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray(sums[:, 2 + _MEANS.index(name)] / sums[:, int(name in _OF_NAMES)])


def _shared_partners(left: Ints, right: Ints, chances: Floats) -> Floats:
    """Return how far two rows have the same likely partners, each being one of its own."""
    size, likely = int(max(left.max(initial=0), right.max(initial=0))) + 1, chances > 0.05
    each, values = np.arange(size), np.append(np.tile(chances[likely], 2), np.ones(size))
    rows = np.concatenate([left[likely], right[likely], each])
    columns = np.concatenate([right[likely], left[likely], each])
    unit = (values / np.sqrt(np.bincount(rows, values**2))[rows]).astype(np.float32)
    partners = coo_array((unit, (rows, columns)), (size, size)).tocsr()
    return pair_products(partners, partners, left, right)


def _two_best(size: int, owners: Ints, values: Floats, floor: float) -> tuple[Floats, Floats]:
    first, second = np.full((2, size), floor, values.dtype)
    np.maximum.at(first, owners, values)
    on_top = values >= first[owners]
    np.maximum.at(second, owners[~on_top], values[~on_top])
    return first, np.where(np.bincount(owners[on_top], minlength=size) > 1, first, second)
