"""Finding the rows and columns of a file of sense pairs, as published or as saved again.

The published files are parted by tabs, with no header and no quoting.
"""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import dropwhile, islice
from typing import NamedTuple

from linkwright.core.errors import InputError
from linkwright.formats.io.streams import numbered_lines
from linkwright.formats.lexical.parts_of_speech import coarse_pos
from linkwright.formats.links.relations import NONE, SENSE_RELATIONS
from linkwright.formats.tables.header_words import header_key, header_words

LABELS = (*SENSE_RELATIONS, NONE)
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 1 << 16
_LEMMA = {"lemma", "headword", "word", "entry"}
_POS = {"pos", "partofspeech", "wordclass"}
_RELATION = {"relation", "relationship", "label"}
_DEFINITION = {"definition", "def", "gloss"}
_SECOND = {"2", "b", "second", "right", "target"}

_Rows = list[tuple[int, list[str]]]


class _Columns(NamedTuple):
    lemma: int
    pos: int
    first: int
    second: int
    relation: int | None


def holds_pairs(start: str) -> bool:
    """Tell whether text that starts so has a headword and two definitions in each row."""
    header, rows = _headed(_below_titles(_sample(start, _separator(start))))
    if not rows or "sourceid" in map(header_key, header):
        return False
    cells = [row for _, row in rows]
    columns = _columns(header, cells)
    if columns is None:
        return _is_shuffled(cells)
    # What is not laid out as the task's own files must show more, or tables would pass for it.
    published = "\t" in start and columns[:4] == (0, 1, 2, 3) and len(cells[0]) <= 5
    if not (published or header or columns.pos in _mostly(cells, coarse_pos)):
        return False
    whole = [row for row in cells if len(row) > max(columns[:4])]
    if columns.relation in _mostly(cells, _is_label):
        # A table of links with five columns may end in a relation too, but after numbers.
        return any(" " in row[columns.first] and " " in row[columns.second] for row in whole)
    if not whole or (not header and any(len(row) > columns.second + 1 for row in cells)):
        return False
    # With no relations, the mark is that each side's definitions recur under their headword.
    recur = (
        Counter((row[columns.lemma], row[side]) for row in whole if " " in row[side])
        for side in (columns.first, columns.second)
    )
    return all(4 * sum(n for n in counts.values() if n > 1) > len(whole) for counts in recur)


def pair_rows(text: str, name: str) -> Iterator[tuple[int, str, str, str, str, str | None]]:
    """Yield each row's line, lemma, part of speech, definitions and, if the file has any, label."""
    try:
        header, rows = _headed(_below_titles(list(_split(text, _separator(text)))))
    except csv.Error as error:
        raise InputError(name, "a quote is never closed, or a cell is too long") from error
    if not rows:
        raise InputError(name, "there are no pairs in it")
    wanted = "expected a lemma, a part of speech, two definitions and a relation"
    columns = _columns(header, [row for _, row in rows[:_SAMPLE_ROWS]])
    if columns is None:
        hint = "reorder the columns, or head them lemma, pos, definition1, definition2, relation"
        raise InputError(name, f"{wanted}, in that order; {hint}", rows[0][0])
    relation = columns.relation
    if relation is not None and all(len(row) <= relation for _, row in rows):
        relation = None
    for number, row in rows:
        if len(row) <= max(columns[:4]):
            raise InputError(name, f"{wanted}, but found {len(row)} fields", number)
        lemma, pos, first, second = (row[place] for place in columns[:4])
        label = None if relation is None else "".join(row[relation : relation + 1])
        yield number, lemma, pos, first, second, label


def _columns(header: list[str], rows: list[list[str]]) -> _Columns | None:
    """Go by the header's names, or else by the task's order, which may follow an index."""
    keys, words = map(header_key, header), [set(header_words(cell)) for cell in header]
    places = {key: place for place, key in enumerate(keys)}
    lemma, pos, relation = (
        min((places[key] for key in names & places.keys()), default=None)
        for names in (_LEMMA, _POS, _RELATION)
    )
    labelled = _mostly(rows, _is_label)
    texts = [n for n, own in enumerate(words) if own & _DEFINITION and "id" not in own]
    if lemma is not None and pos is not None and len(texts) == 2:
        first, second = sorted(texts, key=lambda place: bool(words[place] & _SECOND))
        return _Columns(lemma, pos, first, second, labelled[0] if labelled else relation)
    if header and not labelled:
        return None
    tagged = _mostly(rows, coarse_pos)
    start = lemma or (labelled[0] - 4 if labelled else tagged[0] - 1 if tagged else 0)
    if start < 0 or (labelled and labelled[0] != start + 4) or (tagged and start + 1 not in tagged):
        return None
    return _Columns(start, start + 1, start + 2, start + 3, start + 4)


def _is_shuffled(rows: list[list[str]]) -> bool:
    """Tell pairs whose columns are in an order that does not say which definition is first."""
    phrases = _mostly(rows, lambda cell: " " in cell)
    return len(phrases) == 2 and bool(_mostly(rows, _is_label) and _mostly(rows, coarse_pos))


def _mostly(rows: list[list[str]], test: Callable[[str], object]) -> list[int]:
    counts = Counter(place for row in rows for place, cell in enumerate(row[:20]) if test(cell))
    return sorted(place for place, count in counts.items() if 2 * count > len(rows))


def _is_label(cell: str) -> bool:
    return cell.lower() in LABELS


def _headed(rows: _Rows) -> tuple[list[str], _Rows]:
    cells = rows[0][1] if rows else []
    named = {header_key(cell) for cell in cells} & (_LEMMA | _POS | {"id", "sourceid"})
    # "word" and "entry" are headwords too.
    if named and not any(_is_label(c) or c.lower() in ("noun", "verb") for c in cells):
        return (cells, rows[1:]) if all(len(c.split()) <= 3 for c in cells) else ([], rows)
    return [], rows


def _below_titles(rows: _Rows) -> _Rows:
    return list(dropwhile(lambda r: sum(map(bool, r[1])) < 3 or r[1][0].startswith("# "), rows))


def _separator(text: str) -> str:
    """Definitions are full of commas and semicolons, so a tab that parts the rows comes first."""

    def regular(separator: str) -> int:
        widths = Counter(len(row) for _, row in _sample(text, separator) if len(row) >= 4)
        return widths.total() * 2 if separator == "\t" else max(widths.values(), default=0)

    return max("\t,;|", key=regular)


def _sample(text: str, separator: str) -> _Rows:
    return list(islice(_split(text[:_SAMPLE_CHARACTERS], separator), _SAMPLE_ROWS))


def _split(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    if separator == "\t":
        lines = numbered_lines(text)
        rows = ((n, [_unquoted(cell.strip()) for cell in line.split("\t")]) for n, line in lines)
    else:
        stream = io.StringIO(text, newline="")
        reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
        rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
    for number, cells in rows:
        while len(cells) > 4 and not cells[-1]:
            cells.pop()
        if any(cells):
            yield number, cells


def _unquoted(cell: str) -> str:
    """Undo the quoting that a spreadsheet adds."""
    inner = cell[1:-1]
    if len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in inner.replace('""', ""):
        return inner.replace('""', '"').strip()
    return cell
