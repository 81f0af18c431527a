"""The trained part: two small towers that put words and senses into one space.

The towers are a bi-encoder (Blevins and Zettlemoyer 2020, BEM) over frozen vectors. Beside them
lies the mean vector of each sense's uses in the training text (Loureiro and Jorge 2019, LMMS).
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linkwright.core.arrays import Floats, Ints, unit_rows
from linkwright.kernels.groups import expand_ranges
from linkwright.linkers.senses.model.groups import group_sums
from linkwright.linkers.senses.model.profiles import Outlines, Profiles
from linkwright.linkers.senses.model.reading import Halves

_TOPIC_WIDTH = 48


@dataclass(frozen=True, eq=False)
class Words:
    """Words as the frozen encoders read them.

    Args:
        small: From the encoder that also reads the senses.
        topics: The mean sentence vector of each word's document.
        large: From the larger encoder, where there is one.
    """

    small: Halves
    topics: Floats | Halves
    large: Halves | None = None


@dataclass(frozen=True, eq=False)
class Head:
    """Named arrays, and what they compute."""

    arrays: Mapping[str, NDArray[Any]]

    @property
    def is_large(self) -> bool:
        return "large_basis" in self.arrays

    def word_inputs(self, words: Words) -> Floats:
        """Return what the words' tower takes."""
        width = words.topics.shape[1]
        parts = [
            self._reduced("word", words.small[:, :-width]),
            self._reduced("text", words.small[:, -width:]),
            self._reduced("text", words.topics)[:, :_TOPIC_WIDTH],
        ]
        if self.is_large and words.large is not None:
            parts.append(self._reduced("large", words.large[:, : len(self.arrays["large_mean"])]))
        return np.hstack(parts)

    def sense_inputs(self, senses: Profiles) -> Floats:
        """Return what the senses' tower takes."""
        width = senses.names.shape[1]
        texts = (senses.glosses[:, -width:], senses.names, senses.broader)
        return np.hstack(
            [
                self._reduced("word", senses.glosses[:, :-width]),
                *(self._reduced("text", vectors) for vectors in texts),
                np.array(senses.lexnames, str)[:, None] == self.arrays["lexnames"],
            ]
        )

    def topic_vectors(self, senses: Profiles) -> dict[str, Floats]:
        """Return what each sense's texts are about, by the encoder alone."""
        width = senses.names.shape[1]
        own, names, broader, examples = (
            self.whitened(texts[:, -width:])
            for texts in (senses.glosses, senses.names, senses.broader, senses.examples)
        )
        return {
            "gloss": unit_rows(own + (names + broader) / 2),
            "names": names,
            "examples": unit_rows(group_sums(senses.example_senses, examples, len(own))),
        }

    def whitened(self, texts: Floats) -> Floats:
        """Take from vectors of texts what all texts have in common."""
        return unit_rows(self._reduced("text", texts))

    def tower(self, name: str, inputs: Floats) -> Floats:
        """Run the tower of the `words` or of the `senses`."""
        return self._tower(name, inputs)[0]

    def words_and_pos(self, inputs: Floats) -> tuple[Floats, Floats]:
        """Run the words' tower, and score each as a noun, a verb, an adjective and an adverb."""
        vectors, hidden = self._tower("words", inputs)
        of_inputs, of_hidden = np.split(self.arrays["pos_output"], [inputs.shape[1]])
        return vectors, inputs @ of_inputs + hidden @ of_hidden

    def use_vectors(self, senses: Outlines) -> dict[str, Floats]:
        """Return, by the name of its term, each mean of stored uses that needs no encoding.

        A row ends with how many vectors it is the mean of.
        """
        own = np.arange(len(senses.keys))
        return {
            "usage": self._uses("keys", senses.keys, own, senses.keys),
            "synonyms": self._uses("meanings", senses.meanings, own, senses.keys),
        }

    def sense_vectors(self, senses: Profiles) -> dict[str, Floats]:
        """Return the vectors of the glosses, and more means like those of `use_vectors`."""
        keys = senses.keys
        vectors = {
            "gloss": self.tower("senses", self.sense_inputs(senses)),
            "relatives": self._uses("meanings", senses.relatives, senses.relative_senses, keys),
        }
        if not self.is_large:
            examples = self.tower("words", self.word_inputs(example_words(senses)))
            sums = group_sums(senses.example_senses, examples, len(keys))
            vectors["examples"] = _means(sums, np.bincount(senses.example_senses, None, len(keys)))
        return vectors

    def _tower(self, name: str, inputs: Floats) -> tuple[Floats, Floats]:
        direct, first, bias, output = (
            self.arrays[f"{name}_{part}"] for part in ("direct", "hidden", "bias", "output")
        )
        hidden = inputs @ first
        hidden += bias
        np.maximum(hidden, 0, out=hidden)
        return unit_rows(inputs @ direct + hidden @ output), hidden

    @cached_property
    def _use_orders(self) -> dict[str, Ints]:
        return {
            by: np.argsort(self.arrays[f"use_{by}"], kind="stable") for by in ("keys", "meanings")
        }

    def _uses(self, by: str, wanted: Ints, owners: Ints, keys: Ints) -> Floats:
        """Average the stored uses that bear each owner's fingerprints."""
        order = self._use_orders[by]
        listed = self.arrays[f"use_{by}"][order]
        first, last = listed.searchsorted(wanted), listed.searchsorted(wanted, "right")
        found, places = expand_ranges(first, last - first)
        owners, rows = owners[found], order[places]
        counts = self.arrays["use_counts"][rows].astype(np.float32)
        if by == "meanings":
            # A sense's own uses have a term to themselves, and no one word may drown the rest.
            counts = np.sqrt(counts) * (self.arrays["use_keys"][rows] != keys[owners])
        scales = self.arrays.get("use_vectors_scale")  # stored ones are small whole numbers
        shares = counts if scales is None else counts * scales[rows, 0]
        used, numbered = np.unique(rows, return_inverse=True)
        sums = group_sums(owners, self.arrays["use_vectors"][used], len(keys), shares, numbered)
        return _means(sums, np.bincount(owners, counts, len(keys)))

    def _reduced(self, name: str, vectors: Floats) -> Floats:
        full = vectors.astype(np.float32)
        present = np.einsum("ij,ij->i", full, full) > 0
        full -= self.arrays[f"{name}_mean"]
        reduced = np.asarray(full @ self.arrays[f"{name}_basis"], np.float32)
        reduced[~present] = 0
        return reduced


def example_words(senses: Profiles) -> Words:
    """Return the senses' examples, each a document of one sentence."""
    return Words(senses.examples, senses.examples[:, -senses.names.shape[1] :])


def _means(sums: Floats, counts: NDArray[Any]) -> Floats:
    """Divide each row by its count, and end it with that."""
    means = np.empty((len(sums), sums.shape[1] + 1), np.float32)
    means[:, -1] = counts
    np.divide(sums, np.maximum(means[:, -1:], 1), out=means[:, :-1])
    return means
