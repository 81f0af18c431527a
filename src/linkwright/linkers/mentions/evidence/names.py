"""How a mention's text compares with an alias."""

from typing import Any

import numpy as np
import polars as pl
from rapidfuzz.distance import Indel, Prefix
from rapidfuzz.process import cpdist

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.kernels.groups import expand_ranges
from linkwright.linkers.mentions.evidence.doublets import said_once_each
from linkwright.linkers.mentions.evidence.lexicon import Lexicon, tokens
from linkwright.linkers.mentions.evidence.proper_names import CAPITALISED
from linkwright.text.contrasts import contrasts
from linkwright.text.normalise import exact_key, fold

# Longer texts are no names, and their words would be compared all with all.
_MOST_WORDS = 40
_CONTRASTS = {
    "other_number": ("numbers differ", "amounts differ", "letters differ"),
    "opposite": ("negation", "opposites"),
}


def compare_names(hits: pl.DataFrame, lexicon: Lexicon) -> pl.DataFrame:
    """Add the features of each row's `text` and `alias`. A row's owe nothing to other rows."""
    texts = pl.concat([hits["text"], hits["alias"]]).unique().sort()
    left, right = (texts.search_sorted(hits[name]).to_numpy() for name in ("text", "alias"))
    flat = tokens(said_once_each(texts)).filter(pl.int_range(pl.len()).over("row") < _MOST_WORDS)
    vocabulary = lexicon.describe(flat.select(pl.col("word").unique().sort()))
    codes = vocabulary["word"].search_sorted(flat["word"]).to_numpy().astype(np.int64)
    lengths = np.bincount(flat["row"].to_numpy(), minlength=len(texts))
    starts = np.cumsum(lengths) - lengths

    # Every word of the text meets every word of the alias.
    pairs, words = expand_ranges(starts[left], lengths[left])
    other_pairs, others = expand_ranges(starts[right], lengths[right])
    firsts = np.cumsum(lengths[right]) - lengths[right]
    mine, theirs = expand_ranges(firsts[pairs], lengths[right][pairs])
    alike = _likeness(codes[words][mine], codes[others][theirs], vocabulary["word"], lexicon)

    rarity, optional = vocabulary["rarity"].to_numpy(), vocabulary["optional"].to_numpy()
    numeric = vocabulary["word"].str.contains(r"^(\d+|.)$").to_numpy()
    features: dict[str, Any] = {}
    for side, owners, members, places in (
        ("mention", pairs, codes[words], mine),
        ("alias", other_pairs, codes[others], theirs),
    ):
        matched = np.zeros(len(owners))
        np.maximum.at(matched, places, alike)
        weight = rarity[members] * (1 - optional[members])
        sums = [
            np.bincount(owners, values, hits.height)
            for values in (weight * matched, weight, (1 - matched) * numeric[members], 1 - matched)
        ]
        features[f"{side}_covered"] = sums[0] / np.maximum(sums[1], 1e-9)
        features[f"{side}_rest"] = np.minimum(sums[1] - sums[0], 2)
        features[f"{side}_number"] = np.minimum(sums[2], 1)
        features[f"{side}_words"] = np.minimum(sums[3], 3)
        if side == "mention":
            last = words == (starts + lengths - 1)[left][owners]
            features["head"] = np.bincount(owners, matched * last, hits.height)

    spelling = np.zeros(hits.height)
    joined = flat.group_by("row").agg(
        run=pl.col("word").str.join(""), bag=pl.col("word").sort().str.join(" ")
    )
    for name in ("run", "bag"):
        forms = texts.clone().scatter(joined["row"], joined[name])
        spelling = np.maximum(spelling, _each(Indel.normalized_similarity, forms, left, right))
    phrases = pl.repeat("", len(texts), eager=True).scatter(joined["row"], joined["bag"])
    weighed = lexicon.trigrams.with_terms_of(phrases).transform(phrases)
    trigrams = np.asarray(weighed[left].multiply(weighed[right]).sum(axis=1), float).round(5)
    exact = np.zeros(hits.height, bool)
    near = np.flatnonzero(spelling > 0.9)
    written = (fold(hits[name][near]) for name in ("text", "alias"))
    exact[near] = [a == b or exact_key(a) == exact_key(b) for a, b in zip(*written, strict=True)]
    acronym = texts.str.contains(r"^[\p{Lu}\d-]{2,6}$").to_numpy()
    text, alias = pl.col("text"), pl.col("alias")
    ends = alias.str.ends_with(" " + text) | alias.str.contains(" " + text + ",", literal=True)
    return hits.with_columns(
        **{name: pl.Series(values, dtype=pl.Float64) for name, values in features.items()},
        spelling=spelling,
        trigrams=trigrams,
        # "Faraday" is likelier "Michael Faraday" than "Faraday (company)".
        last_name=(text.str.contains(CAPITALISED) & ends) * 1.0,
        initials=_are_initials(texts, left, right) * (spelling < 1) * 1.0,
        qualified=(alias.str.ends_with(")") & ~text.str.ends_with(")")) * 1.0,
        same_words=(spelling == 1).astype(float),
        exact=exact.astype(float),
        other_case=(acronym[left] != acronym[right]).astype(float),
        near_acronym=((acronym[left] | acronym[right]) & (spelling < 1)).astype(float),
    )


