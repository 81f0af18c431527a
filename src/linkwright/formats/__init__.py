"""Reading and writing files."""

from linkwright.core.system.encodings import assumed_encoding
from linkwright.formats.annotated.files import read_annotations
from linkwright.formats.entities import EntitiesLike, read_entities
from linkwright.formats.lexical.sense_keys import read_sense_keys
from linkwright.formats.links.files import LinksLike, read_links, write_links
from linkwright.formats.tables.files import check_writable, read_table, write_table

__all__ = [
    "EntitiesLike",
    "LinksLike",
    "assumed_encoding",
    "check_writable",
    "read_annotations",
    "read_entities",
    "read_links",
    "read_sense_keys",
    "read_table",
    "write_links",
    "write_table",
]
