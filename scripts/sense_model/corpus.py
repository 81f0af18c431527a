"""Tagged text as arrays: its words, their senses, and what the frozen encoders make of both."""

from dataclasses import dataclass, replace

import numpy as np
from glosses import GLOSS

from linkwright.kernels.groups import expand_ranges
from linkwright.linkers.senses.candidates import SenseCandidates
from linkwright.linkers.senses.model import passages
from linkwright.linkers.senses.model.heads import Words
from linkwright.linkers.senses.model.profiles import Outlines, Profiles, fingerprints, read_profiles
from linkwright.linkers.senses.model.scorer import sense_facts
from linkwright.linkers.senses.model.terms import Pairs

_NAMED = ("person", "group", "location")


@dataclass
class Corpus:
    """Every array is by word, but for `pairs` and `right`, which skip words with one sense.

    `all_tagged` marks the words of documents that are tagged throughout, as a user's text is read.
    """

    spans: list
    words: Words
    documents: np.ndarray
    all_tagged: np.ndarray
    is_gloss: np.ndarray
    keys: np.ndarray
    meanings: np.ndarray
    pos: np.ndarray
    pairs: Pairs
    right: np.ndarray
    outlines: Outlines
    senses: Profiles

    def with_large(self, reader) -> "Corpus":
        """Add the larger encoder's vectors, for the documents that are tagged throughout."""
        rows = np.flatnonzero(self.all_tagged)
        read = reader.read([self.spans[row] for row in rows], keep=True)
        large = np.zeros((len(self.spans), read.shape[1]), read.dtype)
        large[rows] = read
        return replace(self, words=replace(self.words, large=large))


def read_corpus(mentions, wordnet, gold, reader) -> Corpus:
    """Encode a corpus, or take its vectors from the cache on disk."""
    mentions = mentions.take(_useful(mentions))
    candidates = SenseCandidates().candidates(mentions, wordnet)
    senses, gold = candidates.target, set(gold)
    pairs = zip(candidates.sources.tolist(), candidates.targets.tolist(), strict=True)
    right = np.array([(mentions.ids[i], senses.ids[j]) in gold for i, j in pairs])
    rows, firsts = np.unique(candidates.sources[right], return_index=True)
    answers = candidates.targets[right][firsts]

    names, tags = mentions.properties["document"], mentions.properties["pos"]
    is_gloss = names.str.starts_with(GLOSS)
    all_tagged = names.is_in(names.filter(tags != "v").implode()) & ~is_gloss
    # Those documents are numbered first, so that further text leaves the held-out ones the same.
    order = (~all_tagged).cast(str) + names
    documents = np.unique(order.to_numpy(), return_inverse=True)[1][rows]
    spans = [mentions[row].context for row in rows.tolist()]
    small = reader.read(spans, keep=True)
    topics = passages.topics(spans, small[:, -reader.width :], documents)

    sizes = np.diff(candidates.offsets)[rows]
    words, places = expand_ranges(candidates.offsets[rows], sizes * (sizes > 1))
    targets = candidates.targets[places]
    used, columns = np.unique(targets, return_inverse=True)
    pos, counts, numbers = sense_facts(senses)
    by_word = documents, passages.sentence_numbers(spans), passages.capitals(spans)
    return Corpus(
        spans=spans,
        words=Words(small, topics),
        documents=documents,
        all_tagged=all_tagged.to_numpy()[rows],
        is_gloss=is_gloss.to_numpy()[rows],
        keys=fingerprints(senses.ids)[answers],
        meanings=fingerprints(senses.table["description"])[answers],
        pos=pos[answers],
        pairs=Pairs(words, columns, pos[targets], counts[targets], numbers[targets], *by_word),
        right=right[places],
        outlines=Outlines.of(senses, used),
        senses=read_profiles(list(senses.take(used)), reader, wordnet.neighbours),
    )


def without_own_document(corpus: Corpus, seed: int = 0) -> Corpus:
    """Take each word's own document out of its prior: WordNet counted and ordered by SemCor."""
    pairs = corpus.pairs
    places = pairs.documents[pairs.words] * len(corpus.outlines.keys) + pairs.senses
    cells = np.unique(places, return_inverse=True)[1]
    counted = corpus.right & ~corpus.is_gloss[pairs.words]
    counts = np.maximum(pairs.counts - np.bincount(cells, counted)[cells], 0)
    ties = np.random.default_rng(seed).random(cells.max() + 1)[cells]
    numbers = np.empty(len(counts))
    firsts = pairs.words.searchsorted(pairs.words)
    numbers[np.lexsort((ties, -counts, pairs.words))] = np.arange(len(counts)) - firsts + 1
    return replace(corpus, pairs=replace(pairs, counts=counts, numbers=numbers))


def subset(corpus: Corpus, wanted: np.ndarray) -> tuple[Pairs, Words, np.ndarray]:
    """Return the pairs of these words, the words with any, and which pairs are right."""
    old, keep = corpus.pairs, wanted[corpus.pairs.words]
    rows, words = np.unique(old.words[keep], return_inverse=True)
    by_pair = (each[keep] for each in (old.senses, old.pos, old.counts, old.numbers))
    pairs = Pairs(words, *by_pair, old.documents[rows], old.sentences[rows], old.capitals[rows])
    return pairs, take_words(corpus.words, rows), corpus.right[keep]


def take_words(words: Words, rows) -> Words:
    large = None if words.large is None else words.large[rows]
    return Words(words.small[rows], words.topics[rows], large)


def _useful(mentions) -> list[int]:
    """Drop the names that are tagged as their class."""

    def is_name(mention) -> bool:
        text, start, end = mention.context
        lemma = mention.labels[0]
        return lemma in _NAMED and not text[start:end].lower().startswith(lemma)

    return [row for row, mention in enumerate(mentions) if not is_name(mention)]
