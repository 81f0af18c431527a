"""The ELEXIS monolingual word sense alignment task, MWSA (Ahmadi et al., LREC 2020)."""

from pathlib import Path

from linkwright.core.system.files import PathLike
from linkwright.datasets.storage import data_file

# The languages with a test split, and the stems of their files.
LANGUAGES = {"english": "english_nuig"} | {
    name: name
    for name in (
        *("german", "basque", "bulgarian", "estonian", "irish", "italian"),
        *("portuguese", "russian", "serbian", "slovene", "spanish"),
    )
}


def mwsa_file(folder: PathLike, split: str, stem: str) -> Path:
    """Return a pair file of `train` or `reference_data`, whether or not it is compressed."""
    return data_file(folder, f"{split}/{stem}.tsv")
