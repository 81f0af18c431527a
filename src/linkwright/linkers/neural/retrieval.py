"""Candidates from a bi-encoder, out of the whole knowledge base."""

import hashlib

import numpy as np

from linkwright.blocking.base import BlockingStrategy, nearest
from linkwright.core.arrays import Floats, Mask
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.errors import require_positive
from linkwright.core.source import EntitySource
from linkwright.encoders.vector_cache import VectorCache
from linkwright.kernels.dense_topk import dense_top_k
from linkwright.linkers.neural.candidates import SensesOrNames
from linkwright.neural.inference import BATCH_SIZE, VectorModel
from linkwright.neural.texts import describe
from linkwright.sources.index import AliasIndex

_CACHED_FROM = 256
_ENCODED_AT_ONCE = 2048
_PROBE = "The quick brown fox, 1 of 20, jumps over the lazy dog."


class DenseCandidates(BlockingStrategy):
    """Proposes the `top_k` targets whose vectors are nearest to a mention's, in its context.

    A target that cannot be listed is searched by name, and the vectors choose among its hits.

    Args:
        entity_encoder: Reads the targets, if `model` is only for the mentions.
    """

    ranked = True

    def __init__(
        self,
        model: VectorModel,
        top_k: int,
        batch_size: int = BATCH_SIZE,
        entity_encoder: VectorModel | None = None,
    ) -> None:
        self.model, self.entity_encoder = model, entity_encoder or model
        self.top_k = require_positive("top_k", top_k)
        self.batch_size = batch_size

    def candidates(self, source: Entities, target: Entities | EntitySource) -> Candidates:
        return self.nearest(source, target, self.source_vectors(source))

    def nearest(
        self, source: Entities, target: Entities | EntitySource, queries: Floats
    ) -> Candidates:
        """Return the candidates, given the sources' vectors."""
        hits, target = None, listed(target)
        if isinstance(target, EntitySource):
            hits = SensesOrNames(True, 4 * self.top_k).candidates(source, target)
            target = hits.target
        if not len(source) or not len(target):
            return Candidates.from_pairs(source, target, [], [])
        keys = self.target_vectors(target)
        if hits is None:
            rows, columns, cosines = dense_top_k(queries, keys, self.top_k)
        else:
            rows, columns = hits.sources, hits.targets
            cosines = np.einsum("ij,ij->i", queries[rows], keys[columns])
        found = nearest(source, target, (rows, columns), cosines, self.top_k, -np.inf)
        return found.keep(~_blank(source)[found.sources] & ~_blank(target)[found.targets])

    def source_vectors(self, source: Entities) -> Floats:
        """Encode the mentions."""
        return self.model.vectors(list(source), self.batch_size)

    def target_vectors(self, target: Entities) -> Floats:
        """Encode the entities. Those of a large target are kept on disk, by their text."""
        entities, model = list(target), self.entity_encoder
        if len(entities) < _CACHED_FROM:
            return model.vectors(entities, self.batch_size)
        # Any training moves this vector, so it names the weights, saved or not.
        # Rounding lets an export, whose last digits differ, find the vectors made in training.
        probe = np.rint(1000 * model.encode([_PROBE])).astype(np.int16)
        digest = hashlib.sha256(probe.tobytes()).hexdigest()[:24]
        cache = VectorCache(f"retriever-{digest}-{model.max_length}")
        texts = [repr(tuple(describe(entity))) for entity in entities]
        distinct = dict(zip(texts, entities, strict=True))
        keys = list(distinct)
        vectors: dict[str, Floats] = {}
        for places, stored in cache.read(keys):
            vectors.update(zip((keys[place] for place in places), stored, strict=True))
        missing = [key for key in keys if key not in vectors]
        for start in range(0, len(missing), _ENCODED_AT_ONCE):
            part = missing[start : start + _ENCODED_AT_ONCE]
            made = model.vectors([distinct[key] for key in part], self.batch_size)
            cache.write(part, made)
            vectors.update(zip(part, made, strict=True))
        return np.stack([vectors[text] for text in texts])


def listed(target: Entities | EntitySource) -> Entities | EntitySource:
    """Return an index as its entities, and any other target as it is."""
    if not isinstance(target, AliasIndex):
        return target
    entities = target.entities()
    return entities.take(entities.neutral_order("target"))


def _blank(side: Entities) -> Mask:
    """Mark the entities with nothing to read, whose vectors mean nothing."""
    passages = map(describe, side)
    return np.array([not text[slice(*span or (None,))].strip() for text, span in passages])
