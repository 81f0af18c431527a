"""The features of a join of two clusters, from all the judged pairs between them."""

import numpy as np
from scipy.sparse import coo_array

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.groups import two_best
from linkwright.kernels.logistic import sigmoid
from linkwright.kernels.sparse_topk import pair_products
from linkwright.linkers.dedupe.agreement import ColumnWorth
from linkwright.linkers.dedupe.incidental import ALIKE, FREE_KINDS, unlike_cells
from linkwright.linkers.dedupe.scoring import (
    LIKENESSES,
    LONE_WORD,
    PLAUSIBLE,
    RowPairs,
)
from linkwright.linkers.dedupe.traits import Traits
from linkwright.linkers.tables.columns import LEVELS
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
    "unlike facts",
    "only a person's name",
    "like facts",
    "unusual differences",
    "most unusual difference",
    "unlike namesakes",
    "conflicts",
    "vouched",
    "same name",
    "namesakes",
    *LIKENESSES,
)
_OF_NAMES = ("name trigrams", "name spelling", LONE_WORD)
_BESTS = ("own", "agreement", "name trigrams", "name spelling", "row trigrams", "row words")
_WORSTS = ("own", "agreement")
# The means by which a join is set against its rivals, and the floor below which a rival is none.
_RIVALLED = {"own": -7.0, "agreement": -5.0, "row trigrams": 0.3}
_LIMIT, _LARGE = 12.0, 8
_ABSENT = np.float32(-np.inf)


