"""From passages to a network's arrays. Torch and ONNX Runtime share this, so they read alike."""

import json
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from linkwright.core.arrays import Floats, Ints
from linkwright.core.errors import LinkwrightError, require_positive
from linkwright.core.system.progress import track
from linkwright.encoders.model_files import ModelFiles
from linkwright.encoders.tokens import Tokenizer
from linkwright.neural.texts import Passage

TOKENIZER = "tokenizer.json"
_FEWEST_TOKENS = 8
_CHARACTERS_PER_TOKEN = 8
# More tokens than a word that is cut in two can spoil.
_MARGIN = 100


class Row(NamedTuple):
    """One input: its ids, where its second text starts, and the tokens that make its vector."""

    ids: tuple[int, ...]
    second: int
    pooled: tuple[int, int]


class _Tokens(NamedTuple):
    """A passage's ids. `marked` is the span with its quotes; a plain text is all `after`."""

    before: list[int]
    marked: list[int]
    after: list[int]

    @property
    def size(self) -> int:
        return len(self.before) + len(self.marked) + len(self.after)

    def cut(self, room: int) -> "_Tokens":
        """Keep `room` tokens, centred on the span."""
        if len(self.marked) > room:
            return _Tokens([], self.marked[: room - 1] + self.marked[-1:], [])
        spare = room - len(self.marked)
        left = min(len(self.before), max(spare // 2, spare - len(self.after)))
        before = self.before[len(self.before) - left :]
        return _Tokens(before, self.marked, self.after[: spare - left])

    def joined(self) -> list[int]:
        return self.before + self.marked + self.after


class Reader(Tokenizer):
    """Turns passages into rows of at most `max_length` tokens. A span stands between `"`.

    Args:
        positions: The most tokens that the network can take, if it has a limit.
    """

    def __init__(self, folder: Path, max_length: int, positions: int | None) -> None:
        files = ModelFiles(folder, (TOKENIZER,))
        super().__init__(files)
        self.definition = json.dumps(files.settings(TOKENIZER))
        if hasattr(self._tokenizer, "encode_special_tokens"):
            self._tokenizer.encode_special_tokens = True  # "[SEP]" in a text is only text
        first, second = self.ids(["a", "b"])
        pair = list(self._tokenizer.encode("a", "b").ids)
        end = len(pair) - len(self.closing) - len(second)
        self._between = pair[len(self.opening) + len(first) : end]
        self._frame = len(self.opening) + len(self._between) + len(self.closing)
        self.positions = positions
        self.limit(max_length)

    def limit(self, max_length: int) -> None:
        """Set `max_length`."""
        if not isinstance(max_length, int) or max_length < self._frame + _FEWEST_TOKENS:
            raise LinkwrightError(
                f"max_length must be at least {self._frame + _FEWEST_TOKENS}, not {max_length!r}"
            )
        self.max_length = min(max_length, self.positions or max_length)

    def singles(self, passages: Sequence[Passage]) -> list[Row]:
        """Make a row of each passage, pooled over its span if it has one."""
        tokens, rows = self._tokenize(passages), []
        for passage in passages:
            kept = tokens[passage].cut(self.max_length - len(self.opening) - len(self.closing))
            ids = (*self.opening, *kept.joined(), *self.closing)
            start = len(self.opening) + len(kept.before)
            quotes = int(len(kept.marked) > 2)  # an empty span has only its quotes to pool
            span = (start + quotes, start + len(kept.marked) - quotes)
            rows.append(Row(ids, len(ids), span if kept.marked else (0, len(ids))))
        return rows

    def pairs(self, pairs: Sequence[tuple[Passage, Passage]]) -> list[Row]:
        """Make a row of each pair. The longer text gives way first, and a span last."""
        tokens, rows = self._tokenize(passage for pair in pairs for passage in pair), []
        room = self.max_length - self._frame
        for source, target in pairs:
            left, right = tokens[source], tokens[target]
            share = max((room + 1) // 2, room - right.size)
            share = min(share, max(room - len(right.marked), room // 4))
            share = min(max(share, min(len(left.marked), room - room // 4)), left.size)
            first = (*self.opening, *left.cut(share).joined(), *self._between)
            ids = (*first, *right.cut(room - share).joined(), *self.closing)
            rows.append(Row(ids, len(first), (0, 1)))
        return rows

    def windows(self, passages: Sequence[Passage]) -> list[Row]:
        """Make a row of each span, with no quotes, so that those of one text share their ids.

        A long text has fixed, overlapping windows. A span takes the one that it is most central in.
        """
        sharers: dict[str, list[int]] = {}
        for place, passage in enumerate(passages):
            sharers.setdefault(passage.text, []).append(place)
        room, rows = self.max_length - len(self.opening) - len(self.closing), {}
        for text, places in sharers.items():
            spans = [passages[place].span or (0, len(text)) for place in places]
            ((ids, ranges),) = self.locate([text], [spans])
            latest = max(len(ids) - room, 0)
            starts = np.array([*range(0, latest, room - room // 4), latest])
            framed = [(*self.opening, *ids[at : at + room], *self.closing) for at in starts]
            for place, (first, last) in zip(places, ranges, strict=True):
                chosen = int(np.abs(2 * starts + room - first - last).argmin())
                window, at = framed[chosen], int(starts[chosen])
                first, last = max(first - at, 0), min(last - at, room)
                span = (len(self.opening) + first, len(self.opening) + last)
                rows[place] = Row(window, len(window), span if first < last else (0, len(window)))
        return [rows[place] for place in range(len(passages))]

    def _tokenize(self, passages: Iterable[Passage]) -> dict[Passage, _Tokens]:
        """Tokenise only as far from each span as could be kept, so long documents cost no more."""
        tokens: dict[Passage, _Tokens] = {}
        waiting = list(dict.fromkeys(passages))
        enough = self.max_length + _MARGIN
        reach = enough * _CHARACTERS_PER_TOKEN
        while waiting:
            pieces = self.ids(piece for passage in waiting for piece in _pieces(passage, reach))
            for place, passage in enumerate(waiting):
                found = _Tokens(*pieces[3 * place : 3 * place + 3])
                start, end = passage.span or (0, 0)
                if (start <= reach or len(found.before) >= enough) and (
                    len(passage.text) - end <= reach or len(found.after) >= enough
                ):
                    tokens[passage] = found
            waiting, reach = [passage for passage in waiting if passage not in tokens], 4 * reach
        return tokens


def _pieces(passage: Passage, reach: int) -> tuple[str, str, str]:
    text, span = passage
    if span is None:
        return "", "", text[:reach]
    start, end = span
    before, after = text[max(0, start - reach) : start].rstrip(), text[end : end + reach].strip()
    gap = " " if before else ""
    return before, f'{gap}" {text[start:end]} "', after and f" {after}"


def stack(rows: Sequence[Row], padding: int = 0) -> dict[str, Ints]:
    """Put rows into arrays of one width."""
    lengths = np.array([[len(row.ids)] for row in rows])
    places = np.arange(lengths.max())
    real = places < lengths
    ids = np.full(real.shape, padding, np.int64)
    ids[real] = [token for row in rows for token in row.ids]
    second, start, end = np.array([(row.second, *row.pooled) for row in rows]).T[:, :, None]
    return {
        "input_ids": ids,
        "token_type_ids": (real & (places >= second)).astype(np.int64),
        "pooling_mask": ((places >= start) & (places < end)).astype(np.int64),
        "attention_mask": real.astype(np.int64),
    }


def sorted_batches(rows: Iterable[Row], batch_size: int) -> list[list[Row]]:
    """Batch the distinct rows by length. With no padding, no row can sway another's result."""
    require_positive("batch_size", batch_size)
    distinct = sorted(set(rows), key=lambda row: (len(row.ids), row))
    batches = []
    for _, group in groupby(distinct, lambda row: len(row.ids)):
        alike = list(group)
        batches += [alike[at : at + batch_size] for at in range(0, len(alike), batch_size)]
    return batches


def run_sorted(
    rows: Sequence[Row], run: Callable[[Sequence[Row]], Floats], batch_size: int, description: str
) -> Floats:
    """Run each distinct row once, and return the results in the order given."""
    batches = sorted_batches(rows, batch_size)
    results = np.concatenate([run(batch) for batch in track(batches, description)])
    places = {row: place for place, row in enumerate(chain.from_iterable(batches))}
    return results[[places[row] for row in rows]]
