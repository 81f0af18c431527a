"""Fetching a published file into the cache."""

import logging
from pathlib import Path

from linkwright.core.errors import InputError

_TIMEOUT_SECONDS = 30


def retrieve(url: str, digest: str, path: Path, advice: str) -> None:
    """Download a file that has this SHA-256, or say why not and give the advice."""
    import pooch

    make_folder(path.parent)
    chatter = pooch.get_logger()
    level = chatter.level
    chatter.setLevel(logging.ERROR)
    try:
        downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
        pooch.retrieve(url, f"sha256:{digest}", path.name, path.parent, downloader=downloader)
    except OSError as error:  # which the HTTP client's errors are, too
        response = getattr(error, "response", None)
        cause = error.strerror or type(error).__name__
        if response is not None:
            cause = f"HTTP {response.status_code}"
        raise InputError(url, f"cannot fetch ({cause}); {advice}") from error
    except ValueError as error:
        raise InputError(url, "the download has the wrong checksum and was discarded") from error
    finally:
        chatter.setLevel(level)


def make_folder(folder: Path) -> None:
    """Make a folder of the cache, or say how to choose another cache."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = f"cannot make this folder ({error.strerror}); set $LINKWRIGHT_CACHE to another"
        raise InputError(folder, cause) from error