class Joins:
    """Summarises pairs as `bridges`, and describes the joins that those stand for.

    Args:
        left: Each pair's rows, as items of the clustering. So too `right`.
    """

    def __init__(
        self, pairs: RowPairs, traits: Traits, worth: ColumnWorth, left: Ints, right: Ints
    ) -> None:
        agreement, kinds, cells = worth.of(pairs), np.array(traits.kinds), pairs.levels[:, 1:]
        conflicts = pairs.conflicts.astype(np.float32) * ~np.isin(kinds, FREE_KINDS)
        unlike = (cells >= 0) & (cells < ALIKE)
        facts = ((cells >= ALIKE) & (kinds[1:] != "person")).sum(axis=1)
        unusual = unlike_cells(cells, conflicts[:, 1:]) * traits.anchored
        self.chances = chances = sigmoid(pairs.own)
        values = dict(zip(LIKENESSES, pairs.likenesses.T.astype(np.float32), strict=True)) | {
            "own": pairs.own.clip(-_LIMIT, _LIMIT),
            "chance": chances,
            "vouched": traits.vouched(pairs.own),
            "agreement": (agreement.base + np.nansum(agreement.weighed, 1)).clip(-_LIMIT, _LIMIT),
            "shared partners": _shared_partners(left, right, sigmoid(pairs.own - PLAUSIBLE / 2)),
            "namesakes": np.log(traits.size + 1) - pairs.rarities[:, 0].astype(np.float32),
            "same name": pairs.levels[:, 0] == LEVELS - 1,
            "conflict": conflicts.max(axis=1),
            "conflicts": conflicts[:, 1:].sum(axis=1),
            # As the comparators give them: housemates must not teach that such conflicts are usual.
            "name conflict": conflicts[:, 0],
            "person conflict": (conflicts * (kinds == "person")).max(axis=1),
            "date conflict": (conflicts * (kinds == "date")).max(axis=1),
            "unlike cells": unlike.sum(1) / ((cells >= 0).sum(1) + 0.5),
            "unlike facts": (unlike & ~np.isin(kinds[1:], FREE_KINDS)).sum(axis=1),
            "like facts": facts,
            "unusual differences": unusual.sum(axis=1),
            "most unusual difference": unusual.max(axis=1, initial=0),
            "only a person's name": (facts == 0) & (kinds[0] == "person"),
            "unlike namesakes": (unlike * traits.steadiness).sum(axis=1),
        }
        values["person and date conflict"] = np.minimum(
            values["person conflict"], values["date conflict"]
        )
        named = ~np.isnan(values[LIKENESSES[0]])
        sums = [np.ones(len(left)), named, *(values[name] for name in _MEANS)]
        sums += [~np.isnan(agreement.ratios), agreement.ratios]
        highs = [*(values[name] for name in _BESTS), *(-values[name] for name in _WORSTS)]
        highs += [agreement.ratios, agreement.weighed, -agreement.surprises]
        self.bridges = Bridges(left, right, _matrix(sums, 0), _matrix(highs, _ABSENT))
        self._base, self._traits = agreement.base, traits

    def features(self, state: Agglomeration, places: Ints) -> dict[str, Floats]:
        """Describe the joins at these places among the present bridges."""
        joins, traits = state.bridges.take(places), self._traits
        swap = state.sizes[joins.left] > state.sizes[joins.right]
        small, large = (np.where(s, joins.right, joins.left) for s in (swap, ~swap))
        sizes = state.sizes[[small, large]].clip(None, _LARGE).astype(float)
        found = {f"mean {name}": _mean(joins.sums, name) for name in _MEANS}

        highs = np.where(joins.highs == _ABSENT, np.float32(np.nan), joins.highs)
        bests, worsts, cells = np.split(highs, [len(_BESTS), len(_BESTS) + len(_WORSTS)], axis=1)
        found |= {f"best {name}": values for name, values in zip(_BESTS, bests.T, strict=True)}
        found |= {f"worst {name}": -values for name, values in zip(_WORSTS, worsts.T, strict=True)}
        # Each column at its best over all the pairs, as if each cluster were one complete row.
        ratios, weighed, calm = np.split(np.nan_to_num(cells), 3, axis=1)
        found |= {
            "pooled agreement": self._base + weighed.sum(axis=1),
            "pooled ratios": ratios.sum(axis=1) - np.log(traits.size),
            "pooled differences": -ratios.clip(None, 0).sum(axis=1),
            "strongest conflict": -calm.min(axis=1),
            # The search finds only so many pairs, however large two clusters are.
            "compared share": (joins.sums[:, 0] / (sizes[0] * sizes[1])).clip(None, 1),
            "share of the smaller's pairs": joins.sums[:, 0]
            / (joins.sums[:, 0] + np.minimum(state.inner[small, 0], _LARGE**2)),
            "smaller size": sizes[0],
            "larger size": sizes[1],
            # That most rows have a duplicate says nothing of one that has found some.
            "duplicated share": np.where(state.sizes[small] == 1, traits.duplicated, 0.5),
            "likeness above the usual": found["mean row trigrams"] - traits.usual,
            "likeness above the larger's": found["mean row trigrams"]
            - _mean(state.inner[large], "row trigrams"),
        }
        found |= _against_insides(joins.sums, state.inner[small], state.inner[large])
        every = state.bridges
        for name, floor in _RIVALLED.items():
            own, ends = found[f"mean {name}"], np.append(every.left, every.right)
            values = np.tile(_mean(every.sums, name), 2)
            first, second = two_best(len(state.sizes), ends, values, floor)
            leads = [own - np.where(own >= first[e], second[e], first[e]) for e in (small, large)]
            found[f"lesser lead in {name}"] = np.minimum(*leads)
            found[f"greater lead in {name}"] = np.maximum(*leads)
        return found


def _against_insides(between: Floats, small: Floats, large: Floats) -> dict[str, Floats]:
    """Set each column's agreement between two clusters against that inside each.

    Two things each agree with themselves where they differ from each other. A column that varies
    inside a cluster too says nothing. And a steady column that no pair between them has filled
    shows that only vague rows connect them.
    """
    (filled, ratios), *insides = (
        np.split(sums[:, 2 + len(_MEANS) :], 2, axis=1) for sums in (between, small, large)
    )
    lesser, greater = (total / (count + 1) for count, total in insides)
    both, across = np.minimum(lesser, greater).clip(0), ratios / np.maximum(filled, 1)
    gaps = (both - across).clip(0) * ((filled > 0) & (both > 0))
    return {
        "steady differences": gaps.sum(axis=1),
        "steadiest difference": gaps.max(axis=1),
        "differences from the larger": ((greater - across).clip(0) * (filled * greater > 0)).sum(1),
        "steady but unseen": (both * (filled == 0)).sum(axis=1),
        "own below the larger's": _mean(large, "own") - _mean(between, "own"),
        "likeness below the smaller's": _mean(small, "row trigrams")
        - _mean(between, "row trigrams"),
    }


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
