"""How a mention's text compares with an alias."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from rapidfuzz.distance import Indel, Prefix
from rapidfuzz.process import cpdist

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.system.threads import thread_count
from linkwright.core.system.turns import give_way
from linkwright.kernels.groups import expand_ranges
from linkwright.linkers.mentions.evidence.doublets import said_once
from linkwright.linkers.mentions.evidence.lexicon import Lexicon, tokens
from linkwright.linkers.mentions.evidence.proper_names import is_capitalised
from linkwright.text.contrasts import contrasts
from linkwright.text.normalise import exact_key, fold_word

# Longer texts are no names, and their words would be compared all with all.
_MOST_WORDS = 40
_NO_WORD = 1e-6
_WORTH_THREADS = 20_000  # pairs
_LONGEST_KEPT = 200  # characters
_ACRONYM = re.compile(r"[A-ZÀ-ԯ\d-]{2,6}")
_INITIALS = re.compile(r"(?:[^\W\d_]\.?){2,8}")
_CONTRASTS = {
    "other_number": ("numbers differ", "amounts differ", "letters differ"),
    "opposite": ("negation", "opposites"),
}


class Name(NamedTuple):
    """A text's `words`, the same `run` together, and the same as a sorted `bag`."""

    words: list[str]
    run: str
    bag: str

    def has_words_of(self, other: "Name") -> bool:
        """Tell whether two names differ only in order, spacing, plurals and the like."""
        return self.run == other.run or self.bag == other.bag != ""


def name_of(text: str) -> Name:
    """Read a mention or an alias."""
    return _recent(text) if len(text) < _LONGEST_KEPT else _read(text)


def _read(text: str) -> Name:
    words = tokens(said_once(text))[:_MOST_WORDS]
    return Name(words, "".join(words) or text, " ".join(sorted(words)))


_recent = lru_cache(2**16)(_read)


def compare_names(
    wordings: pl.Series, left: Ints, aliases: pl.Series, lexicon: Lexicon
) -> dict[str, Floats]:
    """Return the features of `wordings[left]` and `aliases`. A pair's owe nothing to the others."""
    distinct, right = numbered(aliases)
    own, right, count = wordings.to_list(), len(wordings) + right, len(left)
    texts = own + distinct.to_list()
    names = list(map(name_of, texts))
    give_way()
    named = [name.words for name in names]
    flat = list(chain.from_iterable(named))
    vocabulary, lengths = list(dict.fromkeys(flat)), np.array(list(map(len, named)), np.int64)
    numbers = {word: number for number, word in enumerate(vocabulary)}
    codes = np.fromiter(map(numbers.__getitem__, flat), np.int64, len(flat))
    starts = np.cumsum(lengths) - lengths

    runs, bags = [name.run for name in names], [name.bag for name in names]
    spelling = np.maximum(
        _each(Indel.normalized_similarity, runs, left, right),
        _each(Indel.normalized_similarity, bags, left, right) * (lengths[left] > 0),
    )

    # Every word of the text meets every word of the alias.
    pairs, words = expand_ranges(starts[left], lengths[left])
    other_pairs, others = expand_ranges(starts[right], lengths[right])
    firsts = np.cumsum(lengths[right]) - lengths[right]
    mine, theirs = expand_ranges(firsts[pairs], lengths[right][pairs])
    alike = _likeness(codes[words][mine], codes[others][theirs], vocabulary, lexicon)

    give_way()
    weights = np.array([lexicon.rarity(w) * (1 - lexicon.optional.get(w, 0)) for w in vocabulary])
    numeric = _marked(vocabulary, lambda word: len(word) == 1 or word.isdecimal())
    features: dict[str, Any] = {}
    for side, owners, members, places in (
        ("mention", pairs, codes[words], mine),
        ("alias", other_pairs, codes[others], theirs),
    ):
        matched = (spelling == 1)[owners] * 1.0  # "non-polyposis" covers "nonpolyposis"
        np.maximum.at(matched, places, alike)
        weight = weights[members]
        sums = [
            np.bincount(owners, values, count)
            for values in (weight * matched, weight, (1 - matched) * numeric[members], 1 - matched)
        ]
        features[f"{side}_covered"] = sums[0] / np.maximum(sums[1], 1e-9)
        features[f"{side}_rest"] = np.minimum(sums[1] - sums[0], 2)
        features[f"{side}_number"] = np.minimum(sums[2], 1)
        features[f"{side}_words"] = np.minimum(sums[3], 3)
        if side == "mention":
            last = words == (starts + lengths - 1)[left][owners]
            features["head"] = np.bincount(owners, matched * last, count)

    _, weighed = lexicon.trigrams.over_own_terms(pl.Series(bags, dtype=pl.String))
    trigrams = np.asarray(weighed[left].multiply(weighed[right]).sum(axis=1), float).round(5)
    acronym = np.array([len(text) < 7 and _is_acronym(text) for text in texts], bool)
    bracketed = np.array([text.endswith(")") for text in texts], bool)

    def tested(test: Callable[[str, str], bool], mask: Mask) -> Mask:
        rows, passed = np.flatnonzero(mask), np.zeros(count, bool)
        passed[rows] = [
            test(texts[a], texts[b]) for a, b in zip(left[rows], right[rows], strict=True)
        ]
        return passed

    is_part = (features["mention_words"] < _NO_WORD) & (features["alias_words"] >= _NO_WORD)
    features |= {
        "both_covered": features["mention_covered"] * features["alias_covered"],
        # "Nephropathy" is less likely "Balkan nephropathy" than a longer part of it would be.
        "part_of_alias": is_part / np.maximum(lengths[left], 1),
        "spelling": spelling,
        "trigrams": trigrams,
        "last_name": tested(_is_last_name, _marked(own, is_capitalised)[left]),
        "initials": tested(_are_initials, _marked(own, _may_be_initials)[left] & (spelling < 1)),
        "qualified": bracketed[right] & ~bracketed[left],
        "same_words": spelling == 1,
        "exact": tested(_are_equal, spelling > 0.9),
        "other_case": acronym[left] != acronym[right],
        "near_acronym": (acronym[left] | acronym[right]) & (spelling < 1),
    }
    return {name: each.astype(float) for name, each in features.items()}


