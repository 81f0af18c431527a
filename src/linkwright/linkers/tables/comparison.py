"""Everything that is measured on the candidate pairs of two tables."""

from dataclasses import dataclass

import numpy as np

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.candidates import Candidates
from linkwright.core.errors import InputError
from linkwright.core.system.progress import track
from linkwright.kernels.groups import best_per_group
from linkwright.kernels.thread_pool import ThreadPool
from linkwright.linkers.tables.columns import (
    LEVELS,
    MISSING,
    Agreement,
    ColumnPair,
    agreement,
    column_of,
)
from linkwright.linkers.tables.features import (
    code_features,
    kind_features,
    name_features,
    reconciled,
    text_features,
    wording_features,
)
from linkwright.linkers.tables.layout import Layout, Told, find_layout
from linkwright.linkers.tables.records import RecordVectors

_RANDOM_PAIRS = 4_000


@dataclass(frozen=True, eq=False)
class Measurements:
    """What a model needs to score pairs.

    Args:
        features: Of names, whole rows and codes. NaN is what a blank name leaves unknown.
        columns: One for each column pair of the layout.
        singling_out: The evidence, in log-odds, that it takes to single out one row.
    """

    features: dict[str, Floats]
    columns: list[Agreement]
    singling_out: float

    def take(self, pairs: Ints | slice) -> "Measurements":
        """Return those of some of the pairs."""
        features = {name: values[pairs] for name, values in self.features.items()}
        return Measurements(features, [c.take(pairs) for c in self.columns], self.singling_out)


@dataclass(frozen=True, eq=False)
class Comparison:
    """The measurements of each candidate pair, and what a model needs to be fitted to them.

    Args:
        chance_counts: For each column pair, how many random pairs of rows have each level.
    """

    measured: Measurements
    candidates: Candidates
    views: RecordVectors
    layout: Layout
    chance_counts: Floats


def compare(
    candidates: Candidates,
    known: Mask,
    layout: Layout | None = None,
    views: RecordVectors | None = None,
    told: Told = (),
) -> Comparison:
    """Measure the candidates, finding the layout unless a fitted model brings its own."""
    naming = layout.naming if layout else None
    views = views or RecordVectors.of(candidates.source, candidates.target, naming)
    rows, columns = candidates.sources, candidates.targets
    features, labels = text_features(views, rows, columns)
    sizes = len(candidates.source), len(candidates.target)
    random = np.random.default_rng(0).integers(sizes, size=(_RANDOM_PAIRS, 2))
    both = np.append(rows, random[:, 0]), np.append(columns, random[:, 1])
    with ThreadPool() as pool:
        wording = pool.start(wording_features, views, *labels)
        if layout is None:
            likeness = np.fmax(features["name trigrams"], 0) + features["row trigrams"]
            sure = known | closest_favourites(rows, columns, likeness)
            layout = find_layout(views, rows[sure], columns[sure], told)
        _require_columns(layout, views, candidates)
        kinds = pool.start(kind_features, views, layout, *labels)
        found = [_agreement(views, p, *both) for p in track(layout.pairs, "Comparing columns")]
        codes = code_features(views, layout, rows, columns)
        features |= reconciled(wording() | kinds()) | codes

    counts = np.zeros((len(found), LEVELS))
    for place, column in enumerate(found):
        by_chance = column.levels[len(rows) :]
        counts[place] = np.bincount(by_chance[by_chance != MISSING], minlength=LEVELS)
    # Small tables hold fewer distinct pairs than were drawn.
    counts *= min(1, sizes[0] * sizes[1] / 4 / _RANDOM_PAIRS)
    own = [column.take(slice(len(rows))) for column in found]
    measured = Measurements(features, own, views.singling_out)
    return Comparison(measured, candidates, views, layout, counts)


def measure(views: RecordVectors, layout: Layout, rows: Ints, columns: Ints) -> Measurements:
    """Measure pairs for a model that is already fitted."""
    features, labels = text_features(views, rows, columns)
    features |= name_features(views, layout, *labels) | code_features(views, layout, rows, columns)
    found = [_agreement(views, pair, rows, columns) for pair in layout.pairs]
    return Measurements(features, found, views.singling_out)


def favourites(rows: Ints, columns: Ints, likeness: Floats) -> Ints:
    """Return the pairs whose rows are each other's best, the closest first."""
    mutual = np.intersect1d(
        best_per_group(rows, likeness, columns, 1), best_per_group(columns, likeness, rows, 1)
    )
    return mutual[np.argsort(-likeness[mutual], kind="stable")]


def closest_favourites(rows: Ints, columns: Ints, likeness: Floats) -> Mask:
    """Where most rows have no partner, most `favourites` are wrong; the closest are not."""
    mutual, closest = favourites(rows, columns, likeness), np.zeros(len(rows), bool)
    closest[mutual[: max(len(mutual) // 2, 5)]] = True
    return closest


def _agreement(views: RecordVectors, pair: ColumnPair, rows: Ints, columns: Ints) -> Agreement:
    left, right = column_of(views.left, pair.source), column_of(views.right, pair.target)
    return agreement(pair, left, right, rows, columns, views.corpus)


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
