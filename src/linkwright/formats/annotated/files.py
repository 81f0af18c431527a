"""The formats of annotated text, and the one place that recognises them."""

import os
import re
from pathlib import Path

from linkwright.core.annotations import Annotations
from linkwright.core.errors import InputError, LinkwrightError
from linkwright.core.system.files import PathLike
from linkwright.formats.annotated import (
    aida,
    bioc,
    conll,
    dygie,
    elevant,
    gliner,
    gsc,
    nif,
    pubtator,
    spert,
    zeshel,
)
from linkwright.formats.io.streams import decode, peek, read_bytes
from linkwright.formats.lexical import sense_keys

TITLES = {
    "conll": "CoNLL",
    "gliner": "GLiNER JSON",
    "dygie": "DyGIE",
    "spert": "SpERT",
    "pubtator": "PubTator",
    "elevant": "ELEVANT",
    "gsc": "GSC+",
    "bioc": "BioC",
    "nif": "NIF",
    "aida": "AIDA-CoNLL",
    "zeshel": "Zeshel",
}
# The formats whose spans count characters and name concepts.
LINKED = ("pubtator", "elevant", "gsc", "bioc", "nif", "aida", "zeshel")
SENSE_KEYS = "sense keys"

_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_JSON_KEYS = {
    "gliner": (r'"tokenized_text"\s*:',),
    "dygie": (r'"sentences"\s*:\s*\[\s*\[',),
    "spert": (r'"tokens"\s*:\s*\[', r'"entities"\s*:\s*\['),
    "bioc": (r'"passages"\s*:\s*\[\s*\{', r'"offset"\s*:'),
    "zeshel": (r'"(context_document_id|context_left)"\s*:',),
    "elevant": (r'"text"\s*:', r'"(entity_mentions|evaluation_span|span)"\s*:\s*\['),
}
_PUBTATOR = re.compile(
    r"\s*([^\s|]+\|t\||([^\s|][^\t\n|]*)\|t\|.*\n\2\|a\|"
    r"|\d+\t\d+\t\d+\t[^\t\n]+\t[A-Za-z]+\t|\d+\tCID\t\S+\t)"
)
_NO_TABLE = {
    "pubtator": r"\A\s*([^\s|][^\t\n|]*)\|t\|.*(\s*\Z|\s+\1(\|a\||\t))",
    "elevant": r'"(entity_mentions|evaluation_span)"\s*:|"labels"\s*:\s*\[\s*\{',
}


class AnnotatedFile:
    """A file's text and format, read once though it may hold both gold and predictions.

    Args:
        fallback: The format to try if the content shows none.
    """

    def __init__(self, path: PathLike, format: str | None = None, fallback: str = "conll") -> None:
        if format is not None and format not in TITLES:
            raise LinkwrightError(f"no format {format!r}: choose from {', '.join(TITLES)}")
        self.name = os.fspath(path)
        data = read_bytes(path)
        self.text = decode(data, self.name)
        if not self.text.strip():
            raise InputError(path, "the file is empty")
        self._known = format or _format_of(peek(data))
        self.format = self._known or fallback
        if self.format == SENSE_KEYS:
            raise InputError(path, "holds sense keys, not annotated text")
        if self.format == "conll" and format is None and _JSON_START.match(self.text):
            raise InputError(path, f"not annotated text in any of {', '.join(TITLES.values())}")

    def may_hold_both(self) -> bool:
        """Say whether the file can hold the gold beside the predictions."""
        marks = {"dygie": dygie.PREDICTIONS, "elevant": elevant.PREDICTIONS}.get(self.format)
        return bool(marks.search(self.text)) if marks else self.format == "conll"

    def parse(
        self, *, predicted: bool = False, strict_tags: bool = False, tag_column: int = -1
    ) -> Annotations:
        """Take the options of `read_annotations`."""
        try:
            return self._parse(predicted, strict_tags, tag_column)
        except InputError as error:
            if self._known:
                raise
            hint = f"the format was not recognised, so {TITLES[self.format]} was tried"
            raise InputError(self.name, f"{error.cause} ({hint})", error.line) from error

    def _parse(self, predicted: bool, strict_tags: bool, tag_column: int) -> Annotations:
        if self.format == "conll":
            return conll.read(self.text, self.name, strict=strict_tags, column=tag_column)
        if sided := {"dygie": dygie.read, "elevant": elevant.read}.get(self.format):
            return sided(self.text, self.name, predicted=predicted)
        if self.format == "nif":
            return nif.read(self.name)
        plain = {
            "gliner": gliner.read,
            "spert": spert.read,
            "pubtator": pubtator.read,
            "gsc": gsc.read,
            "bioc": bioc.read,
            "aida": aida.read,
            "zeshel": zeshel.read,
        }
        return plain[self.format](self.text, self.name)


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
            `nif`, `aida` or `zeshel`. By default the content decides.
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
    if Path(path).exists() and not Path(path).is_file():
        return None  # looking into a pipe would use it up
    return _format_of(peek(read_bytes(path)))


def holds_mentions(head: str) -> bool:
    """Say whether text that starts so is in a `LINKED` format, and cannot be a table."""
    found = _format_of(head)
    return found in LINKED and bool(re.search(_NO_TABLE.get(found, ""), head))


def _format_of(head: str) -> str | None:
    if nif.looks_like(head):
        return "nif"
    if aida.looks_like(head):
        return "aida"
    if bioc.looks_like_xml(head):
        return "bioc"
    if _JSON_START.match(head):
        fits = (name for name, keys in _JSON_KEYS.items() if all(re.search(k, head) for k in keys))
        return next(fits, None)
    if _PUBTATOR.match(head):
        return "pubtator"
    if gsc.looks_like(head):
        return "gsc"
    if sense_keys.looks_like(head):
        return SENSE_KEYS
    return "conll" if "\0" not in head and conll.looks_like(head) else None
