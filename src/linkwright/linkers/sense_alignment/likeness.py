"""How alike two definitions are, in wording and in meaning."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from linkwright.core.arrays import Floats, Ints
from linkwright.core.errors import LinkwrightError
from linkwright.kernels.tfidf import Tfidf
from linkwright.linkers.sense_alignment.spelling import near_spellings
from linkwright.text.normalise import words

Encode = Callable[[list[str]], Any]
Features = dict[str, Floats]

# Cutting words short is a stemmer for any language that inflects at the end.
_STEM = 5
_OPENING_WORDS = 3
_CLAUSE_END = re.compile(r"[;|]|[.:](?:\s|$)")
_STEP = 20_000


class Definitions:
    """The senses of both dictionaries in one list, and the pairs as positions in it."""

    def __init__(self, headwords: pl.Series, texts: pl.Series, left: Ints, right: Ints) -> None:
        self.headwords = headwords.fill_null("").str.replace_all("_", " ")
        self.texts = texts.fill_null("")
        self.left, self.right = left, right
        self.words = words(self.texts)
        self.tokens: list[list[str]] = [text.split() for text in self.words]
        self.clauses = [_clauses(text) for text in self.texts]

    def of_each(self, name: str, values: Floats) -> Features:
        """Turn a fact about each sense into two features of each pair."""
        return {f"source {name}": values[self.left], f"target {name}": values[self.right]}

    def dot(self, vectors: Any) -> Floats:
        """Give each pair the product of its two rows, sparse or dense."""
        return dot_rows(vectors, self.left, self.right)

    def with_means(self, features: Features, *names: str) -> Features:
        """Add each sense's mean of these features: a vague definition is near to everything."""
        return features | {
            f"{side}'s mean {name}": np.bincount(own, features[name])[own] / np.bincount(own)[own]
            for name in names
            for side, own in (("source", self.left), ("target", self.right))
        }


def dot_rows(vectors: Any, left: Ints, right: Ints) -> Floats:
    """Multiply these rows in pairs, a bounded number at a time."""
    steps = [slice(at, at + _STEP) for at in range(0, len(left), _STEP)]
    parts = [(vectors[left[step]] * vectors[right[step]]).sum(axis=1) for step in steps]
    return np.concatenate(parts).astype(np.float64)


def wording(senses: Definitions) -> Features:
    """Compare letters and words, each weighted by its rarity in these two dictionaries."""
    stems = [[word[:_STEM] for word in tokens] for tokens in senses.tokens]
    by_stem = _tfidf(_joined(stems))
    by_letters = _tfidf(senses.words, 4)
    # Roots, because the first few shared letters say more than the last few.
    features = {
        "shared trigrams": np.sqrt(senses.dot(_tfidf(senses.words, 3))),
        "shared 4-grams": np.sqrt(senses.dot(by_letters)),
        "shared words": np.sqrt(senses.dot(_tfidf(senses.words))),
        "shared stems": np.sqrt(senses.dot(by_stem)),
        "shared opening": senses.dot(_tfidf(_joined([s[:_OPENING_WORDS] for s in stems]))),
    }
    weights, present = by_stem.power(2), by_stem.sign()
    left, right = senses.left, senses.right
    features["source covered"] = np.sqrt((weights[left] * present[right]).sum(axis=1))
    features["target covered"] = np.sqrt((present[left] * weights[right]).sum(axis=1))
    features |= near_spellings(senses.tokens, left, right)
    heads = [head[:_STEM] for head in words(senses.headwords)]
    repeats = np.array([head in its for head, its in zip(heads, stems, strict=True)], float)
    features["both repeat the headword"] = repeats[left] * repeats[right]
    return (
        senses.with_means(features, "shared trigrams")
        | senses.of_each("repeats the headword", repeats)
        | senses.of_each("length", np.log1p([len(tokens) for tokens in senses.tokens]) / 4)
        | senses.of_each("clauses", np.log([len(its) for its in senses.clauses]) / 4)
    )


def meaning(
    senses: Definitions, encode: Encode, larger: Encode | None = None
) -> tuple[Features, Floats]:
    """Compare the vectors of whole definitions, clauses and words. Return the first too.

    Args:
        larger: A slower encoder, spent only on the likeness of whole definitions.
    """
    texts = senses.texts.to_list()
    whole = _vectors(encode, texts)
    headwords = _vectors(encode, senses.headwords.to_list())
    typical = (whole * headwords).sum(axis=1)
    features = {
        "meaning": senses.dot(whole if larger is None else _vectors(larger, texts)),
        "meaning beyond the headword": senses.dot(_unit(whole - typical[:, None] * headwords)),
    }
    clauses, places = _parts(encode, senses.clauses)
    vocabulary, terms = _parts(encode, senses.tokens)
    counts = np.bincount(np.concatenate(terms), minlength=len(vocabulary))
    rarity = np.log((len(terms) + 1) / counts) ** 2
    found = np.zeros((len(senses.left), 5))
    for pair, (i, j) in enumerate(zip(senses.left.tolist(), senses.right.tolist(), strict=True)):
        cosines = clauses[places[i]] @ clauses[places[j]].T
        found[pair, :2] = cosines.max(), cosines[0, 0]
        if len(terms[i]) and len(terms[j]):
            cosines = vocabulary[terms[i]] @ vocabulary[terms[j]].T
            a, b = rarity[terms[i]], rarity[terms[j]]
            found[pair, 2:4] = cosines.max(1) @ a / a.sum(), cosines.max(0) @ b / b.sum()
            found[pair, 4] = a @ cosines @ b / np.sqrt(
                _own(vocabulary[terms[i]], a) * _own(vocabulary[terms[j]], b)
            )  # fmt: skip
    names = "best clauses", "first clauses", "source paraphrased", "target paraphrased", "topic"
    features |= dict(zip(names, found.T, strict=True))
    features = senses.with_means(features, "meaning", "topic", "best clauses")
    return features | senses.of_each("is typical of the headword", typical), whole


def letter_vectors(senses: Definitions) -> csr_array:
    """Stand in for the vectors of `meaning` where there is no encoder."""
    return _tfidf(senses.words, 3)


def _own(vectors: Floats, weights: Floats) -> float:
    return float(np.square(weights @ vectors).sum()) or 1.0


def _clauses(text: str) -> list[str]:
    parts = (part.strip(" -") for part in _CLAUSE_END.split(text))
    return [part for part in parts if any(map(str.isalpha, part))] or [text]


def _joined(tokens: Sequence[list[str]]) -> pl.Series:
    return pl.Series([" ".join(its) for its in tokens], dtype=pl.String)


def _tfidf(texts: pl.Series, ngram: int | None = None) -> csr_array:
    return Tfidf.fit_transform(texts, ngram)[1]


def _parts(encode: Encode, parts: Sequence[list[str]]) -> tuple[Floats, list[Ints]]:
    """Return the vector of each distinct part, and each sense's parts as positions."""
    places: dict[str, int] = {}
    owned: list[Ints] = [
        np.array([places.setdefault(part, len(places)) for part in dict.fromkeys(its)], np.int64)
        for its in parts
    ]
    nothing: Floats = np.zeros((0, 1))
    return _vectors(encode, list(places)) if places else nothing, owned


def _vectors(encode: Encode, texts: list[str]) -> Floats:
    vectors = np.asarray(encode(texts), np.float32)
    if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
        raise LinkwrightError("the encoder must give one vector of finite numbers for each text")
    return _unit(vectors)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6))
