"""Growing an alignment of two graphs from names, values and known links, round by round."""

from collections.abc import Collection

import numpy as np
from scipy.sparse import csr_array

from linkwright.core.arrays import Floats, Ints, unit_rows
from linkwright.core.entities import Entities
from linkwright.core.errors import LinkwrightError
from linkwright.core.rejections import Rejections
from linkwright.core.system.progress import track
from linkwright.encoders import Encoder
from linkwright.kernels.groups import distinct
from linkwright.kernels.logistic import sigmoid
from linkwright.kernels.sparse_rows import sparse
from linkwright.linkers.graphs.sides import Side
from linkwright.linkers.graphs.structure import Neighbourhoods
from linkwright.linkers.graphs.texts import Texts, labels_of, value_matches, values_of
from linkwright.matching.competition import Competition, LargeCompetition, Pairs
from linkwright.pipeline.judge import shipped_judges

_SMALL, _USUAL_SIZE = "small graphs", 15_000  # among few nodes, a likeness is seldom chance
_MOSTLY_ALIKE = 0.6
_UNLIKE, _LEAST_UNLIKE_SHARE, _SURE = 0.3, 0.05, 0.9

_WORTH_SPREADING = 0.02
_MANY_PAIRS = 1_000_000  # which repay the loading of Numba
_MAX_ROUNDS = 40
_CONVERGED_CHANGE, _NEARLY_CONVERGED = 0.02, 0.08
_PROJECTED_SIZE = 256


