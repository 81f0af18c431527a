"""TF-IDF over character n-grams or words, with no Python loop over terms."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from linkwright.core.arrays import Floats, Ints
from linkwright.kernels.groups import distinct

_MIX = np.uint64(0x9E3779B97F4A7C15)
_BATCH = 50_000


@dataclass(frozen=True, eq=False)
class Tfidf:
    """A vocabulary of hashed terms and their inverse document frequencies.

    Args:
        ngram: The length of character n-grams, or `None` for space-separated words.
        terms: Sorted 64-bit hashes.
        unseen_idf: The weight of a term outside the vocabulary. Such terms lengthen a vector, so
            that a text which is mostly unknown does not look like the little that is known of it.
    """

    ngram: int | None
    terms: Ints
    idf: Floats
    unseen_idf: float

    @classmethod
    def fit(cls, texts: pl.Series, ngram: int | None) -> "Tfidf":
        """Learn the terms of these texts."""
        return cls.fit_transform(texts, ngram)[0]

    @classmethod
    def fit_transform(cls, texts: pl.Series, ngram: int | None) -> "tuple[Tfidf, csr_array]":
        """Learn the terms of these texts, and return their unit vectors too."""
        terms, counts = count_terms(texts, ngram)
        frequencies = np.bincount(counts.indices, minlength=len(terms))
        unseen_idf = float(np.log(len(texts) + 1) + 1)
        model = cls(ngram, terms, unseen_idf - np.log(frequencies + 1), unseen_idf)
        return model, _weigh(counts, model.idf)

    def with_terms_of(self, texts: pl.Series) -> "Tfidf":
        """Return the same weights for just these texts' terms, so that unseen ones can match."""
        return self._with_terms(count_terms(texts, self.ngram)[0])

    def over_own_terms(self, texts: pl.Series) -> "tuple[Tfidf, csr_array]":
        """Return `with_terms_of` these texts, and their vectors under it."""
        terms, counts = count_terms(texts, self.ngram)
        model = self._with_terms(terms)
        return model, _weigh(counts, model.idf)

    def transform(self, texts: pl.Series) -> csr_array:
        """Return one vector per text, of unit length unless it has unseen terms or none."""
        terms, counts = count_terms(texts, self.ngram)
        seen = np.isin(terms, self.terms, assume_unique=True)
        columns = np.searchsorted(self.terms, terms[seen])
        idf = np.full(len(terms), self.unseen_idf)
        idf[seen] = self.idf[columns]
        known = _weigh(counts, idf)[:, np.flatnonzero(seen)]
        return csr_array(
            (known.data, columns[known.indices].astype(np.int32), known.indptr),
            shape=(len(texts), len(self.terms)),
        )

    def _with_terms(self, terms: Ints) -> "Tfidf":
        places = np.searchsorted(self.terms, terms)
        inside = np.flatnonzero(places < len(self.terms))
        seen = inside[self.terms[places[inside]] == terms[inside]]
        idf = np.full(len(terms), self.unseen_idf)
        idf[seen] = self.idf[places[seen]]
        return Tfidf(self.ngram, terms, idf, self.unseen_idf)


def count_terms(texts: pl.Series, ngram: int | None) -> tuple[Ints, csr_array]:
    """Return the sorted term hashes of these texts, and how often each text holds each."""
    texts = texts.fill_null("")
    batches = []
    for start in range(0, max(len(texts), 1), _BATCH):
        batch = texts.slice(start, _BATCH)
        rows, hashes = _word_hashes(batch) if ngram is None else _ngram_hashes(batch, ngram)
        terms = distinct(hashes)
        columns = _places(terms, hashes)
        entries = np.ones(len(rows), np.float32), (rows.astype(np.int32), columns.astype(np.int32))
        batches.append((terms, csr_array(entries, shape=(len(batch), len(terms)))))
    vocabulary = distinct(np.concatenate([terms for terms, _ in batches]))
    indices = [np.searchsorted(vocabulary, t).astype(np.int32)[c.indices] for t, c in batches]
    lengths = np.concatenate([[0], *(np.diff(counts.indptr) for _, counts in batches)])
    data = np.concatenate([counts.data for _, counts in batches])
    return vocabulary, csr_array(
        (data, np.concatenate(indices), np.cumsum(lengths, dtype=np.int32)),
        shape=(len(texts), len(vocabulary)),
    )


def _places(terms: Ints, hashes: Ints) -> Ints:
    """Find hashes among the sorted terms. Most are the first term with their leading bits."""
    shift = np.uint64(64 - len(terms).bit_length() - 3)
    firsts = np.zeros(2 ** (64 - int(shift)), np.int32)
    firsts[(terms >> shift).astype(np.intp)[::-1]] = np.arange(len(terms))[::-1]
    places = firsts[(hashes >> shift).astype(np.intp)]
    missed = np.flatnonzero(terms[places] != hashes)
    places[missed] = terms.searchsorted(hashes[missed])
    return places


def _weigh(counts: csr_array, idf: Floats) -> csr_array:
    weights = (1 + np.log(counts.data)) * idf[counts.indices]
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    return csr_array((weights.astype(np.float32), counts.indices, counts.indptr), counts.shape)


def _code_points(texts: pl.Series) -> tuple[Ints, Ints]:
    """Return all characters end to end, and the text that each belongs to."""
    points = np.frombuffer("".join(texts.to_list()).encode("utf-32-le"), "<u4").astype(np.uint64)
    return points, np.repeat(np.arange(len(texts)), texts.str.len_chars().to_numpy())


def _ngram_hashes(texts: pl.Series, size: int) -> tuple[Ints, Ints]:
    padded = (" " + texts + " ").str.pad_end(size).set(texts == "", "")
    points, owners = _code_points(padded)
    count = max(len(points) - size + 1, 0)
    hashes = np.zeros(count, np.uint64)
    for shift in range(size):
        hashes = (hashes + points[shift : shift + count]) * _MIX
    inside = owners[:count] == owners[size - 1 :]
    return owners[:count][inside], hashes[inside]


def _word_hashes(texts: pl.Series) -> tuple[Ints, Ints]:
    points, owners = _code_points(texts + " ")
    letters = points != ord(" ")
    starts = np.flatnonzero(letters & ~np.roll(letters, 1))
    if not len(starts):
        return starts, np.zeros(0, np.uint64)
    # A polynomial hash of each word, summed in place; uint64 arithmetic wraps around.
    word_start = np.zeros(len(points), np.int64)
    word_start[starts] = starts
    places = np.arange(len(points)) - np.maximum.accumulate(word_start)
    powers = np.cumprod(np.full(places.max() + 1, _MIX, np.uint64))
    return owners[starts], np.add.reduceat(points * letters * powers[places], starts)
