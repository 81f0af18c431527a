"""Formats of lines and tabs, read as they were before a spreadsheet saved them again.

A spreadsheet quotes cells, pads short rows, and may put commas or semicolons for the tabs.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

_SAMPLE_CHARACTERS = 100_000
_SAMPLE_LINES, _LINE_SAMPLE = 300, 2000
_TITLE_LINES = 8
_QUOTED = r'"(?:[^"\n]|"")*+"'
_HINT = re.compile(r'\A\s*"?sep=[,;\t]"?[,;\t]*(?=\n)')


def _cells(cell: str) -> re.Pattern[str]:
    return re.compile(rf"(?:(?:{cell})(?:[\t\n]|\Z))*+")


# The two ways to quote: every cell of text, or only those that need it.
_TEXT_QUOTED = _cells(rf"{_QUOTED}|(?<![^\n])#[^\n]*+|[-+.,\dE ]*+")
_QUOTED_IN_NEED = _cells(rf'(?="[^",;\t\n]*+(?:[,;\t]|"")|""\n){_QUOTED}|[^"\t\n]*+')
_PADDED_TITLES = re.compile(r"\A(?:[^\t\n]*+\t\t++\n)++")
_PADDED = re.compile(r"(?:(?:[^\t\n]*+\t[^\n]*+| *+)(?:\n|\Z))*+")


@dataclass(frozen=True)
class Layout:
    """What tells a format's own lines from a spreadsheet's copy of them.

    Args:
        row: A pattern for the start of a line of several cells, as the format has it.
        literals: Quotes round a later cell may be the format's own.
        only_rows: The format has no other lines, so what stands apart above them is a title.
    """

    row: str
    literals: bool = False
    only_rows: bool = False

    def restored(self, text: str) -> str:
        r"""Return the text with tabs between bare cells. Every line keeps its number.

        >>> Layout(r"\w+\t\d+").restored('"Doc, one",,\r\nflu,3,7\r\n')
        'Doc, one\nflu\t3\t7\n'
        """
        if "\n" not in text:
            text = text.replace("\r", "\n")
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").removesuffix("\r")
        if hint := _HINT.match(text):
            text = text[hint.end() :]
        sample = _start(text)
        readings = {"\t": self._unquoted(sample)} | _other_readings(sample)
        separator = max(readings, key=lambda each: self._rows(readings[each]))
        if len(sample) == len(text):
            text = readings[separator]
        else:
            text = self._unquoted(text) if separator == "\t" else _tabbed(text, separator)
        if ("\t\n" in text or text.endswith("\t")) and _PADDED.fullmatch(text):
            if self.only_rows:
                text = _PADDED_TITLES.sub(lambda titles: "\n" * titles[0].count("\n"), text)
            if not self.literals:  # which may be empty
                text = "\n".join(line.rstrip("\t") for line in text.split("\n"))
        return self._untitled(text) if self.only_rows else text

    def start(self, head: str) -> str:
        """Restore enough of a text to recognise it by."""
        return self.restored(_start(head))

    def _rows(self, text: str) -> int:
        row = re.compile(self.row)
        lines = text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
        return sum(bool(row.match(line[:_LINE_SAMPLE])) for line in lines)

    def _unquoted(self, text: str) -> str:
        return _tabbed(text, "\t") if '"' in text and self._is_quoted(text) else text

    def _is_quoted(self, text: str) -> bool:
        if self.literals and not (text.startswith('"') or '\n"' in text or '\t"""' in text):
            return False
        return bool(_TEXT_QUOTED.fullmatch(text) or _QUOTED_IN_NEED.fullmatch(text))

    def _untitled(self, text: str) -> str:
        lines = text.split("\n", _TITLE_LINES + 1)
        first = next((n for n, line in enumerate(lines[:-1]) if self._rows(line)), len(lines) - 1)
        apart = first and (not lines[first - 1].strip() or lines[first - 1].startswith("#"))
        if apart and self._rows(lines[first][:_LINE_SAMPLE]):
            return "\n" * first + "\n".join(lines[first:])
        return text


def fields(width: int) -> Layout:
    """Return the layout of rows with this many cells, the last of which may be a literal."""
    return Layout(rf"[^\t]+(\t[^\t]+){{{width - 1}}}\s*$", width > 2, only_rows=True)


def _start(text: str) -> str:
    """Cut a long text at the end of a line, so that no quote stays open."""
    if len(text) <= _SAMPLE_CHARACTERS:
        return text
    return text[: text.rfind("\n", 0, _SAMPLE_CHARACTERS) + 1 or _SAMPLE_CHARACTERS]


@lru_cache(maxsize=1)  # each format in turn asks about the same file
def _other_readings(sample: str) -> dict[str, str]:
    return {} if "\t" in sample else {s: _tabbed(sample, s) for s in ",;" if s in sample}


def _tabbed(text: str, separator: str) -> str:
    # The look-behind stands after the quote, so that the search can skip to the next quote.
    cell = rf'"(?<![^{separator}\n]")((?:[^"\n]++|"")*+)"(?![^{separator}\n])'
    parts = re.split(cell, text)
    parts[::2] = [between.replace(separator, "\t") for between in parts[::2]]
    parts[1::2] = [quoted.replace('""', '"') for quoted in parts[1::2]]
    return "".join(parts)
