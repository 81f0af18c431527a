"""What can be said of a pair of rows before any column is paired."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.kernels.groups import best_per_group, expand_ranges
from linkwright.kernels.text_lists import MAX_CELL_CHARS, SeriesTexts, TextList
from linkwright.linkers.tables import comparators
from linkwright.linkers.tables.codes import look_for_codes
from linkwright.linkers.tables.layout import Layout
from linkwright.linkers.tables.records import RecordVectors
from linkwright.linkers.tables.words import NameWords
from linkwright.text.contrasts import contrasts
from linkwright.text.passages import passages_differ
from linkwright.text.standard import standardised

# Names of these kinds have features of their own.
_NAME_KINDS = ("person", "organisation", "address", "transliterated")
_SAME_PERSON = 0.75
_MAX_LABEL_PAIRS = 1_000
_ASIDE = r"\s*[(\[][^()\[\]]*[)\]]"
_NUMBER = r"\d+|\b(ii|iii|iv)\b"
_SHORT_NUMBER = r"(?:^| )(?:[0-9]{1,2}|ii|iii|iv)(?: |$)"
_MAY_HOLD_NUMBER = r"\d|(^|[^a-z])i[^a-hj-uw-z]"


def text_features(
    views: RecordVectors, rows: Ints, columns: Ints
) -> tuple[dict[str, Floats], tuple[Ints, Ints]]:
    """Compare each pair's closest labels, and its whole rows. Return those labels too."""
    ours, theirs, ngrams = closest_labels(views, rows, columns)
    named = ours >= 0
    words = np.zeros(len(rows))
    words[named] = views.label_words.cosines(ours[named], theirs[named])

    # Other labels dilute a row's text, which must not count against the label that matched.
    several = (views.left.label_counts[rows] > 1) | (views.right.label_counts[columns] > 1)
    features = {
        "name trigrams": np.where(named, ngrams, np.nan),
        "name words": np.where(named, words, np.nan),
        "row trigrams": np.maximum(views.row_ngrams.cosines(rows, columns), several * ngrams),
        "row words": np.maximum(views.row_words.cosines(rows, columns), several * words),
    }
    return features, (ours, theirs)


def name_features(
    views: RecordVectors, layout: Layout, ours: Ints, theirs: Ints
) -> dict[str, Floats]:
    """Compare pairs of labels closely: letter by letter, word by word, and as what they name."""
    wording = wording_features(views, ours, theirs)
    return reconciled(wording | kind_features(views, layout, ours, theirs))


def reconciled(features: dict[str, Floats]) -> dict[str, Floats]:
    """A nickname or a transcription accounts for a word, though it shares few of its letters."""
    if "same person" not in features:
        return features
    same = (features["same person"] >= _SAME_PERSON) & (features["another person"] == 0)
    return {name: v * ~same if "lone word" in name else v for name, v in features.items()}


def wording_features(views: RecordVectors, ours: Ints, theirs: Ints) -> dict[str, Floats]:
    """Compare pairs of labels letter by letter and word by word."""
    named = ours >= 0
    ours, theirs, left, right = ours[named], theirs[named], views.left.labels, views.right.labels
    written = views.left.written_labels, views.right.written_labels
    plain = left.words(), right.words()
    spelling = plain[0].shared_spelling(plain[1], ours, theirs) / 100
    found: dict[str, Any] = {
        "name spelling": spelling,
        "main name spelling": spelling
        if views.naming[0].by_sound
        else _without_asides(*written, ours, theirs, spelling),
        "same name": plain[0].same_letters(plain[1], ours, theirs),
        "numbers clash": _numbers_clash(left, right, ours, theirs),
        **NameWords(views).features(ours, theirs),
        **contrasts(*written, ours, theirs),
    }
    # A sequel or a flat has a short number. A longer one is often a year or a reference.
    short = [side.series.str.contains(_SHORT_NUMBER).to_numpy() for side in plain]
    found["short number on one side"] = found["number on one side"] * (
        short[0][ours] != short[1][theirs]
    )
    long = [side.str.len_chars().to_numpy() > MAX_CELL_CHARS for side in written]
    if (both := long[0][ours] & long[1][theirs]).any():
        both[both] = passages_differ(*written, ours[both], theirs[both])
        found["passages differ"] = both
    return _for_all(found, named)


