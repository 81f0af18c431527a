"""Plain text: a file, or a folder of files, each of which is one document."""

import codecs
import csv
import lzma
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from linkwright.core.entities import Entities
from linkwright.core.errors import InputError, warn
from linkwright.core.mentions import documents_of
from linkwright.core.system.files import PathLike
from linkwright.formats.io.streams import decode, format_suffix, open_bytes, read_bytes, read_start
from linkwright.formats.tables.header_words import is_header_word

SUFFIXES = (".txt", ".text", ".md", ".rst")

_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 5_000
# Four words and a full stop, but not as in "Ltd."; or the full stop of a script without spaces.
_SENTENCE = re.compile(r"""(?<!\S)(\S+ ){3}[^\sA-Z]\S*["'”’)]?[.!?](["'”’)\s]|$)|[。！？]""")
_WORDS_OF_A_LONG_NAME = 20
_PIECE_BYTES = 1 << 20


def is_prose(path: PathLike, *, expected: bool = False) -> bool:
    """Tell running text from a table, and from a list of names, with the same extension.

    Args:
        expected: The task needs text, so whatever is not a table counts.
    """
    if Path(path).is_dir():
        return True
    if format_suffix(path) not in (*SUFFIXES, *([""] if expected else [])):
        return False
    if not Path(path).is_file():  # a pipe can be read only once
        return expected
    lines = [line[:_SAMPLE_CHARACTERS] for line in read_start(path).splitlines() if line.strip()]
    del lines[_SAMPLE_LINES:]
    if not lines or _is_table(lines):
        return expected and not lines
    running = sum(
        bool(_SENTENCE.search(line)) or len(line.split()) > _WORDS_OF_A_LONG_NAME for line in lines
    )
    # A table needs a second line.
    lone = len(lines) == 1 and " " in lines[0].strip()
    return expected or lone or 4 * running >= len(lines)


def read_prose(path: PathLike) -> Entities:
    """Read documents under their file names. Line ends stay, so that offsets fit the file."""
    root = Path(path)
    texts = {name: text_of(file) for name, file in text_files(root).items()}
    return documents_of(texts, root.resolve().name if root.is_dir() else root.name)


def text_files(path: PathLike) -> dict[str, Path]:
    """Return the file of each document, by the document's id."""
    root = Path(path)
    if not root.is_dir():
        return {root.name: root}
    names = sorted(file.relative_to(root) for file in root.rglob("*") if file.is_file())
    names = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    others = [name for name in names if format_suffix(name) not in SUFFIXES]
    if len(others) == len(names):
        raise InputError(path, f"this folder holds no text files ({', '.join(SUFFIXES)})")
    if others:
        warn(f"{root}: left out {len(others):,} files that are not text, such as {others[0]}")
    return {name.as_posix(): root / name for name in names if format_suffix(name) in SUFFIXES}


def text_of(file: Path) -> str:
    """Return a document's text, with all that its offsets count."""
    return decode(read_bytes(file), str(file), whole=True)


def text_pieces(file: Path) -> Iterator[str]:
    """Yield a document's text: a long one in pieces, if it is plain UTF-8."""
    try:
        long = file.stat().st_size > _PIECE_BYTES
        plain = long and not any("\0" in piece or "\x1a" in piece for piece in _pieces(file))
    except (OSError, EOFError, UnicodeDecodeError, zlib.error, lzma.LZMAError):
        plain = False  # reading it whole names the fault
    return _pieces(file) if plain else iter([text_of(file)])


def _pieces(file: Path) -> Iterator[str]:
    with open_bytes(file) as stream:
        yield from codecs.iterdecode(iter(lambda: stream.read(_PIECE_BYTES), b""), "utf-8-sig")


def _is_table(lines: list[str]) -> bool:
    for separator in "\t;|,":
        rows = [next(csv.reader([line], delimiter=separator)) for line in lines]
        width, count = Counter(map(len, rows)).most_common(1)[0]
        if any(is_header_word(cell) for cell in rows[0]) and len(rows[0]) == width > 1:
            return True
        # In prose a space follows a comma, and a tab only indents.
        tight = re.compile(rf"\S{re.escape(separator)}\S")
        if width > 1 and 10 * count >= 9 * len(rows) > 9 and tight.search(lines[0]):
            return True
    return False
