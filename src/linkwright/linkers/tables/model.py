"""The log-odds that two rows match, judged on their own.

The shipped judge has never seen these columns. What it is given of them is the evidence in each
level of agreement (Fellegi and Sunter 1969, "A theory for record linkage"), summed up in a few
features that mean the same in any two tables.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.record_vectors import Corpus
from linkwright.linkers.tables.columns import LEVELS, MISSING
from linkwright.linkers.tables.comparison import Measurements
from linkwright.linkers.tables.layout import Layout
from linkwright.pipeline.judge import Judge, shipped_judges

JUDGES = shipped_judges(__package__)
# Conflicts in these kinds of column have a feature of their own.
TELLING_KINDS = ("person", "date", "address", "code")
# What speaks against a pair counts for more in tables whose matches seldom have it. Each is the
# highest of some features, or else the lack of one.
BLEMISHES = {
    "name": "name trigrams",
    "row": "row trigrams",
    "lone word": ("rarest lone word, more",),
    "lone words": ("rarest lone word, less",),
    "spelling": ("respelt word, more",),
    "numbers": ("numbers differ", "amounts differ"),
    "number": ("number on one side",),
    "short number": ("short number on one side",),
    "contrast": ("negation", "opposites", "letters differ", "generation"),
    "codes": ("codes differ",),
    "kind of name": ("another person", "another organisation", "another address", "another value"),
}
GRADES = 8
# Features with these in their names say that two rows contradict each other, which is more than
# that they have little in common.
_OBJECTIONS = re.compile(
    "conflict|namesake|another|kind of name|numbers|short number|amounts|negation|opposites"
    "|codes (differ|are unrelated)|letters|generation|order|symbols|contrast|lone words?, less"
    "|unusual (codes|lone words)"
)
_SOME_AGREEMENT, _WIDE_GAP = 0.3, 0.25
_HOPELESS = -9.0
# Even odds, once a pair without a rival has its head start. The slope keeps such pairs in order.
_UNSURE, _KEPT_CERTAINTY = -1.5, 0.1
_RARITY, _OF_ONE_ROW = 4.0, Corpus().singling_out(1)


class Opinion(NamedTuple):
    """Each pair's own log-odds, and how much higher they would be without its objections."""

    own: Floats
    objections: Floats


