"""Scores the candidate senses of words."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.system.progress import track
from linkwright.formats.lexical.parts_of_speech import coarse_pos
from linkwright.kernels.groups import expand_ranges
from linkwright.linkers.senses.model import passages, terms
from linkwright.linkers.senses.model.heads import Head, Words
from linkwright.linkers.senses.model.profiles import Neighbours, Profiles, read_profiles
from linkwright.linkers.senses.model.reading import Reader, Span
from linkwright.linkers.senses.model.sense_cache import SenseStore, SenseVectors
from linkwright.linkers.senses.model.terms import Features, Pairs, Weights

_POS = {"n": terms.NOUN, "v": terms.VERB, "a": terms.ADJECTIVE, "r": terms.ADVERB}


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that is known of some documents' pairs before their words hear of each other."""

    pairs: Pairs
    features: Features
    vectors: Floats
    pos_logits: Floats
    glosses: Floats


@dataclass(frozen=True, eq=False)
class SenseModel:
    """Frozen encoders, the heads on them, and the weights of the terms.

    Args:
        heads: By the prefix that each gives to the names of its terms.
        alone: The weights for a first look at each word by itself.
        together: Those for the final score, which include `agreement` and `coherence`.
    """

    small: Reader
    large: Reader | None
    heads: Mapping[str, Head]
    alone: Weights
    together: Weights

    def terms(
        self,
        candidates: Candidates,
        neighbours: Neighbours | None = None,
        wordnet: str | None = None,
    ) -> Iterator[tuple[Ints, dict[str, Floats]]]:
        """Yield the positions of some pairs, and the terms that add up to their log probability.

        A word with one candidate is not read, and its pair is not among them.

        Args:
            wordnet: The identity of the wordnet that the senses come from, to keep their vectors.
        """
        sizes = np.diff(candidates.offsets)
        used = np.unique(candidates.targets[sizes[candidates.sources] > 1])
        if not len(used):
            return
        senses = self._senses(candidates.target, used, neighbours, wordnet)
        pos, counts, numbers = sense_facts(candidates.target)
        parts = list(passages.batches(candidates.source, np.flatnonzero(sizes > 1)))
        for rows, documents in track(parts, "Choosing senses"):
            words, places = expand_ranges(candidates.offsets[rows], sizes[rows])
            targets = candidates.targets[places]
            # A source that numbers no senses still offers them in its order.
            order = np.where(numbers[targets] > 0, numbers[targets], candidates.ranks[places])
            spans = passages.mention_spans(candidates.source, rows)
            present, numbered = np.unique(targets, return_inverse=True)
            by_pair = words, numbered, pos[targets], counts[targets], order
            by_word = documents, passages.sentence_numbers(spans), passages.capitals(spans)
            pairs, read = Pairs(*by_pair, *by_word), self._read(spans, documents)
            vectors = senses.take(used.searchsorted(present))
            yield places, self.weigh(self.evidence(pairs, read, vectors))
            del read, vectors  # before the next are made

    def sense_vectors(self, profiles: Profiles) -> dict[tuple[str, str], Floats]:
        """Return what words are compared with, by head and by term."""
        vectors = {
            (prefix, name): means
            for prefix, head in self.heads.items()
            for name, means in head.sense_vectors(profiles).items()
        }
        topics = self.heads[""].topic_vectors(profiles)
        vectors |= {("topic", name): texts for name, texts in topics.items()}
        return vectors | {("spelling", ""): profiles.capitals[:, None].astype(np.float32)}

    def evidence(
        self, pairs: Pairs, words: Words, senses: Mapping[tuple[str, str], Floats]
    ) -> Evidence:
        """Compare words with senses."""

        def of(owner: str) -> dict[str, Floats]:
            return {name: means for (prefix, name), means in senses.items() if prefix == owner}

        sentences = self.heads[""].whitened(words.small[:, -words.topics.shape[1] :])
        documents = self.heads[""].whitened(words.topics)
        features = terms.prior_features(pairs)
        features |= terms.spelling_features(pairs, senses["spelling", ""])
        features |= terms.topic_features(pairs, sentences, documents, of("topic").values())
        for prefix, head in self.heads.items():
            inputs = head.word_inputs(words)
            vectors = head.tower("words", inputs)
            found = terms.likeness_features(pairs, vectors, of(prefix))
            features |= {prefix + name: columns for name, columns in found.items()}
        # The last head is the best.
        return Evidence(pairs, features, vectors, head.pos_logits(inputs), senses["topic", "gloss"])

    def all_features(self, evidence: Evidence) -> Features:
        """Add `agreement` and `coherence`, from a first look at each word alone."""
        first = _total(_weighed(evidence, evidence.features, self.alone))
        agreement = terms.agreement_features(evidence.pairs, evidence.vectors, first)
        coherence = terms.coherence_features(evidence.pairs, evidence.glosses, first)
        return evidence.features | agreement | coherence

    def weigh(self, evidence: Evidence) -> dict[str, Floats]:
        """Return the terms of each pair's score."""
        return _weighed(evidence, self.all_features(evidence), self.together)

    def _read(self, spans: Sequence[Span], documents: Ints) -> Words:
        small = self.small.read(spans, keep=False)
        topics = passages.topics(spans, small[:, -self.small.width :], documents)
        return Words(small, topics, self.large.read(spans, keep=False) if self.large else None)

    def _senses(
        self, senses: Entities, used: Ints, neighbours: Neighbours | None, wordnet: str | None
    ) -> SenseStore:
        def compute(places: Ints) -> SenseVectors:
            profiles = read_profiles(list(senses.take(used[places])), self.small, neighbours)
            return self.sense_vectors(profiles)

        keys = senses.table["id"].gather(used).to_list()
        return SenseStore(keys, compute, wordnet and (wordnet, self._identity))

    @cached_property
    def _identity(self) -> tuple[object, ...]:
        """What the vectors of senses owe to this model."""
        weights = hashlib.sha256()
        for head in self.heads.values():
            for values in head.arrays.values():
                weights.update(values.tobytes())
        return self.small.encoder.identity, self.small.layers, weights.hexdigest()


def sense_facts(senses: Entities) -> tuple[Ints, Floats, Floats]:
    """Return each sense's part of speech, its count and its number; 0 where it has none."""

    def column(name: str) -> pl.Series:
        values = senses.properties.get_column(name, default=None)
        usable = values is not None and values.dtype == pl.String
        return values if values is not None and usable else pl.Series([""] * len(senses))

    def numbers(name: str) -> Floats:
        values = column(name).str.strip_chars().cast(pl.Float64, strict=False).to_numpy()
        return np.where(np.isfinite(values) & (values > 0), values, 0)

    tags: Sequence[str] = column("pos").fill_null("").to_list()
    codes = {tag: _POS.get(coarse_pos(tag) or "", terms.OTHER) for tag in set(tags)}
    return np.array([codes[tag] for tag in tags], int), numbers("count"), numbers("sense_number")


def _weighed(evidence: Evidence, features: Features, weights: Weights) -> dict[str, Floats]:
    found = terms.weigh(evidence.pairs, features, weights)
    return found | {"choice": terms.pos_term(evidence.pairs, evidence.pos_logits, _total(found))}


def _total(found: Mapping[str, Floats]) -> Floats:
    return np.asarray(np.sum(list(found.values()), axis=0))
