"""Bytes in and out: compression and text encodings, for every format."""

import bz2
import gzip
import io
import logging
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from linkwright.core.errors import InputError
from linkwright.core.system.encodings import encoding_of, is_marked
from linkwright.core.system.files import PathLike, atomic_file
from linkwright.formats.io import limits, zips

logger = logging.getLogger(__name__)


class _Compression(NamedTuple):
    signature: bytes
    open: Callable[..., Any]
    compress: Callable[[bytes], bytes]


COMPRESSIONS = {
    ".gz": _Compression(rb"\x1f\x8b", gzip.open, partial(gzip.compress, compresslevel=6, mtime=0)),
    ".xz": _Compression(rb"\xfd7zXZ\x00", lzma.open, partial(lzma.compress, preset=3)),
    ".bz2": _Compression(rb"BZh\d(1AY&SY|\x17rE8P)", bz2.open, bz2.compress),
}
_SAMPLE_BYTES = 1 << 20
_FENCE = re.compile(r"```[\w-]*+ *+(?=[\r\n])")


def plain_name(path: PathLike) -> str:
    """Return a file's name in lower case, less the extension of any compression."""
    name = Path(Path(zips.packed_name(path) or path).name.lower())
    return name.stem if name.suffix in COMPRESSIONS else name.name


def format_suffix(path: PathLike) -> str:
    """Return the extension that names the format, looking past a compression's.

    >>> format_suffix("Links.TSV.gz")
    '.tsv'
    """
    return Path(plain_name(path)).suffix


def read_bytes(path: PathLike) -> bytes:
    """Return a file's content, unpacked if its first bytes say that it is compressed."""
    try:
        if packed := zips.packed_name(path):
            with zips.open_packed(path, packed) as stream:
                return _unpack(stream, limits.max_unpacked(Path(path).stat().st_size), path)
        data = Path(path).read_bytes()
    except FileNotFoundError as error:
        raise InputError(path, "no such file") from error
    except OSError as error:
        raise InputError(path, f"cannot read: {error.strerror}") from error
    for suffix, compression in COMPRESSIONS.items():
        if re.match(compression.signature, data):
            try:
                with compression.open(io.BytesIO(data)) as stream:
                    return _unpack(stream, limits.max_unpacked(len(data)), path)
            except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
                raise InputError(path, f"damaged {suffix[1:]} file: {error}") from error
    return data


def read_start(path: PathLike) -> str:
    """Return `peek` of a file without reading the rest. Its reader will name any fault."""
    try:
        with open_bytes(path) as stream:
            return peek(stream.read(_SAMPLE_BYTES))
    except (OSError, EOFError, zlib.error, lzma.LZMAError):
        return ""


@contextmanager
def open_bytes(path: PathLike) -> Iterator[io.BufferedIOBase]:
    """Open a file to read in pieces, unpacked if its first bytes say that it is compressed."""
    if packed := zips.packed_name(path):
        with zips.open_packed(path, packed) as stream:
            yield stream
        return
    with Path(path).open("rb") as file:
        for compression in COMPRESSIONS.values():
            if re.match(compression.signature, file.peek()):
                with compression.open(file) as stream:
                    yield stream
                return
        yield file


def write_bytes(path: PathLike, data: bytes) -> None:
    """Write a file atomically, compressed if its extension says so."""
    compression = COMPRESSIONS.get(Path(path).suffix.lower())
    with atomic_file(path) as scratch:
        scratch.write_bytes(compression.compress(data) if compression else data)


def decode(data: bytes, name: str, *, whole: bool = False) -> str:
    """Return a file's text, less any byte order mark. Valid UTF-8 is always read as UTF-8.

    Args:
        whole: Keep a code fence round the text, which data gets when it is copied from Markdown.
    """
    text = None
    if b"\0" not in data[:1024]:
        with suppress(UnicodeDecodeError):
            text = data.decode()
    if text is None:
        text = _decode_other(data, name)
    # DOS programs end a file with Ctrl-Z.
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    return text if whole else _unfenced(text)


def peek(data: bytes) -> str:
    """Return the start of the text, roughly and in silence, to recognise its format by."""
    encoding = encoding_of(data) if is_marked(data) else None
    return _unfenced(data[:_SAMPLE_BYTES].decode(encoding or "utf-8", "replace").lstrip("\ufeff"))


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Count lines from 1. Unlike `splitlines`, this leaves Unicode's separators in the text."""
    lines = text.split("\n" if "\n" in text else "\r")
    return enumerate((line.rstrip("\r") for line in lines), 1)


def _unfenced(text: str) -> str:
    opening = _FENCE.match(text)
    return text[opening.end() :].rstrip().removesuffix("```") if opening else text


def _unpack(stream: io.BufferedIOBase, limit: int, path: PathLike) -> bytes:
    unpacked = io.BytesIO()
    while chunk := stream.read(1 << 22):
        unpacked.write(chunk)
        if unpacked.tell() > limit:
            raise InputError(path, f"{limits.EXPANDS_TOO_FAR}; if that is right, unpack it first")
    return unpacked.getvalue()


def _decode_other(data: bytes, name: str) -> str:
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding or "latin-1")
    except UnicodeError as error:
        line = data[: getattr(error, "start", 0)].count(b"\n") + 1
        cause = f"damaged {encoding} text; if that is not its encoding, give --encoding"
        raise InputError(name, cause, line) from error
    if (nul := text.find("\0", 0, 1024)) >= 0:
        raise InputError(name, "not a text file: it holds a NUL byte", text.count("\n", 0, nul) + 1)
    if encoding is None:
        raise InputError(name, "not a text file; if it is one, give --encoding")
    shown = ""
    if accent := re.search(r"[^\0-\x7f\ufeff]", text):
        before, after = text[max(0, accent.start() - 30) : accent.start()], text[accent.start() :]
        edge = r'[\t\r\n,;|"<>]'
        shown = f", as in {re.split(edge, before)[-1] + re.split(edge, after[:30])[0]!r}"
    advice = "" if is_marked(data) else "; if that is wrong, give --encoding"
    logger.info("%s: read as %s%s%s", name, encoding, shown, advice)
    return text
