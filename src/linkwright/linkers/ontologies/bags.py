"""Names as sparse rows over the words of both ontologies."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.groups import expand_ranges
from linkwright.linkers.ontologies.lexicon import Lexicon
from linkwright.linkers.ontologies.names import Names, Words

RESPACED, _ABBREVIATED = 0.99, 0.85
_LONGEST_ACRONYM = 5

_Contraction = tuple[int, str, Words, float]  # the name, the short form, its words, their likeness


@dataclass(frozen=True, eq=False)
class Bags:
    """One side's names as rows over the lexicon.

    Args:
        shares: The part of its name that each word is; a row sums to 1.
        needed: The same, less the words that can be left out.
        offers: How well the name supplies each word of the lexicon.
        heads: The head noun.
        joined: Codes for the name without spaces: of its base forms, and as it is written.
    """

    names: Names
    shares: csr_array
    needed: csr_array
    offers: csr_array
    heads: csr_array
    joined: Ints


def bags_of(
    names: Names,
    compounds: csr_array,
    lexicon: Lexicon,
    alike: csr_array,
    optional: Floats,
    spellings: dict[str, int],
) -> Bags:
    """Index one side's names. Both sides fill one `spellings`, a code for each unspaced name."""
    present = _incidence(names.words, lexicon)
    offers = best_offers(present, alike).maximum(compounds)
    return Bags(
        names,
        _shares(present, lexicon.rarity),
        _shares(present, lexicon.rarity * (1 - optional)),
        csr_array(offers),
        _incidence([(head,) for head in names.heads], lexicon),
        np.array(
            [
                [spellings.setdefault(key, len(spellings)) for key in ("".join(name), unspaced)]
                for name, text in zip(names.words, names.texts, strict=True)
                for unspaced in [text.replace(" ", "")]
            ],
            np.int64,
        ),
    )


def _incidence(names: Sequence[Words], lexicon: Lexicon) -> csr_array:
    cells = [
        (row, lexicon.positions[word])
        for row, name in enumerate(names)
        for word in dict.fromkeys(name)
        if word in lexicon.positions
    ]
    rows, columns = np.array(cells, np.int64).reshape(-1, 2).T
    return csr_array((np.ones(len(rows)), (rows, columns)), (len(names), len(lexicon.positions)))


def _shares(present: csr_array, weights: Floats) -> csr_array:
    return csr_array(diags_array(1 / (present @ weights)) @ present @ diags_array(weights))


def best_offers(present: csr_array, alike: csr_array) -> csr_array:
    """Return, for each row and each word, the likeness of the row's most similar word."""
    rows, words = present.nonzero()
    place, entry = expand_ranges(alike.indptr[words], np.diff(alike.indptr)[words])
    shape = present.shape[0], alike.shape[1]
    return _largest(rows[place], alike.indices[entry], alike.data[entry], shape)


def compounds_of(source: Names, target: Names, lexicon: Lexicon) -> tuple[csr_array, csr_array]:
    """Offer the compounds and acronyms that a name spells out, and the words that its own hide."""
    forth, back = _spelled_out(source, target), _spelled_out(target, source)
    return _compounds(source, forth, back, lexicon), _compounds(target, back, forth, lexicon)


def _spelled_out(names: Names, other: Names) -> list[_Contraction]:
    """Find the runs of words that contract to a word of the other side."""
    theirs = {word for name in other.words for word in name}
    found: list[tuple[int, str, tuple[str, ...], float]] = []
    for row, name in enumerate(names.words):
        for start, first in enumerate(name):
            initials = first[0]
            for word in name[start + 1 : start + _LONGEST_ACRONYM] if first.isalpha() else ():
                if not word.isalpha():
                    break
                initials += word[0]
                if len(initials) == 2 and first + word in theirs:
                    found.append((row, first + word, (first, word), RESPACED))
                if initials in theirs:
                    found.append((row, initials, name[start : start + len(initials)], _ABBREVIATED))
    return found


def _compounds(
    names: Names, ours: list[_Contraction], theirs: list[_Contraction], lexicon: Lexicon
) -> csr_array:
    hidden: dict[str, set[Words]] = {}
    for _, short, run, _ in theirs:
        hidden.setdefault(short, set()).add(run)
    cells = [(row, short, value) for row, short, _, value in ours]
    for row, name in enumerate(names.words):
        for short in name:
            # A short form with many readings stands for none of them.
            if len(runs := hidden.get(short, ())) <= 2:
                cells += [
                    (row, word, RESPACED if "".join(run) == short else _ABBREVIATED)
                    for run in runs
                    for word in run
                ]
    return _largest(
        np.array([row for row, _, _ in cells], np.int64),
        np.array([lexicon.positions[word] for _, word, _ in cells], np.int64),
        np.array([value for _, _, value in cells], float),
        (len(names), len(lexicon.positions)),
    )


def _largest(rows: Ints, columns: Ints, values: Floats, shape: tuple[int, int]) -> csr_array:
    cells = pl.DataFrame({"row": rows, "column": columns, "value": values})
    row, column, value = (part.to_numpy() for part in cells.group_by("row", "column").max())
    return csr_array((value, (row, column)), shape)
