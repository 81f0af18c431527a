"""Scores the candidate senses of words."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from linkwright.core.arrays import Floats, Ints
from linkwright.core.candidates import Candidates
from linkwright.core.entities import Entities
from linkwright.core.sentences import sentence_bounds
from linkwright.core.system.progress import track
from linkwright.core.system.threads import thread_count
from linkwright.formats.lexical.parts_of_speech import coarse_pos
from linkwright.kernels.groups import expand_ranges
from linkwright.linkers.senses.model import passages, terms
from linkwright.linkers.senses.model.heads import Head, Words
from linkwright.linkers.senses.model.profiles import Neighbours, Outlines, Profiles, read_profiles
from linkwright.linkers.senses.model.reading import Reader, Span
from linkwright.linkers.senses.model.sense_cache import SenseStore, SenseVectors
from linkwright.linkers.senses.model.shortlist import Shortlist
from linkwright.linkers.senses.model.terms import Features, Pairs, Weights

_POS = {"n": terms.NOUN, "v": terms.VERB, "a": terms.ADJECTIVE, "r": terms.ADVERB}
# Characters. Less may need no encoder, and more would take much memory.
_READ_AHEAD = range(1000, 100_000)


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that is known of some documents' pairs before their words hear of each other.

    Args:
        vectors: The words' vectors, by head. The last head is the best.
    """

    pairs: Pairs
    features: Features
    vectors: Mapping[str, Floats]
    pos_logits: Floats
    glosses: Floats = field(default_factory=lambda: np.zeros((0, 0)))


