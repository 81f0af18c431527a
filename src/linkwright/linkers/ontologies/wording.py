"""How alike the names of two terms are, word by word."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from linkwright.core.arrays import Floats, Ints, Mask
from linkwright.kernels.groups import best_per_group, expand_ranges
from linkwright.kernels.sparse_topk import pair_products
from linkwright.kernels.tfidf import Tfidf
from linkwright.linkers.ontologies.bags import RESPACED, Bags, bags_of, best_offers, compounds_of
from linkwright.linkers.ontologies.lexicon import Lexicon
from linkwright.linkers.ontologies.names import AMBIGUOUS_TRUST, Names
from linkwright.linkers.ontologies.rivals import behind, lead, widest
from linkwright.text.contrasts import contrasts

FALSE_FRIENDS = "alike only across languages"
CONFLICTS = "numbers differ", "negation", "opposites", "letters differ", "order", "symbols"

_TIE_BREAK = 1e-6
_GENUS_DISCOUNT = 0.9
_PAIRS_PER_STEP = 20_000
_WORTH_CONTRASTING = 0.3
_SAME, _COVERED, _CLAIMED, _SAME_HEAD = 0.985, 0.95, 0.9, 0.8


class Wording:
    """Compares names, once `learn` has told it what a lexicon has learned so far."""

    def __init__(self, source: Names, target: Names, lexicon: Lexicon) -> None:
        self._names, self._lexicon = (source, target), lexicon
        self._compounds = compounds_of(source, target, lexicon)
        grams = Tfidf.fit_transform(pl.Series(source.texts + target.texts), 3)[1]
        self.trigrams = grams[: len(source)], grams[len(source) :]
        self._languages = np.split(
            pl.concat([source.languages, target.languages]).rank("dense").to_numpy(), [len(source)]
        )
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
        i, j, score, in_each_language = self.closest(rows, columns)
        named = np.flatnonzero(i >= 0)
        i, j, rows_, columns_ = (part[named] for part in (i, j, rows, columns))
        barred, score = score[named] < 0, np.maximum(score[named], 0)
        spelling = pair_products(*self.trigrams, i, j) * ~barred
        forth, back = self._covered(i, j)
        differences = self._differences(i, j, score + spelling > _WORTH_CONTRASTING)
        conflict = np.max([differences[name] for name in CONFLICTS], axis=0) == 1
        # English "gift" is not German "Gift", if the languages that both terms have disagree.
        across = self._languages[0][i] != self._languages[1][j]
        differences[FALSE_FRIENDS] = 1.0 * (across & (in_each_language[named] < score / 2))
        conflict |= differences[FALSE_FRIENDS] == 1
        same = (self._similarity(i, j) > _SAME) & (score > 0) & ~conflict
        score = np.where(conflict, 0, score)
        ours, theirs = left.names, right.names
        spelling = np.maximum(spelling, same) * ~conflict
        listed = ours.scoped("thesaurus")[i] | theirs.scoped("thesaurus")[j]
        single = np.maximum(np.diff(left.shares.indptr)[i], np.diff(right.shares.indptr)[j]) == 1
        same, listed = same & ~listed, same & listed
        firsts = ours.scoped("preferred", "symbol")[i] & theirs.scoped("preferred", "symbol")[j]
        (our_words, our_genus), (their_words, their_genus) = map(_said, (left, right), contexts)
        implied = np.minimum(
            pair_products(left.shares, csr_array(their_words.maximum(their_genus)), i, columns_),
            pair_products(right.shares, csr_array(our_words.maximum(our_genus)), j, rows_),
        )
        differentia = pair_products(_differentia(left, our_genus), right.offers, i, j)
        differentia *= pair_products(_differentia(right, their_genus), left.offers, j, i)
        lags = behind(score, rows_), behind(score, columns_)
        unclaimed = np.maximum(*lags) + score < _CLAIMED
        # One name is the other with a qualifier, as "conference fee" is to "fee".
        head = pair_products(left.heads @ self._alike, right.heads, i, j)
        qualified = (
            ~same
            & ~conflict
            & unclaimed
            & (np.maximum(forth, back) > _COVERED)
            & (head > _SAME_HEAD)
        )
        general = widest(qualified & (forth > back), rows_, columns_, contexts[1])
        general += widest(qualified & (back >= forth), columns_, rows_, contexts[0])
        by_term = np.minimum(self._termed(left, i, right, j), self._termed(right, j, left, i))
        found = {
            **differences,
            "names conflict": conflict,
            "name": score,
            "same name": same,
            "same preferred name": same & firsts,
            "spelling": spelling,
            "spelling ahead": ~same
            * np.minimum(lead(spelling, rows_), lead(spelling, columns_)).clip(-0.3, 0.3),
            "same single word": same & single,
            "by the thesaurus": listed,
            "one word by the thesaurus": listed & single,
            "other languages differ": (score - in_each_language[named].clip(0)).clip(0),
            "name ahead": np.minimum(lead(score, rows_), lead(score, columns_)).clip(0, 0.5)
            * ~same,
            "name in context": implied * ~conflict,
            "said in context": ~same & ~conflict & (implied > _COVERED) & ~listed,
            "same differentia": differentia * ~same * ~conflict,
            "qualified name": qualified,
            "only qualified name": general >= 1,
            "by a shared synonym": same
            & (np.minimum(ours.trust[i], theirs.trust[j]) <= AMBIGUOUS_TRUST),
            "qualified by a term": general * (by_term > _COVERED),
            "closest for both": ~same & (np.maximum(*lags) == 0) & (score > 0),
            "behind": lags[0] + lags[1],
        }
        return {
            key: np.bincount(named, values, len(rows)).astype(float)
            for key, values in found.items()
        }

    def _differences(self, i: Ints, j: Ints, alike: Mask) -> dict[str, Floats]:
        found = contrasts(self.source.names.labels, self.target.names.labels, i[alike], j[alike])
        places = np.flatnonzero(alike)
        return {
            name: np.bincount(places, values, len(i)).astype(float)
            for name, values in found.items()
        }

    def closest(self, rows: Ints, columns: Ints) -> tuple[Ints, Ints, Floats, Floats]:
        """Return each pair's closest names, or -1, and their similarity times their trust.

        The figure is -1 where only abbreviations could be compared. Last comes its mean over the
        languages that both terms have names in.
        """
        left, right = self.source.names, self.target.names
        best_i, best_j = np.full((2, len(rows)), -1)
        best, each = np.zeros((2, len(rows)))
        width = int(max(codes.max() for codes in self._languages)) + 1
        for start in range(0, len(rows), _PAIRS_PER_STEP):
            step = slice(start, start + _PAIRS_PER_STEP)
            pair, i = _owned(left.owners, rows[step])
            place, j = _owned(right.owners, columns[step][pair])
            pair, i = pair[place], i[place]
            scores = np.round(self._similarity(i, j) * left.trust[i] * right.trust[j], 6)
            # Unrelated things often share initials, so these count only as the other's very name.
            short = left.abbreviations[i], right.abbreviations[j]
            unlike = self.source.joined[i, 0] != self.target.joined[j, 0]
            scores[(short[0] & short[1]) | ((short[0] | short[1]) & unlike)] = -1
            spelled = np.round(pair_products(*self.trigrams, i, j), 4)
            top = best_per_group(pair, scores + _TIE_BREAK * spelled, place, 1)
            at = start + pair[top]
            best_i[at], best_j[at], best[at] = i[top], j[top], scores[top]
            language = self._languages[0][i]
            alike = np.flatnonzero(language == self._languages[1][j])
            groups = pair[alike] * width + language[alike]
            tops = alike[best_per_group(groups, scores[alike], place[alike], 1)]
            count, total = (
                np.bincount(pair[tops], w, len(best[step])) for w in (None, scores[tops])
            )
            each[step] = np.where(count > 0, total / np.maximum(count, 1), best[step])
        return best_i, best_j, best, each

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
        respaced = (left.joined[i] == right.joined[j]).any(axis=1)
        return np.asarray(np.maximum(similarity, RESPACED * respaced))


def _said(side: Bags, context: csr_array) -> tuple[csr_array, csr_array]:
    """Return the words that each term's own names supply, and those that its context does."""
    names = np.flatnonzero(~side.names.scoped("thesaurus") & ~side.names.abbreviations)
    shape = context.shape[0], len(side.names)
    owned = csr_array((np.ones(len(names)), (side.names.owners[names], names)), shape)
    own = best_offers(owned, side.offers)
    return own, best_offers(context, own)


def _differentia(side: Bags, genus: csr_array) -> csr_array:
    """Weigh the words that set a name apart: "rejected" in "rejected paper", below "paper"."""
    left = side.shares - _GENUS_DISCOUNT * side.shares.multiply(genus[side.names.owners])
    return csr_array(diags_array(1 / left.sum(axis=1)) @ left)


def _owned(owners: Ints, entities: Ints) -> tuple[Ints, Ints]:
    starts = np.searchsorted(owners, entities)
    return expand_ranges(starts, np.searchsorted(owners, entities, "right") - starts)
