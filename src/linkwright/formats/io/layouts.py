"""Formats of lines and tabs, read as they were before a spreadsheet saved them again.

A spreadsheet quotes cells, pads short rows, and may put commas or semicolons for the tabs.
"""

import re
from dataclasses import dataclass

_SAMPLE_CHARACTERS = 100_000
_LINE_SAMPLE = 2000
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
        if "\r" in text:
            text = re.sub(r"\r*\n", "\n", text) if "\n" in text else text.replace("\r", "\n")
        text = _HINT.sub("", text)
        sample = _start(text)
        separators = "\t" if "\t" in sample else "\t,;"
        separator = max(separators, key=lambda each: self._rows(self._tabbed(sample, each)))
        text = self._tabbed(text, separator)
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
        return sum(bool(row.match(line[:_LINE_SAMPLE])) for line in text.split("\n", 1000)[:1000])

    def _tabbed(self, text: str, separator: str) -> str:
        if '"' not in text:
            return text.replace(separator, "\t")
        if separator == "\t" and not self._is_quoted(text):
            return text
        cell = rf"(?<![^{separator}\n]){_QUOTED}(?![^{separator}\n])"
        return re.sub(rf"{cell}|{separator}", _bare, text)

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


def _bare(found: re.Match[str]) -> str:
    return found[0][1:-1].replace('""', '"') if len(found[0]) > 1 else "\t"
