"""Evidence about the names of people, places and bodies, which texts shorten or replace."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints
from linkwright.core.system.turns import give_way
from linkwright.linkers.mentions.evidence.lexicon import Lexicon, tokens

_PRONOUNS = ("he", "him", "his", "she", "her", "hers", "it", "its", "they", "them", "their")
# How encyclopaedias describe an entry that is about a name, and not about one of its bearers.
_ABOUT_A_NAME = re.compile(
    r"(?:may|can|might) (?:also )?refer(?: to)?\s*:|disambiguation page"
    r"|(?:^|\bis an? )(?:\w+ ){0,3}(?:surname|given name|family name)\b"
)
_LONG_WORD = re.compile(r"[^\W\d_]{3,}")
_OPENING = 150  # characters of a description
_NEAR_WORDS, _NEAR_CHARS = 4, 80
_OPENS_SENTENCE = re.compile(r"""(?:^|[.!?:\n])[\s"'`“”‘’()]*$""")
_FEATURES = ("pronoun", "name_entry", "rest_of_name", "description_beside")


def compare_proper_names(
    pairs: pl.DataFrame, units: Ints, texts: Sequence[str], lexicon: Lexicon
) -> dict[str, Floats]:
    """Return `pronoun`, `name_entry`, `rest_of_name` and `description_beside`; 0 with no passage.

    Args:
        units: Each pair's, in order.
    """
    bounds = np.flatnonzero(np.diff(units, prepend=-1, append=-1))
    places = pairs.select("document", "start", "end", "surface", "reading")[bounds[:-1]]
    found, described = np.zeros((len(_FEATURES), pairs.height)), cache(_described)
    pronoun, entry, rest, beside = found
    names, descriptions = pairs["name"], pairs["description"]
    for (document, start, end, surface, reading), first, last in zip(
        places.iter_rows(), bounds.tolist(), bounds[1:].tolist(), strict=False
    ):
        if document < 0 or start is None or not (is_capitalised(surface) or surface in _PRONOUNS):
            continue
        rows = slice(first, last)
        give_way()
        before = texts[document][max(0, start - _NEAR_CHARS) : start]
        # "IT" is no pronoun, nor is "He" within a sentence.
        if surface.lower() in _PRONOUNS and (surface.islower() or _OPENS_SENTENCE.search(before)):
            pronoun[rows] = 1
        if not is_capitalised(surface):
            continue
        after = texts[document][end : end + _NEAR_CHARS]
        near = {*tokens(before)[-_NEAR_WORDS:], *tokens(after)[:_NEAR_WORDS]}
        own = set(tokens(reading))
        about, mentioned = zip(*map(described, descriptions[rows].to_list()), strict=True)
        entry[rows] = 0 if all(about) else about
        rest[rows] = [_share(tokens(name), own, near, lexicon) for name in names[rows].to_list()]
        beside[rows] = [_share(words, own, near, lexicon) for words in mentioned]
    return dict(zip(_FEATURES, found, strict=True))


def is_capitalised(text: str) -> bool:
    """Tell whether a text begins as a name does, and not as an acronym."""
    return text[:1].isupper() and text[1:2].islower()


def _described(description: str | None) -> tuple[bool, list[str]]:
    """Tell whether a description is about a name, and return the names in it."""
    opening = (description or "")[:_OPENING]
    names = [word for word in _LONG_WORD.findall(opening) if is_capitalised(word)]
    return bool(_ABOUT_A_NAME.search(opening)), tokens(" ".join(names))


def _share(words: list[str], own: set[str], near: set[str], lexicon: Lexicon) -> float:
    """Weigh the words that are `near` among those that are not the mention's `own`."""
    if near.isdisjoint(words):
        return 0.0
    rarities = {word: lexicon.rarity(word) for word in words if word not in own}
    # One common word is no whole name.
    return sum(rarities[word] for word in rarities if word in near) / max(sum(rarities.values()), 1)
