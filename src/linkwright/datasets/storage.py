"""Finding a dataset's files: in the user's folder, in the cache, or at its public address."""

import hashlib
import logging
import os
import shutil
from pathlib import Path
from urllib.parse import quote

from linkwright.core.errors import InputError, LinkwrightError, warn
from linkwright.core.system.cache import cache_folder
from linkwright.core.system.downloads import make_folder, retrieve
from linkwright.core.system.files import PathLike, atomic_file
from linkwright.datasets.archives import unpack
from linkwright.datasets.catalogue import Dataset
from linkwright.formats.io.streams import COMPRESSIONS, read_bytes

_COPIED = ".copied"
_ADVICE = "give a local copy by --data"

_logger = logging.getLogger(__name__)


def find(dataset: Dataset, folder: PathLike | None = None) -> Path | None:
    """Return the folder or archive that holds a dataset here, without reading or writing it.

    Args:
        folder: The only place to look: a folder of datasets, or this one's own folder or archive.
            Without it, the places are `$LINKWRIGHT_DATA`, then the cache.
    """
    given = os.environ.get("LINKWRIGHT_DATA") if folder is None else folder
    if given:
        root = Path(given).expanduser()
        if not root.exists():
            named_by = "" if folder else ", but $LINKWRIGHT_DATA names it"
            raise InputError(root, f"no such folder{named_by}")
        homes = [root / dataset.home, root / Path(dataset.home).name]
        archives = [root, *(Path(f"{home}.tar.xz") for home in homes)]
        for place in *homes, root:
            if _holds(place, dataset):
                return place
        if archive := next(filter(Path.is_file, archives), None):
            return archive
    cached = _cached(dataset)
    return cached if folder is None and _holds(cached, dataset) else None


def locate(dataset: Dataset, folder: PathLike | None = None) -> Path:
    """Return the folder with a dataset's files, unpacking or downloading them if need be.

    A local file that is not the published one is used, with a warning.
    """
    place = find(dataset, folder)
    if place is None and folder is not None:
        wanted = ", ".join(dataset.files)
        raise InputError(folder, f"{dataset.name} needs {wanted}, here or in {dataset.home}/")
    # A damaged download is fetched again, but the user's own copy stays.
    if place is None or (
        dataset.address and place == _cached(dataset) and not (place / _COPIED).exists()
    ):
        return _download(dataset)
    if place.is_file():
        place = _unpacked(dataset, place)
    if changed := altered_files(dataset, place):
        warn(
            f"{place}: not the published {', '.join(changed)}, so figures on {dataset.name} "
            "may not compare with others'"
        )
    return place


def fetch(dataset: Dataset, folder: PathLike | None = None) -> Path:
    """Put a dataset in the cache, from a local folder or its address, and return its place."""
    place = locate(dataset, folder)
    if place != _cached(dataset):
        place = _copy_to_cache(dataset, place)
        with atomic_file(place / _COPIED):
            pass
    return place


def altered_files(dataset: Dataset, place: Path) -> list[str]:
    """Name the files in a dataset's folder whose checksums are not the published ones."""
    files = dataset.files.items()
    return [
        name
        for name, digest in files
        if digest and _content_sha256(data_file(place, name)) != digest
    ]


def data_file(folder: PathLike, name: str) -> Path:
    """Return a dataset's file as it lies there: plain, compressed or in an archive of its name."""
    forms = (Path(folder, name + ending) for ending in ("", *COMPRESSIONS, ".tar.gz", ".tar.xz"))
    return next(filter(Path.exists, forms), Path(folder, name))


def _content_sha256(path: Path) -> str:
    return hashlib.sha256(read_bytes(path)).hexdigest()


def _cached(dataset: Dataset) -> Path:
    return cache_folder("data", dataset.home)


def _holds(place: Path, dataset: Dataset) -> bool:
    return all(data_file(place, name).exists() for name in dataset.files)


def _unpacked(dataset: Dataset, archive: Path) -> Path:
    content = unpack(archive)
    for place in content, content / dataset.home, *sorted(content.iterdir()):
        if _holds(place, dataset):
            return place
    raise InputError(archive, f"{dataset.name} needs {', '.join(dataset.files)}, not all in here")


def _copy_to_cache(dataset: Dataset, place: Path) -> Path:
    cached = _cached(dataset)
    for name in dataset.files:
        given = data_file(place, name)
        for file in filter(Path.is_file, [given, *given.rglob("*")]):
            make_folder((copy := cached / file.relative_to(place)).parent)
            with atomic_file(copy) as scratch:
                shutil.copyfile(file, scratch)
    return cached


def _download(dataset: Dataset) -> Path:
    cached = _cached(dataset)
    if dataset.address is None:
        raise LinkwrightError(
            f"{dataset.name} has no confirmed public address: give a folder with "
            f"{', '.join(dataset.files)} by --data or $LINKWRIGHT_DATA"
            + (f". They are in {dataset.source}" if dataset.source else "")
        )
    if _holds(cached, dataset) and not altered_files(dataset, cached):
        return cached
    _logger.info("fetching %s from %s", dataset.name, dataset.address)
    if dataset.archive_sha256 is not None:
        archive = cache_folder("archives", dataset.archive_sha256)
        retrieve(dataset.address, dataset.archive_sha256, archive, _ADVICE)
        return _copy_to_cache(dataset, _unpacked(dataset, archive))
    for name, digest in dataset.files.items():
        retrieve(f"{dataset.address.rstrip('/')}/{quote(name)}", digest, cached / name, _ADVICE)
    return cached
