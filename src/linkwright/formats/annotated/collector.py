"""What the readers of annotated text share: gathering rows, and checking each as it comes."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import polars as pl

from linkwright.core.annotations import DOCUMENTS, RELATIONS, SPANS, Annotations
from linkwright.core.errors import InputError
from linkwright.formats.annotated.offsets import composed_if_counted_so
from linkwright.formats.tables.json_rows import read_values

Record = dict[str, Any]


class Argument(NamedTuple):
    """One end of a relation: a span with its end excluded, or a concept."""

    start: int | None = None
    end: int | None = None
    label: str | None = None
    id: str | None = None


class Collector:
    """Builds `Annotations`. Spans and relations belong to the latest document.

    Args:
        inclusive: Whether the file's spans include their ends.
        span_columns: The format's own columns, beyond those that all spans have.
    """

    def __init__(
        self,
        name: str,
        unit: Literal["characters", "tokens"],
        *,
        inclusive: bool = False,
        span_columns: dict[str, pl.DataType] | None = None,
    ) -> None:
        self.name = name
        self.line = 1
        self._unit = unit
        self._inclusive = inclusive
        self._span_schema = SPANS | (span_columns or {})
        self._documents: dict[str, Record] = {}
        self._spans: list[Record] = []
        self._relations: list[Record] = []
        self._document = ""
        self._length: int | None = None

    def error(self, cause: str) -> InputError:
        """Return an error at the current line."""
        return InputError(self.name, cause, self.line)

    def add_document(
        self, key: object = None, *, text: object = None, tokens: object = None, **more: int
    ) -> None:
        """Begin a document. Without a key, documents count from 1."""
        self._document = self.key(len(self._documents) + 1 if key is None else key)
        if self._document in self._documents:
            raise self.error(f"the document {self._document!r:.80} occurs twice")
        self._length = None
        if text is not None:
            self._length = len(self.text(text))
        if tokens is not None:
            self._length = len([self.text(token) for token in self.items(tokens)])
        row = {"document": self._document, "text": text, "tokens": tokens, **more}
        self._documents[self._document] = row

    def add_span(
        self,
        start: object,
        end: object,
        label: object,
        *,
        ids: Sequence[str] | None = None,
        score: object = None,
        **more: object,
    ) -> Argument:
        """Add a span, given as the file has it, and return it for use in a relation."""
        span = Argument(*self.bounds(start, end), None if label is None else self.text(label))
        row = {"start": span.start, "end": span.end, "label": span.label, "ids": ids}
        self._spans.append({"document": self._document, **row, "score": self._score(score), **more})
        return span

    def add_relation(
        self, head: Argument, tail: Argument, label: object, score: object = None
    ) -> None:
        """Add a directed relation."""
        row = {"document": self._document, "label": self.text(label), "score": self._score(score)}
        for role, argument in ("head", head), ("tail", tail):
            row |= {f"{role}_{field}": value for field, value in argument._asdict().items()}
        self._relations.append(row)

    def bounds(self, start: object, end: object) -> tuple[int, int]:
        """Check a span against its document, and return it with the end excluded."""
        first, last = self.index(start), self.index(end) + self._inclusive
        rule = f"ends are {'included' if self._inclusive else 'excluded'} in this format"
        if last <= first:
            raise self.error(f"the span from {start} to {end} is empty or backwards ({rule})")
        if self._length is not None and last > self._length:
            raise self.error(
                f"the span from {start} to {end} is out of range: document "
                f"{self._document!r:.80} has {self._length:,} {self._unit} ({rule})"
            )
        return first, last

    def pick(self, spans: Sequence[Argument], position: object) -> Argument:
        """Return the span that a relation names by its position."""
        if (index := self.index(position)) >= len(spans):
            raise self.error(
                f"a relation's entity {index} is out of range: "
                f"document {self._document!r:.80} has {len(spans):,} entities"
            )
        return spans[index]

    def index(self, value: object) -> int:
        """Return an offset or a position."""
        digits = str(value).strip().removesuffix(".0")
        if not (digits.isdecimal() and len(digits) < 19):
            raise self.error(f"expected a whole number from 0 up, not {value!r:.80}")
        return int(digits)

    def text(self, value: object) -> str:
        """Return a value that must be text."""
        if not isinstance(value, str):
            raise self.error(f"expected text, not {value!r:.80}")
        try:
            value.encode()
        except UnicodeEncodeError as error:
            raise self.error(f"half of a Unicode character in {value!r:.80}") from error
        return value

    def key(self, value: object) -> str:
        """Return an id, which must be text or a number."""
        return self.text(str(value) if type(value) is int else value)

    def items(self, value: object, at_least: int = 0) -> list[Any]:
        """Return a value that must be a list."""
        if not isinstance(value, list) or len(value) < at_least:
            size = f" of {at_least} values" if at_least else ""
            raise self.error(f"expected a list{size}, not {value!r:.80}")
        return value

    def fields(self, value: object, *required: str) -> Record:
        """Return a value that must be an object with these keys."""
        if not isinstance(value, dict):
            raise self.error(f"expected a JSON object, not {value!r:.80}")
        for key in required:
            if value.get(key) is None:
                raise self.error(f"an object lacks {key!r}")
        return value

    def read_json(self, text: str, add: Callable[["Collector", Any], None]) -> Annotations:
        """Call `add` on each record of a JSON array or of JSON Lines."""
        for record, line in read_values(text, self.name):
            self.line = line
            add(self, record)
        return self.finish()

    def finish(self) -> Annotations:
        """Return all that was added."""
        if not self._documents:
            raise InputError(self.name, "the file holds no documents")
        if self._unit == "characters":
            self._compose_accents()
        documents = list(self._documents.values())
        return Annotations(
            pl.DataFrame(documents, schema_overrides=DOCUMENTS),
            pl.DataFrame(self._spans, schema=self._span_schema),
            pl.DataFrame(self._relations, schema=RELATIONS),
            self._unit,
            self.name,
        )

    def _compose_accents(self) -> None:
        spans = defaultdict(list)
        for span in self._spans:
            spans[span["document"]].append((span["start"], span["end"]))
        for key, document in self._documents.items():
            text = document["text"] or ""
            if (composed := composed_if_counted_so(text, spans[key])) != text:
                document["text"] = composed
                if end := document.get("title_end"):
                    document["title_end"] = len(unicodedata.normalize("NFC", text[:end]))

    def _score(self, value: object) -> float | None:
        if value is None:
            return None
        try:
            score = float(str(value))
        except ValueError:
            score = math.nan
        if math.isnan(score):
            raise self.error(f"the score {value!r:.80} is not a number")
        return score
