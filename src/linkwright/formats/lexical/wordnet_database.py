"""WordNet's database files, as wndb(5WN) and senseidx(5WN) describe them."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

import polars as pl

from linkwright.core.errors import InputError
from linkwright.formats.io.bundles import read_bundle
from linkwright.formats.io.streams import decode, numbered_lines
from linkwright.formats.lexical.wordnet_names import LEXNAMES, POINTERS
from linkwright.formats.lexical.wordnet_tables import (
    KEY_POS,
    WordnetTables,
    text_lists,
    whole_number,
    without_marker,
)

T = TypeVar("T")

_PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_KEY_TYPES = {"n": "1", "v": "2", "a": "3", "r": "4", "s": "5"}
_WORD = ["synset", "entry"]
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
    if "index.sense" in files.content:
        listed = list(files.rows("index.sense", _indexed_sense))
    else:
        listed = _derived_senses(files, {synset.id: synset for synset in synsets})
    if not listed:
        raise InputError(
            files.folder, "no senses: it needs index.sense, or index.noun and the like"
        )
    table = _synset_table(synsets)
    rows = table.select("id", "synset").unique("id", keep="last")
    words = _items(table, "words").select(
        "synset",
        place=pl.int_range(1, pl.len() + 1).over("synset"),
        entry=pl.col("words").str.to_lowercase(),
        lemma=pl.col("words").str.replace_all("_", " ", literal=True),
    )
    senses = _sense_table(files, listed, rows, words)
    keys = senses.select(*_WORD, "key").unique(_WORD, keep="first")
    words = _joined(words, keys, _WORD)
    members = words.group_by("synset").agg(lemmas="lemma", keys=pl.col("key").drop_nulls())
    table = _joined(table, members, "synset").with_columns(
        pl.col("lemmas").fill_null([]),
        pl.col("keys").list.unique(maintain_order=True).fill_null([]),
    )
    forms = [
        (form, entry, pos)
        for pos, part in _PARTS.items()
        for form, *bases in files.rows(f"{part}.exc", str.split)
        for entry in bases
    ]
    return WordnetTables.of(senses, table, _relations(files, table, rows, words), forms)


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


def _synset_table(synsets: list[_Synset]) -> pl.DataFrame:
    parts = [split_gloss(synset.gloss) for synset in synsets]
    lexnames = dict(enumerate(LEXNAMES))
    texts = {
        "id": [synset.id for synset in synsets],
        "definition": [definition for definition, _ in parts],
        "gloss": [synset.gloss for synset in synsets],
        "lexname": [lexnames.get(synset.lexfile) for synset in synsets],
    }
    table = pl.DataFrame(texts, dict.fromkeys(texts, pl.String)).with_row_index("synset")
    return table.with_columns(
        examples=text_lists(examples for _, examples in parts),
        words=text_lists(synset.words for synset in synsets),
        pointers=text_lists(synset.pointers for synset in synsets),
    )


def _sense_table(
    files: _Files, listed: list[tuple[str, str, int, int]], rows: pl.DataFrame, words: pl.DataFrame
) -> pl.DataFrame:
    names = "key", "id", "number", "count"
    senses = pl.DataFrame({name: [row[n] for row in listed] for n, name in enumerate(names)})
    senses = _joined(senses, rows, "id").with_columns(
        entry=pl.col("key").str.replace("%[^%]*$", ""), pos=pl.col("id").str.tail(1)
    )
    senses = _joined(senses, words.unique(_WORD, keep="first"), _WORD)
    for key, synset_id in senses.filter(pl.col("lemma").is_null())["key", "id"].iter_rows():
        raise _mismatch(files, key, synset_id)
    return senses


def _relations(
    files: _Files, synsets: pl.DataFrame, rows: pl.DataFrame, words: pl.DataFrame
) -> pl.DataFrame:
    symbol, offset, type_, ends = (pl.col("pointers").gather_every(4, n) for n in range(4))
    # Each end is the place of a word in its synset, or 0 for the whole synset.
    places = ends.str.to_integer(base=16, strict=False)
    pointers = _items(synsets, "pointers").select(
        pl.col("synset").gather_every(4),
        name=symbol.replace(POINTERS),
        id=pl.concat_str(offset, type_.replace("s", "a"), separator="-"),
        place=places // 256,
        to_place=places % 256,
    )
    pointers = _joined(pointers, rows.rename({"synset": "to"}), "id")
    own = words.select("synset", "place", "key", found=True)
    others = words.select(to="synset", to_place="place", to_key="key", to_found=True)
    pointers = _joined(_joined(pointers, own, ["synset", "place"]), others, ["to", "to_place"])
    sound = pl.all_horizontal(
        pl.col("to").is_not_null(),
        pl.col("found") | (pl.col("place") == 0),
        pl.col("to_found") | (pl.col("to_place") == 0),
    )
    for row, other in pointers.filter(~sound.fill_null(False))["synset", "id"].iter_rows():
        raise _mismatch(files, synsets["id"][row], other)
    return pointers


def _items(synsets: pl.DataFrame, column: str) -> pl.DataFrame:
    return synsets.select("synset", column).filter(pl.col(column).list.len() > 0).explode(column)


def _joined(left: pl.DataFrame, right: pl.DataFrame, on: str | list[str]) -> pl.DataFrame:
    return left.join(right, on, how="left", maintain_order="left")


def _mismatch(files: _Files, origin: str, synset_id: str) -> InputError:
    name = f"data.{_PARTS.get(synset_id[-1], synset_id[-1])}"
    cause = f"{origin} points to {synset_id}, which is missing or another word's"
    return InputError(files.folder / name, f"{cause}: are the files whole, and of one build?")
