"""From documents to the mentions in them."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol
from weakref import WeakKeyDictionary

import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.mentions import mentions_in
from linkwright.core.system.progress import track
from linkwright.encoders import Encoder
from linkwright.linkers.mentions.finding.abbreviations import with_abbreviations
from linkwright.linkers.mentions.finding.hierarchy import Hierarchy
from linkwright.linkers.mentions.finding.lexicon import Lexicon
from linkwright.linkers.mentions.finding.paraphrases import Paraphrases
from linkwright.linkers.mentions.finding.recognisers import open_recogniser, recognise
from linkwright.linkers.mentions.finding.scanning import Scanner

# The property of a mention whose first label is the alias that it was found by.
BY_ALIAS = "by_alias"

_Mention = tuple[int, int, list[str], str | None]  # start, end, labels and type
_Finder = Callable[[str, str], Iterator[_Mention]]  # from a document's id and its text


class Aliases(Protocol):
    """What finding needs of an `AliasIndex`."""

    def all_aliases(self) -> pl.DataFrame: ...


_scanners: WeakKeyDictionary[Aliases, tuple[pl.DataFrame, Scanner]] = WeakKeyDictionary()


def find_mentions(documents: Entities, index: Aliases, recogniser: Any = None) -> Entities:
    """Return the mentions in documents, in order, with the ids `DOCUMENT:START-END`.

    Args:
        index: Its aliases are what is looked for. A mention's labels are then the alias that
            it matched and, if that differs, its own text. `MentionLinker.find_mentions` also
            uses the target's hierarchy and the linker's encoder.
        recogniser: Finds the mentions instead: a Hugging Face tagger's name or folder,
            `gliner:TYPE,TYPE`, or a function from a text to `(start, end)` or `(start, end, type)`.
    """
    if recogniser is None:
        return scan_documents(documents, _scanner_of(index))
    return _mentions(documents, _by_recogniser(recogniser))


def make_scanner(
    aliases: pl.DataFrame, parents: Iterable[tuple[str, str]] = (), encoder: Encoder | None = None
) -> Scanner:
    """Return a scanner of these aliases. A hierarchy makes it surer, and an encoder bolder."""
    lexicon = Lexicon(aliases)
    return Scanner(lexicon, Paraphrases(lexicon, encoder), Hierarchy(parents, aliases))


def scan_documents(documents: Entities, scanner: Scanner) -> Entities:
    """Return the mentions that a scanner finds, as `find_mentions` does."""

    def find(_: str, text: str) -> Iterator[_Mention]:
        for start, end, alias in with_abbreviations(text, scanner.scan(text)):
            yield start, end, list(dict.fromkeys([alias.text, text[start:end]])), None

    mentions = _mentions(documents, find)
    marks = pl.repeat("true", len(mentions), dtype=pl.String, eager=True)
    mentions.properties = mentions.properties.with_columns(marks.alias(BY_ALIAS))
    return mentions


def _mentions(documents: Entities, find: _Finder) -> Entities:
    texts = [documents.texts[text] for text in documents.table["text"]]
    found = [
        (row, *mention)
        for row in track(range(len(texts)), "Finding mentions")
        for mention in find(documents.ids[row], texts[row])
    ]
    rows, starts, ends, labels, types = zip(*found, strict=True) if found else [()] * 5
    properties = {"type": types} if any(types) else None
    return mentions_in(documents, rows, starts, ends, labels, properties)


def _by_recogniser(given: Any) -> _Finder:
    recogniser = open_recogniser(given)

    def find(document: str, text: str) -> Iterator[_Mention]:
        for start, end, type_ in recognise(text, recogniser, document):
            yield start, end, [text[start:end]], type_

    return find


def _scanner_of(index: Aliases) -> Scanner:
    """Build an index's scanner once, and again when its aliases have changed."""
    aliases = index.all_aliases()
    if index not in _scanners or not _scanners[index][0].equals(aliases):
        _scanners[index] = aliases, make_scanner(aliases)
    return _scanners[index][1]
