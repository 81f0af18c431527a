"""The names of an ontology's terms, as words."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.text.english import base_form
from linkwright.text.languages import stemmer_of
from linkwright.text.normalise import words

Words = tuple[str, ...]

# How surely a name stands for its term. The last three are other wordings of a name.
_TRUST = {
    "preferred": 1.0,
    "exact": 0.93,
    "respelled": 0.97,
    "symbol": 1.0,
    "thesaurus": 0.9,
}
AMBIGUOUS_TRUST = 0.85
_FUNCTION_WORDS = {"a", "an", "the", "of", "has", "have", "is", "are", "was", "s"}
_PREPOSITION = re.compile(" (?:of|with|without|in|for|due|by|from|to|on|at|per) ")
_ABBREVIATION = r"^[\p{Lu}\d][\p{L}\d.-]{0,5}\p{Lu}[\d.s]*$"


class Name(NamedTuple):
    """One name of a term.

    Args:
        label: As it is written, but for camel case.
        text: As plain words.
        words: In the singular and in American spelling, with numerals as digits.
        scope: As `labels_of` gives it, or how the name was derived from a label.
        abbreviation: Whether it is a synonym of a few capitals.
    """

    owner: int
    label: str
    text: str
    words: Words
    language: str
    scope: str
    abbreviation: bool = False


def names_of(labels: pl.DataFrame, stemmed: Collection[str] = ()) -> list[Name]:
    """Turn what `labels_of` gave into names.

    Args:
        stemmed: The languages whose words are reduced by their own stemmer.
    """
    short = pl.col("label").str.contains(_ABBREVIATION) & (pl.col("scope") != "preferred")
    rows = labels.select(
        "owner",
        label=spaced(labels["label"]),
        text=plain(labels["label"]),
        language=pl.col("language").fill_null(""),
        scope="scope",
        short=short,
    )
    stemmers = {language: stemmer_of(language) for language in stemmed if language != "en"}
    found = []
    for owner, label, text, language, *rest in rows.filter(pl.col("text") != "").iter_rows():
        stem = stemmers.get(language)
        own = tuple(stem(word) or word for word in text.split()) if stem else content_words(text)
        found.append(Name(owner, label, text, own, language, *rest))
    return found


@dataclass(frozen=True, eq=False)
class Names:
    """One side's distinct names in columns, by owner, the preferred one first.

    Args:
        heads: Each name's head noun.
        trust: How surely it stands for its owner: less for a synonym, and less again for one
            that other terms share.
    """

    owners: Ints
    labels: pl.Series
    texts: list[str]
    words: list[Words]
    heads: list[str]
    languages: pl.Series
    scopes: pl.Series
    abbreviations: Mask
    trust: Floats

    @classmethod
    def of(cls, names: Iterable[Name]) -> "Names":
        """Keep the names that can stand for their term: a synonym that is not exact cannot."""
        found: dict[tuple[int, Words, str], Name] = {}
        bearers = defaultdict(set)
        for name in sorted(names, key=lambda name: name.owner):
            if name.scope in _TRUST:
                found.setdefault((name.owner, name.words, name.language), name)
                bearers[frozenset(name.words)].add(name.owner)
        kept = list(found.values())
        shared = [n.scope != "preferred" and len(bearers[frozenset(n.words)]) > 1 for n in kept]
        return cls(
            np.array([name.owner for name in kept], np.int64),
            pl.Series([name.label for name in kept], dtype=pl.String),
            [name.text for name in kept],
            [name.words for name in kept],
            [head_phrase(name)[-1] for name in kept],
            pl.Series([name.language for name in kept], dtype=pl.String),
            pl.Series([name.scope for name in kept], dtype=pl.String),
            np.array([name.abbreviation for name in kept], bool),
            np.minimum([_TRUST[name.scope] for name in kept], np.where(shared, AMBIGUOUS_TRUST, 1)),
        )

    def scoped(self, *scopes: str) -> Mask:
        """Mark the names of these scopes."""
        return self.scopes.is_in(scopes).to_numpy()

    def __len__(self) -> int:
        return len(self.words)


def pairs_by_scope(
    ours: Iterable[Name], theirs: Sequence[Name], scopes: tuple[str, str]
) -> tuple[Ints, Ints]:
    """Return the pairs of terms in which a synonym of one is a true name of the other.

    Args:
        scopes: Of such a synonym of ours, and of one of theirs.
    """
    terms: dict[Words, list[int]] = defaultdict(list)
    synonyms: dict[Words, list[int]] = defaultdict(list)
    for name in theirs:
        if name.scope in ("preferred", "exact", scopes[1]) and not name.abbreviation:
            (synonyms if name.scope == scopes[1] else terms)[name.words].append(name.owner)
    met = {scopes[0]: terms, "preferred": synonyms, "exact": synonyms}
    pairs = [(n.owner, other) for n in ours for other in met.get(n.scope, {}).get(n.words, ())]
    rows, columns = np.array(pairs, np.int64).reshape(-1, 2).T
    return rows, columns


def head_phrase(name: Name) -> Words:
    """Return the words that end in the head noun: "apex" of "apex of the heart"."""
    leading, *rest = _PREPOSITION.split(name.text, maxsplit=1)
    return content_words(leading) if rest else name.words


def spaced(labels: pl.Series) -> pl.Series:
    """Split camel case."""
    return (
        labels.cast(pl.String)
        .str.replace_all("_", " ")
        .str.replace_all(r"(\p{Ll})(\p{Lu})", "$1 $2")
        .str.replace_all(r"(\p{Lu})(\p{Lu}\p{Ll}{2})", "$1 $2")
    )


def plain(labels: pl.Series) -> pl.Series:
    """Split camel case and digits from letters, and fold.

    >>> plain(pl.Series(["hasPCMember", "C3_Vertebra", "3rd"])).to_list()
    ['has pc member', 'c 3 vertebra', '3']
    """
    return words(
        spaced(labels)
        .str.replace_all(r"(\d)(?:st|nd|rd|th)\b", "$1 ")
        .str.replace_all(r"(\p{L})(\d)", "$1 $2")
        .str.replace_all(r"(\d)(\p{L})", "$1 $2")
    )


def content_words(text: str) -> Words:
    """Return the base forms of a plain English name's words, less its function words."""
    # A last word always counts: "vitamin A" is not "vitamin", nor "author of" "has author".
    *leading, last = text.split()
    return tuple(map(base_form, [*(w for w in leading if w not in _FUNCTION_WORDS), last]))
