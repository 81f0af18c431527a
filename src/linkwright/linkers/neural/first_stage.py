"""BLINK's first stage: candidates by vector and by name, on one scale."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from linkwright.blocking.base import BlockingStrategy, united
from linkwright.core.arrays import Floats
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.source import EntitySource
from linkwright.kernels.sparse_rows import dense_pair_products
from linkwright.linkers.mentions.evidence.abbreviations import definitions, expand
from linkwright.linkers.neural.retrieval import DenseCandidates
from linkwright.neural.documents import FIRST_WEIGHTS, pair_features

# The cosine, and then what `pair_features` gives, less its constant.
FIRST_STAGE_WEIGHTS = {name: weight for name, weight in FIRST_WEIGHTS.items() if name != "bias"}


@dataclass(frozen=True, eq=False)
class FirstStage(BlockingStrategy):
    """Scores what either search finds by a weighted sum of the cosine and what the names say.

    Args:
        names: The search by name. Without it, only the cosine counts.
        most: Keep only this many of a mention's candidates.
        spell_out: Take an abbreviation that a mention's passage defines by its long form.
    """

    dense: DenseCandidates
    names: BlockingStrategy | None
    weights: Floats
    most: int | None = None
    spell_out: bool = True

    ranked = True

    def candidates(self, source: Entities, target: Entities | EntitySource) -> Candidates:
        queries = self.dense.source_vectors(source)
        parts = [self.dense.nearest(source, target, queries)]
        if self.names is not None:
            parts.append(self.names.candidates(self._named(source), target))
        found = united(parts, source, target)
        found = found.with_scores(self.features(found, queries) @ self.weights)
        return found if self.most is None else found.keep(found.ranks <= self.most)

    def features(self, candidates: Candidates, queries: Floats | None = None) -> Floats:
        """Return a row for each pair, given the sources' vectors if they are at hand."""
        features = np.zeros((len(candidates), len(self.weights)))
        if not len(candidates):
            return features
        if queries is None:
            queries = self.dense.source_vectors(candidates.source)
        targets, columns = np.unique(candidates.targets, return_inverse=True)
        keys = self.dense.target_vectors(candidates.target.take(targets))
        features[:, 0] = dense_pair_products(queries, keys, candidates.sources, columns)
        if self.names is not None:
            pairs = replace(candidates, source=self._named(candidates.source)).entity_pairs()
            features[:, 1:] = pair_features(pairs)[:, :-1]
        return features

    def _named(self, source: Entities) -> Entities:
        defined = [definitions(text) if self.spell_out else {} for text in source.texts]
        if not any(defined):
            return source
        labels = [
            names if text is None else [expand(name, defined[text]) for name in names or ()]
            for names, text in source.table.select("labels", "text").rows()
        ]
        table = source.table.with_columns(labels=pl.Series(labels, dtype=pl.List(pl.String)))
        return Entities(table, source.properties, texts=source.texts, origin=source.origin)