@dataclass(frozen=True, eq=False)
class RecordModel:
    """What has been learnt of two tables. The rates have a row for each column pair.

    Args:
        match_rates: How often matching rows have each level of agreement.
        chance_rates: How often random rows do.
        conflict_rates: How often matching rows are in conflict.
        blemish_rates: For each of `BLEMISHES`, how often a match reaches each of its grades.
        namesakes: From 0 to 1, how surely a name alone fits several rows of both tables.
        taught: What known links add to the shipped judge, as weights on `terms`.
        trust: The weight of the shipped judge beside that.
    """

    layout: Layout
    match_rates: Floats
    chance_rates: Floats
    conflict_rates: Floats
    blemish_rates: Floats
    namesakes: float = 0.0
    taught: Judge = field(default_factory=lambda: Judge({}))
    trust: float = 1.0

    def log_odds(self, measured: Measurements) -> Floats:
        """Return each pair's log-odds, before it meets its rivals."""
        shipped = JUDGES["pair"].log_odds(self.features(measured))
        return _doubted(self.trust * shipped + self._corrections(measured), measured)

    def opinion(self, measured: Measurements) -> Opinion:
        """Return the log-odds, and what objections have cost each pair."""
        shipped = opinion_of(JUDGES["pair"], self.features(measured))
        sure = self.trust * shipped.own + self._corrections(measured)
        own = _doubted(sure, measured)
        return Opinion(own, shipped.objections + (sure - own))

    def features(self, measured: Measurements) -> dict[str, Floats]:
        """Return what the shipped judge weighs."""
        found = measured.features | self._column_features(measured)
        for name, rates in zip(BLEMISHES, self.blemish_rates, strict=True):
            grades = blemish_grades(name, measured.features)
            found[f"unusual {name}"] = np.where(grades == MISSING, 0, -np.log(rates)[grades])
        # Cells that no column accounts for make the whole rows less alike than the names.
        gap = np.clip((found["name trigrams"] - found["row trigrams"]) / _WIDE_GAP, 0, 1)
        alone = found["columns agree"] < _SOME_AGREEMENT
        found["nothing but a namesake"] = np.nan_to_num(self.namesakes * gap * alone)
        return found

    def _column_features(self, measured: Measurements) -> dict[str, Floats]:
        """Sum the columns up. To have none is to have blank ones: it says nothing either way."""
        shape = len(measured.columns), len(measured.features["row trigrams"])
        columns = measured.columns
        levels = np.array([column.levels for column in columns], np.int8).reshape(shape)
        conflict = np.array([column.conflict for column in columns], np.float32).reshape(shape)
        rarity = np.array([column.rarity for column in columns], np.float32).reshape(shape)
        filled, places = levels != MISSING, np.arange(len(levels))[:, None]
        ratios = self._ratios().astype(np.float32)
        evidence = ratios[places, levels] * filled
        # An equal value says as much as it is rare (Winkler 1989), and a like one no more.
        equal = rarity + np.log(self.match_rates[:, -1:], dtype=np.float32) / measured.singling_out
        like = np.minimum(evidence / measured.singling_out, rarity)
        agrees = np.maximum(np.where(levels == LEVELS - 1, equal, like), 0)
        differs = np.maximum(-evidence, 0)
        surprise = conflict * -np.log(self.conflict_rates[:, None], dtype=np.float32)
        sums = {"columns agree": agrees, "columns differ": differs, "conflicts": surprise}
        highest = {
            "strongest agreement": agrees,
            "strongest difference": differs,
            "strongest conflict": surprise,
            "strongest conflict of rare values": surprise * rarity,
        }
        kinds = np.array([pair.kind for pair in self.layout.pairs], str)
        highest |= {f"strongest {kind} conflict": surprise[kinds == kind] for kind in TELLING_KINDS}
        return {name: rows.sum(axis=0) for name, rows in sums.items()} | {
            name: rows.max(axis=0, initial=0) for name, rows in highest.items()
        }

    def terms(self, measured: Measurements) -> dict[str, Floats]:
        """Return what a weighted sum can use: plain similarities, and each column's evidence."""
        found = {
            name: np.nan_to_num(measured.features[name]) for name in JUDGES["first look"].weights
        }
        for place, (column, ratios) in enumerate(
            zip(measured.columns, self._ratios(), strict=True)
        ):
            evidence = np.where(column.levels == MISSING, 0, ratios[column.levels])
            agrees, differs = column_terms(place)
            found[agrees], found[differs] = np.maximum(evidence, 0), np.minimum(evidence, 0)
        return found

    def _corrections(self, measured: Measurements) -> Floats | float:
        taught = self.taught.log_odds(self.terms(measured)) if self.taught.weights else 0.0
        has_meaning = "meaning" in measured.features
        return taught + (JUDGES["meaning"].log_odds(measured.features) if has_meaning else 0.0)

    def _ratios(self) -> Floats:
        return np.asarray(np.log(self.match_rates / self.chance_rates))


def _doubted(log_odds: Floats, measured: Measurements) -> Floats:
    """Documents that each have a passage of their own may be two versions, or share a template.

    The judge knows only names, in which so many shared words would leave no doubt. It takes other
    rows, which lack those words, to show that they are no template.
    """
    if "passages differ" not in measured.features:
        return log_odds
    rarity = measured.features["rarest word of both, less"] * measured.singling_out
    most = _UNSURE + _KEPT_CERTAINTY * log_odds + _RARITY * np.maximum(rarity - _OF_ONE_ROW, 0)
    return np.where(measured.features["passages differ"] > 0, np.minimum(log_odds, most), log_odds)


def opinion_of(judge: Judge, features: dict[str, Floats]) -> Opinion:
    """Judge pairs as they are, and again as if nothing in them were contradicted."""
    own = judge.log_odds(features)
    hopeful, objections = np.flatnonzero(own > _HOPELESS), np.zeros(len(own))
    waived = {
        name: values[hopeful] * (not _OBJECTIONS.search(name)) for name, values in features.items()
    }
    objections[hopeful] = judge.log_odds(waived) - own[hopeful]
    return Opinion(own, objections)


def blemish_grades(name: str, features: dict[str, Floats]) -> Ints:
    """Return how much of a blemish each pair has, below `GRADES`, or `MISSING`."""
    if isinstance(parts := BLEMISHES[name], str):
        values = 1 - features[parts]
    else:
        unknown = np.full(len(features["row trigrams"]), np.nan, np.float32)
        values = np.fmax.reduce([unknown, *(features[p] for p in parts if p in features)])
    grades = np.clip(np.ceil(values * (GRADES - 1) - 0.01), 0, GRADES - 1)
    return np.asarray(np.nan_to_num(grades, nan=MISSING), np.int64)


def column_terms(place: int) -> tuple[str, str]:
    """Name the two `terms` of a column pair."""
    return f"column {place} agrees", f"column {place} differs"
