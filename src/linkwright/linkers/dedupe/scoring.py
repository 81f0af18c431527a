"""Pairs of rows of one table, measured and judged by the table linker's own parts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.explanations import Account
from linkwright.core.system.progress import track
from linkwright.formats.tables.columns import name_parts
from linkwright.kernels.groups import distinct
from linkwright.kernels.record_vectors import Corpus
from linkwright.kernels.text_lists import SeriesTexts, TextList
from linkwright.kernels.thread_pool import ThreadPool, steps
from linkwright.linkers.dedupe.incidental import FREE_KINDS, find_incidental, register_share
from linkwright.linkers.dedupe.values import ValueCounts
from linkwright.linkers.tables import comparators
from linkwright.linkers.tables.columns import (
    LEVEL_EDGES,
    LEVELS,
    MISSING,
    ColumnPair,
    column_of,
    kind_of,
)
from linkwright.linkers.tables.comparison import Measurements, compare, measure
from linkwright.linkers.tables.explanation import account
from linkwright.linkers.tables.fitting import with_rates
from linkwright.linkers.tables.layout import Layout
from linkwright.linkers.tables.model import RecordModel
from linkwright.linkers.tables.naming import Naming
from linkwright.linkers.tables.records import Records, RecordVectors

LONE_WORD = "rarest lone word, less"  # how telling a word each name has that the other lacks
LIKENESSES = ("name trigrams", "name spelling", "row trigrams", "row words", LONE_WORD)
# The log-odds from which a pair may be of one cluster. The judge is strict: see `RowJudge`.
PLAUSIBLE = -3.5
_NAMED_AGAIN = 2.5  # the least log-odds of equal names in a register
_PAIRS_PER_STEP, _RANDOM_PAIRS = 60_000, 2_000


@dataclass(frozen=True, eq=False)
class RowPairs:
    """What is kept of each judged pair.

    Args:
        own: Its log-odds, by the judge of `link`.
        likenesses: A column for each of `LIKENESSES`.
        levels: A column for the names' level of agreement, and one for each compared column's.
        conflicts: Likewise, how surely the cells are two values and not two spellings of one.
        rarities: Likewise, minus the logarithm of the share of rows with the commoner value.
    """

    left: Ints
    right: Ints
    own: Floats
    likenesses: Floats
    levels: Ints
    conflicts: Floats
    rarities: Floats

    def __len__(self) -> int:
        return len(self.own)

    def take(self, places: Ints | Mask | slice) -> "RowPairs":
        """Return some of them."""
        return RowPairs(*(part[places] for part in vars(self).values()))

    @staticmethod
    def concat(parts: Sequence["RowPairs"]) -> "RowPairs":
        """Put them end to end."""
        return RowPairs(*map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)))


@dataclass(frozen=True, eq=False)
class Held:
    """Some of a table's rows, ready to be compared.

    Args:
        places: Where each is in the table, in order.
    """

    places: Ints
    rows: Entities
    views: RecordVectors

    @classmethod
    def of(
        cls, places: Ints, rows: Entities, corpus: Corpus, form: type[TextList], naming: Naming
    ) -> "Held":
        """Fold rows to which the naming has been applied."""
        records = Records(rows, form)
        return cls(places, rows, RecordVectors(records, records, corpus, (naming, naming)))

    def find(self, left: Ints, right: Ints) -> tuple[Ints, Ints]:
        """Return where both rows of each pair are among these."""
        return np.searchsorted(self.places, left), np.searchsorted(self.places, right)


@dataclass(frozen=True, eq=False)
class RowJudge:
    """Judges any pair of a table's rows, from those two rows alone.

    Unlike `link`, it learns nothing from rows that are each other's best. Within one table those
    are mostly look-alikes, such as housemates, and would teach that duplicates often conflict.

    Args:
        chance_counts: For each of `RowPairs.levels`, how many random pairs have each level.
        incidental: The layout's columns in which a difference is no evidence.
        register: From 0 to 1, how clearly the rows name things again and again, each time beside
            other free text, as the applicants of patents do. Names are then judged alone too.
    """

    model: RecordModel
    corpus: Corpus
    form: type[TextList]
    values: ValueCounts
    chance_counts: Floats
    incidental: tuple[int, ...] = ()
    register: float = 0.0

    @classmethod
    def fit(
        cls, held: Held, left: Ints, right: Ints, kinds: Mapping[str, str], values: ValueCounts
    ) -> tuple["RowJudge", RowPairs]:
        """Find what the columns hold and how they agree by chance. Return the pairs judged too.

        Args:
            kinds: What the user says that some columns hold.
        """
        views, ends = held.views, held.find(left, right)
        candidates, nothing = Candidates.from_pairs(held.rows, held.rows, *ends), left < 0
        comparison = compare(candidates, nothing, _layout(held, kinds), views)
        # Of the few pairs of a small table, many are duplicates.
        counts = np.vstack([_chance_names(views.left), comparison.chance_counts])
        counts *= min(1, len(held.rows) / 200)
        model = with_rates(comparison, nothing * 1.0)
        judge = cls(model, views.corpus, type(views.left.rows), values, counts)
        pairs = judge._kept(held, left, right, comparison.measured)
        found = pairs.levels, pairs.conflicts, judge.kinds
        headers, told = judge.headers, {header.strip().lower() for header in kinds}
        marked = np.flatnonzero(find_incidental(*found, headers)).tolist()
        incidental = tuple(place - 1 for place in marked if headers[place] not in told)
        if incidental:
            judge = replace(judge, incidental=incidental)
            pairs = judge._kept(held, left, right, comparison.measured)
        found = pairs.levels, pairs.conflicts, judge.kinds
        if register := register_share(np.array([left, right]), *found):
            judge = replace(judge, register=register)
            pairs = judge._kept(held, left, right, comparison.measured)
        return judge, pairs

    @property
    def headers(self) -> tuple[str, ...]:
        """What to call each of `RowPairs.levels`."""
        return ("names", *(pair.source for pair in self.model.layout.pairs))

    @property
    def kinds(self) -> tuple[str, ...]:
        """What each of `RowPairs.levels` is taken for."""
        return (self.model.layout.name_kind, *(pair.kind for pair in self.model.layout.pairs))

    @property
    def columns(self) -> str:
        """The compared columns and their kinds, for people."""
        kinds = list(self.kinds)
        for place in self.incidental:
            kinds[place + 1] += ", may differ"
        return ", ".join(f"{h} ({kind})" for h, kind in zip(self.headers, kinds, strict=True))

    def hold(self, places: Ints, rows: Entities) -> Held:
        """Prepare the rows that are at these places of the table."""
        return Held.of(places, rows, self.corpus, self.form, self.model.layout.naming[0])

    def __call__(self, held: Held, left: Ints, right: Ints) -> RowPairs:
        """Judge at least one pair, given by the places of its rows in the table."""
        measured = measure(held.views, self.model.layout, *held.find(left, right))
        return self._kept(held, left, right, measured)

    def _kept(self, held: Held, left: Ints, right: Ints, measured: Measurements) -> RowPairs:
        measured = _without(measured, self.incidental)
        features, columns = measured.features, measured.columns
        names = _name_levels(features["name spelling"], features["same name"] == 1)
        clashes = [values for name, values in features.items() if name.startswith("another ")]
        in_name = np.nan_to_num(np.max([features["numbers clash"], *clashes], axis=0))
        rarities, (ours, theirs) = self.values.rarities(held.rows), held.find(left, right)
        conflicts = np.column_stack([in_name, *(c.conflict for c in columns)]).astype(np.float16)
        own = self.model.log_odds(measured)
        likenesses = np.column_stack([features[name] for name in LIKENESSES]).astype(np.float16)
        if "passages differ" in features:  # what such names share may be a template
            doubted = (features["passages differ"] > 0) & (own < 0)
            likenesses[doubted], names[doubted], conflicts[doubted, 0] = 0, 0, 1
        if self.register:
            calm = (names != MISSING) & ~conflicts[:, ~np.isin(self.kinds, FREE_KINDS)].any(axis=1)
            alone = self.model.log_odds(_names_alone(measured))
            # Here a name is common because its thing is, which must not count against it.
            alone = np.where(names == LEVELS - 1, alone.clip(_NAMED_AGAIN), alone)
            gain = (alone - own).clip(0)
            own += self.register * calm * gain
        return RowPairs(
            left,
            right,
            own.astype(np.float32),
            likenesses,
            np.column_stack([names, *(c.levels for c in columns)]).astype(np.int8),
            conflicts,
            np.minimum(rarities[ours], rarities[theirs]).astype(np.float16),
        )


@dataclass(frozen=True, eq=False)
class RowScorer:
    """A judge, with all the rows that it may be asked about.

    Args:
        whole: The same rows, if they are few enough to be kept ready.
    """

    judge: RowJudge
    rows: Entities
    whole: Held | None

    def __call__(self, left: Ints, right: Ints) -> list[RowPairs]:
        """Judge pairs, and return them in parts. Pairs that share rows had best be near."""
        if not len(left):
            return []

        def judged(part: slice) -> RowPairs:
            return self.judge(self._holding(left[part], right[part]), left[part], right[part])

        even = -(-len(left) // -(-len(left) // _PAIRS_PER_STEP))
        with ThreadPool() as pool:
            started = [pool.start(judged, part) for part in steps(len(left), even)]
            return [result() for result in track(started, "Comparing rows")]

    def account(self, left: int, right: int) -> Account:
        """Return the evidence for one pair's own log-odds."""
        model, ends = self.judge.model, (np.array([left]), np.array([right]))
        held = self._holding(*ends)
        ours, theirs = held.find(*ends)
        measured = _without(measure(held.views, model.layout, ours, theirs), self.judge.incidental)
        return account(model, measured, held.views, int(ours[0]), int(theirs[0]))

    def _holding(self, left: Ints, right: Ints) -> Held:
        if self.whole is not None:
            return self.whole
        used = distinct(np.append(left, right))
        return self.judge.hold(used, self.rows.take(used))


