"""CoNLL columns: a token and its tags on each line, and a blank line after each sentence."""

import re

import polars as pl

from linkwright.core.annotations import Annotations
from linkwright.core.errors import InputError
from linkwright.core.tags import TagError, decode_tags
from linkwright.formats.io.streams import numbered_lines

_TAG = re.compile(r"O|[BIESLU]-\S+")
_BREAKS = ("-DOCSTART-", "-X-")


def looks_like(head: str) -> bool:
    """Say whether enough lines end in a tag. A bad tag or two is for the reader to name."""
    rows = [line.split() for line in head.splitlines()[:2000]]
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
    for number, line in numbered_lines(text):
        cells = _cells(line)
        if not cells or cells[0] in _BREAKS:
            if lengths[-1]:
                lengths.append(0)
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


def _cells(line: str) -> list[str]:
    line = line.rstrip(" \t")
    # A token may be a space where tabs divide, and a no-break space where spaces do.
    return line.split("\t") if "\t" in line else [cell for cell in line.split(" ") if cell]


def _is_comment(line: str, cells: list[str]) -> bool:
    """A hashtag is a token: it has a tag, or no space after its sign."""
    return line.startswith("# ") and not _TAG.fullmatch(cells[-1])
