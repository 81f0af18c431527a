"""Learning from the user's two tables what each pair of columns is worth."""

from dataclasses import replace

import numpy as np

from linkwright.core.arrays import Floats, Mask, row_shares
from linkwright.kernels.groups import best_of_others, best_per_group
from linkwright.kernels.logistic import sigmoid
from linkwright.linkers.tables.columns import LEVELS, MISSING
from linkwright.linkers.tables.comparison import Comparison, favourites
from linkwright.linkers.tables.model import (
    BLEMISHES,
    GRADES,
    JUDGES,
    RecordModel,
    blemish_grades,
    column_terms,
)
from linkwright.pipeline.judge import Judge

_ROUNDS = 3
_LIKE_NAME, _AS_GOOD, _CLUMPED = 0.6, 0.15, (0.35, 0.6)
_NO_RIVAL, _CLEAR_LEAD = -8.0, 4.0
# Imagined pairs at each level of agreement, among matches and among random pairs.
MATCH_COUNTS = np.array([0.5, 0.5, 0.7, 0.9, 0.9, 0.6, 0.4, 5.5])
CHANCE_COUNTS = np.array([6.0, 2.0, 0.8, 0.4, 0.2, 0.1, 0.05, 0.45])
_BLEMISH_COUNTS = np.tile([3.0, 0.5, 0.4, 0.3, 0.2, 0.2, 0.2, 0.2], (len(BLEMISHES), 1))
_IMAGINED_CONFLICTS, _IMAGINED_MATCHES = 0.3, 10.0
# The first look's weights on a column's evidence, which are low as columns repeat each other.
_COLUMN_WEIGHTS = 0.3, 0.6


def adapted(comparison: Comparison, known: Mask, rejected: Mask) -> RecordModel:
    """Estimate how the columns of matching rows agree, with rows that are each other's best.

    The judge's weights take no part, and the closest of those pairs always count as matches, so
    the estimate cannot drift to a state in which nothing matches.
    """
    measured, pairs = comparison.measured, comparison.candidates
    rows, columns = pairs.sources, pairs.targets
    look, model = first_look(len(measured.columns)), with_rates(comparison, known * 1.0)
    for _ in range(_ROUNDS if measured.columns else 1):
        odds = np.where(known, 50, np.where(rejected, -50, look.log_odds(model.terms(measured))))
        matches, best = np.zeros(len(odds)), favourites(rows, columns, odds)
        matches[best] = sigmoid(odds[best])
        matches[best[: len(best) // 10 + 1]] = 1
        matches = np.maximum(matches * ~rejected, known)
        model = with_rates(comparison, matches)
    # Rows that are each other's best are the cleanest copies. A row's clear favourite shows how
    # blemished a match can be, though the favourite has a better one.
    for owners in rows, columns:
        lead = np.clip(odds - best_of_others(owners, odds, _NO_RIVAL), 0, _CLEAR_LEAD)
        matches = np.maximum(matches, sigmoid(odds + lead) * np.minimum(lead / 3, 1))
    blemishes = _blemish_rates(comparison, matches)
    return replace(model, blemish_rates=blemishes, namesakes=_namesakes(comparison))


def first_look(columns: int) -> Judge:
    """Return the rough weights on a model's `terms` by which likely matches are picked."""
    start = JUDGES["first look"]
    weights = dict(start.weights)
    for place in range(columns):
        weights |= dict(zip(column_terms(place), _COLUMN_WEIGHTS, strict=True))
    return Judge(weights, start.intercept)


def with_rates(comparison: Comparison, matches: Floats) -> RecordModel:
    """Return the model in which each pair counts as this much of a match, blemishes aside."""
    used, columns = np.flatnonzero(matches), comparison.measured.columns
    counts, conflicts = np.zeros((len(columns), LEVELS)), np.zeros(len(columns))
    for place, column in enumerate(columns):
        filled = used[column.levels[used] != MISSING]
        counts[place] = np.bincount(column.levels[filled], matches[filled], LEVELS)
        conflicts[place] = matches[filled] @ column.conflict[filled]
    return RecordModel(
        comparison.layout,
        row_shares(counts + MATCH_COUNTS),
        row_shares(comparison.chance_counts + CHANCE_COUNTS),
        (conflicts + _IMAGINED_CONFLICTS) / (counts.sum(axis=1) + _IMAGINED_MATCHES),
        USUAL_BLEMISHES,
    )


def _namesakes(comparison: Comparison) -> float:
    """Say how far pairs of like names come in clumps, with as good a name at both their ends."""
    names, pairs = (
        np.nan_to_num(comparison.measured.features["name trigrams"]),
        comparison.candidates,
    )
    shares = []
    for owners in pairs.sources, pairs.targets:
        best = best_per_group(owners, names, owners, 1)
        best = best[names[best] > _LIKE_NAME]
        tied = best_of_others(owners, names, 0.0)[best] > names[best] - _AS_GOOD
        shares.append(tied.sum() / (len(best) + _IMAGINED_MATCHES))
    return round(float(np.interp(min(shares), _CLUMPED, (0, 1))), 6)


def _blemish_rates(comparison: Comparison, matches: Floats) -> Floats:
    used = np.flatnonzero(matches)
    counts, features = [], comparison.measured.take(used).features
    for name in BLEMISHES:
        grades = blemish_grades(name, features)
        graded = grades != MISSING
        counts.append(np.bincount(grades[graded], matches[used][graded], GRADES))
    return _at_least(counts + _BLEMISH_COUNTS)


def _at_least(counts: Floats) -> Floats:
    """Return the share of each row's counts that lies at each place or after it."""
    return np.asarray(np.cumsum(row_shares(counts)[:, ::-1], axis=1)[:, ::-1])


# For a model that has seen no match.
USUAL_BLEMISHES = _at_least(_BLEMISH_COUNTS)
