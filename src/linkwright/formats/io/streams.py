"""Bytes in and out: compression and text encodings, for every format."""

import bz2
import codecs
import gzip
import io
import logging
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from linkwright.core.errors import InputError, warn
from linkwright.core.system.files import PathLike, atomic_file
from linkwright.formats.io import limits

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
# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Windows-1252, with Latin-1's control characters in its five gaps.
_WESTERN = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))
_SAMPLE_BYTES = 1 << 20


def plain_name(path: PathLike) -> str:
    """Return a file's name in lower case, less the extension of any compression."""
    name = Path(Path(path).name.lower())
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


def decode(data: bytes, name: str) -> str:
    """Return the text of UTF-8, UTF-16, UTF-32 or Latin-1 bytes, less any byte order mark."""
    if encoding := _wide_encoding(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError as error:
            line = data[: error.start].decode(encoding, "replace").count("\n") + 1
            raise InputError(name, f"damaged {encoding.upper()} text", line) from error
    else:
        data = data.removeprefix(codecs.BOM_UTF8)
        if b"\0" in data[:1024]:
            line = data.count(b"\n", 0, data.index(b"\0")) + 1
            raise InputError(name, "not a text file: it holds a NUL byte", line)
        try:
            text = data.decode()
        except UnicodeDecodeError as error:
            text = _decode_western(data, name, error.start)
    # DOS programs end a file with Ctrl-Z.
    return text.lstrip("\ufeff").removesuffix("\x1a")


def peek(data: bytes) -> str:
    """Return the start of the text, roughly and in silence, to recognise its format by."""
    text = data[:_SAMPLE_BYTES].decode(_wide_encoding(data) or "utf-8", "replace")
    return text.lstrip("\ufeff")


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Count lines from 1. Unlike `splitlines`, this leaves Unicode's separators in the text."""
    lines = text.split("\n" if "\n" in text else "\r")
    return enumerate((line.rstrip("\r") for line in lines), 1)


def _unpack(stream: io.BufferedIOBase, limit: int, path: PathLike) -> bytes:
    unpacked = io.BytesIO()
    while chunk := stream.read(1 << 22):
        unpacked.write(chunk)
        if unpacked.tell() > limit:
            raise InputError(path, f"{limits.EXPANDS_TOO_FAR}; if that is right, unpack it first")
    return unpacked.getvalue()


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    head = data[:1024]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if abs(even - odd) > len(head) / 5:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _decode_western(data: bytes, name: str, first_bad: int) -> str:
    line = data.count(b"\n", 0, first_bad) + 1
    sample = data[max(0, first_bad - _SAMPLE_BYTES) : first_bad + _SAMPLE_BYTES]
    if len(re.findall(rb"[\x80-\xff]{3}", sample)) * 6 > len(re.findall(rb"[\x80-\xff]", sample)):
        warn(f"{name}, line {line}: neither UTF-8 nor, it seems, Latin-1; save it as UTF-8")
    else:
        logger.info("%s: not UTF-8, so read as Latin-1 (Windows-1252)", name)
    # Line by line, because files joined from two exports mix the encodings.
    return "".join(map(_decode_line, data.splitlines(keepends=True)))


def _decode_line(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode("latin-1").translate(_WESTERN)
