"""What a knowledge base's own names say about words. Nothing here needs annotated text."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, groupby

import numpy as np
import polars as pl

from linkwright.kernels.tfidf import Tfidf
from linkwright.text.english import base_form
from linkwright.text.normalise import fold_word, words
from linkwright.text.scripts import greek_names
from linkwright.text.synonyms import SynonymMiner

# Bounds the time and memory that a very large knowledge base takes.
_MOST_NAMES, _MOST_SPELLINGS = 300_000, 10_000
_POSSESSIVE, _GREEK = re.compile(r"['’][sS]\b"), re.compile("[\u0370-\u03ff]")
_KINDS = {"L": "word", "M": "word", "N": "number"}
_LONGEST_KEPT = 60  # characters


def tokens(text: str) -> list[str]:
    """Return a text's words in order, without plurals and possessives.

    >>> tokens("Wilms' tumours, type II")
    ['wilm', 'tumor', 'type', '2']
    """
    runs = text.split()
    return [w for run in runs for w in (_kept if len(run) < _LONGEST_KEPT else _words)(run)]


def distinct_tokens(text: str) -> set[str]:
    """Return the set of `tokens`."""
    runs = set(text.split())
    read = _kept if max(map(len, runs), default=0) < _LONGEST_KEPT else tokens
    return set(chain.from_iterable(map(read, runs)))


def _words(run: str) -> tuple[str, ...]:
    if len(_GREEK.findall(run)) in (1, 2):
        run = greek_names(pl.Series([run]))[0]
    parts = groupby(
        _POSSESSIVE.sub("", run), lambda each: _KINDS.get(unicodedata.category(each)[0])
    )
    forms = (base_form(fold_word("".join(part))) for kind, part in parts if kind)
    return tuple(form for form in forms if form not in ("of", "the"))


_kept = lru_cache(2**16)(_words)


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Word statistics.

    Args:
        rarities: From 0 to 1.
        optional: How readily each word is left out of a name, from 0 to 1.
        swaps: How alike two words are, from 0 to 1.
        sizes: How many names each concept has.
        trigrams: How rare each run of three characters is.
    """

    rarities: dict[str, float]
    optional: dict[str, float]
    swaps: dict[str, dict[str, float]]
    sizes: dict[str, int]
    trigrams: Tfidf

    @classmethod
    def of(cls, aliases: pl.DataFrame) -> "Lexicon":
        """Learn from a table of `id` and `text`."""
        sizes = dict(aliases.group_by("id").len().iter_rows())
        if (step := -(-aliases.height // _MOST_NAMES)) > 1:
            aliases = aliases.filter(pl.col("id").rank("dense") % step == 0)
        named = list(map(tokens, aliases["text"]))
        names = np.repeat(np.arange(len(named)), [len(each) for each in named])
        flat = pl.Series([word for each in named for word in each], dtype=pl.String)
        concepts = aliases["id"].rank("dense").gather(names)
        miner = SynonymMiner(pl.DataFrame({"name": names, "word": flat, "concept": concepts}))
        rarity = 1 - pl.col("count").log() / np.log(len(sizes) // max(step, 1) + 20)
        dropped = miner.swaps().filter(word="").select("support", word="other")
        dropped = dropped.join(miner.uses, on="word")
        spellings = aliases["text"].unique().sort()
        sample = spellings.gather_every(len(spellings) // _MOST_SPELLINGS + 1)
        return cls(
            dict(miner.uses.select("word", rarity).iter_rows()),
            dict(dropped.select("word", pl.col("support") / (pl.col("count") + 3)).iter_rows()),
            _swaps(miner),
            sizes,
            Tfidf.fit(words(sample), 3),
        )

    def rarity(self, word: str) -> float:
        """Return 1 for a word that at most one concept uses, and near 0 for one that all do."""
        return self.rarities.get(word, 1.0)


def _swaps(miner: SynonymMiner) -> dict[str, dict[str, float]]:
    found = (
        miner.swaps(shortest=2)
        .join(miner.uses, on="word")
        .join(miner.uses.select(other="word", others="count"), on="other")
        .filter(~(pl.col("word") + pl.col("other")).str.contains(r"\d"))
    )
    chance = 1.5 + 0.04 * pl.min_horizontal("count", "others")
    found = found.select("word", "other", pl.col("support") / (pl.col("support") + chance))
    swaps: dict[str, dict[str, float]] = {}
    for word, other, alike in found.iter_rows():
        swaps.setdefault(word, {})[other] = swaps.setdefault(other, {})[word] = alike
    return swaps
