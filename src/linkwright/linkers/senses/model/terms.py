"""The evidence for a pair of a word and a sense, as named terms that add up to its score."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from linkwright.core.arrays import Floats, Ints, Mask, unit_rows
from linkwright.linkers.senses.model.groups import group_sums, log_totals, pair_products
from linkwright.pipeline.judge import Judge

# A row per pair, under the name of the term whose weights it is multiplied by.
Features: TypeAlias = dict[str, Floats]
Weights: TypeAlias = Mapping[str, Sequence[float]]

NOUN, VERB, ADJECTIVE, ADVERB, OTHER = range(5)


@dataclass(frozen=True, eq=False)
class Pairs:
    """The pairs of some documents. The arrays from `documents` on are by word, not by pair.

    Args:
        counts: How often the dictionary saw the sense.
        numbers: The sense's place in its entry, from 1.
        capitals: See `passages.capitals`.
        read_rows: Each sense's row among the vectors of those that were read, if not all were.
    """

    words: Ints
    senses: Ints
    pos: Ints
    counts: Floats
    numbers: Floats
    documents: Ints
    sentences: Ints
    capitals: Ints
    read_rows: Ints | None = None

    @cached_property
    def rows(self) -> Ints:
        """Each pair's row among the senses' vectors."""
        return self.senses if self.read_rows is None else self.read_rows[self.senses]

    def same_lemma(self, places: Ints) -> Ints:
        """Number the words from 0, alike where they share a place and their first candidate."""
        entries = self.senses[self.words.searchsorted(np.arange(len(places)))]
        return np.unique(places * (entries.max() + 1) + entries, return_inverse=True)[1]

    @cached_property
    def rivals(self) -> Ints:
        """A number shared by the senses of one word and one part of speech."""
        return self.words * (OTHER + 1) + self.pos

    @cached_property
    def prior(self) -> Floats:
        """The log of the sense's share of uses. Its place stands in for counts that are few."""
        logits = np.log(self.counts + 1 / self.numbers)
        return logits - log_totals(self.rivals, logits)


def prior_features(pairs: Pairs) -> Features:
    """Describe how usual each sense is. The last column is the order of an entry with no counts."""
    uses = np.log1p(np.bincount(pairs.rivals, pairs.counts)[pairs.rivals])
    columns = [pairs.prior, pairs.prior * uses / 5, pairs.prior * (pairs.pos == VERB)]
    columns += [np.exp(pairs.prior), (pairs.counts == 0) * (uses > 0), pairs.prior * (uses == 0)]
    return {"prior": np.column_stack(columns)}


def use_features(pairs: Pairs, words: Floats, means: Floats) -> Floats:
    """Compare each word with a mean vector of each sense, whose row ends with its count."""
    vectors, counts = means[:, :-1], means[pairs.rows, -1]
    length = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[pairs.rows]
    present, sure, cosine = counts > 0, counts / (counts + 3), np.zeros_like(length)
    products = pair_products(words, pairs.words[present], vectors, pairs.rows[present])
    cosine[present] = products / np.maximum(length[present], 1e-6)
    return np.column_stack([present, sure, length, cosine, cosine * sure])


def gloss_features(pairs: Pairs, words: Floats, glosses: Floats, uses: Features) -> Features:
    """Compare each word with its senses' glosses, and extend each of `use_features` by that."""
    cosine = pair_products(words, pairs.words, glosses, pairs.rows)
    gloss = np.column_stack([cosine, cosine * (pairs.pos == NOUN), cosine * (pairs.pos == VERB)])
    # Where there is nothing to compare with, the gloss has to count for more.
    return {"gloss": gloss} | {
        name: np.hstack([columns, cosine[:, None] * columns[:, :2]])
        for name, columns in uses.items()
    }


def spelling_features(pairs: Pairs, capitals: Mask) -> Features:
    """Compare the word's case with that of the sense's name."""
    case, named = pairs.capitals[pairs.words], capitals[pairs.senses].astype(np.float32)
    return {"spelling": np.column_stack([named * (case == each) for each in (-1, 0, 1)])}


def topic_features(
    pairs: Pairs, sentences: Floats, documents: Floats, texts: Iterable[Floats]
) -> Features:
    """Compare the senses' texts with the sentence, the lemma's sentences and the document."""
    lemmas = pairs.same_lemma(pairs.documents)
    contexts = sentences, unit_rows(group_sums(lemmas, sentences, len(lemmas)))[lemmas], documents
    cosines = [pair_products(c, pairs.words, t, pairs.rows) for t in texts for c in contexts]
    return {"topic": _also_for_nouns(pairs, np.column_stack(cosines))}


def coherence_features(pairs: Pairs, glosses: Floats, scores: Floats, read: Mask) -> Features:
    """Compare each sense with those chosen for other lemmas in its document and sentence.

    Only the pairs that were `read` count, even if another word had the same sense read.
    """
    chances, size = np.exp(scores - log_totals(pairs.words, scores)), len(pairs.documents)
    chosen = group_sums(pairs.words[read], glosses, size, chances[read], pairs.rows[read])
    cosines = []
    for places in (
        pairs.documents,
        pairs.documents * (pairs.sentences.max() + 1) + pairs.sentences,
    ):
        _, groups = np.unique(places, return_inverse=True)
        lemmas = pairs.same_lemma(groups)
        shares = np.bincount(lemmas)[lemmas] ** -0.5
        every, own = (group_sums(each, chosen, size, shares)[each] for each in (groups, lemmas))
        cosines.append(pair_products(unit_rows(every - own), pairs.words, glosses, pairs.rows))
    return {"coherence": _also_for_nouns(pairs, np.column_stack(cosines))}


def agreement_features(pairs: Pairs, words: Floats, scores: Floats) -> Features:
    """Say how far the word's other mentions in its document, and the like ones, chose the sense."""
    chances = np.exp(scores - log_totals(pairs.words, scores))
    places = pairs.documents[pairs.words] * (pairs.senses.max() + 1) + pairs.senses
    _, cells, sizes = np.unique(places, return_inverse=True, return_counts=True)
    votes = np.bincount(cells, chances)[cells] - chances
    voters = group_sums(cells, words, len(sizes), chances, pairs.words)
    alike = pair_products(words, pairs.words, voters, cells) - chances
    shares = np.column_stack([votes, alike]) / sizes[cells, None]
    return {"agreement": _also_for_nouns(pairs, shares)}


def pos_term(pairs: Pairs, logits: Floats, scores: Floats) -> Floats:
    """Return what makes `scores`, which rank one part of speech, comparable across all.

    With it a score is the log of the pair's probability.
    """
    padded = np.column_stack([logits, logits.mean(axis=1)])
    within = padded[pairs.words, pairs.pos] - log_totals(pairs.rivals, scores)
    return np.asarray(within - log_totals(pairs.words, scores + within))


def weigh(pairs: Pairs, features: Features, weights: Weights) -> dict[str, Floats]:
    """Return each term, less its mean among the sense's rivals, so that 0 favours none."""
    terms = Judge(weights).contributions(features)
    sizes = np.bincount(pairs.rivals)[pairs.rivals]
    return {
        name: term - np.bincount(pairs.rivals, term)[pairs.rivals] / sizes
        for name, term in terms.items()
    }


def total(terms: Mapping[str, Floats]) -> Floats:
    """Add the terms up."""
    return np.asarray(np.sum(list(terms.values()), axis=0))


def _also_for_nouns(pairs: Pairs, columns: Floats) -> Floats:
    return np.hstack([columns, columns * (pairs.pos == NOUN)[:, None]])