class Alignment:
    """Each round scores pairs by the last round's matches, and lets them compete.

    Args:
        known: Source and target positions of the links that are certain.
        evidence: Any of `names`, `attributes` and `structure`.

    Attributes:
        rows: With `columns`, the pairs of nodes that were considered last.
        log_odds: Of each pair being a link, in view of its rivals.
        features: What was measured of each pair.
        terms: What each feature added to each pair's own log-odds, beside `intercept`.
        scored_by: The matches and the relations' affinity that those terms came from.
    """

    def __init__(
        self,
        source: Entities,
        target: Entities,
        known: tuple[Ints, Ints],
        *,
        evidence: Collection[str],
        encoder: Encoder | None,
        top_k: int,
        rejected: Rejections | None = None,
    ) -> None:
        self._rejected = rejected
        self.source, self.target, self._top_k = source, target, top_k
        self.left, self.right = left, right = [
            Side(side, structure="structure" in evidence, attributes="attributes" in evidence)
            for side in (source, target)
        ]
        sizes = left.size, right.size
        texts = {"values": Texts(values_of(left), values_of(right), sizes)}
        if "names" in evidence:
            texts["names"] = Texts(labels_of(source), labels_of(target), sizes, encoder, names=True)
        self._texts = {name: found for name, found in texts.items() if found}
        if not self._texts and not len(known[0]):
            raise LinkwrightError(
                "there is nothing to start from: aligning graphs needs names or attribute values "
                "on both sides, or known links (--known)"
            )
        self._known = self._keys([known])
        self._values = value_matches(left, right)
        self._standing = [known, *(p for t in self._texts.values() for p in t.proposals(top_k))]
        self._unlike_shares = dict.fromkeys(self._texts, _LEAST_UNLIKE_SHARE)
        self.rows, self.columns = known
        self.log_odds: Floats = np.full(len(self.rows), np.inf)
        self.terms: dict[str, Floats] = {}
        self.neighbourhoods = Neighbourhoods(left, right, self._matches())

    def run(self, allowed: tuple[Ints, Ints] | None = None) -> None:
        """Repeat until the matches settle, considering only the `allowed` pairs if given."""
        whole = True
        for left_over in track(range(_MAX_ROUNDS)[::-1], "Aligning"):
            before, whole = self.neighbourhoods.matches, whole or not left_over
            self._score(self._proposals(whole) if allowed is None else self._keys([allowed]))
            after = self._matches()
            self.neighbourhoods = Neighbourhoods(self.left, self.right, after)
            change, matched = abs(after - before).sum(), after[: self.left.things].sum()
            if whole and change <= _CONVERGED_CHANGE * matched:
                break
            whole = allowed is not None or not self._texts or change <= _NEARLY_CONVERGED * matched

    def closest_names(self, row: int, column: int) -> tuple[str, str]:
        """Return the two names behind a pair's `names` term."""
        return self._texts["names"].closest(row, column)

    def embeddings(self) -> tuple[Floats, Floats]:
        """Return a vector for each entity, from its texts and its neighbours' matches."""
        random, left, right = np.random.default_rng(0), [], []
        spaces = [view for texts in self._texts.values() for view in texts.views()]
        for ours, theirs, weight in [*spaces, *self.neighbourhoods.views()]:
            if isinstance(ours, csr_array):
                projection = random.standard_normal((ours.shape[1], _PROJECTED_SIZE), np.float32)
                ours, theirs = ours @ projection, theirs @ projection
            left.append(weight * unit_rows(np.asarray(ours)[: len(self.source)]))
            right.append(weight * unit_rows(np.asarray(theirs)[: len(self.target)]))
        return unit_rows(np.hstack(left)), unit_rows(np.hstack(right))

    def _keys(self, pairs: list[tuple[Ints, Ints]]) -> Ints:
        width = self.right.size
        return distinct(np.concatenate([r.astype(np.int64) * width + c for r, c in pairs]))

    def _proposals(self, whole: bool) -> Ints:
        """Return the pairs to score. Only a `whole` round tries like texts for settled nodes."""
        standing = self._standing
        if not whole:
            ours, theirs = self.neighbourhoods.unsettled
            standing = [(r[m], c[m]) for r, c in standing for m in [ours[r] & theirs[c]]]
        kept = sigmoid(self.log_odds) > _WORTH_SPREADING
        nearby = self.neighbourhoods.proposals(self._top_k)
        keys = self._keys([*standing, *nearby, (self.rows[kept], self.columns[kept])])
        # Nodes that only connect, such as blank nodes, are matched among themselves.
        rows, columns = np.divmod(keys, self.right.size)
        return np.asarray(keys[(rows < len(self.source)) == (columns < len(self.target))])

    def _score(self, keys: Ints) -> None:
        self.rows, self.columns = rows, columns = np.divmod(keys, self.right.size)
        features: dict[str, Floats] = {}
        self.scored_by = self.neighbourhoods.matches, self.neighbourhoods.relations.affinity
        measured = {}
        named = np.zeros(len(keys), bool)
        for name in sorted(self._texts):  # names first: where there are some, values say less
            texts = self._texts[name]
            measured[name] = present, alike = (
                texts.present(rows, columns),
                texts.similarities(rows, columns),
            )
            # Unlike texts count against a pair as far as matches seldom have them.
            doubt = -np.log(self._unlike_shares[name])
            for suffix, kept in ("", present & ~named), (" beside names", present & named):
                features[name + suffix] = kept * alike
                features[f"{name}{suffix} are expected"] = kept * doubt
            named |= present

        unlike = None
        if "names" in measured:
            unlike = measured["names"][0] & (measured["names"][1] < _MOSTLY_ALIKE)
        self.features = features = features | self.neighbourhoods.features(rows, columns, unlike)
        sizes = self.left.things, self.right.things
        judge = shipped_judges(__package__)["nodes"]
        features[_SMALL] = np.full(len(keys), np.log(_USUAL_SIZE / np.sqrt(np.prod(sizes))))
        self.terms = judge.contributions(features)
        self.intercept = intercept = judge.intercept + float(self.terms.pop(_SMALL).sum()) / max(
            len(keys), 1
        )
        pairs = Pairs(range(sizes[0]), range(sizes[1]), rows, columns)
        kind = LargeCompetition if len(keys) > _MANY_PAIRS else Competition
        self.competition = kind(pairs, np.isin(keys, self._known), self._rejected)
        self.competition.expect_one()
        self.own_log_odds = intercept + sum(self.terms.values(), np.zeros(len(keys)))
        self.log_odds = self.competition.compete(self.own_log_odds, 3)
        # Doubtful matches have no say, or those of unlike names would excuse one another.
        sure = sigmoid(self.log_odds) > _SURE
        for name, (present, alike) in measured.items():
            share = (sure & present & (alike < _UNLIKE)).sum() / ((sure & present).sum() + 1)
            self._unlike_shares[name] = max(share, _LEAST_UNLIKE_SHARE)

    def _matches(self) -> csr_array:
        chances = sigmoid(self.log_odds)
        kept = chances > _WORTH_SPREADING
        rows, columns, weights = (
            np.append(things[kept], values)
            for things, values in zip((self.rows, self.columns, chances), self._values, strict=True)
        )
        return sparse(weights, rows, columns, (self.left.size, self.right.size))
