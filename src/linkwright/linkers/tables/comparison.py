"""Everything that is measured on the candidate pairs of two tables."""

from dataclasses import dataclass

import numpy as np

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.candidates import Candidates
from linkwright.core.errors import InputError
from linkwright.core.system.progress import track
from linkwright.kernels.groups import best_per_group
from linkwright.kernels.record_vectors import RecordVectors
from linkwright.linkers.tables.columns import LEVELS, MISSING, Column, ColumnPair, agreement_levels
from linkwright.linkers.tables.features import code_features, text_features
from linkwright.linkers.tables.layout import Layout, find_layout

_RANDOM_PAIRS = 4_000


@dataclass(frozen=True, eq=False)
class Measurements:
    """What a model needs to score pairs.

    Args:
        features: Similarities of names, whole rows and codes.
        levels: For each column pair of the layout, each candidate's level of agreement.
    """

    features: dict[str, Floats]
    levels: list[Ints]


@dataclass(frozen=True, eq=False)
class Comparison(Measurements):
    """The measurements of each candidate pair, and what a model needs to be fitted to them.

    Args:
        chance_counts: For each column pair, how many random pairs of rows have each level.
        anchors: The pairs that are known, or each other's best by a plain text measure.
    """

    candidates: Candidates
    views: RecordVectors
    layout: Layout
    chance_counts: list[Floats]
    anchors: Mask


def compare(
    candidates: Candidates,
    known: Mask,
    layout: Layout | None = None,
    views: RecordVectors | None = None,
) -> Comparison:
    """Measure the candidates, finding the layout unless a fitted model brings its own."""
    views = views or RecordVectors.of(candidates.source, candidates.target)
    rows, columns = candidates.sources, candidates.targets
    features = text_features(views, rows, columns)
    anchors = known | _anchors(rows, columns, features["name trigrams"] + features["row trigrams"])
    layout = layout or find_layout(views, rows[anchors], columns[anchors])
    _require_columns(layout, views, candidates)
    features |= code_features(views, layout, rows, columns)

    sizes = len(candidates.source), len(candidates.target)
    random = np.random.default_rng(0).integers(sizes, size=(_RANDOM_PAIRS, 2))
    all_rows, all_columns = np.append(rows, random[:, 0]), np.append(columns, random[:, 1])
    # Small tables hold fewer distinct pairs than were drawn.
    worth = min(1, sizes[0] * sizes[1] / 4 / _RANDOM_PAIRS)
    levels, chance_counts = [], []
    for pair in track(layout.pairs, "Comparing columns"):
        found, by_chance = np.split(_levels(views, pair, all_rows, all_columns), [len(rows)])
        levels.append(found)
        chance_counts.append(worth * np.bincount(by_chance[by_chance != MISSING], minlength=LEVELS))
    return Comparison(features, levels, candidates, views, layout, chance_counts, anchors)


def measure(views: RecordVectors, layout: Layout, rows: Ints, columns: Ints) -> Measurements:
    """Measure pairs for a model that is already fitted."""
    features = text_features(views, rows, columns) | code_features(views, layout, rows, columns)
    return Measurements(features, [_levels(views, pair, rows, columns) for pair in layout.pairs])


def _levels(views: RecordVectors, pair: ColumnPair, rows: Ints, columns: Ints) -> Ints:
    left = Column(views.left.columns[pair.source])
    right = Column(views.right.columns[pair.target])
    return agreement_levels(pair, left, right, rows, columns, views.corpus)


def _anchors(rows: Ints, columns: Ints, similarity: Floats) -> Mask:
    mutual = np.intersect1d(
        best_per_group(rows, similarity, columns, 1), best_per_group(columns, similarity, rows, 1)
    )
    # Where most rows have no partner, most mutual favourites are wrong; the closest are not.
    closest = mutual[np.argsort(-similarity[mutual], kind="stable")][: max(len(mutual) // 2, 5)]
    anchors = np.zeros(len(rows), bool)
    anchors[closest] = True
    return anchors


def _require_columns(layout: Layout, views: RecordVectors, candidates: Candidates) -> None:
    sources = [*(pair.source for pair in layout.pairs), *layout.source_codes]
    targets = [*(pair.target for pair in layout.pairs), *layout.target_codes]
    for side, records, wanted in [
        (candidates.source, views.left, sources),
        (candidates.target, views.right, targets),
    ]:
        if absent := [name for name in wanted if name not in records.columns]:
            raise InputError(
                side.origin.name,
                f"the model was fitted with a column {absent[0]!r}, not found here",
            )
