"""Telling a wordnet from other targets, and finding or fetching the one called `wordnet`."""

import logging
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from linkwright.core.errors import InputError
from linkwright.core.system.cache import cache_folder
from linkwright.core.system.downloads import retrieve
from linkwright.formats.io.bundles import is_archive
from linkwright.formats.io.streams import format_suffix, read_start
from linkwright.formats.io.zips import packed_name
from linkwright.formats.lexical.wordnet_database import DATA_FILES

NAME = "wordnet"
ADDRESS = "https://wordnetcode.princeton.edu/3.0/WordNet-3.0.tar.gz"
SHA256 = "640db279c949a88f61f851dd54ebbb22d003f8b90b85267042ef85a3781d3a52"
SYSTEM_FOLDERS = ("/usr/share/wordnet", "/usr/share/wordnet-3.0", "/usr/local/WordNet-3.0")
NLTK_FOLDERS = (
    "~/nltk_data",
    *(f"{sys.prefix}/{part}nltk_data" for part in ("", "share/", "lib/")),
    *(f"/usr/{part}/nltk_data" for part in ("share", "local/share", "lib", "local/lib")),
)
# Its place in a folder of datasets.
IN_DATA = "wsd/wordnet-3.0/wordnet-3.0-princeton.tar.xz"

_LEXICON = re.compile(r"wn:(.+)|([A-Za-z][\w-]+:(?:\d[\w.+-]*|\*))")

_logger = logging.getLogger(__name__)


def is_wordnet(data: object) -> bool:
    """Say whether a target is `wordnet`, a wordnet's files, or a lexicon of the `wn` package."""
    if is_wn_object(data):
        return True
    if not isinstance(data, str | os.PathLike):
        return False
    path = Path(data)
    if is_default(data) or lexicon_named(data):
        return True
    if path.is_dir():
        return database_folder(path) is not None
    if not path.is_file():
        return False
    if is_archive(path):
        # No other target is an archive of several files, and its reader names any fault.
        return packed_name(path) is None and not path.name.lower().endswith(".obo.zip")
    return format_suffix(path) in (".xml", ".lmf") and is_lmf(path)


def is_default(data: object) -> bool:
    """Say whether this is the name `wordnet`, and no copy by that name lies here."""
    return isinstance(data, str | Path) and str(data) == NAME and not database_folder(Path(NAME))


def is_lmf(path: Path) -> bool:
    """Say whether a file begins as WN-LMF does."""
    return bool(re.search(r"<LexicalResource[\s>]", read_start(path)))


def is_wn_object(data: object) -> bool:
    """Say whether this is a `wn.Wordnet`, without importing that package."""
    return isinstance(data, getattr(sys.modules.get("wn"), "Wordnet", ()))


def lexicon_named(data: object) -> str | None:
    """Return the lexicon in a name such as `oewn:2021` or `wn:oewn`, unless a file has the name."""
    if not isinstance(data, str | Path) or Path(data).exists():
        return None
    match = _LEXICON.fullmatch(str(data))
    return (match[1] or match[2]) if match else None


def database_folder(folder: Path) -> Path | None:
    """Return the folder with the database files: this one, or the usual one within it."""
    for pattern in "", "dict/", "[Ww]ord[Nn]et*/", "[Ww]ord[Nn]et*/dict/":
        for name in DATA_FILES:
            if found := sorted(folder.glob(pattern + name)):
                return found[0].parent
    return None


def find_wordnet() -> Path:
    """Return an installed WordNet, or else fetch WordNet 3.0 into the cache."""
    if chosen := os.environ.get("WNSEARCHDIR"):
        if folder := database_folder(Path(chosen).expanduser()):
            return folder
        raise InputError(chosen, "holds no data.noun, but $WNSEARCHDIR names it")
    fetched = cache_folder("wordnet", "WordNet-3.0.tar.gz")
    for place in *_usual_places(), fetched:
        if _holds_wordnet(place):
            return place
    _logger.info("fetching WordNet 3.0 from %s", ADDRESS)
    retrieve(ADDRESS, SHA256, fetched, "give the path of a copy, or set $WNSEARCHDIR")
    return fetched


def _holds_wordnet(place: Path) -> bool:
    try:
        return place.is_file() or database_folder(place) is not None
    except PermissionError:
        return False


def _usual_places() -> Iterator[Path]:
    if home := os.environ.get("WNHOME"):
        yield Path(home).expanduser()
    if data := os.environ.get("LINKWRIGHT_DATA"):
        yield Path(data, IN_DATA).expanduser()
    yield from map(Path, SYSTEM_FOLDERS)
    for folder in *os.environ.get("NLTK_DATA", "").split(os.pathsep), *NLTK_FOLDERS:
        if folder:
            corpora = Path(folder, "corpora").expanduser()
            yield from (corpora / "wordnet", corpora / "wordnet.zip")
