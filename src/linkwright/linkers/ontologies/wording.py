"""How alike the names of two terms are, word by word."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.groups import best_per_group, expand_ranges
from linkwright.kernels.sparse_topk import pair_products
from linkwright.kernels.tfidf import Tfidf
from linkwright.linkers.ontologies.bags import RESPACED, Bags, bags_of, best_offers, compounds_of
from linkwright.linkers.ontologies.lexicon import Lexicon
from linkwright.linkers.ontologies.names import Names
from linkwright.linkers.ontologies.rivals import behind, widest

_PAIRS_PER_STEP = 20_000
_SAME, _COVERED, _CLAIMED, _SAME_HEAD = 0.985, 0.95, 0.9, 0.8


class Wording:
    """Compares names, once `learn` has told it what a lexicon has learned so far."""

    def __init__(self, source: Names, target: Names, lexicon: Lexicon) -> None:
        self._names, self._lexicon = (source, target), lexicon
        self._compounds = compounds_of(source, target, lexicon)
        grams = Tfidf.fit_transform(pl.Series(source.texts + target.texts), 3)[1]
        self.trigrams = grams[: len(source)], grams[len(source) :]
        alone = {name[0] for name in source.words + target.words if len(name) == 1}
        self._is_name = np.array([word in alone for word in lexicon.positions], float)

    def learn(self, alike: csr_array, optional: Floats) -> None:
        """Take how alike each two words are, and how freely each is left out."""
        spellings: dict[str, int] = {}
        self.source, self.target = (
            bags_of(names, compounds, self._lexicon, alike, optional, spellings)
            for names, compounds in zip(self._names, self._compounds, strict=True)
        )
        self._alike = alike
        self.weights = diags_array(self._lexicon.rarity * (1 - optional))

    def features(
        self, rows: Ints, columns: Ints, contexts: tuple[csr_array, csr_array]
    ) -> dict[str, Floats]:
        """Describe each pair of entities by its two closest names.

        Args:
            contexts: For each side, the entities whose names an entity's own name may imply.
        """
        left, right = self.source, self.target
        i, j, score = self.closest(rows, columns)
        named = np.flatnonzero(i >= 0)
        i, j, rows_, columns_ = (part[named] for part in (i, j, rows, columns))
        score = score[named]
        forth, back = self._covered(i, j)
        same = self._similarity(i, j) > _SAME
        implied = np.minimum(
            _implied(left, i, right, columns_, contexts[1]),
            _implied(right, j, left, rows_, contexts[0]),
        )
        lengths = np.diff(left.shares.indptr)[i], np.diff(right.shares.indptr)[j]
        lags = behind(score, rows_), behind(score, columns_)
        unclaimed = np.maximum(*lags) + score < _CLAIMED
        # One name is the other with a qualifier, as "conference fee" is to "fee".
        head = pair_products(left.heads @ self._alike, right.heads, i, j)
        qualified = ~same & unclaimed & (np.maximum(forth, back) > _COVERED) & (head > _SAME_HEAD)
        general = widest(qualified & (forth > back), rows_, columns_, contexts[1])
        general += widest(qualified & (back >= forth), columns_, rows_, contexts[0])
        by_term = np.minimum(self._termed(left, i, right, j), self._termed(right, j, left, i))
        found = {
            "name": score,
            "close name": np.maximum(score - 0.7, 0) / 0.3,
            "same name": same,
            "spelling": np.maximum(pair_products(*self.trigrams, i, j), same),
            "same single word": same & (np.maximum(*lengths) == 1),
            "name in context": implied,
            "said in context": ~same & (implied > _COVERED),
            "widest qualified name": general,
            "qualified by a term": general * (by_term > _COVERED),
            "closest for both": ~same & (np.maximum(*lags) == 0),
            "behind": lags[0] + lags[1],
        }
        return {
            key: np.bincount(named, values, len(rows)).astype(float)
            for key, values in found.items()
        }

    def closest(self, rows: Ints, columns: Ints) -> tuple[Ints, Ints, Floats]:
        """Return each pair's closest names, or -1, and their similarity times their trust."""
        left, right = self.source.names, self.target.names
        best_i, best_j = np.full((2, len(rows)), -1)
        best = np.zeros(len(rows))
        for start in range(0, len(rows), _PAIRS_PER_STEP):
            step = slice(start, start + _PAIRS_PER_STEP)
            pair, i = _owned(left.owners, rows[step])
            place, j = _owned(right.owners, columns[step][pair])
            pair, i = pair[place], i[place]
            scores = np.round(self._similarity(i, j) * left.trust[i] * right.trust[j], 6)
            top = best_per_group(pair, scores, place, 1)
            at = start + pair[top]
            best_i[at], best_j[at], best[at] = i[top], j[top], scores[top]
        return best_i, best_j, best

    def _termed(self, asker: Bags, i: Ints, giver: Bags, j: Ints) -> Floats:
        """Return the part of each name that the other supplies, or that is a name by itself."""
        others = csr_array(asker.shares @ diags_array(1 - self._is_name))
        return np.asarray(
            (asker.shares @ self._is_name)[i] + pair_products(others, giver.offers, i, j)
        )

    def _covered(self, i: Ints, j: Ints) -> tuple[Floats, Floats]:
        left, right = self.source, self.target
        return (
            pair_products(left.shares, right.offers, i, j),
            pair_products(right.shares, left.offers, j, i),
        )

    def _similarity(self, i: Ints, j: Ints) -> Floats:
        left, right = self.source, self.target
        forth, back = self._covered(i, j)
        both = forth * back
        # The needed words are among all the words, so most pairs can be left out here.
        some, needed = np.flatnonzero(both), np.zeros(len(both))
        needed[some] = pair_products(left.needed, right.offers, i[some], j[some])
        needed[some] *= pair_products(right.needed, left.offers, j[some], i[some])
        similarity = np.maximum(both, both + 0.9 * (needed - both))
        return np.asarray(np.maximum(similarity, RESPACED * (left.joined[i] == right.joined[j])))


def _implied(asker: Bags, names: Ints, giver: Bags, entities: Ints, context: csr_array) -> Floats:
    """Return the part of each name that the other term's names, or those above it, supply."""
    count = len(giver.names)
    owned = csr_array(
        (np.ones(count), (giver.names.owners, np.arange(count))), (context.shape[0], count)
    )
    own = best_offers(owned, giver.offers)
    above = best_offers(context, own)
    return pair_products(asker.shares, csr_array(own.maximum(above)), names, entities)


def _owned(owners: Ints, entities: Ints) -> tuple[Ints, Ints]:
    starts = np.searchsorted(owners, entities)
    return expand_ranges(starts, np.searchsorted(owners, entities, "right") - starts)
