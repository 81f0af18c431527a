"""Vectors of texts, and of spans in their context."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from typing import Any, Protocol, TypeVar

import numpy as np

from linkwright.core.arrays import Floats, Ints, unit_rows
from linkwright.core.errors import LinkwrightError, require_positive
from linkwright.core.internal import internal
from linkwright.core.system.files import PathLike
from linkwright.core.system.progress import track
from linkwright.encoders.ahead import Ahead
from linkwright.encoders.batches import Tagged, even_batches, on_threads
from linkwright.encoders.eight_bits import HARMLESS_FOR, ROUNDING
from linkwright.encoders.model_files import ModelFiles, find_model
from linkwright.encoders.networks import Network, OnnxNetwork, TorchNetwork
from linkwright.encoders.pooling import POOLINGS, Pooling
from linkwright.encoders.spans import spans_by_text, window_start
from linkwright.encoders.tokens import Tokenizer
from linkwright.encoders.vector_cache import VectorCache

T = TypeVar("T")

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"

# Raise this when the same model and text would give another vector.
_METHOD_VERSION = 1
# Bounds memory, and the work that a kill can lose.
_TEXTS_PER_STEP = 1024
_USUAL_LENGTH = 512
# These models number positions from just after the padding token's id.
_TWO_POSITIONS_SHORT = ("roberta", "xlm-roberta", "camembert", "mpnet", "longformer")

_ahead: ContextVar[Ahead | None] = ContextVar("ahead", default=None)


class Encoder(Protocol):
    """Anything that turns a list of texts into one vector each."""

    def encode(self, texts: list[str], /) -> Any: ...


class TextEncoder:
    """A pretrained model. Nothing is downloaded or loaded until it is needed.

    Args:
        name: A Hugging Face name or a folder. One without ONNX weights needs the `torch` extra.
        pooling: Overrides the model's own, such as `mean`, `cls`, `max` or `lasttoken`.
        max_length: The most tokens read at once, where that is below the model's own limit.
        quantized: Run ONNX weights in 8-bit integers: quicker, and a little less exact.
        device: Where torch weights run. By default CUDA where present.
        cache: Keep the vectors of `encode` on disk.
    """

    def __init__(
        self,
        name: PathLike = DEFAULT_ENCODER,
        *,
        pooling: str | None = None,
        max_length: int | None = None,
        quantized: bool = False,
        device: str | None = None,
        cache: bool = True,
    ) -> None:
        if pooling is not None and pooling not in POOLINGS:
            raise LinkwrightError(f"pooling must be one of {', '.join(POOLINGS)}, not {pooling!r}")
        self.name = os.fspath(name)
        self._mode = pooling
        self._limit = None if max_length is None else require_positive("max_length", max_length)
        self._quantized = quantized
        self._device = device
        self._caching = cache

    def __repr__(self) -> str:
        return f"TextEncoder({self.name!r})"

    def __getstate__(self) -> dict[str, Any]:
        """Send only the options to another process, which loads the model for itself."""
        return {name: value for name, value in vars(self).items() if not hasattr(type(self), name)}

    @cached_property
    def identity(self) -> str:
        """A hash of the model's files and of the options that change its vectors."""
        parts = (_METHOD_VERSION, self._files.digest, self._mode, self.max_length)
        rounding = ROUNDING if self._quantized and self._files.onnx else ""
        return hashlib.sha256((repr(parts) + rounding).encode()).hexdigest()[:32]

    @cached_property
    def max_length(self) -> int:
        """The most tokens read at once, special ones included."""
        config = self._files.settings("config.json")
        positions = config.get("max_position_embeddings", config.get("n_positions"))
        if positions and config.get("model_type") in _TWO_POSITIONS_SHORT:
            positions -= 2
        stated = (
            positions,
            self._files.settings("sentence_bert_config.json").get("max_seq_length"),
            self._files.settings("tokenizer_config.json").get("model_max_length"),
        )
        # A tokenizer with no limit states an enormous one.
        own = min((int(n) for n in stated if n and 0 < n < 10**6), default=_USUAL_LENGTH)
        return min(own, self._limit or own)

    @cached_property
    def dimension(self) -> int:
        """The length of a vector from `encode`."""
        return int(self._pooling(self._sample((-1,))).shape[1])

    @internal
    def fetch(self) -> ModelFiles:
        """Find the model's files, and download them if need be."""
        return self._files

    @internal
    def quickened(self) -> "TextEncoder":
        """Return the same in 8-bit integers, if that is known to do no harm, and else this one."""
        return self._rounded or self

    def encode(self, texts: Iterable[str], /) -> Floats:
        """Give each text a float32 row of length 1, or of zeros if the text is blank.

        A text is read up to `max_length` tokens. Its vector does not depend on the other texts.
        """
        given = _checked(texts)
        places = {text: place for place, text in enumerate(dict.fromkeys(given))}
        vectors = None
        for rows, found in self._vectors(list(places)):
            if vectors is None:
                vectors = np.zeros((len(places), found.shape[1]), np.float32)
            vectors[rows] = found
        if vectors is None:
            return np.zeros((len(given), self.dimension), np.float32)
        return vectors if len(places) == len(given) else vectors[[places[text] for text in given]]

    def encode_spans(
        self,
        texts: Iterable[str],
        spans: Iterable[Sequence[int]] | Ints,
        *,
        layers: Sequence[int] = (-1,),
    ) -> Floats:
        """Give each span the mean of its tokens' vectors in context, as a float32 row of length 1.

        A text is encoded once, however many spans it has. A long one is read in overlapping
        windows, and only where it has spans. A span with no token gets zeros.

        Args:
            spans: `(text's index, start, end)`, in code points, end exclusive.
            layers: The hidden layers to join: 0 is the embeddings and -1 the last.
        """
        if not len(layers):
            raise LinkwrightError("layers must name at least one layer")
        by_text = spans_by_text(_checked(texts), spans)
        count = sum(map(len, by_text.values()))
        vectors = np.zeros((count, self._sample(layers).shape[2]), np.float32)
        shift = len(self._tokenizer.opening)
        windows = (
            window
            for part in _steps(sorted(by_text, key=len), "Encoding spans")
            for window in self._windows(part, [by_text[text] for text in part]).items()
        )
        for batch, states in self._recall_or_run(windows, layers):
            rows = [row for members in batch for row, _, _ in members]
            sums = [
                tokens[shift + first : shift + last].sum(0)
                for members, tokens in zip(batch, states, strict=True)
                for _, first, last in members
            ]
            vectors[rows] = unit_rows(np.array(sums))
        return vectors

    @internal
    @contextmanager
    def reading_ahead(self, texts: Sequence[str], layers: Sequence[int]) -> Iterator[None]:
        """Encode texts on other threads, while the block works out which spans it wants of them.

        Its `encode_spans` gives the same vectors, sooner. Every token's states are held till then.
        """
        # Loading and downloading belong on this thread, which can be interrupted.
        self._sample(layers)
        frame, network = self._tokenizer, self._network
        whole = dict.fromkeys(tuple(ids) for ids in frame.ids(texts) if len(ids) <= self._room)
        tagged = ((ids, ids) for ids in whole)
        batches = even_batches(tagged, frame.opening, frame.closing, network.batch_tokens)
        token = _ahead.set(ahead := Ahead(network, layers, batches))
        try:
            with ahead.running():
                yield
        finally:
            _ahead.reset(token)

    def _recall_or_run(
        self, sequences: Tagged[T], layers: Sequence[int]
    ) -> Iterator[tuple[list[T], Sequence[Floats] | Floats]]:
        """Do as `_run` does, but use up what was read ahead."""
        if (ahead := _ahead.get()) and (given := list(sequences)):
            ready, sequences = ahead.finished(self._network, layers), []
            for ids, tag in given:
                if (states := ready.pop(tuple(ids), None)) is None:
                    sequences.append((ids, tag))
                else:
                    yield [tag], [states]
        yield from self._run(sequences, layers)

    def _vectors(self, texts: list[str]) -> Iterator[tuple[list[int], Floats]]:
        missing = {place for place, text in enumerate(texts) if text.strip()}
        if self._cache:
            for rows, vectors in self._cache.read(texts):
                missing.difference_update(rows)
                yield rows, vectors
        for rows, vectors in self._pooled(texts, missing) if missing else ():
            if self._cache:
                self._cache.write([texts[row] for row in rows], vectors)
            yield rows, vectors

    def _pooled(self, texts: list[str], places: set[int]) -> Iterator[tuple[list[int], Floats]]:
        """Encode some of the texts, and yield their places and vectors a step at a time."""
        sequences = (
            (ids[: self._room], place)
            for part in _steps(sorted(places, key=lambda i: len(texts[i])), "Encoding texts")
            for ids, place in zip(self._tokenizer.ids(texts[i] for i in part), part, strict=True)
        )
        rows: list[int] = []
        pooled = []
        for batch, states in self._run(sequences, (-1,)):
            rows += batch
            pooled.append(self._pooling(states))
            if len(rows) >= _TEXTS_PER_STEP:
                yield rows, np.concatenate(pooled)
                rows, pooled = [], []
        if rows:
            yield rows, np.concatenate(pooled)

    def _windows(
        self, texts: list[str], spans: list[list[tuple[int, int, int]]]
    ) -> dict[tuple[int, ...], list[tuple[int, int, int]]]:
        """Map the ids of each window to the row, first token and end token of its spans."""
        windows: dict[tuple[int, ...], list[tuple[int, int, int]]] = defaultdict(list)
        located = self._tokenizer.locate(texts, [[span[1:] for span in its] for its in spans])
        for (ids, ranges), its in zip(located, spans, strict=True):
            by_start = defaultdict(list)
            for (row, start, end), (first, last) in zip(its, ranges, strict=True):
                if start < end and first < last:
                    at = window_start(first, last, len(ids), self._room)
                    by_start[at].append((row, first - at, min(last - at, self._room)))
            for at, members in by_start.items():
                windows[tuple(ids[at : at + self._room])] += members
        return windows

    def _run(self, sequences: Tagged[T], layers: Sequence[int]) -> Iterator[tuple[list[T], Floats]]:
        """Yield the tags of each batch, and its hidden states."""
        frame, network = self._tokenizer, self._network

        def run(batch: tuple[list[T], Ints]) -> tuple[list[T], Floats]:
            return batch[0], network.run(batch[1], layers)

        batches = even_batches(sequences, frame.opening, frame.closing, network.batch_tokens)
        return map(run, batches) if network.uses_all_cores else on_threads(run, batches)

    def _sample(self, layers: Sequence[int]) -> Floats:
        return next(self._run([(self._tokenizer.ids(["a"])[0], None)], layers))[1]

    @cached_property
    def _rounded(self) -> "TextEncoder | None":
        if self._quantized or type(self) is not TextEncoder:
            return None
        if self._files.digest not in HARMLESS_FOR:
            return None
        rounded = TextEncoder(
            self.name,
            pooling=self._mode,
            max_length=self._limit,
            quantized=True,
            cache=self._caching,
        )
        rounded._files, rounded._tokenizer = self._files, self._tokenizer
        return rounded

    @cached_property
    def _room(self) -> int:
        room = self.max_length - len(self._tokenizer.opening) - len(self._tokenizer.closing)
        if room < 1:
            raise LinkwrightError(f"max_length {self.max_length} leaves no room for text")
        return room

    @cached_property
    def _files(self) -> ModelFiles:
        return find_model(self.name)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer(self._files)

    @cached_property
    def _pooling(self) -> Pooling:
        return Pooling(self._files, self._mode)

    @cached_property
    def _cache(self) -> VectorCache | None:
        return VectorCache(self.identity) if self._caching else None

    @cached_property
    def _network(self) -> Network:
        if self._files.onnx is None:
            return TorchNetwork(self._files.folder, device=self._device)
        return OnnxNetwork(self._files, quantized=self._quantized)


def load_encoder(name: PathLike) -> TextEncoder | None:
    """Give the encoder that `--encoder NAME` means: `None` for "none"."""
    return None if isinstance(name, str) and name.lower() == "none" else TextEncoder(name)


def _steps(items: list[T], description: str) -> Iterator[list[T]]:
    for start in track(range(0, len(items), _TEXTS_PER_STEP), description):
        yield items[start : start + _TEXTS_PER_STEP]


def _checked(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        raise LinkwrightError("give a list of texts, not one string")
    given = list(texts)
    for place, text in enumerate(given):
        if not isinstance(text, str):
            raise LinkwrightError(f"text {place} is not a string: {text!r}")
    return given
