"""JSON and JSON Lines."""

import io
import json
import logging
import re
from typing import Any

import polars as pl

from linkwright.core.errors import InputError
from linkwright.formats.io import limits
from linkwright.formats.io.streams import decode
from linkwright.formats.tables.records import from_records, from_rows, scalar_text
from linkwright.formats.tables.table import Table

logger = logging.getLogger(__name__)

_SPACE = re.compile(r"\s*")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        seen = set()
        for key, _ in pairs:
            if key in seen:
                raise ValueError(f"the key {key!r} occurs twice in one object")
            seen.add(key)
    return fields


# Numbers stay as they were spelled, so that no id is rounded.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, object_pairs_hook=_object, strict=False)


class _Scanner:
    """Decodes one value at a time, to know the line of each."""

    def __init__(self, text: str, name: str) -> None:
        self.text = text if "\n" in text else text.replace("\r", "\n")
        self.name = name
        self.position = 0
        self.line = 1
        self._advance(0)

    def at_end(self) -> bool:
        return self.position == len(self.text)

    def accept(self, character: str) -> bool:
        found = self.text.startswith(character, self.position)
        if found:
            self._advance(self.position + 1)
        return found

    def value(self) -> tuple[Any, int]:
        line = self.line
        try:
            value, end = _DECODER.raw_decode(self.text, self.position)
        except json.JSONDecodeError as error:
            cause = (
                f"not valid JSON: {error.msg.removesuffix(' at').lower()} at column {error.colno}"
            )
            raise InputError(self.name, cause, min(error.lineno, self._last_line())) from error
        except RecursionError as error:
            raise InputError(self.name, limits.TOO_DEEP, line) from error
        except ValueError as error:
            raise InputError(self.name, str(error), line) from error
        self._advance(end)
        return value, line

    def array(self) -> list[tuple[Any, int]]:
        items: list[tuple[Any, int]] = []
        while not self.accept("]"):
            if items and not self.accept(","):
                raise InputError(self.name, "not valid JSON: expected ',' or ']'", self.line)
            items.append(self.value())
        return items

    def _last_line(self) -> int:
        return self.text.rstrip().count("\n") + 1

    def _advance(self, position: int) -> None:
        space = _SPACE.match(self.text, position)
        end = space.end() if space else position
        self.line += self.text.count("\n", self.position, end)
        self.position = end


def read(data: bytes, name: str, *, lines: bool) -> Table:
    """Read one document or a value per line. `lines` settles a file that could be either."""
    scanner = _Scanner(decode(data, name), name)
    if scanner.at_end() and not lines:
        raise InputError(name, "the file is empty")
    items: list[tuple[Any, int]] = []
    if scanner.accept("["):
        line, items = scanner.line, scanner.array()
        if not scanner.at_end() or (lines and items and not isinstance(items[0][0], dict | list)):
            items = [([value for value, _ in items], line)]
    elif not scanner.at_end():
        items = [scanner.value()]
        if scanner.at_end() and not lines and isinstance(items[0][0], dict):
            return _from_document(items[0][0], name)
    while not scanner.at_end():
        items.append(scanner.value())
    return _from_values([value for value, _ in items], name, [line for _, line in items])


def read_values(text: str, name: str) -> list[tuple[Any, int]]:
    """Return the items of an array, or a value per line, each with its line. Numbers are text."""
    scanner = _Scanner(text, name)
    items = scanner.array() if scanner.accept("[") else []
    while not scanner.at_end():
        items.append(scanner.value())
    return items


def write(frame: pl.DataFrame, name: str, *, lines: bool) -> bytes:
    """Return an object per line, within an array unless `lines`."""
    output = io.BytesIO()
    frame.write_ndjson(output)
    if lines:
        return output.getvalue()
    return b"[\n" + output.getvalue().rstrip(b"\n").replace(b"\n", b",\n") + b"\n]\n"


def _from_values(values: list[Any], name: str, lines: list[int] | None = None) -> Table:
    places = lines or list(range(1, len(values) + 1))
    if values and all(isinstance(value, str) for value in values):
        return from_records([{"name": value} for value in values], name, lines)
    if values and all(_is_flat_list(value) for value in values):
        return from_rows([list(map(scalar_text, value)) for value in values], name, places)
    for row, value in enumerate(values):
        if not isinstance(value, dict):
            table = Table(name, pl.DataFrame(), None if lines is None else pl.Series(lines))
            raise table.error(row, "expected a JSON object for each row")
    return from_records(values, name, lines)


def _is_flat_list(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(item, list | dict) for item in value)


def _from_document(document: dict[str, Any], name: str) -> Table:
    """Find the rows in an object: under one key, by column, or by id."""
    values = list(document.values())
    if "id" in document and isinstance(document["id"], str):
        return from_records([document], name)
    if _is_flat_list(document.get("columns")) and isinstance(document.get("data"), list):
        return _from_values([document["columns"], *document["data"]], name)
    holders = [k for k, v in document.items() if isinstance(v, list) and not _is_flat_list(v)]
    if len(holders) > 1:
        raise InputError(name, f"holds several tables ({', '.join(holders[:5])}); keep one")
    if holders:
        logger.info("%s: reading the rows under %r", name, holders[0])
        return _from_values(document[holders[0]], name)
    if values and all(isinstance(value, dict) for value in values):
        shared = not any(values) or all(value.keys() & values[0] for value in values)
        if shared and all(map(str.isdigit, values[0])):
            # pandas' default: each column maps row numbers to values
            keys = dict.fromkeys(key for value in values for key in value)
            rows = [{column: cells.get(key) for column, cells in document.items()} for key in keys]
        else:
            rows = [{"id": key, **value} for key, value in document.items()]
    elif "id" in map(str.lower, document) or "source_id" in document:
        if not all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
            return from_records([document], name)
        rows = [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    else:
        rows = [{"id": key, "name": value} for key, value in document.items()]
    return from_records(rows, name)
