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
        direct, hidden, bias, output = (
            self.arrays[f"{name}_{part}"] for part in ("direct", "hidden", "bias", "output")
        )
        return unit_rows(inputs @ direct + np.maximum(inputs @ hidden + bias, 0) @ output)

    def pos_logits(self, inputs: Floats) -> Floats:
        """Score each word as a noun, a verb, an adjective and an adverb."""
        hidden = np.maximum(inputs @ self.arrays["words_hidden"] + self.arrays["words_bias"], 0)
        return np.asarray(np.hstack([inputs, hidden]) @ self.arrays["pos_output"])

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
            vectors["examples"] = _means(senses.example_senses, examples, len(keys))
        return vectors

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
        return _means(owners, self.arrays["use_vectors"][rows], len(keys), counts)

    def _reduced(self, name: str, vectors: Floats) -> Floats:
        full = vectors.astype(np.float32)
        reduced = (full - self.arrays[f"{name}_mean"]) @ self.arrays[f"{name}_basis"]
        return np.asarray(reduced * full.any(axis=1, keepdims=True), np.float32)


def example_words(senses: Profiles) -> Words:
    """Return the senses' examples, each a document of one sentence."""
    return Words(senses.examples, senses.examples[:, -senses.names.shape[1] :])


def _means(owners: Ints, vectors: Floats, size: int, weights: Floats | None = None) -> Floats:
    counted = np.column_stack([vectors, np.ones(len(vectors), np.float32)])
    sums = group_sums(owners, counted, size, weights)
    sums[:, :-1] /= np.maximum(sums[:, -1:], 1)
    return sums