def hold_whole(rows: Entities, naming: Naming) -> Held:
    """Prepare all the rows of a small table."""
    return Held.of(np.arange(len(rows)), rows, Corpus(), SeriesTexts, naming)


def _layout(held: Held, told: Mapping[str, str]) -> Layout:
    """Pair each column with itself. Given and family names are people's, however they look."""
    labels, records = held.rows.origin.label_columns, held.views.left
    given = dict.fromkeys(name_parts(labels), "person") | dict(told)
    kinds = {header.strip().lower(): kind for header, kind in given.items()}
    columns = {header: column_of(records, header) for header in records.columns}
    pairs = [ColumnPair(h, h, kinds.get(h) or kind_of(c, c)) for h, c in columns.items()]
    named, names = [given[header] for header in labels if header in given], records.written_labels
    name_kind = named[0] if named else comparators.kind_of(names, names)
    return Layout(tuple(pairs), (), (), held.views.naming, name_kind)


def _without(measured: Measurements, incidental: Sequence[int]) -> Measurements:
    """Take the cells of some columns for blank where they are not equal."""
    columns = list(measured.columns)
    for place in incidental:
        levels = np.where(columns[place].levels == LEVELS - 1, LEVELS - 1, MISSING).astype(np.int8)
        columns[place] = replace(
            columns[place], levels=levels, conflict=0 * columns[place].conflict
        )
    return replace(measured, columns=columns)


def _names_alone(measured: Measurements) -> Measurements:
    features = {name: v * ("code" not in name) for name, v in measured.features.items()}
    features |= {f"row {view}": features[f"name {view}"] for view in ("trigrams", "words")}
    blank = np.full(len(features["row words"]), MISSING, np.int8)
    columns = [replace(c, levels=blank, conflict=0 * c.conflict) for c in measured.columns]
    return replace(measured, features=features, columns=columns)


def _name_levels(spelling: Floats, same: Mask) -> Ints:
    levels = np.where(same, LEVELS - 1, np.digitize(spelling, LEVEL_EDGES))
    return np.where(np.isnan(spelling), MISSING, levels)


def _chance_names(records: Records) -> Ints:
    if (count := len(records.owners)) < 2:
        return np.zeros(LEVELS, np.int64)
    drawn = np.random.default_rng(0).integers(count, size=(2, _RANDOM_PAIRS))
    names, drawn = records.labels.words(), np.unique(drawn[:, drawn[0] != drawn[1]], axis=1)
    spelling = names.shared_spelling(names, drawn[0], drawn[1]) / 100
    return np.bincount(_name_levels(spelling, spelling == 1), minlength=LEVELS)