def compare_contrasts(pairs: pl.DataFrame) -> dict[str, Floats]:
    """Return what makes a `reading` and an `alias` name different things, alike as they look."""
    rows = np.flatnonzero(pairs["same_words"].to_numpy() + pairs["unexpanded"].to_numpy() == 0)
    # A wording meets an alias in many documents.
    keys = pairs["wording"].to_numpy() * (pairs["concept"].to_numpy().max(initial=0) + 1)
    keys += pairs["concept"].to_numpy()
    _, some, places = np.unique(keys[rows], return_index=True, return_inverse=True)
    asked = chain(*_CONTRASTS.values())
    found = contrasts(pairs["reading"], pairs["alias"], rows[some], rows[some], asked)
    columns: dict[str, Floats] = {name: np.zeros(pairs.height) for name in _CONTRASTS}
    for name, kinds in _CONTRASTS.items():
        columns[name][rows] = np.max([found[kind] == 1 for kind in kinds], axis=0)[places]
    return columns


def numbered(texts: pl.Series) -> tuple[pl.Series, Ints]:
    """Return the distinct texts in order, and each text's place among them."""
    places = texts.rank("dense").to_numpy().astype(np.int64) - 1
    rows = np.zeros(places.max(initial=-1) + 1, np.int64)
    rows[places] = np.arange(len(places))
    return texts.gather(rows), places


def _is_acronym(text: str) -> bool:
    return bool(_ACRONYM.fullmatch(text)) and text == text.upper()


def _are_equal(text: str, alias: str) -> bool:
    return exact_key(fold_word(text)) == exact_key(fold_word(alias))


def _is_last_name(text: str, alias: str) -> bool:
    """Tell that "Faraday" is likelier "Michael Faraday" than "Faraday (company)"."""
    return alias.endswith(f" {text}") or f" {text}," in alias


def _may_be_initials(text: str) -> bool:
    return text.isupper() and bool(_INITIALS.fullmatch(text))


def _are_initials(text: str, alias: str) -> bool:
    """Tell a pair like "M.I.T." and "Massachusetts Institute of Technology (Cambridge)"."""
    name = alias.partition(" (")[0] if alias.endswith(")") else alias
    return text.replace(".", "") == "".join(word[0] for word in name.split() if word[0].isupper())


def _likeness(left: Ints, right: Ints, words: list[str], lexicon: Lexicon) -> Floats:
    """Score pairs of words: equal, spelled alike, of one stem, or swapped in synonyms."""
    width = max(len(words), 1)
    keys, places = np.unique(left * width + right, return_inverse=True)
    left, right = np.divmod(keys, width)
    alike = (left == right).astype(float)
    sizes = np.array(list(map(len, words)), np.int64)
    shorter = np.minimum(sizes[left], sizes[right])
    long = np.flatnonzero((shorter >= 4) & (left != right) & ~_marked(words, str.isnumeric)[left])
    ratio = _each(Indel.normalized_similarity, words, left[long], right[long])
    prefix = _each(Prefix.similarity, words, left[long], right[long])
    stem = (prefix >= 4) & (prefix >= 0.7 * shorter[long])
    alike[long] = np.maximum(np.where(ratio >= 0.8, ratio**2, 0), stem * (0.4 + ratio / 2))
    swaps = [lexicon.swaps.get(word, {}) for word in words]
    has_swaps = _marked(words, lexicon.swaps.__contains__)
    some = np.flatnonzero(has_swaps[left] & has_swaps[right])
    pairs = zip(left[some].tolist(), right[some].tolist(), strict=True)
    alike[some] = np.maximum(alike[some], [swaps[a].get(words[b], 0) for a, b in pairs])
    return np.asarray(alike[places])


def _marked(texts: list[str], test: Callable[[str], object]) -> Mask:
    return np.array([bool(test(text)) for text in texts], bool)


def _each(scorer: Any, texts: list[str], left: Ints, right: Ints) -> Floats:
    listed = np.array(texts, object)
    threads = thread_count() if len(left) >= _WORTH_THREADS else 1
    sides = listed[left].tolist(), listed[right].tolist()
    return np.asarray(cpdist(*sides, scorer=scorer, dtype=np.float64, workers=threads))
