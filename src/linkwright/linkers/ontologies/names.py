"""The names of an ontology's terms, as words."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.core.entities import Entities
from linkwright.text.english import base_form
from linkwright.text.normalise import words

Name = tuple[str, ...]

_SYNONYM_TRUST = 0.93
_AMBIGUOUS_TRUST = 0.85
_FUNCTION_WORDS = {"a", "an", "the", "of", "has", "have", "is", "are", "was", "s"}


@dataclass(frozen=True, eq=False)
class Names:
    """One side's distinct names, by owner, the preferred one first.

    Args:
        owners: The entity that each name belongs to.
        texts: Each name as plain text.
        words: Each name's words, in the singular and in American spelling, with numerals as digits.
        heads: Each name's head noun.
        preferred: Whether it is its owner's first name, or the first in some language.
        trust: How surely it stands for its owner: less for a synonym, and less again for one
            that other terms share.
    """

    owners: Ints
    texts: list[str]
    words: list[Name]
    heads: list[str]
    preferred: Mask
    trust: Floats

    @classmethod
    def of(cls, side: Entities) -> "Names":
        """Read the labels of these entities."""
        owners, labels = side.flat_labels()
        languages = side.table["label_languages"].to_list()
        places = np.arange(len(owners)) - np.searchsorted(owners, owners)
        found: dict[tuple[int, Name], tuple[str, bool]] = {}
        for owner, place, text in zip(owners.tolist(), places.tolist(), plain(labels), strict=True):
            tags = languages[owner]
            first = not place or bool(tags and tags[0] and tags[place] not in (None, *tags[:place]))
            if text:
                found.setdefault((owner, _content_words(text)), (text, first))

        bearers = defaultdict(set)
        for owner, name in found:
            bearers[frozenset(name)].add(owner)
        preferred = np.array([first for _, first in found.values()], bool)
        shared = np.array([len(bearers[frozenset(name)]) > 1 for _, name in found], bool)
        texts = [text for text, _ in found.values()]
        return cls(
            np.array([owner for owner, _ in found], np.int64),
            texts,
            [name for _, name in found],
            [_content_words(text.split(" of ")[0])[-1] for text in texts],
            preferred,
            np.where(preferred, 1.0, np.where(shared, _AMBIGUOUS_TRUST, _SYNONYM_TRUST)),
        )

    def __len__(self) -> int:
        return len(self.words)


def plain(labels: pl.Series) -> pl.Series:
    """Split camel case and digits from letters, and fold.

    >>> plain(pl.Series(["hasPCMember", "C3_Vertebra", "3rd"])).to_list()
    ['has pc member', 'c 3 vertebra', '3']
    """
    spaced = (
        labels.cast(pl.String)
        .str.replace_all(r"(\d)(?:st|nd|rd|th)(\b|_)", "$1 ")
        .str.replace_all(r"(\p{Ll})(\p{Lu})", "$1 $2")
        .str.replace_all(r"(\p{Lu})(\p{Lu}\p{Ll}{2})", "$1 $2")
        .str.replace_all(r"(\p{L})(\d)", "$1 $2")
        .str.replace_all(r"(\d)(\p{L})", "$1 $2")
    )
    return words(spaced)


def _content_words(text: str) -> Name:
    # A last word always counts: "vitamin A" is not "vitamin", nor "author of" "has author".
    *leading, last = text.split()
    return tuple(map(base_form, [*(w for w in leading if w not in _FUNCTION_WORDS), last]))
