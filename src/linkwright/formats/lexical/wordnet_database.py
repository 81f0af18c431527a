"""WordNet's database files, as wndb(5WN) and senseidx(5WN) describe them."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from linkwright.core.errors import InputError
from linkwright.formats.io.bundles import read_bundle
from linkwright.formats.io.streams import decode, numbered_lines
from linkwright.formats.lexical.wordnet_names import LEXNAMES, POINTERS
from linkwright.formats.lexical.wordnet_tables import (
    KEY_POS,
    WordnetTables,
    whole_number,
    without_marker,
)

T = TypeVar("T")

_PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_KEY_TYPES = {"n": "1", "v": "2", "a": "3", "r": "4", "s": "5"}
_FIRST_EXAMPLE = re.compile(r'(?:^|[;:,.)]\s*)"')
_EXAMPLE = re.compile(r'"([^"]+)(?:"|$)')

DATA_FILES = tuple(f"data.{part}" for part in _PARTS.values())
FILES = (
    *DATA_FILES,
    *(name for part in _PARTS.values() for name in (f"index.{part}", f"{part}.exc")),
    "index.sense",
    "cntlist.rev",
)


class _Synset(NamedTuple):
    id: str
    lexfile: int
    type: str
    words: list[str]
    lex_ids: list[str]
    pointers: list[str]  # four fields each
    gloss: str


class _Files:
    def __init__(self, path: Path) -> None:
        found = read_bundle(path, FILES.__contains__)
        homes = [name.parent for name in found if name.name in DATA_FILES]
        if not homes:
            raise InputError(path, "holds no WordNet data.noun; unpack anything else first")
        home = min(homes, key=lambda folder: len(folder.parts))
        self.folder = path / home
        self.content = {name.name: data for name, data in found.items() if name.parent == home}

    def rows(self, name: str, parse: Callable[[str], T]) -> Iterator[T]:
        """Parse each line of a file that may be absent, less the indented licence."""
        path = str(self.folder / name)
        for number, line in numbered_lines(decode(self.content.get(name, b""), path)):
            if line.strip() and not line.startswith("  "):
                try:
                    yield parse(line)
                except (ValueError, IndexError, KeyError) as error:
                    raise InputError(path, f"not a line of WordNet's {name}", number) from error


def read_database(path: Path) -> WordnetTables:
    """Read a folder or an archive of the files. Without `index.sense`, keys are worked out."""
    files = _Files(path)
    synsets = [synset for name in DATA_FILES for synset in files.rows(name, _synset)]
    rows = {synset.id: row for row, synset in enumerate(synsets)}
    if "index.sense" in files.content:
        listed = list(files.rows("index.sense", _indexed_sense))
    else:
        listed = _derived_senses(files, {synset.id: synset for synset in synsets})
    if not listed:
        raise InputError(
            files.folder, "no senses: it needs index.sense, or index.noun and the like"
        )
    entries = [[word.lower() for word in synset.words] for synset in synsets]
    keys: list[dict[str, str]] = [{} for _ in synsets]
    senses = []
    for key, synset_id, number, count in listed:
        entry, row = key.rpartition("%")[0], rows.get(synset_id)
        if row is None or entry not in entries[row]:
            raise _mismatch(files, key, synset_id)
        keys[row].setdefault(entry, key)
        lemma = synsets[row].words[entries[row].index(entry)].replace("_", " ")
        senses.append((key, entry, lemma, synset_id[-1], number, count, row))
    members = [[known.get(e) for e in words] for known, words in zip(keys, entries, strict=True)]
    forms = [
        (form, entry, pos)
        for pos, part in _PARTS.items()
        for form, *bases in files.rows(f"{part}.exc", str.split)
        for entry in bases
    ]
    return WordnetTables.of(
        senses,
        list(map(_synset_row, synsets, members)),
        list(_relations(files, synsets, rows, members)),
        forms,
    )


def split_gloss(gloss: str) -> tuple[str, list[str]]:
    """Part a gloss into its definition and its examples.

    >>> split_gloss('say "no" to; "they refused"; "refuse it"- Anon')
    ('say "no" to', ['they refused', 'refuse it'])
    """
    first = _FIRST_EXAMPLE.search(gloss) if '"' in gloss else None
    cut = first.end() - 1 if first else len(gloss)
    examples = [text.strip() for text in _EXAMPLE.findall(gloss, cut) if text.strip(" ;")]
    return gloss[:cut].rstrip(";:, ") or gloss, examples


def _synset(line: str) -> _Synset:
    head, _, gloss = line.partition("|")
    cells = head.split()
    end = 4 + 2 * int(cells[3], 16)
    size = 4 * int(cells[end])
    pointers = cells[end + 1 : end + 1 + size]
    if len(pointers) < size:
        raise ValueError
    words = [without_marker(word) for word in cells[4:end:2]]
    id_ = _synset_id(cells[0], cells[2])
    lexfile = whole_number(cells[1])
    return _Synset(id_, lexfile, cells[2], words, cells[5:end:2], pointers, gloss.strip())


def _synset_id(offset: str, type_: str) -> str:
    return f"{offset}-{'a' if type_ == 's' else type_}"


def _indexed_sense(line: str) -> tuple[str, str, int, int]:
    key, offset, number, count = line.split()
    pos = KEY_POS[key[key.rindex("%") + 1]]
    return key, f"{offset}-{pos}", whole_number(number), whole_number(count)


def _derived_senses(files: _Files, synsets: dict[str, _Synset]) -> list[tuple[str, str, int, int]]:
    def counted(line: str) -> tuple[str, int]:
        key, _, count = line.split()
        return without_marker(key), whole_number(count)

    def senses(line: str) -> list[tuple[str, str, int, int]]:
        entry, pos, size, *rest = line.split()
        ids = [_synset_id(offset, pos) for offset in rest[-int(size) :]]
        keys = [_sense_key(entry, synsets[id_], synsets) for id_ in ids]
        return [(key, ids[i], i + 1, counts.get(key, 0)) for i, key in enumerate(keys)]

    counts = dict(files.rows("cntlist.rev", counted))
    lines = (line for part in _PARTS.values() for line in files.rows(f"index.{part}", senses))
    return [sense for line in lines for sense in line]


def _sense_key(entry: str, synset: _Synset, synsets: dict[str, _Synset]) -> str:
    lex_id = int(synset.lex_ids[[word.lower() for word in synset.words].index(entry)], 16)
    head = ":"
    if synset.type == "s":
        cluster = synsets[f"{synset.pointers[synset.pointers.index('&') + 1]}-a"]
        head = f"{cluster.words[0].lower()}:{int(cluster.lex_ids[0], 16):02}"
    return f"{entry}%{_KEY_TYPES[synset.type]}:{synset.lexfile:02}:{lex_id:02}:{head}"


def _synset_row(synset: _Synset, members: list[str | None]) -> tuple[Any, ...]:
    return (
        synset.id,
        [key for key in dict.fromkeys(members) if key],
        [word.replace("_", " ") for word in synset.words],
        *split_gloss(synset.gloss),
        synset.gloss,
        LEXNAMES[synset.lexfile] if synset.lexfile < len(LEXNAMES) else None,
    )


def _relations(
    files: _Files, synsets: list[_Synset], rows: dict[str, int], members: list[list[str | None]]
) -> Iterator[tuple[Any, ...]]:
    for row, synset in enumerate(synsets):
        cells = iter(synset.pointers)
        for symbol, offset, type_, ends in zip(cells, cells, cells, cells, strict=True):
            name, other = POINTERS.get(symbol, symbol), _synset_id(offset, type_)
            try:
                to = rows[other]
                if ends == "0000":
                    yield row, None, name, to, None
                else:
                    word, to_word = divmod(int(ends, 16), 256)
                    yield row, members[row][word - 1], name, to, members[to][to_word - 1]
            except (KeyError, IndexError, ValueError) as error:
                raise _mismatch(files, synset.id, other) from error


def _mismatch(files: _Files, origin: str, synset_id: str) -> InputError:
    name = f"data.{_PARTS.get(synset_id[-1], synset_id[-1])}"
    cause = f"{origin} points to {synset_id}, which is missing or another word's"
    return InputError(files.folder / name, f"{cause}: are the files whole, and of one build?")
