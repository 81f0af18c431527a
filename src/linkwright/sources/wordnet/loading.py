"""Reading a wordnet once, and from then on its tables in the cache."""

import gc
import hashlib
import logging
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from linkwright.core.errors import InputError, LinkwrightError, import_extra
from linkwright.core.system.cache import cache_folder
from linkwright.core.system.files import atomic_file
from linkwright.core.system.store import read_manifest, write_manifest
from linkwright.formats.io.bundles import is_archive
from linkwright.formats.io.xml_stream import stream_elements
from linkwright.formats.lexical.wn_lmf import read_lmf
from linkwright.formats.lexical.wordnet_database import FILES, read_database
from linkwright.formats.lexical.wordnet_tables import WordnetTables
from linkwright.sources.wordnet import finding

_KIND, _VERSION = "wordnet", 1
# A smaller wordnet is read in less time than it is worth keeping.
_CACHED_FROM_BYTES = 1 << 20

_logger = logging.getLogger(__name__)


def load_tables(source: Any, lexicon: str | None, lang: str | None) -> tuple[str, WordnetTables]:
    """Return the name and the tables of whatever `WnEntitySource` takes."""
    if finding.is_wn_object(source):
        return _installed(" ".join(each.specifier() for each in source.lexicons()), lang)
    if installed := finding.lexicon_named(source) or (source is None and lexicon):
        return _installed(installed, lang)
    if source is None and not _speaks("en", lang):
        return _installed("*", lang)
    default = source is None or finding.is_default(source)
    path = finding.find_wordnet() if default else Path(source).expanduser()
    if not path.exists():
        raise InputError(path, "no such file or folder")
    if not path.is_dir() and not is_archive(path):
        part = lexicon if lang is None else f"{lexicon} in {lang}"
        return path.name, _cached([path], part, partial(_read_in_language, path, lexicon, lang))
    if lexicon is not None:
        raise InputError(path, "database files hold one lexicon, so lexicon= does not apply")
    if not _speaks("en", lang):
        raise InputError(path, f"database files count as English, so lang={lang!r} does not apply")
    if not path.is_dir():
        return path.name, _cached([path], None, partial(read_database, path))
    if (folder := finding.database_folder(path)) is None:
        raise InputError(path, "not a wordnet: it holds no data.noun")
    files = [folder / name for name in FILES]
    return path.name, _cached(files, None, partial(read_database, folder))


def _speaks(language: str, wanted: str | None) -> bool:
    """Say whether a language tag is the one wanted, or a variety of it."""
    return wanted is None or f"{language}-".lower().startswith(f"{wanted}-".lower())


def _read_in_language(path: Path, lexicon: str | None, lang: str | None) -> WordnetTables:
    if lang is None:
        return read_lmf(path, lexicon)
    parents = (
        next(entry.iterancestors(), entry) for entry in stream_elements(path, "LexicalEntry")
    )
    languages = {
        parent.get("id", ""): parent.get("language", "")
        for parent in parents
        if lexicon in (None, parent.get("id"), f"{parent.get('id')}:{parent.get('version')}")
    }
    chosen = [id_ for id_, language in languages.items() if _speaks(language, lang)]
    if len(chosen) == len(languages):
        return read_lmf(path, lexicon)
    if len(chosen) != 1:
        held = ", ".join(f"{id_} ({language})" for id_, language in languages.items())
        raise InputError(path, f"lang={lang!r} fits {len(chosen)} of its lexicons, not one: {held}")
    return read_lmf(path, chosen[0])


def _installed(specifier: str, lang: str | None) -> tuple[str, WordnetTables]:
    wn = import_extra("wn", "wn")
    try:
        found = wn.Wordnet(specifier, expand="").lexicons()
    except wn.Error as error:
        raise LinkwrightError(
            f"{specifier}: no such file, nor a lexicon installed with the wn package; "
            f"try `python -m wn download {specifier}`"
        ) from error
    if not (lexicons := [each for each in found if _speaks(each.language, lang)]):
        held = ", ".join(f"{each.specifier()} ({each.language})" for each in found) or "none"
        raise LinkwrightError(
            f"lang={lang!r} fits none of these lexicons of the wn package: {held}"
        )

    def export() -> WordnetTables:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "lexicon.xml")
            wn.export(lexicons, path, version="1.1")
            return read_lmf(path)

    name = " ".join(each.specifier() for each in lexicons)
    return name, _cached([Path(wn.config.database_path)], name, export)


def _cached(
    files: Iterable[Path], part: str | None, read: Callable[[], WordnetTables]
) -> WordnetTables:
    states = {str(file.resolve()): file.stat() for file in files if file.is_file()}
    if sum(state.st_size for state in states.values()) < _CACHED_FROM_BYTES:
        return read()
    marks = [(name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in states.items()]
    digest = hashlib.sha256(repr((_VERSION, part, marks)).encode()).hexdigest()
    folder = cache_folder("wordnet", digest[:24])
    paths = [folder / f"{name}.parquet" for name in WordnetTables._fields]
    try:
        read_manifest(folder, _KIND, _VERSION)
        return WordnetTables(*(pl.read_parquet(path.read_bytes()) for path in paths))
    except (InputError, OSError, pl.exceptions.PolarsError):
        _logger.info("indexing the wordnet, once")
    with _not_collecting():
        tables = read()
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        for table, path in zip(tables, paths, strict=True):
            with atomic_file(path, private=True) as scratch:
                table.write_parquet(scratch, compression="lz4")
        write_manifest(folder, _KIND, _VERSION, {"files": list(states)})
    except (InputError, OSError) as error:
        _logger.info("the wordnet's index is not kept: %s", error)
    return tables


@contextmanager
def _not_collecting() -> Iterator[None]:
    """Pause the search for cycles, which would go over a million fresh rows again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