def compare_contrasts(pairs: pl.DataFrame) -> pl.DataFrame:
    """Add what makes a `reading` and an `alias` name different things, alike as they may look."""
    rows = np.flatnonzero(pairs["same_words"].to_numpy() + pairs["unexpanded"].to_numpy() == 0)
    found = contrasts(pairs["reading"], pairs["alias"], rows, rows)
    columns = {name: np.zeros(pairs.height) for name in _CONTRASTS}
    for name, kinds in _CONTRASTS.items():
        columns[name][rows] = np.max([found[kind] == 1 for kind in kinds], axis=0)
    return pairs.with_columns(**columns)


def _are_initials(texts: pl.Series, left: Ints, right: Ints) -> Mask:
    """Mark the pairs like "M.I.T." and "Massachusetts Institute of Technology (Cambridge)"."""
    found = np.zeros(len(left), bool)
    short = np.flatnonzero(texts.str.contains(r"^(\p{Lu}\.?){2,8}$").to_numpy()[left])
    letters = texts.gather(left[short]).str.replace_all(".", "", literal=True)
    names = texts.gather(right[short]).str.replace(r" \(.*\)$", "")
    found[short] = (letters == names.str.replace_all(r"(\p{Lu})?\S*\s*", "$1")).to_numpy()
    return found


def _likeness(left: Ints, right: Ints, words: pl.Series, lexicon: Lexicon) -> Floats:
    """Score pairs of words: equal, spelled alike, of one stem, or swapped in synonyms."""
    width = max(len(words), 1)
    keys, places = np.unique(left * width + right, return_inverse=True)
    left, right = np.divmod(keys, width)
    alike = (left == right).astype(float)
    sizes = words.str.len_chars().to_numpy()
    shorter = np.minimum(sizes[left], sizes[right])
    letters = ~words.str.contains(r"\d").to_numpy()
    long = np.flatnonzero((shorter >= 4) & (left != right) & letters[left])
    ratio = _each(Indel.normalized_similarity, words, left[long], right[long])
    prefix = _each(Prefix.similarity, words, left[long], right[long])
    stem = (prefix >= 4) & (prefix >= 0.7 * shorter[long])
    alike[long] = np.maximum(np.where(ratio >= 0.8, ratio**2, 0), stem * (0.4 + ratio / 2))
    swapped = pl.DataFrame({"word": words.gather(left), "other": words.gather(right)}).join(
        lexicon.swaps, on=["word", "other"], how="left", maintain_order="left"
    )
    return np.asarray(np.maximum(alike, swapped["alike"].fill_null(0).to_numpy())[places])


def _each(scorer: Any, texts: pl.Series, left: Ints, right: Ints) -> Floats:
    listed = np.array(texts.to_list(), object)
    return np.asarray(cpdist(listed[left], listed[right], scorer=scorer, dtype=np.float64))