@dataclass(frozen=True, eq=False)
class SenseModel:
    """Frozen encoders, the heads on them, and the weights of the terms.

    Args:
        heads: By the prefix that each gives to the names of its terms.
        glance: The weights that choose the senses to be read. With none, all are read.
        alone: Those for a first look at each word by itself.
        together: Those for the final score, which include `agreement` and `coherence`.
    """

    small: Reader
    large: Reader | None
    heads: Mapping[str, Head]
    glance: Weights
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
        if not (sizes > 1).any():
            return
        senses = self._senses(candidates.target, neighbours, wordnet)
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
            glimpsed = self.glimpse(pairs, read, Outlines.of(candidates.target, present))
            shortlist = self.shortlist(glimpsed)
            wanted = np.bincount(numbered, shortlist.read if shortlist else None) > 0
            # The senses that are not read share one row of zeros.
            keys = np.where(wanted, present, -1)
            _, firsts, read_rows = np.unique(keys, return_index=True, return_inverse=True)
            vectors = senses.take(present[firsts], wanted[firsts])
            glimpsed = replace(glimpsed, pairs=replace(pairs, read_rows=read_rows))
            yield places, self.weigh(self.evidence(glimpsed, read, vectors), shortlist)
            del read, vectors  # before the next are made

    def reading_ahead(self, documents: Sequence[str]) -> AbstractContextManager[None]:
        """Encode the sentences of plain text on spare cores, while the block finds its words."""
        if thread_count() == 1 or sum(map(len, documents)) not in _READ_AHEAD:
            return nullcontext()
        sentences = [text[start:end] for text in documents for start, end in sentence_bounds(text)]
        return self.small.encoder.reading_ahead(sentences, self.small.layers)

    def sense_vectors(self, profiles: Profiles) -> SenseVectors:
        """Return what words are compared with once a sense is read, by head and by term."""
        vectors = {
            (prefix, name): means
            for prefix, head in self.heads.items()
            for name, means in head.sense_vectors(profiles).items()
        }
        topics = self.heads[""].topic_vectors(profiles)
        return vectors | {("topic", name): texts for name, texts in topics.items()}

    def glimpse(self, pairs: Pairs, words: Words, senses: Outlines) -> Evidence:
        """Compare words with what is known of senses before any is encoded."""
        features = terms.prior_features(pairs) | terms.spelling_features(pairs, senses.capitals)
        vectors = {}
        for prefix, head in self.heads.items():
            vectors[prefix], pos_logits = head.words_and_pos(head.word_inputs(words))
            for name, means in head.use_vectors(senses).items():
                features[prefix + name] = terms.use_features(pairs, vectors[prefix], means)
        return Evidence(pairs, features, vectors, pos_logits)

    def shortlist(self, glimpsed: Evidence) -> Shortlist | None:
        """Choose the pairs whose senses are read, unless all are."""
        if not self.glance:
            return None
        pairs = glimpsed.pairs
        found = terms.weigh(pairs, glimpsed.features, self.glance)
        scores = terms.total(found)
        return Shortlist.of(
            pairs, found, scores + terms.pos_term(pairs, glimpsed.pos_logits, scores)
        )

    def evidence(self, glimpsed: Evidence, words: Words, senses: SenseVectors) -> Evidence:
        """Compare words with the senses' texts and neighbours too."""

        def of(owner: str) -> dict[str, Floats]:
            return {name: means for (prefix, name), means in senses.items() if prefix == owner}

        pairs, features = glimpsed.pairs, dict(glimpsed.features)
        sentences = self.heads[""].whitened(words.small[:, -words.topics.shape[1] :])
        documents = self.heads[""].whitened(words.topics)
        features |= terms.topic_features(pairs, sentences, documents, of("topic").values())
        for prefix, vectors in glimpsed.vectors.items():
            means = of(prefix)
            glosses = means.pop("gloss")
            uses = {name: features[prefix + name] for name in ("usage", "synonyms")}
            uses |= {name: terms.use_features(pairs, vectors, each) for name, each in means.items()}
            found = terms.gloss_features(pairs, vectors, glosses, uses)
            features |= {prefix + name: columns for name, columns in found.items()}
        return replace(glimpsed, features=features, glosses=senses["topic", "gloss"])

    def all_features(self, evidence: Evidence, shortlist: Shortlist | None = None) -> Features:
        """Add `agreement` and `coherence`, from a first look at each word alone."""
        first = terms.total(_weighed(evidence, evidence.features, self.alone, shortlist))
        read = shortlist.read if shortlist else np.ones(len(first), bool)
        *_, best = evidence.vectors.values()
        agreement = terms.agreement_features(evidence.pairs, best, first)
        coherence = terms.coherence_features(evidence.pairs, evidence.glosses, first, read)
        return evidence.features | agreement | coherence

    def weigh(self, evidence: Evidence, shortlist: Shortlist | None = None) -> dict[str, Floats]:
        """Return the terms of each pair's score."""
        return _weighed(evidence, self.all_features(evidence, shortlist), self.together, shortlist)

    def _read(self, spans: Sequence[Span], documents: Ints) -> Words:
        small = self.small.read(spans, keep=False)
        topics = passages.topics(spans, small[:, -self.small.width :], documents)
        return Words(small, topics, self.large.read(spans, keep=False) if self.large else None)

    def _senses(
        self, senses: Entities, neighbours: Neighbours | None, wordnet: str | None
    ) -> SenseStore:
        def compute(places: Ints) -> SenseVectors:
            profiles = read_profiles(list(senses.take(places)), self.small, neighbours)
            return self.sense_vectors(profiles)

        return SenseStore(senses.ids, compute, wordnet and (wordnet, self._identity))

    @cached_property
    def _identity(self) -> tuple[object, ...]:
        """What the vectors of senses owe to this model."""
        weights = hashlib.sha256()
        for head in self.heads.values():
            for values in head.arrays.values():
                weights.update(np.ascontiguousarray(values).view(np.uint8).data)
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


def _weighed(
    evidence: Evidence, features: Features, weights: Weights, shortlist: Shortlist | None
) -> dict[str, Floats]:
    found = terms.weigh(evidence.pairs, features, weights)
    found, scores = shortlist.merged(found) if shortlist else (found, terms.total(found))
    final = scores + terms.pos_term(evidence.pairs, evidence.pos_logits, scores)
    return found | {"choice": final - terms.total(found)}
