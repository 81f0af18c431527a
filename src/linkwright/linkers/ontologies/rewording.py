"""Other wordings of a side's names, by which they may meet the other side's."""

from collections.abc import Iterator, Sequence

import polars as pl

from linkwright.linkers.ontologies.names import Name, Words, content_words, plain
from linkwright.linkers.ontologies.thesaurus import PERTAINYMS, SYNONYMS, thesaurus

_FEWEST_SYMBOLS, _SYMBOL_SHARE = 5, 0.6
_SHORTEST_PART, _LONGEST_COMPOUND = 4, 40
_COMPOUNDING = {"de", "nl", "da", "sv", "no", "nb", "nn", "fi", "hu", "et", "is"}
_LONGEST_PHRASE, _LONGEST_NAME = 3, 8


def reworded(ours: Sequence[Name], theirs: Sequence[Name]) -> list[Name]:
    """Return further names for our terms. A name that the other side has as it is needs none."""
    wanted = {frozenset(name.words) for name in theirs}
    their_words = {word for name in theirs for word in name.words}
    found = [*_elements(ours), *_compounds(ours)]
    for name in ours:
        if name.scope not in ("preferred", "exact") or name.abbreviation:
            continue
        if frozenset(name.words) in wanted or len(name.words) > _LONGEST_NAME:
            continue
        if (parted := _parted(name.words, their_words)) != name.words:
            found.append(_as(name, parted, "respelled"))
        for scope, wordings in ("respelled", _initialled(name)), ("thesaurus", _synonyms(name)):
            found += [_as(name, words, scope) for words in wordings if frozenset(words) in wanted]
    return found


def _as(name: Name, words: Words, scope: str) -> Name:
    return name._replace(label=" ".join(words), text=" ".join(words), words=words, scope=scope)


def _elements(names: Sequence[Name]) -> Iterator[Name]:
    """Spell out chemical symbols, where so many short names are symbols that it is no chance."""
    short = [name for name in names if len(name.label) <= 2 and name.label.istitle()]
    if len({name.label for name in short if len(name.label) == 2}) < _FEWEST_SYMBOLS:
        return
    from periodictable import elements

    spelled = {element.symbol: element.name for element in elements}
    symbols = [name for name in short if name.label in spelled]
    if len(symbols) >= _SYMBOL_SHARE * len(short):
        for name in symbols:  # a symbol stands for the element, or for one atom of it
            element = content_words(spelled[name.label])
            yield from (_as(name, words, "symbol") for words in (element, (*element, "atom")))


def _compounds(names: Sequence[Name]) -> Iterator[Name]:
    """Split a compound from its head, where that is a word of the same side: "spät|antike"."""
    names = [name for name in names if name.language in _COMPOUNDING]
    heads = {word for name in names for word in name.label.lower().split()}

    def split(word: str) -> str:
        cuts = range(_SHORTEST_PART - 1, min(len(word), _LONGEST_COMPOUND) - _SHORTEST_PART + 1)
        return next((f"{word[:cut]} {word[cut:]}" for cut in cuts if word[cut:] in heads), word)

    changed = [
        (name, label)
        for name in names
        if name.scope == "preferred"
        and (label := " ".join(map(split, name.label.lower().split()))) != name.label.lower()
    ]
    texts = plain(pl.Series([label for _, label in changed], dtype=pl.String))
    for (name, label), text in zip(changed, texts, strict=True):
        yield name._replace(label=label, text=text, words=content_words(text), scope="respelled")


def _parted(words: Words, known: set[str]) -> Words:
    """Split the words that run two known ones together, as "musicalbum" does."""
    found: list[str] = []
    for word in words:
        parts: Words = (word,)
        if word not in known and len(word) <= _LONGEST_COMPOUND and word.isalpha():
            for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
                if known.issuperset(two := content_words(f"{word[:cut]} {word[cut:]}")):
                    parts = two
        found += parts
    return tuple(found)


def _initialled(name: Name) -> Iterator[Words]:
    """Shorten one word of a numbered name, as "T7 vertebra" does "thoracic vertebra 7"."""
    if any(word.isdigit() for word in name.words):
        for place, word in enumerate(name.words):
            if word.isalpha() and len(word) > 1:
                yield (*name.words[:place], word[0], *name.words[place + 1 :])


def _synonyms(name: Name) -> Iterator[Words]:
    """Replace one word or phrase."""
    if name.language not in ("", "en"):
        return
    words = name.words
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_PHRASE, len(words)) + 1):
            phrase = " ".join(words[start:end])
            others = thesaurus(SYNONYMS).get(phrase, [])
            if len(words) > 1:
                others = others + thesaurus(PERTAINYMS).get(phrase, [])
            for other in others:
                yield (*words[:start], *other.split(), *words[end:])
