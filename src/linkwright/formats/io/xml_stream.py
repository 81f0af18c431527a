"""Large XML files, an element at a time."""

import io
import os
import re
from collections.abc import Iterator

from lxml import etree

from linkwright.core.errors import InputError
from linkwright.core.system.files import PathLike
from linkwright.formats.io.streams import decode, read_bytes

Element = etree._Element


def stream_elements(path: PathLike, *tags: str) -> Iterator[Element]:
    """Yield each element with one of these tags, whole, and then forget its content."""
    data = decode(read_bytes(path), os.fspath(path)).encode()
    if not data.strip():
        raise InputError(path, "the file is empty")
    # The text is decoded by now, whatever it declares; only the declaration's lines are kept.
    if declaration := re.match(rb"\s*<\?xml[^>]*\?>", data):
        data = b"\n" * declaration[0].count(b"\n") + data[declaration.end() :]
    events = etree.iterparse(io.BytesIO(data), tag=tags, remove_comments=True, no_network=True)
    try:
        for _, element in events:
            yield element
            element.clear(keep_tail=True)
    except etree.XMLSyntaxError as error:
        cause = re.sub(r", line \d+, column \d+$", "", error.msg)
        raise InputError(path, f"not well-formed XML: {cause}", error.lineno or None) from error


def required(element: Element, attribute: str, path: PathLike) -> str:
    """Return an attribute that the format demands."""
    if not (value := element.get(attribute)):
        raise InputError(path, f"<{element.tag!s}> has no {attribute}", element.sourceline)
    return value
