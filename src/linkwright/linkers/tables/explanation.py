"""The evidence for a pair of rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from linkwright.core.arrays import Floats
from linkwright.core.entity import Entity
from linkwright.core.explanations import Account, Evidence
from linkwright.linkers.tables.codes import codes_in
from linkwright.linkers.tables.columns import MISSING, Agreement
from linkwright.linkers.tables.comparison import Comparison, Measurements
from linkwright.linkers.tables.features import closest_labels
from linkwright.linkers.tables.model import JUDGES, Opinion, RecordModel
from linkwright.linkers.tables.records import RecordVectors
from linkwright.pipeline.explaining import ScoredPairs, at, listed, shared_words, take, versus

_CONTRASTS = {
    "numbers": (
        ("numbers clash", "numbers differ", "amounts differ", "unusual numbers"),
        "each name has one that the other lacks",
    ),
    "number": (
        (
            *("number on one side", "unusual number"),
            *("short number on one side", "unusual short number"),
        ),
        "one name has a number that the other lacks",
    ),
    "contrast": (
        (
            "negation",
            "opposites",
            "letters differ",
            "generation",
            "order",
            "symbols",
            "unusual contrast",
        ),
        "the names differ in a telling way, such as a direction, a letter or a negation",
    ),
}


Unrivalled = Callable[[Opinion], float]


def on_its_own(opinion: Opinion) -> float:
    """Return the score of a pair that competes with no other."""
    return float(opinion.own[0])


@dataclass(frozen=True, eq=False)
class RowExplainer:
    """Accounts for the candidates of a comparison.

    Args:
        unrivalled: Gives the score that a pair would have with no rival.
    """

    comparison: Comparison
    model: RecordModel
    unrivalled: Unrivalled = on_its_own

    def __call__(self, source: Entity, target: Entity, score: float) -> Account | None:
        candidates = self.comparison.candidates
        pair = ScoredPairs.of(candidates).find(source, target)
        if pair is None:
            return None
        measured = self.comparison.measured.take(np.array([pair]))
        rows = int(candidates.sources[pair]), int(candidates.targets[pair])
        return account(self.model, measured, self.comparison.views, *rows, self.unrivalled)


def account(
    model: RecordModel,
    measured: Measurements,
    views: RecordVectors,
    row: int,
    column: int,
    unrivalled: Unrivalled = on_its_own,
) -> Account:
    """Return the evidence of one pair. What is no piece's doing is in the base."""
    layout, left, right = model.layout, views.left, views.right
    by_column, bare = _by_column(model, measured)
    shipped = at(JUDGES["pair"].contributions(model.features(bare)), 0)
    terms = {name: model.trust * amount for name, amount in shipped.items()}
    for name, amount in at(model.taught.contributions(model.terms(bare)), 0).items():
        terms[name] = terms.get(name, 0.0) + amount
    values = at(model.features(bare), 0)
    values = {
        n: v
        for n, v in values.items()
        if n in measured.features or n.startswith(("unusual", "nothing"))
    }
    terms = {
        name: amount for name, amount in terms.items() if not np.isnan(values.get(name, np.nan))
    }

    rows = shared_words(left.whole[row], right.whole[column])
    evidence = [
        Evidence(
            "whole row",
            rows,
            take(terms, "row trigrams", "row words", "unusual row", "nothing but a namesake"),
        )
    ]
    ours = codes_in(left, layout.source_codes, slice(row, row + 1))[0]
    theirs = codes_in(right, layout.target_codes, slice(column, column + 1))[0]
    by_codes = take(terms, *(name for name in terms if "code" in name))
    if len(ours) or len(theirs):
        evidence.append(Evidence("codes", versus(listed(ours), listed(theirs)), by_codes))
    for piece, (names, detail) in _CONTRASTS.items():
        if any(values.get(name, 0) > 1e-6 for name in names):
            evidence.append(Evidence(piece, detail, take(terms, *names)))
    [own], [other], _ = closest_labels(views, np.array([row]), np.array([column]))
    if own >= 0:
        labels = versus(left.written_labels[int(own)], right.written_labels[int(other)])
        evidence.append(Evidence("name", labels, take(terms, *terms)))
        if values.get("passages differ"):
            unmarked = replace(bare, features=bare.features | {"passages differ": np.zeros(1)})
            amount = float(model.log_odds(bare)[0] - model.log_odds(unmarked)[0])
            evidence.append(Evidence("passages", "each name has one that the other lacks", amount))
        if "meaning" in values:
            amount = float(JUDGES["meaning"].log_odds(measured.features)[0])
            evidence.append(Evidence("meaning", labels, amount))
    for pair, amount in zip(layout.pairs, by_column.tolist(), strict=True):
        cells = versus(left.written[pair.source][row], right.written[pair.target][column])
        evidence.append(Evidence(str(pair), cells, amount))
    base = unrivalled(model.opinion(measured)) - sum(e.amount or 0 for e in evidence)
    return Account(evidence, base, competes=True, exclusive=True)


def _by_column(model: RecordModel, measured: Measurements) -> tuple[Floats, Measurements]:
    """Return what each column adds, and the pair with all its columns blank.

    The blank cells are filled in one at a time, first to last and then last to first. A column's
    amount is the mean of the two changes that it makes, so the amounts add up to the whole change.
    """
    count = len(measured.columns)
    steps = np.arange(count + 1)
    copies = measured.take(np.zeros(2 * len(steps), np.int64))
    columns = []
    for place, column in enumerate(copies.columns):
        filled = np.append(steps > place, steps >= count - place)
        levels = np.where(filled, column.levels, MISSING)
        columns.append(Agreement(levels, column.conflict * filled, column.rarity))
    copies = replace(copies, columns=columns)
    forwards, backwards = np.diff(model.log_odds(copies).reshape(2, -1))
    return (forwards + backwards[::-1]) / 2, copies.take(slice(1))
