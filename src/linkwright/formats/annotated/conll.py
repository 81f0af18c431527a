"""CoNLL columns: a token and its tags on each line, and a blank line after each sentence.

CoNLL-U and Universal NER begin each line with the word's number.
"""

import re
from itertools import islice

import polars as pl

from linkwright.core.annotations import Annotations
from linkwright.core.errors import InputError
from linkwright.core.tags import TagError, decode_tags
from linkwright.formats.io.layouts import Layout
from linkwright.formats.io.streams import numbered_lines

_TAG = re.compile(r"O|[BIESLU]-\S+")
_CONLLU, _UNER = 10, 5
# Treebanks keep the tag among their remarks, under these keys.
_IN_MISC = re.compile(r"(?i)(?:^|\|)(?:ner|ne|name|entity)=(O|[BIESLU]-[^|]+)(?:\||$)")
_BREAKS = ("-DOCSTART-", "-X-")
_LAYOUT = Layout(rf"[^\t]+(\t[^\t]*)*?\t({_TAG.pattern})\s*$|\d+(\t[^\t]+){{4}}")


def looks_like(head: str) -> bool:
    """Say whether enough lines end in a tag. A bad tag or two is for the reader to name."""
    head = _LAYOUT.start(head)
    rows = [line.split() for line in head.splitlines()[:2000]]
    if _numbered_layout(head):
        return True
    tags = [row[-1] for row in rows if len(row) > 1]
    if "\0" in head:
        return False
    if "O" in tags:
        return 3 * sum(bool(_TAG.fullmatch(tag)) for tag in tags) >= len(tags)
    # Ids such as B-17 look like tags, but have no names that continue from line to line.
    return all(map(_TAG.fullmatch, tags)) and any(
        tag[0] in "IE" and tag[2].isalpha() and f"B{tag[1:]}" in tags for tag in tags
    )


def read(text: str, name: str, *, strict: bool, column: int) -> Annotations:
    """Read the tags in one column. Each sentence is a document, counted from 1."""
    tokens, tags, lines, lengths = [], [], [], [0]
    text = _LAYOUT.restored(text)
    layout = _numbered_layout(text)
    for number, line in numbered_lines(text):
        cells = _cells(line)
        if not cells or cells[0] in _BREAKS:
            if lengths[-1] and not layout:
                lengths.append(0)
        elif layout:
            if line.startswith("#") or re.fullmatch(r"\d+[-.]\d+", cells[0]):
                continue  # a comment, a contraction whose words follow, or an empty node
            if cells[0] == "1":  # the numbers tell, since a spreadsheet may lose blank rows
                lengths.append(0)
            tokens.append(cells[min(1, len(cells) - 1)])
            tags.append(_numbered_tag(cells, layout, column, name, number))
            lines.append(number)
            lengths[-1] += 1
        elif lengths[-1] or not _is_comment(line, cells):
            if not 0 < (column if column >= 0 else len(cells) + column) < len(cells):
                wanted = "a gold tag and a predicted tag" if column == -2 else "its tag"
                raise InputError(name, f"expected a token, then {wanted}: {line!r:.80}", number)
            tokens.append(cells[0])
            tags.append(cells[column].strip())
            lines.append(number)
            lengths[-1] += 1
    if not tokens:
        raise InputError(name, "the file holds no tokens")
    sizes = pl.Series([length for length in lengths if length])
    try:
        spans = decode_tags(pl.Series(tags), sizes.to_numpy(), strict=strict)
    except TagError as error:
        raise InputError(name, str(error), lines[error.position]) from error
    starts = (sizes.cum_sum() - sizes).to_list()
    documents = {
        "document": pl.int_range(1, len(sizes) + 1, eager=True),
        "tokens": [tokens[start : start + size] for start, size in zip(starts, sizes, strict=True)],
        "line": [lines[start] for start in starts],
    }
    spans = spans.select("start", "end", "label", document=pl.col("sentence") + 1)
    return Annotations(pl.DataFrame(documents), spans, unit="tokens", name=name)


def _numbered_layout(text: str) -> int | None:
    """Return the width of CoNLL-U or of Universal NER, whose rows begin with a word's number."""
    lines = (line for line in text[:100_000].splitlines() if line.strip() and line[0] != "#")
    rows = [line.rstrip().split("\t") for line in islice(lines, 3)]
    if not rows or not re.fullmatch(r"1(-\d+)?|0\.1", rows[0][0]):
        return None
    if all(len(row) == _CONLLU and re.fullmatch(r"\d+|_", row[6]) for row in rows):
        return _CONLLU if all(re.fullmatch("[A-Z]+|_", row[3]) for row in rows) else None
    fits = all(len(row) == _UNER and _TAG.fullmatch(row[2]) for row in rows)
    return _UNER if fits and (rows[0][3] == "-" or not _TAG.fullmatch(rows[0][4])) else None


def _numbered_tag(cells: list[str], width: int, column: int, name: str, line: int) -> str:
    if len(cells) != width:
        raise InputError(name, f"expected {width} fields between tabs, found {len(cells)}", line)
    if column == -2:
        raise InputError(name, "this format holds only one side: give the gold file too", line)
    if column != -1 or width == _UNER:
        return cells[2 if column == -1 else column % width].strip()
    return found[1] if (found := _IN_MISC.search(cells[-1].strip())) else "O"


def _cells(line: str) -> list[str]:
    line = line.rstrip(" \t")
    # A token may be a space where tabs divide, and a no-break space where spaces do.
    if "\t" in line:
        return [cell.strip(" ") or cell for cell in line.split("\t")]
    return [cell for cell in line.split(" ") if cell]


def _is_comment(line: str, cells: list[str]) -> bool:
    """A hashtag is a token: it has a tag, or no space after its sign."""
    return line.startswith("# ") and not _TAG.fullmatch(cells[-1])