def kind_features(
    views: RecordVectors, layout: Layout, ours: Ints, theirs: Ints
) -> dict[str, Floats]:
    """Compare pairs of labels as what they name, if that is known."""
    if layout.name_kind in ("text", "long text"):
        return {}
    named, written = ours >= 0, (views.left.written_labels, views.right.written_labels)
    same, another = comparators.compare(layout.name_kind, *written, ours[named], theirs[named])
    kind = layout.name_kind if layout.name_kind in _NAME_KINDS else "value"
    return _for_all({f"same {kind}": same, f"another {kind}": another}, named)


def _for_all(found: dict[str, Floats], named: Mask) -> dict[str, Floats]:
    features = {name: np.full(len(named), np.nan, np.float32) for name in found}
    for name, values in found.items():
        features[name][named] = values
    return features


def _without_asides(
    left: pl.Series, right: pl.Series, ours: Ints, theirs: Ints, spelling: Floats
) -> Floats:
    """Return `spelling` as it is without what the names have in brackets."""
    has = left.str.contains(_ASIDE).to_numpy()[ours] | right.str.contains(_ASIDE).to_numpy()[theirs]
    if not has.any():
        return spelling
    main = [
        SeriesTexts.folded(standardised(side.str.replace_all(_ASIDE, ""))).words()
        for side in (left, right)
    ]
    spelling = spelling.copy()
    spelling[has] = main[0].shared_spelling(main[1], ours[has], theirs[has]) / 100
    return spelling


def code_features(
    views: RecordVectors, layout: Layout, rows: Ints, columns: Ints
) -> dict[str, Floats]:
    """Compare each pair's codes. No feature depends on which side is the source."""
    left, right = views.left, views.right

    def counter(side: str) -> Callable[[pl.Series], Ints]:
        return partial(views.corpus.counts, f"{side} codes")

    ours = look_for_codes(left, right, rows, columns, layout.source_codes, counter("source"))
    theirs = look_for_codes(right, left, columns, rows, layout.target_codes, counter("target"))
    return {
        "a code is shared": np.maximum(ours.found, theirs.found),
        "both codes are shared": np.minimum(ours.found, theirs.found),
        "a code is nearly shared": np.maximum(ours.near, theirs.near),
        "a code is missing": np.maximum(ours.missing, theirs.missing),
        "codes differ": np.minimum(ours.missing, theirs.missing),
        "codes are unrelated": np.minimum(ours.foreign, theirs.foreign),
        "common codes differ": np.minimum(ours.minor_missing, theirs.minor_missing),
    }


def closest_labels(views: RecordVectors, rows: Ints, columns: Ints) -> tuple[Ints, Ints, Floats]:
    """Return the positions of each pair's most alike labels, or -1, and their cosine."""
    widths = views.right.label_counts[columns]
    counts = np.minimum(views.left.label_counts[rows] * widths, _MAX_LABEL_PAIRS)
    pairs, places = expand_ranges(np.zeros(len(rows), np.int64), counts)
    left = np.searchsorted(views.left.owners, rows)[pairs] + places // widths[pairs]
    right = np.searchsorted(views.right.owners, columns)[pairs] + places % widths[pairs]
    cosines = views.label_ngrams.cosines(left, right)
    several = counts.max(initial=0) > 1
    best = best_per_group(pairs, cosines, places, 1) if several else np.arange(len(pairs))
    (ours, theirs), closest = np.full((2, len(rows)), -1), np.zeros(len(rows))
    ours[pairs[best]], theirs[pairs[best]] = left[best], right[best]
    closest[pairs[best]] = cosines[best]
    return ours, theirs, closest


def _numbers_clash(left: TextList, right: TextList, rows: Ints, columns: Ints) -> Floats:
    """Mark names that each hold a number which the other lacks, as `part 1` and `part 2` do."""
    clash = left.series.str.contains(_MAY_HOLD_NUMBER).to_numpy()[rows]
    if clash.any():
        ours, theirs = _numbers(left, rows[clash]), _numbers(right, columns[clash])
        both = (ours.list.len() > 0) & (theirs.list.len() > 0)
        clash[clash], ours, theirs = both.to_numpy(), ours.filter(both), theirs.filter(both)
        only_ours, only_theirs = ours.list.set_difference(theirs), theirs.list.set_difference(ours)
        clash[clash] = ((only_ours.list.len() > 0) & (only_theirs.list.len() > 0)).to_numpy()
    return clash.astype(float)


def _numbers(labels: TextList, rows: Ints) -> pl.Series:
    used, places = np.unique(rows, return_inverse=True)
    return labels.take(used).code_words().series.str.extract_all(_NUMBER).gather(places)
