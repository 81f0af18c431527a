"""Reading annotated text, in any of its formats."""

import os
import re
from pathlib import Path

from linkwright.core.annotations import Annotations
from linkwright.core.errors import InputError, LinkwrightError
from linkwright.core.system.files import PathLike
from linkwright.formats import registry
from linkwright.formats.io.streams import decode, format_suffix, peek, read_bytes
from linkwright.formats.tables.json_rows import read_values

TITLES = {f.name: f.title for f in registry.holding("annotations") if f.mark}
LINKED = [format.name for format in registry.FORMATS if format.mentions]
SENSE_KEYS = "key"

_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')


class AnnotatedFile:
    """A file's text and format, read once though it may hold both gold and predictions.

    Args:
        fallback: The format to try if the content shows none.
    """

    def __init__(self, path: PathLike, format: str | None = None, fallback: str = "conll") -> None:
        if format is not None and format not in TITLES:
            raise LinkwrightError(f"no format {format!r}: choose from {', '.join(TITLES)}")
        self.name = os.fspath(path)
        if standoff := registry.standoff_format(path):
            self.text, self.format = "", standoff.name
            self._known: str | None = standoff.name
            return
        data = read_bytes(path)
        self.text = decode(data, self.name)
        if not self.text.strip():
            raise InputError(path, "the file is empty")
        self._known = format or _format_of(peek(data))
        self.format = self._known or fallback
        if self.format == SENSE_KEYS:
            raise InputError(path, "holds sense keys, not annotated text")
        is_json = format_suffix(path) in (".json", ".jsonl") or _JSON_START.match(self.text)
        if self.format == "conll" and self._known is None and is_json:
            read_values(self.text, self.name)  # names the fault, if it is not even JSON
            raise InputError(path, f"not annotated text in any of {', '.join(TITLES.values())}")

    def may_hold_both(self) -> bool:
        """Say whether the file can hold the gold beside the predictions."""
        has_both = registry.BY_NAME[self.format].has_both
        return bool(has_both and has_both(self.text))

    def parse(
        self, *, predicted: bool = False, strict_tags: bool = False, tag_column: int = -1
    ) -> Annotations:
        """Take the options of `read_annotations`."""
        format = registry.BY_NAME[self.format]
        given = {"predicted": predicted, "strict": strict_tags, "column": tag_column}
        try:
            found: Annotations = format.read(
                self.text, self.name, **{option: given[option] for option in format.options}
            )
        except InputError as error:
            if self._known:
                raise
            hint = f"the format was not recognised, so {TITLES[self.format]} was tried"
            raise InputError(self.name, f"{error.cause} ({hint})", error.line) from error
        return found


def read_annotations(
    path: PathLike,
    *,
    format: str | None = None,
    predicted: bool = False,
    strict_tags: bool = False,
    tag_column: int = -1,
) -> Annotations:
    """Read documents with their spans and relations. Whatever the format, ends are excluded.

    Args:
        format: `conll`, `gliner`, `dygie`, `spert`, `pubtator`, `elevant`, `gsc`, `bioc`,
            `nif`, `aida`, `brat` or `zeshel`. By default the content decides.
        predicted: Read a system's answers from a DyGIE or ELEVANT file that repeats the gold.
        strict_tags: In CoNLL, ill-formed runs of tags are no entity. By default an `I-` tag may
            begin one, as in conlleval.
        tag_column: In CoNLL, where the tags are, counted as in a Python list.
    """
    return AnnotatedFile(path, format).parse(
        predicted=predicted, strict_tags=strict_tags, tag_column=tag_column
    )


def recognise(path: PathLike) -> str | None:
    """Return a key of `TITLES`, `SENSE_KEYS`, or `None` for anything else, such as a table."""
    if standoff := registry.standoff_format(path):
        return standoff.name
    if registry.place_of(path) or (Path(path).exists() and not Path(path).is_file()):
        return None  # looking into a pipe would use it up
    return _format_of(peek(read_bytes(path)))


def _format_of(head: str) -> str | None:
    format = registry.by_content(head, "annotations", "keys")
    return format and format.name
