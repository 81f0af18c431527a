"""What the document says about a mention's candidates."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints
from linkwright.core.system.turns import give_way
from linkwright.encoders import Encoder
from linkwright.kernels.sparse_rows import dense_pair_products
from linkwright.linkers.mentions.evidence.lexicon import Lexicon, distinct_tokens, tokens
from linkwright.linkers.mentions.vectors import unit_vectors

_WINDOW = 150  # characters on each side
_DESCRIPTION = 300
_USUAL_COSINE = 0.3
# A description of names alone, such as "Ohio, United States", has no topic to compare.
_ORDINARY_WORD = r"(?:^|\s)[\p{Ll}\p{Lo}]"
# Passages are dear to encode, so that is done only for rivals whose scores are this close.
_CONTESTED = 4.0


def cosines(encoder: Encoder, left: pl.Series, right: pl.Series) -> Floats:
    """Return the cosine of each pair of texts, encoding each distinct text once."""
    if not len(left):
        return np.zeros(0)
    texts = pl.concat([left.rename(""), right.rename("")]).unique().sort()
    vectors = unit_vectors(encoder, texts.to_list())
    rows, columns = (texts.search_sorted(side).to_numpy() for side in (left, right))
    return dense_pair_products(vectors, vectors, rows, columns).astype(float).round(5)


def compare_context(
    pairs: pl.DataFrame,
    units: Ints,
    behind: Floats,
    texts: Sequence[str],
    lexicon: Lexicon,
    encoder: Encoder | None,
) -> dict[str, Floats]:
    """Return how far each concept's `name` and `description` fit the mention's document.

    Args:
        behind: How far each pair's score is below the best of its unit.
    """
    fit = np.zeros(pairs.height)
    found = _in_document(pairs, texts, lexicon) | {"context": fit}
    if encoder is None or pairs["description"].null_count() == pairs.height:
        return found
    near = behind < _CONTESTED
    placed = pairs["document"].to_numpy() >= 0
    rows = np.flatnonzero(near & (np.bincount(units, near)[units] > 1) & placed)
    if not len(rows):
        return found
    described = pairs.select("document", "start", "end", "name", "description")[rows]
    described = described.with_columns(row=rows).filter(
        pl.col("description").str.contains(_ORDINARY_WORD)
    )
    if described.height:
        spans = described.select("document", "start", "end").rows()
        windows = {span: _window(texts[span[0]], *span[1:]) for span in set(spans)}
        about = described["name"] + ": " + described["description"].str.head(_DESCRIPTION)
        found_cosines = cosines(encoder, pl.Series([windows[span] for span in spans]), about)
        fit[described["row"].to_numpy()] = found_cosines - _USUAL_COSINE
    return found


def agreement(pairs: pl.DataFrame, chances: Floats) -> Floats:
    """Return how surely some other wording in the document names each pair's concept."""
    firsts, groups = _concepts_in_documents(pairs)
    if len(firsts) == pairs.height:
        return np.zeros(pairs.height)
    wordings = pairs["reading"].str.to_lowercase().hash().to_numpy()
    wordings = np.unique(wordings, return_inverse=True)[1]
    keys = groups * pairs.height + wordings
    _, some, places = np.unique(keys, return_index=True, return_inverse=True)
    each = np.zeros(len(some))
    np.maximum.at(each, places, chances)
    return np.asarray((np.bincount(groups[some], each)[groups] - each[places]).clip(0, 1).round(9))


def _concepts_in_documents(pairs: pl.DataFrame) -> tuple[Ints, Ints]:
    """Group pairs by document and then concept. Return each group's first, and each's group."""
    documents, concepts = (pairs[name].to_numpy() for name in ("document", "concept"))
    keys = documents * (concepts.max(initial=0) + 1) + concepts
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def _in_document(pairs: pl.DataFrame, texts: Sequence[str], lexicon: Lexicon) -> dict[str, Floats]:
    """Weigh the words of each name and description that stand in the document."""
    firsts, groups = _concepts_in_documents(pairs)
    found = np.zeros((len(firsts), 2))
    placed = np.flatnonzero(pairs["document"].to_numpy()[firsts] >= 0)

    @cache
    def weights(text: str) -> tuple[dict[str, float], float]:
        own = {word: lexicon.rarity(word) ** 2 for word in tokens(text)}
        return own, sum(own.values()) or 1

    def weight_in(words: dict[str, float], present: set[str]) -> float:
        return 0 if present.isdisjoint(words) else sum([words[w] for w in words if w in present])

    shares, latest, present = [], -1, set()
    distinct = pairs.select("document", "name", "description")[firsts[placed]]
    for document, name, description in distinct.iter_rows():
        if document != latest:
            give_way()
            latest, present = document, distinct_tokens(texts[document])
        named, total = weights(name)
        described = weight_in(weights(description)[0], present) if description else 0
        shares.append((weight_in(named, present) / total, described))
    if shares:
        found[placed] = shares
    return {
        "name_in_document": found[groups, 0],
        "description_in_document": np.log1p(found[groups, 1]),
    }


def _window(text: str, start: int | None, end: int | None) -> str:
    if start is None or end is None:
        return text[: 2 * _WINDOW]
    return text[max(0, start - _WINDOW) : end + _WINDOW]
