"""From documents to the mentions in them."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol
from weakref import WeakKeyDictionary

import polars as pl

from linkwright.core.entities import Entities
from linkwright.core.mentions import mentions_in
from linkwright.core.system.progress import track
from linkwright.encoders import Encoder, TextEncoder
from linkwright.kernels.thread_pool import ThreadPool
from linkwright.linkers.mentions.finding.abbreviations import with_abbreviations
from linkwright.linkers.mentions.finding.controls import Controls
from linkwright.linkers.mentions.finding.hierarchy import Hierarchy
from linkwright.linkers.mentions.finding.lexicon import Lexicon
from linkwright.linkers.mentions.finding.matches import Match
from linkwright.linkers.mentions.finding.paraphrases import Paraphrases
from linkwright.linkers.mentions.finding.plausibility import FEATURES, describe_matches
from linkwright.linkers.mentions.finding.recognisers import open_recogniser, recognise
from linkwright.linkers.mentions.finding.scanning import Scanner
from linkwright.linkers.mentions.finding.topic import Topic
from linkwright.linkers.mentions.languages import foreign_language
from linkwright.linkers.mentions.matcher import THRESHOLD
from linkwright.pipeline.judge import shipped_judges
from linkwright.sources.branches import parent_pairs
from linkwright.sources.concepts import loose_synonyms

# The properties of a span that an alias found: the chance that it is a mention, and what most
# speaks against that. Its first label is the alias.
MENTION_CHANCE, DOUBTS = "mention_chance", "mention_doubts"

# A span that is less likely is left out.
_LEAST_CHANCE = 0.1
_WORTH_SAYING = -0.5
_PACKAGE = "linkwright.linkers.mentions"

_Mention = tuple[int, int, list[str], dict[str, str | None]]  # start, end, labels and properties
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
        return scan_documents(documents, _scanner_of(index), Controls())
    return recognise_documents(documents, recogniser, Controls())


def make_scanner(
    aliases: pl.DataFrame,
    concepts: Entities | None = None,
    encoder: Encoder | None = None,
    language: str | None = None,
    meanwhile: Callable[[], object] = lambda: None,
) -> Scanner:
    """Return a scanner of these aliases. Their concepts make it surer, and an encoder bolder.

    Args:
        meanwhile: Prepares what will be needed next, if a thread is spare.
    """
    concepts = Entities.of([]) if concepts is None else concepts
    loose = loose_synonyms(concepts).with_columns(loose=True)
    aliases = aliases.join(loose, ["id", "text"], "left").with_columns(
        pl.col("loose").is_not_null()
    )
    topic, descriptions = Topic(aliases, encoder), concepts.table.select("id", text="description")
    with ThreadPool() as pool:
        if isinstance(encoder, TextEncoder):
            encoder.fetch()  # on this thread, where Ctrl-C can stop a download
            pool.start(topic.prepare)  # if it fails, so will the first mention that needs it
        pool.start(meanwhile)
        lexicon = Lexicon(aliases, descriptions, language or "en")
        paraphrases = Paraphrases(lexicon, encoder)
        hierarchy = Hierarchy(parent_pairs(concepts), aliases)
    return Scanner(lexicon, paraphrases, hierarchy, topic)


def possible_mentions(text: str, scanner: Scanner) -> tuple[list[Match], pl.DataFrame]:
    """Return every span that may stand for an alias, and the features by which it is judged."""
    matches = with_abbreviations(text, scanner.scan(text), scanner.lexicon)
    return matches, describe_matches(text, matches, scanner)


def scan_documents(documents: Entities, scanner: Scanner, controls: Controls) -> Entities:
    """Return the mentions that a scanner finds, as `find_mentions` does."""
    judge = shipped_judges(_PACKAGE)["finding"]

    def find(_: str, text: str) -> Iterator[_Mention]:
        matches, features = possible_mentions(text, scanner)
        chances, terms = judge.probabilities(features), judge.contributions(features)
        reach = 0
        for place, (start, end, alias, _) in enumerate(matches):
            if chances[place] < _LEAST_CHANCE or not controls.allow(text[start:end], alias.text):
                continue
            if controls.longest_only and end <= reach:
                continue
            reach = max(reach, end) if chances[place] >= THRESHOLD else reach
            against = sorted((values[place], name) for name, values in terms.items())
            doubts = "; ".join(FEATURES[name] for term, name in against if term < _WORTH_SAYING)
            properties = {MENTION_CHANCE: f"{chances[place]:.4f}", DOUBTS: doubts or None}
            yield start, end, list(dict.fromkeys([alias.text, text[start:end]])), properties

    return _mentions(documents, find)


def recognise_documents(documents: Entities, given: Any, controls: Controls) -> Entities:
    """Return the mentions that a recogniser finds, as `find_mentions` does."""
    recogniser = open_recogniser(given)

    def find(document: str, text: str) -> Iterator[_Mention]:
        reach = 0
        for start, end, type_ in recognise(text, recogniser, document):
            if controls.allow(text[start:end]) and not (controls.longest_only and end <= reach):
                reach = max(reach, end)
                yield start, end, [text[start:end]], {"type": type_} if type_ else {}

    return _mentions(documents, find)


def _mentions(documents: Entities, find: _Finder) -> Entities:
    texts = [documents.texts[text] for text in documents.table["text"]]
    found = [
        (row, *mention)
        for row in track(range(len(texts)), "Finding mentions")
        for mention in find(documents.ids[row], texts[row])
    ]
    rows, starts, ends, labels, more = zip(*found, strict=True) if found else [()] * 5
    schema = {name: pl.String for properties in more for name in properties}
    return mentions_in(
        documents, rows, starts, ends, labels, pl.DataFrame(list(more), schema) if schema else None
    )


def _scanner_of(index: Aliases) -> Scanner:
    """Build an index's scanner once, and again when its aliases have changed."""
    aliases = index.all_aliases()
    if index not in _scanners or not _scanners[index][0].equals(aliases):
        _scanners[index] = (
            aliases,
            make_scanner(aliases, language=foreign_language(aliases["text"].to_list())),
        )
    return _scanners[index][1]
