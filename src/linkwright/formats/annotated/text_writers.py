"""The formats that write a text back with its links, and the one place that chooses among them."""

import os
from pathlib import Path
from pkgutil import resolve_name

from linkwright.core.links import Links
from linkwright.core.system.files import PathLike
from linkwright.formats.io.streams import COMPRESSIONS, write_bytes

_PUBTATOR, _NIF = (
    "linkwright.formats.annotated.pubtator:write",
    "linkwright.formats.annotated.nif:write",
)
# Each takes the links and the file's name, and returns bytes.
TEXT_WRITERS = {
    ".pubtator": _PUBTATOR,
    ".pubtator.txt": _PUBTATOR,
    ".nif": _NIF,
    ".nif.ttl": _NIF,
    ".html": "linkwright.formats.annotated.html_view:html_bytes",
}


def text_suffix(path: PathLike) -> str | None:
    """Return the key of `TEXT_WRITERS` that a name ends with, before any compression's."""
    name = Path(Path(path).name.lower())
    plain = name.stem if name.suffix in COMPRESSIONS else name.name
    return next((suffix for suffix in TEXT_WRITERS if plain.endswith(suffix)), None)


def write_text(links: Links, path: PathLike, suffix: str) -> None:
    """Write the linked text in the format of this suffix."""
    write_bytes(path, resolve_name(TEXT_WRITERS[suffix])(links, os.fspath(path)))
